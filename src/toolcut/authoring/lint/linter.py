"""Judging a description, its tools and their catalog, or a tool list that was written elsewhere."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from toolcut.authoring.lint.arguments import check_arguments
from toolcut.authoring.lint.breadth import check_breadth
from toolcut.authoring.lint.catalog import check_catalog, check_coverage, check_scripts
from toolcut.authoring.lint.operations import check_operations
from toolcut.authoring.lint.results import check_results
from toolcut.authoring.lint.rules import RULES
from toolcut.authoring.lint.safety import check_safety
from toolcut.authoring.lint.secrets import check_secrets
from toolcut.authoring.lint.siblings import check_siblings, findable_entities
from toolcut.authoring.lint.subject import Subject, subject_of
from toolcut.authoring.lint.tool_lists import is_tool_list, read_tool_list
from toolcut.authoring.lint.verdict import Finding, Verdict, finding, judge
from toolcut.authoring.lint.wording import check_wording
from toolcut.authoring.loading import open_toolset
from toolcut.catalog.selection import glob
from toolcut.common.errors import SettingError, ToolcutError, did_you_mean
from toolcut.model.settings import Settings
from toolcut.model.settings.lint import LintSettings
from toolcut.sources.documents import parse, read_document, shown_location
from toolcut.sources.settings_file import Origin
from toolcut.toolset import Toolset

Exceptions = Mapping[str, str | dict[str, str]]


def lint(source: Any, *, min_score: int | None = None, disable: Exceptions | None = None, **settings: Any) -> Verdict:
    """Judge a Toolset, anything that `load` takes, or a tool list in MCP, OpenAI or Anthropic JSON (parsed or a path).

    `min_score` replaces the `lint` section's, and `disable` adds to it. Nothing is sent to the API.
    """
    if is_tool_list(source):
        return _lint_list(read_tool_list(source, "tools"), "tools", min_score, disable)
    with ExitStack() as stack:
        try:
            toolset = stack.enter_context(open_toolset(source, settings))
        except ToolcutError:
            # Looking only now spares a large description from being parsed twice.
            if (listed := _tool_list_file(source)) is None:
                raise
            return _lint_list(*listed, min_score, disable)
        return _lint_toolset(toolset, min_score, disable)


def _tool_list_file(source: Any) -> tuple[list[Subject], str] | None:
    if not isinstance(source, str | os.PathLike) or not Path(source).is_file():
        return None
    try:
        document = read_document(str(Path(source).resolve()), Settings())
        parsed = parse(document)
    except ToolcutError:
        return None
    return (read_tool_list(parsed, document.name, document.text), document.name) if is_tool_list(parsed) else None


def _lint_list(subjects: list[Subject], place: str, min_score: int | None, disable: Exceptions | None) -> Verdict:
    chosen = _chosen(LintSettings(), Origin(), min_score, disable)
    return _verdict(subjects, list(_check_tools(subjects, place, chosen)), chosen, Origin())


def _lint_toolset(toolset: Toolset, min_score: int | None, disable: Exceptions | None) -> Verdict:
    origin = toolset.settings.origin
    chosen = _chosen(toolset.settings.lint, origin, min_score, disable)
    subjects: list[Subject] = []
    findings: list[Finding] = []
    for loaded in toolset.apis:
        own = [subject_of(tool, loaded) for tool in loaded.catalog.defined(loaded.catalog.in_scope(toolset.scope))]
        findings += [*check_operations(loaded, own), *check_coverage(loaded)]
        subjects += own
    location = toolset.apis[0].api.location
    described_at = shown_location(location) if location else "description"
    place = origin.place(("tools",)) if origin.file else described_at
    findings += [*_check_tools(subjects, place, chosen), *check_scripts(toolset, place)]
    return _verdict(subjects, findings, chosen, origin)


def _check_tools(subjects: Sequence[Subject], place: str, chosen: LintSettings) -> Iterator[Finding]:
    names, findable = {subject.name for subject in subjects}, findable_entities(subjects)
    has_confirming_tool = any(subject.words[0] == "confirm" for subject in subjects)
    for subject in subjects:
        yield from check_wording(subject, names)
        yield from check_breadth(subject)
        yield from check_arguments(subject)
        yield from check_results(subject)
        yield from check_safety(subject, has_confirming_tool)
        yield from check_secrets(subject, findable)
    yield from check_siblings(subjects, findable)
    yield from check_catalog(subjects, place, chosen)


def _chosen(section: LintSettings, origin: Origin, min_score: int | None, disable: Exceptions | None) -> LintSettings:
    merged = {**msgspec.structs.asdict(section), "disable": {**section.disable, **(disable or {})}}
    try:
        chosen = msgspec.convert(merged if min_score is None else {**merged, "min_score": min_score}, LintSettings)
    except msgspec.ValidationError as error:
        raise ToolcutError(f"lint: {error}") from None
    for rule in chosen.disable:
        if rule not in RULES:
            unknown = SettingError(("lint", "disable", rule), f"unknown rule '{rule}'.{did_you_mean(rule, RULES)}")
            raise (origin if rule in section.disable else Origin()).located(unknown)
    return chosen


def _verdict(subjects: Sequence[Subject], findings: list[Finding], chosen: LintSettings, origin: Origin) -> Verdict:
    reasons = {rule: {"*": given} if isinstance(given, str) else given for rule, given in chosen.disable.items()}
    unused = {(rule, pattern): None for rule, patterns in reasons.items() for pattern in patterns}
    kept, disabled = [], []
    for each in findings:
        pattern = next((pattern for pattern in reasons.get(each.rule, ()) if glob(pattern)(each.tool or "")), None)
        if pattern is None:
            kept.append(each)
        else:
            disabled.append(replace(each, reason=reasons[each.rule][pattern]))
            unused.pop((each.rule, pattern), None)
    if "unused-exception" in reasons:
        unused.clear()
    for rule, pattern in unused:
        message = f"'{rule}' finds nothing." if pattern == "*" else f"'{rule}' finds nothing in {pattern}."
        kept.append(finding("unused-exception", origin.place(("lint", "disable", rule)), message, "Remove the entry."))
    return judge([subject.name for subject in subjects], kept, disabled, chosen.min_score)
