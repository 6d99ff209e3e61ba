"""The line that a place in a local file stands for. Indentation is enough, and far quicker than a parser."""

import os
import re
from collections import Counter
from pathlib import Path

from toolcut.wire.urls import is_url

_END_OF_FILE_NAME = re.compile(r"#|(?::\d+){1,2}\Z|\Z")
_KEY = re.compile(r"""([ \t]*)(?:"([^"]*)"\s*:|'([^']*)'\s*:|([^\s#"'{\[-].*?):(?:\s|$))""")
_ITEM = re.compile(r"([ \t]*)(?:\{|- )")
_GRAPHQL_NAME = re.compile(r"(?:extend )?type (\w+)|(\s+)(\w+)\s*[(:]")
_DEEPEST_KEY = 3

Lines = dict[tuple[str, ...], int]


def split_place(place: str) -> tuple[str, str]:
    """The file, and the `:line` or `#pointer` after it. A folder's name may hold a `#` too."""
    ends = [match.start() for match in _END_OF_FILE_NAME.finditer(place)]
    end = next((end for end in ends if os.path.isfile(place[:end])), ends[0])
    return place[:end], place[end:]


class Places:
    def __init__(self) -> None:
        self._lines: dict[tuple[str, bool], Lines] = {}

    def find(self, place: str) -> tuple[str, int | None]:
        """The file and the line of `file:line`, `file#/json/pointer` or GraphQL's `file#Type.field`."""
        file, position = split_place(place)
        if position.startswith(":"):
            return file, int(position.split(":")[1])
        if is_url(file) or not Path(file).is_file():
            return file, None
        pointer = position.removeprefix("#") or "/"
        is_pointer = pointer.startswith("/")
        if (file, is_pointer) not in self._lines:
            text = Path(file).read_text("utf-8-sig", "replace").split("\n")
            self._lines[file, is_pointer] = _key_lines(text) if is_pointer else _field_lines(text)
        lines = self._lines[file, is_pointer]
        written = pointer.split("/")[1:] if is_pointer else pointer.split(".")
        keys = tuple(key.replace("~1", "/").replace("~0", "~") for key in written)
        return file, next((lines[keys[:end]] for end in range(len(keys), 0, -1) if keys[:end] in lines), 1)


def _key_lines(text: list[str]) -> Lines:
    """The outer keys of YAML or indented JSON, and the items of its top-level lists."""
    lines: Lines = {}
    trail: list[tuple[int, str]] = []
    items: Counter[str] = Counter()
    for number, line in enumerate(text, 1):
        key, item = _KEY.match(line), _ITEM.match(line)
        if (match := key or item) is None:
            continue
        # YAML may write a list's items at their parent's own indentation.
        indent = len(match[1]) + (key is None)
        while trail and trail[-1][0] >= indent:
            trail.pop()
        if key and len(trail) < _DEEPEST_KEY:
            trail.append((indent, (key[2] or key[3] or key[4] or "").replace("\\/", "/")))
        elif item and len(trail) == 1:
            trail.append((indent, str(items[trail[0][1]])))
            items[trail[0][1]] += 1
        lines.setdefault(tuple(name for _, name in trail), number)
    return lines


def _field_lines(text: list[str]) -> Lines:
    """A type's fields are the least indented names in it; the others are their arguments."""
    found: dict[tuple[str, ...], tuple[int, int]] = {}
    owner = ""
    for number, line in enumerate(text, 1):
        if match := _GRAPHQL_NAME.match(line):
            owner = match[1] or owner
            key, position = ((owner,) if match[1] else (owner, match[3])), (len(match[2] or ""), number)
            found[key] = min(found.get(key, position), position)
    return {key: number for key, (_, number) in found.items()}
