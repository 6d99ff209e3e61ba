"""Reading a tool list that was written elsewhere: MCP, OpenAI, Anthropic, Gemini or Bedrock JSON."""

import re
from collections.abc import Iterator
from typing import Any

from toolcut.authoring.lint.subject import Input, Subject
from toolcut.common.errors import BrokenOperation, ToolcutError
from toolcut.model.settings import Settings
from toolcut.sources.openapi.shapes import mapping, text
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas

_LOADABLE = frozenset({"source", "openapi", "swagger", "openrpc", "__schema", "data"})
_ENVELOPES = ("result", "toolConfig")
_LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")
_WRAPPERS = ("function", "toolSpec")
_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters", "parametersJsonSchema", "parameters_json_schema")
_ACCEPTED_NAME = re.compile(r"[A-Za-z0-9_./-]{1,128}")


def is_tool_list(parsed: Any) -> bool:
    if isinstance(parsed, list):
        return all(isinstance(entry, dict) and not entry.keys() & _LOADABLE for entry in parsed)
    parsed = mapping(parsed)
    return not parsed.keys() & _LOADABLE and (
        any(isinstance(parsed.get(key), list) for key in _LISTS)
        or any(is_tool_list(parsed[key]) for key in _ENVELOPES if key in parsed)
        or isinstance(parsed.get("function"), dict)
        or ("name" in parsed and any(key in parsed for key in _SCHEMA_KEYS))
    )


def read_tool_list(parsed: Any, file_name: str, file_text: str = "") -> list[Subject]:
    """`file_text` gives the findings their lines."""
    lines = _name_lines(file_text)
    subjects = []
    for pointer, entry in _entries(parsed, ""):
        if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
            raise ToolcutError(f"{file_name}#{pointer}: a tool needs a `name`")
        line = lines.get(entry["name"])
        subjects.append(_subject(entry, f"{file_name}:{line}" if line else f"{file_name}#{pointer}"))
    return subjects


def _entries(node: Any, pointer: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from _entries(item, f"{pointer}/{index}")
    elif key := next((key for key in (*_ENVELOPES, *_LISTS, *_WRAPPERS) if key in mapping(node)), None):
        yield from _entries(node[key], f"{pointer}/{key}")
    # A provider's own tool, such as web search, has a type and nothing to judge.
    elif mapping(node).get("type", "function") in ("function", "custom") or node.keys() & _SCHEMA_KEYS:
        yield pointer, node


def _name_lines(file_text: str) -> dict[str, int]:
    lines: dict[str, int] = {}
    for number, line in enumerate(file_text.split("\n"), 1):
        for name in re.findall(r'"name"\s*:\s*"([^"]*)"', line):
            lines.setdefault(name, number)
    return lines


def _subject(entry: dict[str, Any], place: str) -> Subject:
    raw = next((entry[key] for key in _SCHEMA_KEYS if entry.get(key) is not None), {"type": "object"})
    raw = mapping(raw).get("json", raw)
    faults = [] if _ACCEPTED_NAME.fullmatch(entry["name"]) else ["its name is empty, too long or has odd characters"]
    root = _converted(raw, faults)
    if not isinstance(raw, dict) or root.types - {"object"}:
        faults.append("its input schema is not an object")
    output = entry.get("outputSchema")
    return Subject(
        name=entry["name"],
        text=text(entry.get("description")),
        inputs=[
            Input(child.name[1:], child.schema, child.description, child.required, child.definitions)
            for child in root.children
        ],
        shown_schema=root.schema,
        place=place,
        hints=mapping(entry.get("annotations")),
        output=_converted(output, faults) if output else None,
        faults=tuple(faults),
    )


def _converted(raw: Any, faults: list[str]) -> Input:
    definitions = Schemas(References(mapping(raw), "", Settings()), faults.append, siblings_count=True)
    try:
        schema = definitions.convert(raw, "")
    except BrokenOperation as error:
        faults.append(str(error))
        schema = {}
    return Input("", schema, "", True, definitions)
