"""File descriptors from a descriptor set or from .proto files."""

import re
import subprocess
import sys
import tempfile
from importlib.resources import files as package_files
from pathlib import Path
from typing import NamedTuple

from google.api import field_behavior_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.message import DecodeError

from toolcut.common.errors import ToolcutError
from toolcut.model.settings import Settings
from toolcut.sources.documents import LARGEST_DOCUMENT, read_file, shown_location
from toolcut.sources.recognition import files_under
from toolcut.wire.urls import is_url

_IMPORT = re.compile(rb"""(?m)^\s*import\s+(?:public\s+|weak\s+)?["']([^"']+)["']""")
_SERVICE = re.compile(rb"\bservice\s+\w+\s*\{")
_SECONDS = 120
_MOST_FAULTS = 5


class Descriptors(NamedTuple):
    files: list[FileDescriptorProto]
    services: list[str]
    """The full names of the services to offer. Those of files that are only imported are not among them."""
    local_files: list[str]


def from_set(location: str, settings: Settings) -> Descriptors:
    if is_url(location):
        from toolcut.sources.fetch import fetch

        content = fetch(location, settings, LARGEST_DOCUMENT)[1]
    else:
        content = read_file(location)
    try:
        files = list(FileDescriptorSet.FromString(content).file)
    except DecodeError:
        raise ToolcutError(f"{shown_location(location)}: not a protobuf descriptor set") from None
    return Descriptors(files, _services(files), [] if is_url(location) else [location])


def from_protos(location: str, settings: Settings) -> Descriptors:
    """Compile a .proto file, or every one in a folder that declares a service."""
    if is_url(location):
        raise ToolcutError(f"{shown_location(location)}: save the .proto file and its imports, and give its path")
    is_folder = Path(location).is_dir()
    paths = (
        [p for p in files_under(location, (".proto",)) if _SERVICE.search(read_file(p))] if is_folder else [location]
    )
    if not paths:
        raise ToolcutError(f"{shown_location(location)}: no .proto file here declares a service")
    entries = list(map(Path, paths))
    roots = _roots(entries, [Path(path) for path in settings.proto_paths])
    home = Path(location) if is_folder else entries[0].parent
    roots += [] if any(map(home.is_relative_to, roots)) else [home]
    # The outermost root gives a file the name that others import it by; two names would define it twice.
    outermost = sorted(roots, key=lambda root: len(root.parts))
    names = [entry.relative_to(next(filter(entry.is_relative_to, outermost))).as_posix() for entry in entries]
    files = _compiled(names, roots, shown_location(location))
    found = (next((root / file.name for root in roots if (root / file.name).is_file()), None) for file in files)
    return Descriptors(files, _services([f for f in files if f.name in names]), [str(path) for path in found if path])


def _roots(entries: list[Path], stated: list[Path]) -> list[Path]:
    """`stated`, and each folder above an importing file under which one of its imports lies."""
    roots, pending, seen = list(stated), list(entries), set(entries)
    for file in pending:
        for name in (match.decode(errors="replace") for match in _IMPORT.findall(read_file(str(file)))):
            root = next((folder for folder in (*roots, *file.parents) if (folder / name).is_file()), None)
            if root and root / name not in seen:
                seen.add(root / name)
                pending.append(root / name)
            if root and root not in roots:
                roots.append(root)
    return roots


def _compiled(names: list[str], roots: list[Path], shown: str) -> list[FileDescriptorProto]:
    well_known = package_files("grpc_tools") / "_proto"
    google = Path(field_behavior_pb2.__file__).parents[1]
    includes = [*map(str, roots), str(well_known), f"google={google}"]
    with tempfile.TemporaryDirectory() as folder:
        # A process of its own, because protoc writes its errors straight to stderr.
        command = [sys.executable, "-P", "-m", "grpc_tools.protoc", *(f"--proto_path={each}" for each in includes)]
        command += ["--include_imports", "--include_source_info", "--descriptor_set_out=out", *names]
        if odd := next((name for name in names if name.startswith(("-", "@"))), None):
            raise ToolcutError(f"{shown}: protoc would take the file name '{odd}' for an option; rename it")
        try:
            run = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise ToolcutError(f"{shown}: protoc did not finish within {_SECONDS} seconds") from None
        if run.returncode:
            faults = [line for line in run.stderr.decode(errors="replace").splitlines() if "warning:" not in line]
            message = f"{shown}: protoc failed: {' '.join(faults[:_MOST_FAULTS])}"
            if any("not found" in fault for fault in faults):
                message += " Name the folders that hold its imports under `proto_paths`."
            raise ToolcutError(message)
        return list(FileDescriptorSet.FromString(Path(folder, "out").read_bytes()).file)


def _services(files: list[FileDescriptorProto]) -> list[str]:
    return [f"{file.package}.{service.name}".lstrip(".") for file in files for service in file.service]
