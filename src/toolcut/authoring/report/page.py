"""The report's page: its frame, its overview and its chart."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files

from toolcut.authoring.lint.rules import RULES, SEVERITIES
from toolcut.authoring.lint.verdict import counted
from toolcut.authoring.report.facts import Facts
from toolcut.authoring.report.markup import Child, Html, tag
from toolcut.authoring.report.rows import LEVEL_NAMES, finding_list, level_badge, tool_list
from toolcut.common.version import VERSION

_COSTS = {
    "before": "Before curation: every operation",
    "selected": "After curation: the selected tools",
    "shown": "Shown to the model, with built-ins",
}


def page(facts: Facts) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=f"{policy}; base-uri 'none'; form-action 'none'"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),  # Or the browser asks the server for one.
        tag("title", f"{facts.title}: toolcut report"),
        tag("style", Html(style)),
    )
    main = tag(
        "main",
        _header(facts),
        _figures(facts),
        _explain_score(facts),
        tag(
            "div",
            _card("Token cost of the definitions", _cost_chart(facts)),
            _card("Levels", _level_chart(facts)),
            class_="pair",
        ),
        _findings(facts),
        _tools(facts),
        _built_ins(facts) if facts.built_ins else None,
        tag("footer", f"Made by toolcut {VERSION}. Token counts are estimates."),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', main, tag('script', Html(script))), lang='en')}\n"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _card(title: str, *content: Child) -> Html:
    return tag("section", tag("h2", title), content, class_="card")


def _header(facts: Facts) -> Html:
    verdict = "Lint passed" if facts.passed else f"Lint failed: {'; '.join(facts.failures)}"
    return tag(
        "header",
        tag("div", tag("p", "toolcut report", class_="eyebrow"), tag("h1", facts.title)),
        tag("p", verdict, id="verdict", class_=f"verdict {'good' if facts.passed else 'critical'}"),
    )


def _figures(facts: Facts) -> Html:
    before, shown = facts.costs["before"], facts.costs["shown"]
    ratio = before.tokens / max(shown.tokens, 1)
    has_tasks = any(tool.tasks is not None for tool in facts.tools)
    covered = sum(bool(tool.tasks) for tool in facts.tools)
    figures = {
        "Tools": (f"{len(facts.tools):,}", f"of {counted(before.tools, 'operation')}"),
        "Score": (str(facts.score), f"of 100; {facts.min_score} passes"),
        "Tokens shown": (
            f"{shown.tokens:,}",
            f"{ratio:,.0f} times fewer than before" if ratio >= 2 else f"{before.tokens:,} before curation",
        ),
        "Eval coverage": (
            f"{100 * covered // len(facts.tools)}%",
            f"{covered:,} of {counted(len(facts.tools), 'tool')} in a task",
        )
        if has_tasks
        else ("n/a", "no tasks file was given"),
    }
    cells = (
        tag("div", tag("dt", label), tag("dd", tag("b", value), tag("span", note)), class_="card")
        for label, (value, note) in figures.items()
    )
    return tag("dl", cells, class_="figures")


def _explain_score(facts: Facts) -> Html:
    mean = sum(tool.score or 0 for tool in facts.tools) // max(len(facts.tools), 1)
    costs = {each.rule: RULES[each.rule].cost for each in facts.catalog_findings}
    losses = "".join(f", less {cost} for {rule}" for rule, cost in costs.items() if cost)
    if sum(costs.values()) > mean:
        losses += ". It stops at zero"
    paragraphs = (
        f"The score is the mean of the tools' scores, which is {mean}{losses}.",
        "A tool starts at 100. Each finding costs it points under one principle, such as its name or its types, "
        "up to a cap for each. Open a tool to see what it lost, and the share that it kept of each principle. "
        "One that is marked runtime is kept by toolcut itself.",
        f"Lint passes when the score and every tool reach {facts.min_score}, and no finding is critical.",
    )
    body = (tag("p", text, class_="quiet") for text in paragraphs)
    return tag("details", tag("summary", f"Why the score is {facts.score}"), body, id="scoring", class_="card")


def _rectangle(share: float, kind: str) -> Html:
    """The width is an SVG attribute, because the page's policy allows no inline style."""
    return tag("rect", width=f"{max(share * 100, 0.6 if share else 0):.1f}%", height="100%", rx=3, class_=kind)


def _bar(label: Child, value: str, share: float, kind: str, more: float = 0) -> Html:
    """`more` is a further share, which is drawn paler."""
    parts = [_rectangle(share + more, "pale") if more else None, _rectangle(share, "full")]
    bar = tag("svg", parts, class_=f"bar {kind}", aria_hidden="true")
    return tag("div", tag("span", label), tag("span", value, class_="value"), bar, class_="measure")


def _cost_chart(facts: Facts) -> Html:
    most = max(1, *(cost.tokens for cost in facts.costs.values()))
    labels = _COSTS | {"shown": "Shown to the model: search in their place"} if facts.search_stands_in else _COSTS
    bars = (
        _bar(labels[key], f"{counted(cost.tools, 'tool')}, {counted(cost.tokens, 'token')}", cost.tokens / most, key)
        for key, cost in facts.costs.items()
    )
    return tag("div", bars, id="token-chart", class_="chart")


def _level_chart(facts: Facts) -> Html:
    counts = Counter(tool.level for tool in facts.tools)
    rising = Counter(rise.level for tool in facts.tools for rise in tool.rises)
    most = max((counts + rising).values(), default=1)
    bars = []
    for level in LEVEL_NAMES:
        value = f"{counts[level]:,} + {rising[level]:,}" if rising[level] else f"{counts[level]:,}"
        bars.append(_bar(level_badge(level), value, counts[level] / most, f"level-{level}", rising[level] / most))
    note = tag("p", "+ tools whose arguments can raise a call to that level", class_="quiet") if rising else None
    return tag("div", bars, note, id="level-chart", class_="chart levels")


def _findings(facts: Facts) -> Html:
    counts = Counter(each.rule for tool in facts.tools for each in tool.findings)
    rules = sorted(counts, key=lambda rule: (SEVERITIES.index(RULES[rule].severity), -counts[rule]))
    buttons = [
        tag(
            "button",
            rule,
            tag("b", counts[rule]),
            class_=f"chip {RULES[rule].severity}",
            data_rule=rule,
            aria_pressed="false",
            title=RULES[rule].summary,
        )
        for rule in rules
    ]
    disabled = tag(
        "details",
        tag("summary", f"{counted(len(facts.disabled), 'finding')} switched off"),
        finding_list(facts.disabled),
    )
    return _card(
        "Findings",
        tag("p", "None.", class_="quiet") if not buttons and not facts.catalog_findings else None,
        [tag("p", "In the tools. Choose a rule to see which.", class_="quiet"), tag("div", buttons, class_="chips")]
        if buttons
        else None,
        _catalog_findings(facts),
        disabled if facts.disabled else None,
    )


def _catalog_findings(facts: Facts) -> Child:
    """Notes can run to hundreds on a large API, so they start folded."""
    notes = [each for each in facts.catalog_findings if each.severity == "info"]
    folded = tag("details", tag("summary", f"{counted(len(notes), 'note')} on the catalog"), finding_list(notes))
    return [
        finding_list([each for each in facts.catalog_findings if each.severity != "info"]),
        folded if notes else None,
    ]


def _tools(facts: Facts) -> Html:
    rows = tool_list(facts.tools, facts.min_score, "tools", "No selected tool matches.")
    if not facts.search_stands_in:
        return _card("Tools, as the model sees them", _controls(facts), rows)
    note = tag(
        "p",
        "Search stands in for these tools. The model is given only the built-in tools below. It finds these with ",
        tag("code", "search_tools"),
        ", and reads a whole definition with ",
        tag("code", "describe_tool"),
        ".",
        id="search-note",
        class_="quiet",
    )
    return _card("Tools that the model finds by search", note, _controls(facts), rows)


def _built_ins(facts: Facts) -> Html:
    return _card(
        "Built-in tools", tool_list(facts.built_ins, facts.min_score, "built-ins", "No built-in tool matches.")
    )


def _controls(facts: Facts) -> Html:
    """`autocomplete` is off, or after Back a browser would fill in values without telling the page's script."""

    def choice(name: str, options: dict[str, str]) -> Html:
        listed = (tag("option", text, value=value) for value, text in options.items())
        return tag("select", listed, id=name, aria_label=name.capitalize(), autocomplete="off")

    orders = {
        "": "As listed",
        "score": "Lowest score first",
        "tokens": "Most tokens first",
        "level": "Highest level first",
    }
    if any(tool.tasks is not None for tool in facts.tools):
        orders["tasks"] = "Fewest tasks first"
    return tag(
        "div",
        tag(
            "input",
            id="search",
            type="search",
            placeholder="Search tools, arguments and findings",
            aria_label="Search",
            autocomplete="off",
        ),
        choice("level", {"": "Every level"} | {str(level): f"{level} {name}" for level, name in LEVEL_NAMES.items()}),
        choice("order", orders),
        tag("output", id="count", aria_live="polite"),
        class_="controls",
    )
