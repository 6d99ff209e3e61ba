"""Findings as they may be passed on: with no absolute path in a place or a message."""

import re

from msgspec.structs import replace

from toolcut.authoring.lint.places import split_place
from toolcut.authoring.lint.verdict import Finding, Verdict
from toolcut.authoring.shared_paths import name_files

# A message names a file where a `$ref` fails: in the reference, if that is absolute, and before the cause.
_FILE_IN_MESSAGE = re.compile(
    r"(?<=\$ref ')(?:file://)?(?P<written>(?:[A-Za-z]:)?[/\\][^'#]+)"
    r"|(?<=': )(?!https?://)(?P<read>(?:[A-Za-z]:)?[^:]+)(?=:)"
)


def without_absolute_paths(verdict: Verdict) -> Verdict:
    files = [file for each in (*verdict.findings, *verdict.disabled) for file in _files_of(each)]
    names = name_files(files)
    return replace(
        verdict,
        findings=[_renamed(each, names) for each in verdict.findings],
        disabled=[_renamed(each, names) for each in verdict.disabled],
    )


def _files_of(found: Finding) -> list[str]:
    files = [split_place(found.place)[0]]
    if "$ref '" in found.message:
        files += [match["written"] or match["read"] for match in _FILE_IN_MESSAGE.finditer(found.message)]
    return files


def _renamed(found: Finding, names: dict[str, str]) -> Finding:
    file, position = split_place(found.place)
    message = found.message
    if "$ref '" in message:
        message = _FILE_IN_MESSAGE.sub(lambda match: names[match["written"] or match["read"]], message)
    return replace(found, place=names[file] + position, message=message)
