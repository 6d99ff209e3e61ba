"""What the other selected tools mean for one tool's results, and which of them to name as a next step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, lru_cache
from typing import Any
from urllib.parse import unquote

from toolcut.catalog.curation import find_argument
from toolcut.catalog.replies.fields import expression_keys
from toolcut.catalog.replies.write_back import WriteBackRules, Writes
from toolcut.catalog.selected import Selected
from toolcut.common.casing import singular, snake_case
from toolcut.common.errors import BrokenOperation, KeyPath, SettingError, did_you_mean
from toolcut.common.marks import holds_mark
from toolcut.common.paths import shown_name, value_at
from toolcut.common.placeholders import BRACED
from toolcut.conventions.english import PATH_NOISE
from toolcut.conventions.notation import regex
from toolcut.conventions.resources import SAME_THINGS_UNDER, SINGLE_THINGS, last_word
from toolcut.model.operation import Operation
from toolcut.model.settings import ToolSettings
from toolcut.model.settings.results import FailureSettings
from toolcut.model.settings.tools import UndoSettings
from toolcut.model.tool import READ, Tool
from toolcut.schema.resolve import properties_of

_IDENTIFIER = regex(r"\S{1,200}")
_MOST_SUGGESTIONS, _MOST_LINKS = 2, 5
_MOST_TOOLS_READ = 50


class RelatedTools:
    """The selected tools of one API, as they bear on each other's results."""

    def __init__(self, catalog: Selected) -> None:
        self._catalog = catalog
        self._indexed = -1
        self._by_shape: dict[str, list[Operation]] = {}
        self._inputs: dict[str | None, frozenset[str]] = {}
        self._writes = Writes([], [])
        self._readers: dict[str, list[tuple[Tool, Tool]]] = {}
        """By path: each GET, with the selected tool that offers it, which may be its group."""
        self._writers: dict[tuple[str, str], list[tuple[Tool, Tool]]] = {}
        """The same for the other methods, by method and path."""
        self.declared_inverses: dict[str, Tool] = {}
        """By the name that a tool's `undo` gives their operation."""
        self._names: dict[str, list[str]] = {}
        self._write_backs: dict[Tool, WriteBackRules] = {}

    def has_put(self, operation: Operation) -> bool:
        return operation.method == "GET" and any(each.method == "PUT" for each in self._on_path(operation))

    def is_written_back(self, tool: Tool) -> bool:
        return tool.operation is not None and self.has_put(tool.operation)

    def write_back(self, tool: Tool) -> WriteBackRules | None:
        self._index()
        if self._writes and tool not in self._write_backs:
            operations = [each.operation for each in (tool, *tool.members.values()) if each.operation]
            self._write_backs[tool] = WriteBackRules(operations, self._writes)
        return self._write_backs.get(tool)

    def list_shown_keys(self, tool: Tool, keys: list[str]) -> list[str]:
        write_back = self.write_back(tool)
        as_on_wire = write_back.list_unrestored_keys(sorted(keys)) if write_back else ()
        return [key if key in as_on_wire else shown_name(key, self._catalog.settings.terms) for key in keys]

    def find_reader(self, path: str, scope: str | None, within: Tool | None = None) -> Tool | None:
        self._index()
        shape = _shape_of_path(path)
        for owner, reader in self._readers.get(shape, ()):
            if self._offers(owner, scope):
                return reader
        for member in within.members.values() if within else ():
            if member.api == self._catalog.prefix and _is_plain_read(member, shape):
                return member
        return None

    def find_twin_reader(self, path: str, scope: str | None) -> Tool | None:
        self._index()
        wanted = _drop_noise(_shape_of_path(path))
        twins = [shape for shape in self._readers if _drop_noise(shape) == wanted]
        return self.find_reader(twins[0], scope) if len(twins) == 1 else None

    def find_writers(self, method: str, path: str, scope: str | None, within: Tool | None = None) -> list[Tool]:
        self._index()
        route = method, _shape_of_path(path)
        found = [writer for owner, writer in self._writers.get(route, ()) if self._offers(owner, scope)]
        members = [each for each in within.members.values() if each.api == self._catalog.prefix] if within else []
        return found + [each for each in members if each.operation and _route(each.operation) == route]

    def list_collections_under(self, path: str) -> list[str]:
        return self._collections.get(_shape_of_path(path), [])

    def find_shallow_collection(self, path: str) -> str | None:
        shape = _shape_of_path(path)
        above, _, word = shape.rpartition("/")
        if ("DELETE", f"{shape}/{{}}") in self._routes:
            return None
        while above:
            above = above.rpartition("/")[0]
            if ("DELETE", f"{above}/{word}/{{}}") in self._routes:
                # What can be made there too may only be linked here.
                return None if ("POST", f"{above}/{word}") in self._routes else f"{above}/{word}"
        return None

    def find_declared_inverse(self, tool: Tool) -> Tool | None:
        undo = tool.settings.undo
        return self.declared_inverses.get(undo.operation) if isinstance(undo, UndoSettings) else None

    @cached_property
    def _routes(self) -> set[tuple[str, str]]:
        return {
            _route(each) for each in self._catalog.api.operations if each.protocol == "http" and not each.deprecated
        }

    @cached_property
    def _collections(self) -> dict[str, list[str]]:
        operations = [each for each in self._catalog.api.operations if each.protocol == "http"]
        routes = set(map(_route, operations))
        found: dict[str, list[str]] = {}
        for operation in operations:
            shape, word = _shape(operation), last_word(operation)
            additions = {("POST", shape), ("POST", f"{shape}/{{}}"), ("PUT", f"{shape}/{{}}")}
            is_list = operation.method == "GET" and not shape.endswith("}") and singular(word) != word
            if is_list and word not in SINGLE_THINGS and additions & routes:
                found.setdefault(shape.rpartition("/")[0], []).append(operation.path)
        return found

    def name_step(self, member: Tool) -> str:
        return self._catalog.default_names[member.operations[0]]

    def list_tool_names(self, tool: Tool) -> list[str]:
        self._index()
        return self._names.get(tool.operations[0], [])

    def takes(self, tool: Tool, name: str) -> bool:
        self._index()
        # Reading every input of a large API would take longer than the call.
        key = _shape(tool.operation) if tool.operation and self._indexed > _MOST_TOOLS_READ else None
        key = key if key in self._by_shape else None
        if key not in self._inputs:
            groups = [self._by_shape[key]] if key else self._by_shape.values()
            self._inputs[key] = frozenset(name for group in groups for each in group for name in _input_names(each))
        return name in self._inputs[key]

    def suggestions(self, tool: Tool, code: str, values: Mapping[str, Any], scope: str | None) -> list[dict[str, Any]]:
        if code == "NOT_FOUND":
            others, reason = self._catalog.lookups.suppliers(tool), "Lists what exists."
        elif code in ("OUTCOME_UNKNOWN", "CONFLICT"):
            others, reason = self._catalog.lookups.readers(tool), "Shows the current state."
        else:
            return []
        # Only what the model chose itself: the host's own values stay hidden.
        given = {
            each.target: values["path"][each.target[1]]
            for each in tool.bindings.arguments.values()
            if each.target[0] == "path" and each.target[-1] in values.get("path", ())
        }
        found = []
        for other in [each for each in others if each is not tool and self._offers(each, scope)][:_MOST_SUGGESTIONS]:
            own = {theirs: given.get(("path", ours)) for theirs, ours in _matching_placeholders(other, tool)}
            params = {
                each.name: own[each.target[1]]
                for each in other.bindings.arguments.values()
                if each.target[0] == "path" and own.get(each.target[-1]) is not None
            }
            found.append({"tool": other.name, "reason": reason, "params": params})
        return found

    def actions(self, tool: Tool, data: Any, values: Mapping[str, Any], scope: str | None) -> list[dict[str, Any]]:
        links = tool.operation.output.links if tool.operation else {}
        linked = [action for link in links.values() if (action := self._linked(tool, link, data, values, scope))]
        return [*(self._configured(tool, data, scope) if tool.settings.next else ()), *linked[:_MOST_LINKS]]

    def _configured(self, tool: Tool, data: Any, scope: str | None) -> Iterator[dict[str, Any]]:
        from toolcut.common.expressions import evaluate

        terms = self._catalog.settings.terms
        for action in tool.settings.next:
            other = self._catalog.selected.get(self._catalog.prefix + action.tool)
            try:
                holds = not action.when or evaluate(f"!!({action.when})", data, terms)
                params = {name: evaluate(expression, data, terms) for name, expression in action.params.items()}
            except ValueError:
                continue  # A state that the expression does not foresee offers nothing.
            if holds and other and self._offers(other, scope):
                params = {name: value for name, value in params.items() if _is_identifier(value)}
                yield {"tool": other.name, "reason": action.reason, "params": params}

    def _linked(
        self, tool: Tool, link: Mapping[str, Any], data: Any, values: Mapping[str, Any], scope: str | None
    ) -> dict[str, Any] | None:
        path, _, method = unquote(str(link.get("operationRef"))).partition("#/paths/")[2].rpartition("/")
        names = {link.get("operationId") or "", f"{method.upper()} {path.replace('~1', '/').replace('~0', '~')}"}
        tools = self._catalog.selected.values()
        other = next((t for t in tools if t.operation and names & {t.operation.id, t.operation.route}), None)
        if other is None or not self._offers(other, scope):
            return None
        params = {}
        parameters = link["parameters"] if isinstance(link.get("parameters"), dict) else {}
        for name, source in parameters.items():
            arguments = other.bindings.arguments
            if argument := find_argument(name, arguments) or find_argument(name.partition(".")[2], arguments):
                params[argument.name] = self._resolved(tool, source, data, values)
        if not all(map(_is_identifier, params.values())):
            return None
        reason = " ".join(str(link.get("description") or "").split())[:120]
        return {"tool": other.name, **({"reason": reason} if reason else {}), "params": params}

    def _resolved(self, tool: Tool, source: Any, data: Any, values: Mapping[str, Any]) -> Any:
        """An OpenAPI runtime expression. It reads the data as the model may see it, and no hidden input."""
        if not isinstance(source, str) or not source.startswith("$"):
            return source
        if source.startswith("$response.body#/"):
            return value_at(data, tuple(source.partition("#/")[2].split("/")), self._catalog.settings.terms)
        target = tuple(re.split(r"#?/|\.", source.removeprefix("$request.")))
        is_argument = any(each.target == target for each in tool.bindings.arguments.values())
        return value_at(values, target) if is_argument else None

    def _offers(self, tool: Tool, scope: str | None) -> bool:
        return self._catalog.allows(tool.name, scope) and self._catalog.is_usable(tool)

    def _on_path(self, operation: Operation) -> list[Operation]:
        self._index()
        return self._by_shape.get(_shape(operation), [])

    def _index(self) -> None:
        selected = self._catalog.selected
        # Some tools are bound while others are still being selected.
        if self._indexed == len(selected):
            return
        by_shape: dict[str, list[Operation]] = {}
        readers: dict[str, list[tuple[Tool, Tool]]] = {}
        writers: dict[tuple[str, str], list[tuple[Tool, Tool]]] = {}
        names: dict[str, list[str]] = {}
        reads: list[Operation] = []
        writes: list[Operation] = []
        for tool in selected.values():
            for each in (tool, *tool.members.values()):
                if each.operation:
                    by_shape.setdefault(_shape(each.operation), []).append(each.operation)
                    (reads if each.level == READ else writes).append(each.operation)
                    if not tool.has_steps:
                        names.setdefault(each.operation.route, []).extend({tool.name, each.name})
                    if each.level == READ and each.operation.method == "GET" and not tool.has_steps:
                        readers.setdefault(_shape(each.operation), []).append((tool, each))
                    elif each.level != READ and not tool.has_steps:
                        writers.setdefault(_route(each.operation), []).append((tool, each))
        self._readers, self._writers, self._names = readers, writers, names
        self._by_shape, self._inputs, self._writes, self._write_backs = by_shape, {}, Writes(writes, reads), {}
        self._indexed = len(selected)


def check_next_steps(chosen: ToolSettings, catalog: Selected, path: KeyPath) -> None:
    """Raises SettingError for a `next` entry or a template that could never work."""
    for index, action in enumerate(chosen.next):
        place = (*path, "next", index)
        known = [*(catalog.settings.tools or ()), *(name.removeprefix(catalog.prefix) for name in catalog.selected)]
        if action.tool not in known:
            raise SettingError((*place, "tool"), f"unknown tool '{action.tool}'.{did_you_mean(action.tool, known)}")
        for expression in filter(None, (action.when, *action.params.values())):
            expression_keys(expression, place)
    check_failure(chosen.failure, (*path, "failure"))
    for key in ("formatted", "formatted_spoken"):
        for expression in BRACED.findall(getattr(chosen, key) or ""):
            expression_keys(expression, (*path, key))


def check_failure(setting: FailureSettings | bool | None, path: KeyPath) -> None:
    """Raises SettingError for an expression that cannot be read."""
    if isinstance(setting, FailureSettings):
        for expression in filter(None, (setting.when, setting.message)):
            expression_keys(expression, path)


def _is_plain_read(tool: Tool, shape: str) -> bool:
    operation = tool.operation
    return operation is not None and operation.method == "GET" and tool.level == READ and _shape(operation) == shape


def _route(operation: Operation) -> tuple[str, str]:
    return operation.method, _shape(operation)


def _shape(operation: Operation) -> str:
    return _shape_of_path(operation.path)


@lru_cache(maxsize=1024)
def _shape_of_path(path: str) -> str:
    return BRACED.sub("{}", path).rstrip("/")


@cache
def _drop_noise(shape: str) -> tuple[str, ...]:
    return tuple(
        each for each in shape.split("/") if not (PATH_NOISE.fullmatch(each) or SAME_THINGS_UNDER.fullmatch(each))
    )


def _matching_placeholders(other: Tool, tool: Tool) -> Iterator[tuple[str, str]]:
    """The path values of two tools that stand at the same place after the same text."""
    theirs, ours = (BRACED.split(each.operation.path if each.operation else "") for each in (other, tool))
    for index in range(1, min(len(theirs), len(ours)), 2):
        if theirs[index - 1] != ours[index - 1]:
            return
        yield theirs[index], ours[index]


def _input_names(operation: Operation) -> Iterator[str]:
    try:
        signature = operation.signature
    except BrokenOperation:
        return
    yield from (snake_case(each.name) for each in signature.parameters)
    yield from map(snake_case, properties_of(signature.body.schema, operation.definitions) if signature.body else ())


def _is_identifier(value: Any) -> bool:
    """Prose from a record must not pass for a part of our own advice."""
    if isinstance(value, str):
        return bool(_IDENTIFIER.fullmatch(value)) and not holds_mark(value)
    return value is not None and not isinstance(value, dict | list)
