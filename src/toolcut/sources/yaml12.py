"""YAML 1.2 as JSON values, built from libyaml's events.

PyYAML's own loader speaks YAML 1.1, where `no` is false and `2024-01-01` a date; it also recurses on nesting and
expands aliases without bound. Keys are always text here, so a status code such as `200:` needs no quotes.
"""

from typing import Any

import yaml

from toolcut.common.errors import KeyPath
from toolcut.common.jsontext import exact_number
from toolcut.conventions.notation import regex

DEEPEST_NESTING = 200
MOST_ALIASED_NODES = 10_000_000

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# A leading zero stays text: `007` or a postcode is never meant as a number.
_INTEGER = regex(r"[-+]?(0|[1-9][0-9]{0,999})|0x[0-9a-fA-F]+|0o[0-7]+")
_FLOAT = regex(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?")
_HINTS = {
    "```": "remove the Markdown fence around it",
    "\u00a0": "a no-break space stands here or on the line above; use a plain space",
    "\t": "YAML is indented with spaces, not tabs",
    "${": "inside { } or [ ], put a ${VARIABLE} in quotes",
    "/{": "inside { } or [ ], put a route in quotes",
    "*": "put a glob that starts with * in quotes",
}
_NO_KEY = object()
_STARTS: dict[type, type] = {yaml.MappingStartEvent: dict, yaml.SequenceStartEvent: list}
_ENDS = (yaml.MappingEndEvent, yaml.SequenceEndEvent)


class YamlError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class _Open:
    """A mapping or a sequence that is still being filled."""

    __slots__ = ("anchor", "first_node", "key", "merges", "value")

    def __init__(self, value: Any, anchor: str | None, first_node: int) -> None:
        self.value = value
        self.anchor = anchor
        self.first_node = first_node
        self.key: Any = _NO_KEY
        self.merges: list[Any] = []


def parse_yaml(text: str, lines: dict[KeyPath, int] | None = None) -> Any:
    """Raises YamlError. With `lines`, it is filled with each key's line, and a repeated key is an error."""
    try:
        return _build(yaml.CBaseLoader(text), lines)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        nearby = "\n".join(text.split("\n")[max(line - 2, 0) : line])
        hint = next((f" ({hint})" for sign, hint in _HINTS.items() if sign in nearby), "")
        raise YamlError(line, f"{error.problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        raise YamlError(text.encode()[: error.position].count(b"\n") + 1, str(error.reason)) from None


def _build(parser: Any, lines: dict[KeyPath, int] | None) -> Any:
    documents: list[Any] = []
    stack = [_Open(documents, None, 0)]
    anchors = _Anchors()
    nodes = 0
    while (event := parser.get_event()) is not None:
        kind, top = type(event), stack[-1]
        is_key = top.key is _NO_KEY and type(top.value) is dict
        nodes += 1
        if lines is not None and isinstance(event, yaml.NodeEvent):
            _note_line(lines, stack, event, is_key)
        if kind is yaml.ScalarEvent:
            is_text = is_key or event.style or event.tag == "tag:yaml.org,2002:str"
            value = event.value if is_text else _plain(event.value)
            if event.anchor:
                anchors.define(event.anchor, value, 1)
        elif kind in _STARTS:
            if len(stack) > DEEPEST_NESTING:
                raise YamlError(event.start_mark.line + 1, f"nested more than {DEEPEST_NESTING} levels deep")
            stack.append(_Open(_STARTS[kind](), event.anchor, nodes))
            continue
        elif kind in _ENDS:
            value = _closed(stack.pop(), event)
            if top.anchor:
                anchors.define(top.anchor, value, nodes - top.first_node)
            top = stack[-1]
        elif kind is yaml.AliasEvent:
            value, size = anchors.expand(event)
            nodes += size
        else:
            continue
        _add(top, value, event)
    return _only_document(documents)


class _Anchors:
    """The anchored values so far, each with the number of nodes that it stands for."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[Any, int]] = {}
        self._expanded = 0

    def define(self, name: str, value: Any, size: int) -> None:
        self._values[name] = value, size

    def expand(self, alias: Any) -> tuple[Any, int]:
        line = alias.start_mark.line + 1
        if alias.anchor not in self._values:
            raise YamlError(line, f"the alias *{alias.anchor} has no finished anchor above it")
        self._expanded += self._values[alias.anchor][1]
        if self._expanded > MOST_ALIASED_NODES:
            raise YamlError(line, f"aliases expand to over {MOST_ALIASED_NODES:,} values")
        return self._values[alias.anchor]


def _only_document(documents: list[Any]) -> Any:
    filled = [document for document in documents if document is not None]
    if len(filled) > 1:
        raise YamlError(1, f"the file holds {len(filled)} YAML documents, not one")
    return filled[0] if filled else None


def _plain(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-.":
        return text
    if _INTEGER.fullmatch(text):
        return int(text, 0)
    return exact_number(text) if _FLOAT.fullmatch(text) else text


def _add(parent: _Open, value: Any, event: Any) -> None:
    if type(parent.value) is list:
        parent.value.append(value)
    elif parent.key is _NO_KEY:
        if isinstance(value, dict | list):
            raise YamlError(event.start_mark.line + 1, "a key must be text; quote a value that starts with { or [")
        parent.key = str(value)
    else:
        if parent.key == "<<":
            parent.merges += value if isinstance(value, list) else [value]
        else:
            parent.value[parent.key] = value
        parent.key = _NO_KEY


def _closed(node: _Open, event: Any) -> Any:
    for merged in node.merges:
        if not isinstance(merged, dict):
            raise YamlError(event.start_mark.line + 1, "`<<` can merge only mappings")
        node.value = {**merged, **node.value}
    return node.value


def _note_line(lines: dict[KeyPath, int], stack: list[_Open], event: Any, is_key: bool) -> None:
    path = tuple(len(node.value) if type(node.value) is list else node.key for node in stack[1:])
    line = event.start_mark.line + 1
    if is_key and isinstance(event, yaml.ScalarEvent):
        path = (*path[:-1], event.value)
        if path in lines and event.value != "<<":
            raise YamlError(line, f"the key '{event.value}' is already set on line {lines[path]}")
    lines.setdefault(path, line)
