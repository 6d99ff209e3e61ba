"""A tool as the rules see it, whether toolcut built it or someone else wrote it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from toolcut.authoring.lint.rules import RULES
from toolcut.authoring.lint.verdict import Finding, finding
from toolcut.catalog.descriptions import strip_notes
from toolcut.common.casing import singular, split_words
from toolcut.model.operation import Definitions, Operation, Schema
from toolcut.model.tool import Tool
from toolcut.schema.resolve import is_marked, types_of, variants
from toolcut.schema.simplify import description_of
from toolcut.toolset import LoadedApi


@dataclass(frozen=True, eq=False)
class Input:
    """An argument, or a property inside one, whose `name` is then dotted."""

    name: str
    schema: Schema
    description: str
    required: bool
    definitions: Definitions
    location: str = ""

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.name.rpartition(".")[2]) or [""]

    @cached_property
    def forms(self) -> list[Schema]:
        """The resolved alternatives, without null."""
        return [form for form in variants(self.schema, self.definitions) if types_of(form) != ["null"]]

    @cached_property
    def types(self) -> set[str]:
        return {kind for form in self.forms for kind in types_of(form)} - {"null"}

    def has(self, *keywords: str) -> bool:
        return any(keyword in form for form in self.forms for keyword in keywords)

    @cached_property
    def children(self) -> list[Input]:
        """The properties that the model may set in this object, or in this list's items."""
        holders: list[Schema] = []
        for form in self.forms:
            holders += variants(form["items"], self.definitions) if "items" in form else [form]
        found = {
            name: Input(
                f"{self.name}.{name}",
                child,
                description_of(child, self.definitions),
                name in holder.get("required", ()),
                self.definitions,
            )
            for holder in holders
            for name, child in holder.get("properties", {}).items()
            if not is_marked(child, "readOnly", self.definitions)
        }
        return list(found.values())


@dataclass(frozen=True, eq=False, kw_only=True)
class Subject:
    """`text` is the description without what toolcut adds to every tool. `tool` is None for a list from elsewhere."""

    name: str
    text: str
    inputs: list[Input]
    shown_schema: Schema
    place: str
    tool: Tool | None = None
    loaded: LoadedApi | None = None
    key: str | None = None
    """The tool's key under `tools`, if it has an entry."""
    hints: Mapping[str, Any] = field(default_factory=dict)
    """MCP annotations."""
    output: Input | None = None
    faults: tuple[str, ...] = ()

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.name.removeprefix(self.tool.api) if self.tool else self.name) or [""]

    @cached_property
    def nouns(self) -> set[str]:
        return set(map(singular, self.words))

    @property
    def operation(self) -> Operation | None:
        return self.tool.operation if self.tool else None

    @cached_property
    def senders(self) -> list[Tool]:
        """The tools that send an operation: this one, or its actions or steps."""
        return list(senders(self.tool)) if self.tool else []

    def advice(self, setting: str, otherwise: str) -> str:
        """The fix that suits this tool: a key of toolcut.yaml, or else a change to its own definition."""
        if self.key:
            return f"Under tools.{self.key}, {setting}"
        return f"Give it an entry in toolcut.yaml (`toolcut add`), and {setting}" if self.operation else otherwise

    def found(self, rule: str, message: str, fix: str) -> Finding:
        is_the_apis = RULES[rule].group == "description" and self.operation
        return finding(
            rule, self.operation.place if is_the_apis and self.operation else self.place, message, fix, self.name
        )


def senders(tool: Tool) -> Iterator[Tool]:
    if tool.operation:
        yield tool
    for member in tool.members.values():
        yield from senders(member)


def subject_of(tool: Tool, loaded: LoadedApi) -> Subject:
    definitions, key = tool.bindings.definitions, _entry_key(tool, loaded)
    inputs = [
        Input(each.name, each.schema, each.description, each.required, definitions, each.target[0])
        for each in tool.bindings.arguments.values()
        if not each.is_option and not each.spread
    ]
    own_place = tool.operation.place if tool.operation else tool.name
    schema = tool.operation.output.schema if tool.operation else None
    return Subject(
        name=tool.name,
        text=_own_text(tool),
        inputs=inputs,
        shown_schema=tool.input_schema,
        place=loaded.origin.place(("tools", key)) if key and loaded.origin.file else own_place,
        tool=tool,
        loaded=loaded,
        key=key,
        output=Input("", schema, "", True, definitions) if schema else None,
    )


def _own_text(tool: Tool) -> str:
    """Without the level, and without the route or the name that stands in for a missing description."""
    text = strip_notes(tool)
    stand_in = tool.operation.route if tool.operation else tool.name.replace("_", " ").capitalize()
    return text.removeprefix(f"{stand_in}.").strip()


def _entry_key(tool: Tool, loaded: LoadedApi) -> str | None:
    entries, key = loaded.settings.tools or {}, tool.name.removeprefix(loaded.catalog.prefix)
    while tool.settings.split and key and key not in entries:
        key = key.rpartition("_")[0]
    return key if key in entries else None
