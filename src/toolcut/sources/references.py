"""Following `$ref` across the files of one description, within what it may read."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from toolcut.common.errors import BrokenOperation, ToolcutError
from toolcut.common.repository import find_repository_or_folder
from toolcut.model.settings import Settings
from toolcut.sources.documents import parse, read_document, shown_location
from toolcut.wire.urls import is_url, same_origin

_LONGEST_CHAIN = 50
_MOST_DOCUMENTS = 10_000


class References:
    """The documents of one description. `location` is empty for a description given as a dict."""

    def __init__(self, root: Any, location: str, settings: Settings) -> None:
        self.root = root
        self.location = location
        self._settings = settings
        self._documents: dict[str, Any] = {location: root}
        self._failures: dict[str, str] = {}
        self._found: dict[tuple[str, str], tuple[Any, str]] = {}
        self._identified: dict[str, dict[str, Any]] = {}
        self.files = [location] if location and not is_url(location) else []

    def follow(self, node: Any, base: str) -> tuple[Any, str]:
        """What `node` refers to, or `node` itself, with the location of the document that holds it."""
        if type(node) is dict and "$ref" not in node:
            return node, base
        for _ in range(_LONGEST_CHAIN):
            if not isinstance(node, dict) or not isinstance(node.get("$ref"), str):
                return node, base
            target, base = self.look_up(node["$ref"], base)
            if len(node) > 1 and isinstance(target, dict):
                target = {**target, **{key: value for key, value in node.items() if key != "$ref"}}
            node = target
        raise BrokenOperation("a $ref leads back to itself")

    def look_up(self, reference: str, base: str) -> tuple[Any, str]:
        """One step. Raises BrokenOperation when the target is missing or may not be read."""
        if (reference, base) not in self._found:
            try:
                self._found[reference, base] = self._find(reference, base)
            except ValueError:
                raise BrokenOperation(f"$ref '{reference}' is not a valid reference") from None
        return self._found[reference, base]

    def _find(self, reference: str, base: str) -> tuple[Any, str]:
        address, _, fragment = reference.partition("#")
        fragment = unquote(fragment)
        if not address or self._is_own_address(address):
            base = self.location if address else base
            node = self._documents[base]
        elif (node := self._identifiers(base).get(address)) is None:
            base = self._locate(address, base)
            node = self._document(base, reference)
        if fragment and not fragment.startswith("/"):
            node = self._identifiers(base).get(f"#{fragment}")
        else:
            for token in fragment.split("/")[1:]:
                node = _child(node, token.replace("~1", "/").replace("~0", "~"))
        if node is None:
            raise BrokenOperation(f"$ref '{reference}' points to nothing")
        return node, base

    def _is_own_address(self, address: str) -> bool:
        own = self.root.get("$self") if isinstance(self.root, dict) else None
        return isinstance(own, str) and urljoin(own, address) == own

    def _locate(self, address: str, base: str) -> str:
        if is_url(base) or is_url(address):
            return urljoin(base, address)
        path = urlsplit(address).path if address.startswith("file:") else address
        return str((Path(base).parent / unquote(path)).resolve())

    def _document(self, location: str, reference: str) -> Any:
        if location not in self._documents and location not in self._failures:
            if not self._may_read(location):
                raise BrokenOperation(f"$ref '{reference}' is outside what this description may read; see allow_refs")
            if len(self._documents) >= _MOST_DOCUMENTS:
                raise BrokenOperation(f"the description spans more than {_MOST_DOCUMENTS:,} documents")
            try:
                document = read_document(location, self._settings)
                if not self._may_read(document.location):
                    raise ToolcutError(f"{shown_location(location)} redirects to another origin; see allow_refs")
                self._documents[location] = parse(document)
                self.files += [] if is_url(location) else [location]
            except ToolcutError as error:
                self._failures[location] = str(error)
        if location in self._failures:
            raise BrokenOperation(f"$ref '{reference}': {self._failures[location]}")
        return self._documents[location]

    def _may_read(self, location: str) -> bool:
        homes = list(self._settings.allow_refs)
        if self.location:
            homes.append(
                self.location if is_url(self.location) else str(find_repository_or_folder(Path(self.location)))
            )
        if is_url(location):
            return any(is_url(home) and same_origin(home, location) for home in homes)
        path = Path(location)
        return path.is_absolute() and any(
            not is_url(home) and path.is_relative_to(Path(home).resolve()) for home in homes
        )

    def _identifiers(self, location: str) -> dict[str, Any]:
        """The schemas of one document by their `$id`, the last segment of it, and their `#anchor`."""
        if location not in self._identified:
            found = self._identified[location] = {}
            pending = [self._documents[location]]
            while pending:
                node = pending.pop()
                if isinstance(node, dict):
                    if isinstance(identifier := node.get("$id"), str):
                        found[identifier] = found[identifier.rpartition("/")[2]] = node
                    if isinstance(anchor := node.get("$anchor") or node.get("$dynamicAnchor"), str):
                        found[f"#{anchor}"] = node
                if isinstance(node, dict | list):
                    pending += node.values() if isinstance(node, dict) else node
        return self._identified[location]


def _child(node: Any, token: str) -> Any:
    if isinstance(node, list):
        return node[int(token)] if token.isdecimal() and int(token) < len(node) else None
    return node.get(token) if isinstance(node, dict) else None
