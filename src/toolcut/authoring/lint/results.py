"""Rules about what a tool answers with."""

from collections.abc import Iterator

from toolcut.authoring.lint.subject import Input, Subject
from toolcut.authoring.lint.verdict import Finding
from toolcut.conventions.paging import BOUNDING_WORDS
from toolcut.model.tool import READ
from toolcut.schema.resolve import properties_of, variants

_MOST_FIELDS = 60


def check_results(subject: Subject) -> Iterator[Finding]:
    tool, output = subject.tool, subject.output
    # A write answers with a short acknowledgement, whatever the API sends.
    is_whole = tool is None or (tool.level == READ and not tool.settings.fields)
    if output and is_whole and _is_wide(output):
        fix = subject.advice("set fields to those that the task needs.", "Return only the fields that the task needs.")
        yield subject.found("wide-result", f"Its reply has over {_MOST_FIELDS} fields.", fix)
    if tool:
        return
    if subject.words[0] in ("list", "search") and not any(
        BOUNDING_WORDS.intersection(each.words) for each in subject.inputs
    ):
        yield subject.found(
            "unbounded-list", "Nothing bounds its result.", "Take `limit` and `cursor`; return `has_more`."
        )
    fields = {child.words[-1]: child for child in output.children} if output else {}
    if (
        "error" in fields
        and fields["error"].types == {"string"}
        and not fields["error"].has("enum")
        and "code" not in fields
    ):
        fix = "Return an error as {code, message, remediation}."
        yield subject.found("bare-error", "Its output schema declares `error` as bare text.", fix)


def _is_wide(output: Input) -> bool:
    """Counts fields at any depth, and stops at the limit, so that a schema which holds itself ends."""
    pending, seen = [output.schema], set()
    for schema in pending:
        if (reference := schema.get("$ref") or id(schema)) in seen:
            continue
        seen.add(reference)
        items = [form["items"] for form in variants(schema, output.definitions) if "items" in form]
        for holder in items or [schema]:
            pending += properties_of(holder, output.definitions).values()
        if len(pending) > _MOST_FIELDS + 1:
            return True
    return False
