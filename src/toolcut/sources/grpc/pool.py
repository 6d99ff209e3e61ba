"""A descriptor pool of one API's own, and the comments that its files carry."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto, ServiceDescriptorProto

from toolcut.common.errors import ToolcutError

# Sets made without --include_imports lack these, and an Any may hold them whether or not a file imports them.
_COMMON = (
    *(f"google/protobuf/{name}" for name in ("any", "descriptor", "duration", "empty", "field_mask", "struct")),
    *("google/protobuf/timestamp", "google/protobuf/wrappers", "google/rpc/status", "google/rpc/error_details"),
    *(f"google/api/{name}" for name in ("http", "annotations", "field_behavior", "launch_stage", "client", "resource")),
)
# The field numbers by which source information finds each kind of declaration.
_CHILDREN: dict[type, dict[int, str]] = {
    FileDescriptorProto: {4: "message_type", 5: "enum_type", 6: "service"},
    DescriptorProto: {2: "field", 3: "nested_type", 4: "enum_type"},
    ServiceDescriptorProto: {2: "method"},
}


def build_pool(files: Sequence[FileDescriptorProto], shown: str) -> descriptor_pool.DescriptorPool:
    by_name = {file.name: file for file in (*_common_files(), *files)}
    missing = sorted({each for file in files for each in file.dependency} - by_name.keys())
    # Servers' reflection often lacks a file that only declares options. If a type needs it, adding the file says so.
    by_name |= {name: FileDescriptorProto(name=name) for name in missing}
    pool = descriptor_pool.DescriptorPool()
    added: set[str] = set()

    def add(name: str) -> None:
        if name not in added:
            added.add(name)
            for dependency in by_name[name].dependency:
                add(dependency)
            pool.Add(by_name[name])

    try:
        for file in files:
            add(file.name)
    except (TypeError, RecursionError) as error:
        hint = f" It lacks {', '.join(missing[:3])}; make it with protoc --include_imports." if missing else ""
        raise ToolcutError(f"{shown}: the descriptors do not fit together: {error}.{hint}") from None
    for name in by_name:
        with suppress(TypeError):  # The API has its own copy of this common file, under another name.
            add(name)
    return pool


class Comments:
    """Comments and lines by full name. A file's are read when first asked for. Reflection usually carries none."""

    def __init__(self, files: Sequence[FileDescriptorProto]) -> None:
        self._unread = {file.name: file for file in files}
        self._found: dict[str, tuple[str, int]] = {}

    def of(self, name: str, file_name: str) -> tuple[str, int]:
        """The comment and the line, or nothing and 0."""
        if file := self._unread.pop(file_name, None):
            names = dict(_declarations(file, (), file.package))
            for location in file.source_code_info.location:
                if found := names.get(tuple(location.path)):
                    lines = (location.leading_comments or location.trailing_comments).splitlines()
                    self._found[found] = (
                        _without_notes("\n".join(line.strip(" *") for line in lines)),
                        location.span[0] + 1,
                    )
        return self._found.get(name, ("", 0))


def _common_files() -> Iterator[FileDescriptorProto]:
    for name in _COMMON:
        yield FileDescriptorProto.FromString(import_module(f"{name.replace('/', '.')}_pb2").DESCRIPTOR.serialized_pb)


def _declarations(node: Any, path: tuple[int, ...], prefix: str) -> Iterator[tuple[tuple[int, ...], str]]:
    for number, attribute in _CHILDREN.get(type(node), {}).items():
        for index, child in enumerate(getattr(node, attribute)):
            own_path, name = (*path, number, index), f"{prefix}.{child.name}".lstrip(".")
            yield own_path, name
            yield from _declarations(child, own_path, name)


def _without_notes(comment: str) -> str:
    """`(-- ... --)` marks a note for the API's own developers and linters."""
    return re.sub(r"(?s)\(--.*?--\)", "", comment).strip()
