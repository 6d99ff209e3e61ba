"""Reading toolcut.yaml and `load`'s keywords into Settings, with errors that name a line."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.errors import KeyPath, SettingError, ToolcutError
from toolcut.conventions.notation import regex
from toolcut.model.settings import FORMAT_VERSION, Settings
from toolcut.sources.documents import Document, parse, read_document
from toolcut.sources.sections import read_section
from toolcut.wire.styles import HEADER_NAME
from toolcut.wire.urls import escaped, is_url, origin

_VARIABLE = regex(r"\$\$\{|\$\{(\w+)(?::-([^}]*))?\}")
_PLACES = ("base_url", "store", "tls", "files")
_MERGED_SECTIONS = ("headers", "source_headers", "limits", "auth", "tls", "server", "results")
_LARGEST_SETTINGS_FILE = 2_000_000
_SOURCE_KEY = regex(r"""(?m)^[ {]*["']?(source|routes)["']?\s*:""")
_DESCRIPTION_KEY = regex(r"""(?m)^(\{\s*| {0,4})["']?(openapi|swagger|openrpc)["']?\s*:\s*["']?\d""")


class Origin(Struct, frozen=True):
    """Where settings came from, so that a SettingError can be given a place."""

    file: str | None = None
    name: str = "settings"
    lines: Mapping[KeyPath, int] = {}

    def place(self, path: KeyPath) -> str:
        line = next((self.lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self.lines), None)
        return f"{self.name}:{line}" if line else self.name

    def located(self, error: SettingError) -> ToolcutError:
        key = ".".join(map(str, error.path))
        return ToolcutError(": ".join(filter(None, (self.place(error.path), key, str(error)))))


def read_settings(source: Any, overrides: Mapping[str, Any], *, offline: bool = False) -> tuple[Settings, Origin]:
    """`source` is a toolcut.yaml or its keys as a dict; or a description's path, URL or dict; or an app.

    `offline` is for checks, which send nothing: only the variables that locate the description must be set.
    """
    given = {key: value for key, value in overrides.items() if value is not None}
    raw: dict[str, Any] = {"source": source}
    found = Origin()
    try:
        if isinstance(source, Mapping):
            raw = dict(source) if holds_settings(source) else {"source": dict(source)}
        elif not isinstance(source, str | os.PathLike):
            if not callable(source) and not (source is None and "routes" in given):
                kind = type(source).__name__
                raise ToolcutError(f"the source must be a path, a URL, a dict or an ASGI app, not {kind}")
        elif document := _settings_document(os.fspath(source)):
            lines: dict[KeyPath, int] = {}
            found = Origin(document.location, document.name, lines)
            # What a keyword replaces needs no variable.
            written = {
                k: v for k, v in _checked(parse(document, lines)).items() if k not in given or k in _MERGED_SECTIONS
            }
            raw = _anchored(_expanded_keys(written, offline), Path(document.location).parent)
        raw = _overridden(_anchored(raw, Path.cwd()), _anchored(given, Path.cwd()))
        return _finished(read_section(raw, Settings)), found
    except SettingError as error:
        key = str(error.path[0]) if error.path else ""
        in_file = key not in given or (key in _MERGED_SECTIONS and error.path[:2] in found.lines)
        raise (found if in_file else Origin()).located(error) from None


def holds_settings(source: Mapping[str, Any]) -> bool:
    """Whether a dict has the keys of toolcut.yaml, and is no description."""
    return ("source" in source or "routes" in source) and "paths" not in source


def describes_api(location: str) -> bool:
    """Whether a local file has the keys of a toolcut.yaml or of a description."""
    if not Path(location).is_file():
        return False
    document = read_document(location, Settings())
    if _DESCRIPTION_KEY.search(document.text):
        return True
    return bool(_SOURCE_KEY.search(document.text)) and _names_an_api(parse(document))


def _settings_document(location: str) -> Document | None:
    """The file's text, if it is a settings file.

    One at a URL never is: it could ask for any variable, run a credential's `command`, or import an app.
    """
    path = Path(location).expanduser()
    if "://" in location or path.suffix.lower() not in (".yaml", ".yml", ".json", "") or not path.is_file():
        return None
    is_named = "toolcut" in path.name.lower()
    if path.stat().st_size > _LARGEST_SETTINGS_FILE or (path.suffix == "" and not is_named):
        return None
    document = read_document(str(path.resolve()), Settings())
    if _DESCRIPTION_KEY.search(document.text):
        return None
    if is_named or (_SOURCE_KEY.search(document.text) and _names_an_api(parse(document))):
        return document
    return None


def _names_an_api(parsed: Any) -> bool:
    return isinstance(parsed, dict) and (isinstance(parsed.get("source"), str) or "routes" in parsed)


def _checked(parsed: Any) -> dict[str, Any]:
    if not isinstance(parsed, dict):
        raise SettingError((), "the file is empty" if parsed is None else "the file must hold `key: value` lines")
    if isinstance(version := parsed.get("version"), int) and version > FORMAT_VERSION:
        raise SettingError(("version",), f"format {version} needs a newer toolcut; this one reads {FORMAT_VERSION}")
    return parsed


def _expanded_keys(written: dict[str, Any], offline: bool) -> dict[str, Any]:
    expanded = {}
    locating = (*Settings.PATH_KEYS, "source_headers")
    for key, value in written.items():
        try:
            expanded[key] = _expanded(value, (key,), keep_unset=offline and key not in (*locating, *_PLACES))
        except SettingError:
            if not offline or key not in _PLACES:
                raise
    return expanded


def _expanded(value: Any, path: KeyPath, keep_unset: bool) -> Any:
    def substitute(match: re.Match[str]) -> str:
        if match[1] is None:
            return "${"
        replacement = os.environ.get(match[1]) or match[2]
        if replacement is None and not keep_unset:
            raise SettingError(path, f"the environment variable {match[1]} is not set")
        return match[0] if replacement is None else replacement

    if isinstance(value, dict):
        return {key: _expanded(child, (*path, key), keep_unset) for key, child in value.items()}
    if isinstance(value, list):
        return [_expanded(item, (*path, index), keep_unset) for index, item in enumerate(value)]
    return _VARIABLE.sub(substitute, value) if isinstance(value, str) else value


def _anchored(raw: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`raw` with each relative path made absolute."""

    def anchor(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [anchor(item) for item in value]
        if not isinstance(value, str | os.PathLike):
            return value
        location = os.fspath(value).strip()
        return location if "://" in location else str((folder / Path(location).expanduser()).resolve())

    anchored = {key: anchor(value) if key in Settings.PATH_KEYS else value for key, value in raw.items()}
    if isinstance(raw.get("tls"), dict):
        anchored["tls"] = {key: value if key == "fingerprint" else anchor(value) for key, value in raw["tls"].items()}
    if isinstance(raw.get("tools"), dict):
        anchored["tools"] = {
            key: {**entry, "script": anchor(entry["script"])}
            if isinstance(entry, dict) and entry.get("script")
            else entry
            for key, entry in raw["tools"].items()
        }
    if isinstance(store := raw.get("store"), str | os.PathLike):
        location = anchor(os.fspath(store).removeprefix("sqlite:///"))
        anchored["store"] = location if "://" in location else f"sqlite:///{location}"
    return anchored


def _overridden(raw: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A keyword replaces the file's key, except that a few sections are changed key by key."""
    merged = {**raw, **given}
    for key in _MERGED_SECTIONS:
        if isinstance(raw.get(key), dict) and isinstance(given.get(key), dict):
            merged[key] = {**raw[key], **given[key]}
    return merged


def _finished(settings: Settings) -> Settings:
    is_given = isinstance(settings.source, str | dict) or callable(settings.source)
    if not is_given and (settings.source is not None or not settings.routes):
        raise SettingError(("source",), "needed: the path or URL of the API's description, unless there are `routes`")
    for key, headers in (("headers", settings.headers), ("source_headers", settings.source_headers)):
        if (odd := next((name for name in headers if not HEADER_NAME.fullmatch(name)), None)) is not None:
            raise SettingError((key, odd), "not a valid header name")
    if settings.base_url is None:
        return settings
    url = settings.base_url.strip()
    try:
        scheme, host, _ = origin(url)
    except ValueError:
        scheme = host = ""
    if not host or not (is_url(url) or scheme in ("grpc", "grpcs")):
        raise SettingError(("base_url",), "must be a whole URL, such as https://api.example.com/v1")
    if "@" in url.split("/")[2]:
        raise SettingError(("base_url",), "must not hold a password; declare `auth` with `type: basic`")
    return replace(settings, base_url=escaped(url))
