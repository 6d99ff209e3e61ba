"""Finding the operations that a path leads to."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from toolcut.common.casing import snake_case
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.model.operation import Operation

Match = tuple[Operation, dict[str, str]]
"""An operation, and its path values as they were sent."""


@dataclass
class _Node:
    literals: dict[str, "_Node"] = field(default_factory=dict)
    templates: dict[str, "_Node"] = field(default_factory=dict)
    """By the segment with its placeholders emptied, such as `{}.json`; `{*}` spans segments."""
    operations: list[Operation] = field(default_factory=list)


class Routes:
    def __init__(self, operations: Sequence[Operation], spanning: Collection[str] = ()) -> None:
        """`spanning` are the snake_case names of path values that may hold slashes."""
        self._root = _Node()
        for operation in operations:
            node = self._root
            for segment in _template(operation).split("/")[1:]:
                shape = PLACEHOLDER.sub(lambda name: "{*}" if snake_case(name[1]) in spanning else "{}", segment)
                branches, key = (node.templates, shape) if shape != segment else (node.literals, unquote(segment))
                node = branches.get(key) or branches.setdefault(key, _Node())
            node.operations.append(operation)
        servers = {operation.server for operation in operations if operation.server}
        self._prefixes = ["", *sorted({urlsplit(server).path.rstrip("/") for server in servers} - {""})]

    def find(self, path: str) -> Iterator[list[Match]]:
        """The operations of each path template that fits, the most literal first. A server's own path may lead."""
        for prefix in reversed(self._prefixes):
            if path.startswith(f"{prefix}/"):
                for node, values in _walk(self._root, path[len(prefix) :].split("/")[1:], []):
                    yield [
                        (each, dict(zip(PLACEHOLDER.findall(_template(each)), values, strict=True)))
                        for each in node.operations
                    ]


def _template(operation: Operation) -> str:
    return operation.path.partition("?")[0]


def _walk(node: _Node, segments: list[str], values: list[str]) -> Iterator[tuple[_Node, list[str]]]:
    if not segments:
        if node.operations:
            yield node, values
        return
    if literal := node.literals.get(unquote(segments[0])):
        yield from _walk(literal, segments[1:], values)
    for shape in sorted(node.templates, key=len, reverse=True):
        pattern = "(.+)".join(map(re.escape, re.split(r"\{\*?\}", shape)))
        for taken in range(1, len(segments) + 1 if "{*}" in shape else 2):
            if match := re.fullmatch(pattern, "/".join(segments[:taken])):
                yield from _walk(node.templates[shape], segments[taken:], [*values, *match.groups()])
