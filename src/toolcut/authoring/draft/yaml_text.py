"""Writing YAML in which text stays text, whatever a description or a model put in it."""

import json
import re
from typing import Any

from msgspec import Struct

from toolcut.common.printable import printable

_PLAIN = re.compile(r"[A-Za-z_./$][\w./$ {}(),;:'=@*?-]*", re.ASCII)
_NOT_PLAIN = re.compile(r"(?i)^(true|false|null|yes|no|on|off|y|n|\.[\d.].*|\.inf|\.nan)$|: |[: ]$")
_NOT_PLAIN_IN_FLOW = re.compile(r"[,{}:?]")
_LONGEST_COMMENT = 200


class Template(str):
    """Text whose `${VARIABLE}`s are meant to be expanded."""


class Block(Struct, frozen=True):
    """One entry of `tools`, with the comment above it and the comment lines below its keys."""

    name: str
    keys: dict[str, Any]
    heading: str = ""
    notes: tuple[str, ...] = ()

    def lines(self, indent: str = "  ", step: str = "  ") -> list[str]:
        inner = indent + step
        return [
            *([indent + comment(self.heading)] if self.heading else []),
            f"{indent}{key_text(self.name)}:",
            *(f"{inner}{key}: {value_text(value)}" for key, value in self.keys.items()),
            *(inner + comment(note, whole=True) for note in self.notes),
        ]


def comment(text: str, *, whole: bool = False) -> str:
    line = printable(" ".join(text.split()))
    return f"# {line if whole or len(line) <= _LONGEST_COMMENT else line[:_LONGEST_COMMENT] + '…'}"


def unexpanded(text: str) -> str:
    return text if isinstance(text, Template) else text.replace("${", "$${")


def key_text(key: str) -> str:
    """Keys are never expanded, so they need no escape for it."""
    return _scalar(key, in_flow=True)


def value_text(value: Any, *, in_flow: bool = False, as_json: bool = False) -> str:
    """A value on one line."""
    if isinstance(value, dict):
        keys = map(_quoted if as_json else key_text, value)
        values = (value_text(each, in_flow=True, as_json=as_json) for each in value.values())
        return "{" + ", ".join(f"{key}: {text}" for key, text in zip(keys, values, strict=True)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(value_text(each, in_flow=True, as_json=as_json) for each in value) + "]"
    if isinstance(value, str):
        return _quoted(unexpanded(value)) if as_json else _scalar(unexpanded(value), in_flow)
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def _scalar(text: str, in_flow: bool) -> str:
    is_plain = _PLAIN.fullmatch(text) and not _NOT_PLAIN.search(text)
    return text if is_plain and not (in_flow and _NOT_PLAIN_IN_FLOW.search(text)) else _quoted(text)


def _quoted(text: str) -> str:
    # YAML has no escape for half of a surrogate pair, which JSON can hold.
    quoted = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return "".join(char if char.isprintable() else _escape(ord(char)) for char in quoted)


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
