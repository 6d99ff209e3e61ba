"""Findings as SARIF 2.1.0, with the real line of each wherever its file is local."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from toolcut.authoring.lint.rules import RULES
from toolcut.authoring.lint.verdict import Finding, Verdict
from toolcut.model import jsontext
from toolcut.model.version import VERSION
from toolcut.wire.urls import escaped, is_url

_LEVELS = {"critical": "error", "warning": "warning", "info": "note"}
_PLACE = re.compile(r"(?s)(?P<file>.*?)(?::(?P<line>\d+)(?::\d+)?|#(?P<pointer>.*))?")
_KEY = re.compile(r"""([ \t]*)(?:"([^"]*)"\s*:|'([^']*)'\s*:|([^\s#"'{\[-].*?):(?:\s|$))""")
_DEEPEST_KEY = 3

Lines = dict[tuple[str, ...], int]


def sarif(verdict: Verdict) -> dict[str, Any]:
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
            "properties": {"tags": [rule.group]},
        }
        for rule in RULES.values()
    ]
    lines_of = cache(_key_lines)
    results = [_result(each, lines_of) for each in (*verdict.findings, *verdict.disabled)]
    run = {"tool": {"driver": {"name": "toolcut", "version": VERSION, "rules": rules}}, "results": results}
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(found: Finding, lines_of: Callable[[str], Lines]) -> dict[str, Any]:
    place = _PLACE.fullmatch(found.place)
    assert place
    file, line = place["file"], int(place["line"] or 0)
    if not line and not is_url(file) and (lines := lines_of(file)):
        keys = tuple(key.replace("~1", "/").replace("~0", "~") for key in (place["pointer"] or "").split("/")[1:])
        line = next(lines[keys[:end]] for end in range(len(keys), -1, -1) if keys[:end] in lines)
    uri = escaped(file) if is_url(file) else Path(file).as_uri() if Path(file).is_absolute() else quote(file)
    location: dict[str, Any] = {
        "physicalLocation": {"artifactLocation": {"uri": uri}, **({"region": {"startLine": line}} if line else {})}
    }
    if found.tool:
        location["logicalLocations"] = [{"name": found.tool, "kind": "function"}]
    text = f"{found.tool + ': ' if found.tool else ''}{found.message} Fix: {found.fix}"
    return {
        "ruleId": found.rule,
        "level": _LEVELS[found.severity],
        # SARIF reads `[text](target)` as a link.
        "message": {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text)},
        "locations": [location],
        "partialFingerprints": {"toolcut/v1": jsontext.digest(found.rule, found.tool, found.message)},
        **({"suppressions": [{"kind": "external", "justification": found.reason}]} if found.reason else {}),
    }


def _key_lines(file: str) -> Lines:
    """The lines of the outer keys of YAML or indented JSON. Indentation is enough, and far quicker than a parser."""
    if not Path(file).is_file():
        return {}
    lines: Lines = {(): 1}
    trail: list[tuple[int, str]] = []
    for number, line in enumerate(Path(file).read_text("utf-8-sig", "replace").split("\n"), 1):
        if match := _KEY.match(line):
            while trail and trail[-1][0] >= len(match[1]):
                trail.pop()
            if len(trail) < _DEEPEST_KEY:
                trail.append((len(match[1]), (match[2] or match[3] or match[4] or "").replace("\\/", "/")))
                lines.setdefault(tuple(key for _, key in trail), number)
    return lines
