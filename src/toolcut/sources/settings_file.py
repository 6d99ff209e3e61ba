"""Reading toolcut.yaml and `load`'s keywords into Settings, with errors that name a line."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as types
from msgspec.structs import replace

from toolcut.model.errors import KeyPath, SettingError, ToolcutError, did_you_mean
from toolcut.model.settings import FORMAT_VERSION, Settings
from toolcut.sources.documents import Document, parse, read_document
from toolcut.wire.urls import escaped, is_url, origin

_VARIABLE = re.compile(r"\$\$\{|\$\{(\w+)(?::-([^}]*))?\}")
_LARGEST_SETTINGS_FILE = 2_000_000
_SOURCE_KEY = re.compile(r"""(?m)^[ {]*["']?source["']?\s*:""")
_DESCRIPTION_KEY = re.compile(r"""(?m)^(\{\s*| {0,4})["']?(openapi|swagger|openrpc)["']?\s*:\s*["']?\d""")


@dataclass(frozen=True)
class Origin:
    """Where settings came from, so that a SettingError can be given a place."""

    file: str | None = None
    name: str = "settings"
    lines: Mapping[KeyPath, int] = field(default_factory=dict)

    def place(self, path: KeyPath) -> str:
        line = next((self.lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self.lines), None)
        return f"{self.name}:{line}" if line else self.name

    def located(self, error: SettingError) -> ToolcutError:
        key = ".".join(map(str, error.path))
        return ToolcutError(": ".join(filter(None, (self.place(error.path), key, str(error)))))


def read_settings(source: Any, overrides: Mapping[str, Any]) -> tuple[Settings, Origin]:
    """`source` is a toolcut.yaml or its keys as a dict; or a description's path, URL or dict."""
    raw: dict[str, Any] = {"source": source}
    found = Origin()
    try:
        if isinstance(source, Mapping):
            raw = dict(source) if "source" in source and "paths" not in source else {"source": dict(source)}
        elif not isinstance(source, str | os.PathLike):
            raise ToolcutError(f"the source must be a path, a URL or a dict, not {type(source).__name__}")
        elif document := _settings_document(os.fspath(source)):
            lines: dict[KeyPath, int] = {}
            found = Origin(document.location, document.name, lines)
            raw = _anchored(_expanded(_checked(parse(document, lines)), ()), Path(document.location).parent)
        given = {key: value for key, value in overrides.items() if value is not None}
        raw = _overridden(_anchored(raw, Path.cwd()), _anchored(given, Path.cwd()))
        return _finished(_converted(raw, _settings_type(), ())), found
    except SettingError as error:
        in_file = error.path[:1] in found.lines or not error.path or error.path[0] not in overrides
        raise (found if in_file else Origin()).located(error) from None


def _settings_document(location: str) -> Document | None:
    """The file's text, if it is a settings file. One at a URL never is: it could ask for any variable."""
    path = Path(location).expanduser()
    if "://" in location or path.suffix.lower() not in (".yaml", ".yml", ".json", "") or not path.is_file():
        return None
    is_named = "toolcut" in path.name.lower()
    if path.stat().st_size > _LARGEST_SETTINGS_FILE or (path.suffix == "" and not is_named):
        return None
    document = read_document(str(path.resolve()), Settings())
    if _DESCRIPTION_KEY.search(document.text):
        return None
    if is_named or (_SOURCE_KEY.search(document.text) and isinstance(_parsed_keys(document).get("source"), str)):
        return document
    return None


def _parsed_keys(document: Document) -> dict[str, Any]:
    parsed = parse(document)
    return parsed if isinstance(parsed, dict) else {}


def _checked(parsed: Any) -> dict[str, Any]:
    if not isinstance(parsed, dict):
        raise SettingError((), "the file is empty" if parsed is None else "the file must hold `key: value` lines")
    if isinstance(version := parsed.get("version"), int) and version > FORMAT_VERSION:
        raise SettingError(("version",), f"format {version} needs a newer toolcut; this one reads {FORMAT_VERSION}")
    return parsed


def _expanded(value: Any, path: KeyPath) -> Any:
    def substitute(match: re.Match[str]) -> str:
        if match[1] is None:
            return "${"
        replacement = os.environ.get(match[1]) or match[2]
        if replacement is None:
            raise SettingError(path, f"the environment variable {match[1]} is not set")
        return replacement

    if isinstance(value, dict):
        return {key: _expanded(child, (*path, key)) for key, child in value.items()}
    if isinstance(value, list):
        return [_expanded(item, (*path, index)) for index, item in enumerate(value)]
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
        anchored["tls"] = {key: anchor(value) for key, value in raw["tls"].items()}
    if isinstance(store := raw.get("store"), str | os.PathLike):
        location = anchor(os.fspath(store).removeprefix("sqlite:///"))
        anchored["store"] = location if "://" in location else f"sqlite:///{location}"
    return anchored


def _overridden(raw: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A keyword replaces the file's key, except that a few sections are changed key by key."""
    merged = {**raw, **given}
    for key in ("headers", "source_headers", "limits", "auth", "tls", "server", "results"):
        if isinstance(raw.get(key), dict) and isinstance(given.get(key), dict):
            merged[key] = {**raw[key], **given[key]}
    return merged


@cache
def _settings_type() -> types.Type:
    return types.type_info(Settings)


def _converted(value: Any, expected: types.Type, path: KeyPath) -> Any:
    """msgspec's own errors do not say which key of a mapping is wrong, so sections are walked here."""
    options = [getattr(each, "type", each) for each in getattr(expected, "types", [expected])]
    for option in options:
        if isinstance(option, types.StructType) and isinstance(value, Mapping):
            return _section(value, option, path)
        if isinstance(option, types.DictType) and isinstance(value, Mapping):
            return {str(k): _converted(v, option.value_type, (*path, k)) for k, v in value.items()}
        if isinstance(option, types.ListType) and isinstance(value, list | tuple | set):
            return [_converted(item, option.item_type, (*path, index)) for index, item in enumerate(value)]
    kinds = set(map(type, options))
    if value is None and types.StructType in kinds and types.NoneType not in kinds:
        return _converted({}, expected, path)
    if isinstance(value, str) and types.ListType in kinds and types.StrType not in kinds:
        return _converted([value], expected, path)
    if kinds <= {types.StrType, types.NoneType} and type(value) is int:
        return str(value)
    if kinds <= {types.StrType, types.NoneType} and isinstance(value, bool | float | Decimal):
        raise SettingError(path, "expected text; put the value in quotes")
    return value


def _section(raw: Mapping[str, Any], section: types.StructType, path: KeyPath) -> Any:
    known = {each.encode_name: each for each in section.fields}
    hints = {each.encode_name: each.type for each in msgspec.structs.fields(section.cls)}
    values = {}
    for key, value in raw.items():
        if key not in known:
            hint = did_you_mean(str(key), known) or f" The keys here are: {', '.join(known)}."
            raise SettingError((*path, key), f"unknown key '{key}'.{hint}")
        if value is None and not isinstance(known[key].type, types.AnyType):
            # `tools:` or `include:` with nothing under it must select nothing, not everything.
            if path or key not in ("tools", "include"):
                continue
            value = {}
        try:
            inner = _converted(value, known[key].type, (*path, key))
            values[known[key].name] = msgspec.convert(inner, hints[key], strict=False)
        except msgspec.ValidationError as error:
            raise SettingError((*path, key), _plainly(error, known[key].type)) from None
    if missing := [key for key, each in known.items() if each.required and each.name not in values]:
        raise SettingError(path, f"the key '{missing[0]}' is missing")
    try:
        return section.cls(**values)
    except ValueError as error:
        raise SettingError(path, str(error)) from None


def _plainly(error: msgspec.ValidationError, expected: types.Type) -> str:
    choices = [value for each in getattr(expected, "types", [expected]) for value in getattr(each, "values", ())]
    if choices:
        return f"must be one of: {', '.join(map(str, choices))}"
    words = {"`object": "`a mapping", "`array": "`a list", "`str": "`text", "`int": "`a whole number"}
    message = str(error).partition(" - at ")[0].replace(" | null", "").replace("`float", "`a number")
    for name, plain in {**words, "`bool": "`true or false"}.items():
        message = message.replace(name, plain)
    return message.replace("`", "").replace("Expected", "expected")


def _finished(settings: Settings) -> Settings:
    if not isinstance(settings.source, str | dict):
        raise SettingError(("source",), "needed: the path or URL of the API's description")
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
