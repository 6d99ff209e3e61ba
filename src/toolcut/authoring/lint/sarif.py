"""Findings as SARIF 2.1.0, with the real line of each wherever its file is local."""

import re
from typing import Any
from urllib.parse import quote

from toolcut.authoring.lint.places import Places, split_place
from toolcut.authoring.lint.rules import RULES
from toolcut.authoring.lint.sharing import without_absolute_paths
from toolcut.authoring.lint.verdict import Finding, Verdict
from toolcut.common import jsontext
from toolcut.common.version import VERSION
from toolcut.wire.urls import escaped, is_url

_LEVELS = {"critical": "error", "warning": "warning", "info": "note"}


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
    places = Places()
    lines = [places.find(each.place)[1] for each in (*verdict.findings, *verdict.disabled)]
    shared = without_absolute_paths(verdict)
    results = list(map(_result, (*shared.findings, *shared.disabled), lines))
    run = {"tool": {"driver": {"name": "toolcut", "version": VERSION, "rules": rules}}, "results": results}
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(found: Finding, line: int | None) -> dict[str, Any]:
    file = split_place(found.place)[0]
    uri = escaped(file) if is_url(file) else quote(file)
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
