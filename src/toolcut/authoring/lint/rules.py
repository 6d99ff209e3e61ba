"""Every lint rule: what it is about, how grave it is, and what it costs."""

from typing import Literal

from msgspec import Struct

Severity = Literal["critical", "warning", "info"]
Group = Literal["description", "tool", "catalog"]

SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "info")

PRINCIPLES = {
    "name": 30,
    "guidance": 50,
    "types": 35,
    "errors": 8,
    "terms": 12,
    "results": 12,
    "next_actions": 10,
    "level": 40,
    "confirmation": 25,
    "idempotency": 15,
    "secrets": 60,
}
"""The most points that a tool can lose on each. A score only ever falls from 100, so no principle offsets another."""

GUARANTEED = frozenset({"errors", "next_actions", "confirmation", "idempotency"})
"""What the runtime does for every tool, and what a tool list written elsewhere does not show."""


class Rule(Struct, frozen=True):
    """Each finding costs `cost` points: its tool's under `principle`, or without one the catalog's, once a rule."""

    id: str
    group: Group
    severity: Severity
    principle: str | None
    cost: int
    summary: str


_DESCRIPTION: list[tuple[str, Severity, str | None, int, str]] = [
    ("broken-operation", "critical", None, 0, "A selected operation cannot be read, so its tool is missing."),
    ("load-problem", "info", None, 0, "Something was skipped or weakened while loading."),
    ("missing-operation-id", "warning", "name", 3, "The operation has no operationId."),
    ("duplicate-operation-id", "warning", "name", 3, "Several operations share an operationId."),
    ("unreadable-operation-id", "warning", "name", 3, "The operationId does not read as a verb and a noun."),
    ("missing-description", "warning", "guidance", 35, "Nothing says what the tool does."),
    ("thin-description", "warning", "guidance", 20, "The description says little more than the name."),
    ("undescribed-argument", "warning", "types", 3, "An argument has no description."),
    ("missing-unit", "warning", "types", 6, "An amount, a duration or a size has no unit."),
    ("missing-format", "warning", "types", 6, "A date or a time has no format."),
    ("enum-in-prose", "warning", "types", 5, "The allowed values are told in prose and not declared."),
    ("doubtful-required", "warning", "types", 4, "`required` disagrees with the text, or a create requires nothing."),
]
_TOOL: list[tuple[str, Severity, str | None, int, str]] = [
    ("invalid-definition", "critical", "types", 35, "Hosts refuse this definition."),
    ("vague-name", "warning", "name", 20, "The name tells of HTTP, or of nothing in particular."),
    ("narrow-name", "critical", "name", 30, "The name hides that the tool deletes, or changes many things at once."),
    ("name-casing", "warning", "name", 6, "The name is not snake_case."),
    ("long-name", "info", "name", 3, "The name has over 40 characters."),
    ("no-when-to-use", "warning", "guidance", 10, "The description does not say when to use the tool."),
    ("no-when-not", "warning", "guidance", 8, "The description does not say when another tool fits better."),
    ("planted-instruction", "critical", "guidance", 50, "The text gives the model orders that are not about the tool."),
    ("untyped-argument", "warning", "types", 6, "An argument has no type."),
    ("float-money", "warning", "types", 5, "Money is a bare number with no currency."),
    ("too-many-arguments", "warning", "types", 8, "The tool has over 20 arguments."),
    ("deep-nesting", "info", "types", 3, "A required argument is nested three objects deep."),
    ("unportable-definition", "info", "types", 2, "Some hosts would refuse this definition."),
    ("bare-error", "warning", "errors", 8, "The declared error is bare text, with no code or remedy."),
    ("inconsistent-term", "warning", "terms", 4, "Other tools use another word for the same thing."),
    ("bare-identifier", "info", "terms", 3, "`id` means different things in different tools."),
    ("argument-casing", "warning", "terms", 2, "An argument is not snake_case."),
    ("wide-result", "info", "results", 6, "The reply has over 60 fields and none are chosen."),
    ("unbounded-list", "warning", "results", 8, "A list has no limit and no cursor."),
    ("missing-sibling", "warning", "next_actions", 10, "The description points to a tool that is not there."),
    ("understated-level", "critical", "level", 40, "A harmful tool is declared a read, or runs unasked."),
    ("unreviewed-level", "warning", "level", 8, "Nobody has stated how much harm this write can do."),
    ("no-confirmation", "warning", "confirmation", 15, "A harmful tool shows no sign of asking first."),
    ("self-confirmation", "warning", "confirmation", 15, "The model confirms its own call with a flag."),
    ("model-made-key", "warning", "idempotency", 10, "The model must make up an idempotency key."),
    ("no-idempotency", "info", "idempotency", 5, "A payment has no idempotency key."),
    ("secret-argument", "critical", "secrets", 60, "A secret is an argument."),
    ("identity-argument", "critical", "secrets", 60, "The caller's identity is an argument."),
    ("secret-in-text", "critical", "secrets", 60, "The definition holds what looks like a live credential."),
]
_CATALOG: list[tuple[str, Severity, str | None, int, str]] = [
    ("no-tools", "critical", None, 100, "No tool is selected."),
    ("duplicate-name", "critical", "name", 30, "Two tools have one name."),
    ("too-many-tools", "warning", None, 15, "There are more tools than `max_tools`."),
    ("token-cost", "warning", None, 10, "The definitions cost more than `max_tokens`."),
    ("mirrored-api", "warning", None, 20, "The tools mirror the API one to one."),
    ("near-duplicate", "warning", "guidance", 10, "Two tools read alike, and neither names the other."),
    ("procedural-description", "warning", "guidance", 8, "The description scripts a sequence of calls."),
    ("free-form-argument", "warning", "types", 12, "An argument takes any object, or a request as text."),
    ("no-search-tool", "warning", "errors", 4, "A tool needs an id that no tool can find."),
    ("no-scripts", "info", None, 0, "An allow-list leaves `run_script` out, and nobody chose that."),
    ("uncovered-operations", "info", None, 0, "Operations are neither covered nor left out on purpose."),
    ("unused-exception", "info", None, 0, "An entry of `disable` switches off nothing."),
]
_GROUPS: dict[Group, list[tuple[str, Severity, str | None, int, str]]] = {
    "description": _DESCRIPTION,
    "tool": _TOOL,
    "catalog": _CATALOG,
}

RULES = {row[0]: Rule(row[0], group, *row[1:]) for group, rows in _GROUPS.items() for row in rows}
