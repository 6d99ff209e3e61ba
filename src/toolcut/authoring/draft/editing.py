"""Adding to a toolcut.yaml without touching a byte of what it has."""

import codecs
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import yaml

from toolcut.authoring.draft.yaml_text import Block, value_text
from toolcut.common.errors import ToolcutError
from toolcut.model.settings import FORMAT_VERSION
from toolcut.sources.yaml12 import YamlError, parse_yaml

_MARKS = (
    *((codecs.BOM_UTF32_LE, "utf-32-le"), (codecs.BOM_UTF32_BE, "utf-32-be"), (codecs.BOM_UTF8, "utf-8")),
    *((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")),
)


class SettingsText:
    """The text of a file that loads, or of a new one. `tools` are its entries as written, variables and all."""

    def __init__(self, path: Path) -> None:
        self.path = path
        content = path.read_bytes() if path.exists() else _first_content(path)
        self._mark, self._encoding = next(
            (each for each in _MARKS if content.startswith(each[0])), (b"", json.detect_encoding(content))
        )
        self._text = content[len(self._mark) :].decode(self._encoding)
        self._newline = "\r\n" if "\r\n" in self._text else "\n"
        self.tools: dict[str, Any] = parse_yaml(self._text).get("tools") or {}

    def has(self, key: str) -> bool:
        return key in parse_yaml(self._text)

    def add_key(self, key: str, value: Any) -> None:
        root = self._root()
        if root.flow_style:
            self._add_in_flow(root, key, value)
        else:
            indent = " " * root.value[0][0].start_mark.column
            self._add_lines(root.end_mark.index, [f"{indent}{key}: {value_text(value) if value else ''}".rstrip()])

    def add_entry(self, section: str, block: Block) -> None:
        """Raises ToolcutError if the result would mean anything but the old file and the new entry."""
        before = parse_yaml(self._text)
        if section not in before:
            self.add_key(section, {})
        key, entries = next(pair for pair in self._root().value if pair[0].value == section)
        if isinstance(entries, yaml.MappingNode) and entries.flow_style:
            self._add_in_flow(entries, block.name, block.keys)
        else:
            self._add_in_block(key, entries, block)
        entry = parse_yaml(value_text(block.keys))
        try:
            after = parse_yaml(self._text, {})
        except YamlError:
            after = None
        # In a block, an entry with no keys is its name alone.
        forms = [entry] if entry else [entry, None]
        if after not in [{**before, section: {**(before.get(section) or {}), block.name: each}} for each in forms]:
            added = f"{block.name}: {value_text(block.keys)}"
            raise ToolcutError(
                f"{self.path.name}: its layout cannot be extended safely; add under `{section}`: {added}"
            )

    def save(self) -> None:
        """All at once, since a server may reload the file at any moment."""
        try:
            with tempfile.NamedTemporaryFile(dir=self.path.parent, prefix=f".{self.path.name}.", delete=False) as copy:
                copy.write(self._mark + self._text.encode(self._encoding))
            self.path.touch()  # A new file gets the user's usual permissions.
            shutil.copymode(self.path, copy.name)
            Path(copy.name).replace(self.path)
        except OSError as error:
            raise ToolcutError(f"{self.path}: cannot be written: {error.strerror}") from None

    def _root(self) -> Any:
        # The Python parser, because its marks count characters. It refuses the tabs that JSON may be indented with.
        return yaml.compose(self._text.replace("\t", " "), yaml.BaseLoader)

    def _add_in_flow(self, mapping: Any, key: str, value: Any) -> None:
        entry = value_text({key: value}, as_json=self.path.suffix == ".json")[1:-1]
        at = mapping.value[-1][1].end_mark.index if mapping.value else mapping.end_mark.index - 1
        separator = ", " if mapping.value else ""
        self._text = f"{self._text[:at]}{separator}{entry}{self._text[at:]}"

    def _add_in_block(self, key: Any, entries: Any, block: Block) -> None:
        if not isinstance(entries, yaml.MappingNode):
            line_end = re.compile(r"\n|\Z").search(self._text, key.end_mark.index)
            self._add_lines(line_end.end() if line_end else 0, block.lines(" " * (key.start_mark.column + 2)))
            return
        last_key = entries.value[-1][0]
        column = last_key.start_mark.column
        indent, step = " " * column, " " * (column - key.start_mark.column)
        lines = self._text[: entries.end_mark.index].splitlines(keepends=True)
        # Comments that are not indented into the last entry belong to what follows.
        while not lines[-1].strip() or re.match(rf" {{0,{column}}}#", lines[-1]):
            lines.pop()
        is_spaced = re.search(
            r"\n\s*\n(\s*#.*\n)* *\Z", self._text[entries.start_mark.index : last_key.start_mark.index]
        )
        if all(getattr(entry, "flow_style", False) for _, entry in entries.value):
            added = [indent + value_text({block.name: block.keys})[1:-1]]
        else:
            added = block.lines(indent, step)
        self._add_lines(sum(map(len, lines)), ["", *added] if is_spaced else added)

    def _add_lines(self, at: int, lines: list[str]) -> None:
        start = self._text[:at]
        if not start.endswith("\n"):
            start += self._newline
        self._text = start + "".join(line + self._newline for line in lines) + self._text[at:]


def _first_content(path: Path) -> bytes:
    line = f'{{"version": {FORMAT_VERSION}}}' if path.suffix == ".json" else f"version: {FORMAT_VERSION}"
    return f"{line}\n".encode()
