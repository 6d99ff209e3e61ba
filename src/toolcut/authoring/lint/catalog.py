"""Rules about the catalog as a whole: size, cost, mirroring and coverage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from toolcut.authoring.lint.subject import Subject
from toolcut.authoring.lint.verdict import Finding, counted, finding
from toolcut.authoring.tokens import estimate_tokens
from toolcut.catalog.selection import is_retired
from toolcut.common.casing import singular
from toolcut.conventions.verbs import CRUD_VERBS, METHOD_VERBS
from toolcut.model.operation import Operation
from toolcut.model.settings import ToolSettings
from toolcut.model.settings.lint import LintSettings
from toolcut.toolset import LoadedApi, Toolset

_FEWEST_MIRRORED = 12
_MIRRORED_SHARE = 0.8
_CRUD = CRUD_VERBS | METHOD_VERBS
_MOST_NAMED = 3


def check_catalog(subjects: Sequence[Subject], place: str, settings: LintSettings) -> Iterator[Finding]:
    is_ours = any(subject.tool for subject in subjects)
    if not subjects:
        yield finding("no-tools", place, "There is no tool.", "Select operations under `tools` or `include`.")
    for label, together in _shown_together(subjects).items():
        fix = "Keep the tools that one job needs" + (
            ": `toolcut init` drafts them, and `scopes` splits them." if is_ours else "."
        )
        if len(together) > settings.max_tools:
            message = f"{label} has {len(together):,} tools; models choose worse beyond {settings.max_tools}."
            yield finding("too-many-tools", place, message, fix)
        costs = {
            each.name: estimate_tokens(
                [each.name, (each.tool.description if each.tool else each.text), each.shown_schema]
            )
            for each in together
        }
        if sum(costs.values()) > settings.max_tokens:
            dearest = ", ".join(f"{n} ({costs[n]:,})" for n in sorted(costs, key=lambda n: -costs[n])[:_MOST_NAMED])
            message = f"{label} costs about {sum(costs.values()):,} tokens, over {settings.max_tokens:,}."
            yield finding("token-cost", place, message, f"Drop tools and arguments. The dearest: {dearest}.")
    mirrored = _mirrored(subjects)
    if mirrored >= max(_FEWEST_MIRRORED, _MIRRORED_SHARE * len(subjects)):
        message = f"{mirrored:,} of {len(subjects):,} tools each stand for one endpoint, as the API has it."
        yield finding(
            "mirrored-api", place, message, "Make one tool for each thing that a user wants, and drop the rest."
        )


def check_coverage(loaded: LoadedApi) -> Iterator[Finding]:
    """One finding for each tag, so that a large API stays readable."""
    catalog, settings = loaded.catalog, loaded.settings
    covered = {route for tool in catalog.selected.values() for route in tool.operations}
    by_tag: dict[str, list[Operation]] = defaultdict(list)
    for operation in loaded.api.operations:
        if operation.route in covered or is_retired(operation):
            continue
        if catalog.permits(catalog.builder.operation_tool(operation.route, operation)):
            by_tag[operation.tags[0] if operation.tags else ""].append(operation)
    for tag, operations in by_tag.items():
        names = [each.id or each.route for each in operations[:_MOST_NAMED]]
        if len(operations) > _MOST_NAMED:
            names.append("…")
        tagged = f" tagged {tag}" if tag else ""
        message = f"No tool covers {counted(len(operations), 'operation')}{tagged}: {', '.join(names)}"
        place = loaded.origin.place(("tools" if settings.tools is not None else "include",))
        fix = "Add a tool, or name them under `left_out` with the reason, or under `exclude`."
        yield finding("uncovered-operations", place if loaded.origin.file else operations[0].place, message, fix)


def check_scripts(toolset: Toolset, place: str) -> Iterator[Finding]:
    if not toolset.settings.has_scripts and all(each.settings.scripts is None for each in toolset.apis):
        message = "With a `tools` allow-list, run_script is not offered, so each call costs the model a turn."
        yield finding("no-scripts", place, message, "Set `scripts: true`, or `scripts: false` to keep it so.")


def _shown_together(subjects: Sequence[Subject]) -> dict[str, Sequence[Subject]]:
    """An agent sees one scope, so where scopes hold every tool, each is judged alone."""
    scopes: dict[str, list[Subject]] = defaultdict(list)
    for subject in subjects:
        loaded = subject.loaded
        own = (
            [scope for scope in loaded.settings.scopes if loaded.catalog.allows(subject.name, scope)] if loaded else []
        )
        if not own:
            return {"The catalog": subjects}
        for scope in own:
            scopes[f"The scope '{scope}'"].append(subject)
    return dict(scopes)


def _mirrored(subjects: Sequence[Subject]) -> int:
    """Tools that are an operation left as it is; from elsewhere, those in a set of three or more CRUD verbs."""
    families: dict[tuple[str, ...], int] = defaultdict(int)
    untouched = 0
    for subject in subjects:
        if subject.tool:
            chosen = subject.tool.settings
            untouched += subject.operation is not None and chosen == ToolSettings(operation=chosen.operation)
        elif subject.words[0] in _CRUD:
            families[tuple(singular(word) for word in subject.words[1:] if word not in ("by", "id"))] += 1
    return untouched + sum(size for size in families.values() if size >= 3)
