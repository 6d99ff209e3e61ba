"""The report's list of tools, one folded row each."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from toolcut.authoring.lint import Finding
from toolcut.authoring.lint.verdict import count_lost_points
from toolcut.authoring.report.facts import Rise, ToolFacts
from toolcut.authoring.report.markup import Child, Html, tag
from toolcut.common import jsontext
from toolcut.model.operation import Schema
from toolcut.schema.resolve import list_children

LEVEL_NAMES = {1: "Reads", 2: "Harmless", 3: "Changes", 4: "Sensitive", 5: "Destructive"}
_COLUMNS = ("Tool", "Level", "Score", "Findings", "Tokens", "Tasks")
_PATH_STEPS = {"items": "[]", "additionalProperties": ".*"}


def level_badge(level: int) -> Html:
    return tag("span", f"{level} {LEVEL_NAMES[level]}", class_=f"badge level-{level}")


def finding_list(findings: Sequence[Finding]) -> Html | None:
    return tag("ul", map(_finding, findings), class_="findings") if findings else None


def tool_list(tools: Sequence[ToolFacts], min_score: int, name: str, no_match: str) -> Html:
    header = tag("div", (tag("span", title) for title in _COLUMNS), class_="columns heading", aria_hidden="true")
    rows = tag("div", (_row(tool, min_score) for tool in tools), id=name, class_="rows")
    clear = tag("button", "Clear the filters", class_="chip info")
    return tag("div", header, rows, tag("p", no_match, " ", clear, class_="no-match quiet", hidden=""))


def _finding(found: Finding) -> Html:
    message = f"{found.tool}: {found.message}" if found.reason and found.tool else found.message
    return tag(
        "li",
        tag("p", tag("span", found.rule, class_=f"badge {found.severity}"), " ", message),
        tag(
            "p",
            f"Reason: {found.reason}" if found.reason else f"Fix: {found.fix}",
            " ",
            tag("code", found.place),
            class_="quiet",
        ),
        data_rule=found.rule,
    )


def _row(tool: ToolFacts, min_score: int) -> Html:
    severities = {each.severity for each in tool.findings}
    is_poor = tool.score is not None and (tool.score < min_score or "critical" in severities)
    summary = tag(
        "summary",
        tag(
            "span", tag("code", tool.name), " ", tag("span", ", ".join(tool.operations), class_="quiet"), class_="name"
        ),
        tag("span", level_badge(tool.level), _rise_badge(tool), class_="range"),
        tag("b", tool.score, class_="score critical" if is_poor else "score good", data_label="Score"),
        tag("span", len(tool.findings) or None, data_label="Findings"),
        tag("span", tool.tokens, data_label="Tokens"),
        tag("span", tool.tasks, class_="untested" if tool.tasks == 0 else "tasks", data_label="Tasks"),
        class_="columns",
    )
    definition = {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
    body = tag(
        "div",
        tag("p", tool.description, class_="description"),
        _arguments(tool.input_schema),
        tag("p", f"Why level {tool.level}: {tool.level_reason}.", class_="quiet") if tool.level_reason else None,
        map(_rise, tool.rises),
        _explain_score(tool),
        tag("div", (_principle(*each) for each in tool.principles.items()), class_="chips"),
        finding_list(tool.findings),
        tag(
            "details", tag("summary", "Definition as JSON"), tag("pre", msgspec.json.format(jsontext.dumps(definition)))
        ),
        tag("p", tag("a", "Copy a link to this tool", href=f"#tool-{tool.name}", class_="link"), " ", tag("output")),
        class_="body",
    )
    return tag(
        "details",
        summary,
        body,
        class_="tool",
        id=f"tool-{tool.name}",
        data_levels=" ".join(map(str, [tool.level, *(rise.level for rise in tool.rises)])),
        data_level=f"{tool.highest_level}.{tool.level}",  # To sort by: the highest, and then its own.
        data_score=tool.score or 0,
        data_tokens=tool.tokens,
        data_tasks=tool.tasks or 0,
        data_rules=" ".join(dict.fromkeys(each.rule for each in tool.findings)),
    )


def _rise_badge(tool: ToolFacts) -> Html | None:
    if not tool.rises:
        return None
    level = tool.highest_level
    title = f"Its arguments can raise it to {level} {LEVEL_NAMES[level]}"
    return tag("span", f"up to {level}", class_=f"badge level-{level}", title=title)


def _rise(rise: Rise) -> Html:
    causes = [[" or " if index else None, tag("code", cause)] for index, cause in enumerate(rise.causes)]
    return tag("p", level_badge(rise.level), " with ", causes, class_="rise")


def _explain_score(tool: ToolFacts) -> Html | None:
    if tool.score is None:
        return None
    lost = count_lost_points(Counter(each.rule for each in tool.findings))
    losses = ", ".join(f"{points} for {name.replace('_', ' ')}" for name, points in lost.items() if points)
    return tag(
        "p", f"Why score {tool.score}: ", f"100, less {losses}." if losses else "it lost no points.", class_="quiet"
    )


def _principle(name: str, score: int | None) -> Html:
    kind = {None: "plain", 100: "good"}.get(score, "warning")
    return tag(
        "span", name.replace("_", " "), tag("b", "runtime" if score is None else f"{score}%"), class_=f"chip {kind}"
    )


def _arguments(schema: Schema) -> Child:
    # The variants of a union often repeat a field.
    rows = list(dict.fromkeys(_argument_rows(schema, "")))
    return tag("table", rows) if rows else tag("p", "No arguments.", class_="quiet")


def _argument_rows(schema: Schema, parent: str) -> Iterator[Html]:
    """A row for each field at any depth, named by its path: `lines[].sku`."""
    for name, child in schema.get("properties", {}).items():
        path = f"{parent}.{name}" if parent else name
        yield tag(
            "tr",
            tag("td", tag("code", path), " ", tag("small", "required") if name in schema.get("required", ()) else None),
            tag("td", _type_text(child), class_="quiet"),
            tag("td", child.get("description")),
        )
        yield from _argument_rows(child, path)
    for child in list_children({**schema, "properties": {}}):
        step = next((step for key, step in _PATH_STEPS.items() if schema.get(key) is child), "")
        yield from _argument_rows(child, parent + step)


def _type_text(schema: Schema) -> str:
    if "enum" in schema:
        return " | ".join(map(jsontext.dumps, schema["enum"]))
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(map(_type_text, schema["anyOf"])))
    if "items" in schema:
        return f"list of {_type_text(schema['items'])}"
    kind = schema.get("format") or schema.get("type") or "any"
    return kind if isinstance(kind, str) else " or ".join(kind)
