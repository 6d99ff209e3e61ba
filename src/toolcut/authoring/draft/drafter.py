"""Drafting a toolcut.yaml for a goal."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from toolcut.authoring.draft.check import checked_tools
from toolcut.authoring.draft.choice import Chooser
from toolcut.authoring.draft.connection import Connection
from toolcut.authoring.draft.improve import improve
from toolcut.authoring.draft.naming import name_tools
from toolcut.authoring.draft.outline import Outline
from toolcut.authoring.draft.proposal import propose
from toolcut.authoring.draft.yaml_text import Block, comment, value_text
from toolcut.authoring.llm import Model
from toolcut.catalog.search import Search
from toolcut.common.errors import ToolcutError
from toolcut.model.settings import FORMAT_VERSION
from toolcut.model.tool import Tool
from toolcut.toolset import Toolset

_OFFERED_TO_A_MODEL = 40


class Draft(Struct, frozen=True):
    text: str
    tools: list[Tool]
    needs: list[str]
    """A sentence for each thing that the user must still set or check."""
    model_fault: str | None = None
    """Why the draft is not the model's, when one was asked."""


def draft(
    toolset: Toolset,
    folder: Path,
    goal: str | None = None,
    count: int = 10,
    model: Model | None = None,
    prefix: str | None = None,
) -> Draft:
    """A toolcut.yaml to be saved in `folder`, from a toolset that was loaded from a description.

    `prefix` is for one of several APIs. It leads the names of its tools and of its variables.
    """
    loaded = toolset.apis[0]
    if loaded.origin.file:
        raise ToolcutError(f"{loaded.origin.name} is a toolcut.yaml already; give a description, or use `toolcut add`")
    catalog = loaded.catalog
    search = Search(catalog.in_scope(toolset.scope), catalog.is_usable)
    choice = Chooser(search).choose(goal, count)
    chosen = catalog.defined(choice.tools)
    if not chosen:
        raise ToolcutError("no operation is usable; `toolcut lint` says why")
    outlines = list(map(Outline, chosen))
    siblings = dict(zip(name_tools(outlines), outlines, strict=True))
    blocks = [
        propose(name, siblings, catalog, tasks=choice.tasks.get(each.operation.route, ()))
        for name, each in siblings.items()
    ]
    gaps, fault = choice.gaps, None
    if model:
        related = search.find(goal, _OFFERED_TO_A_MODEL) if goal else search.tools[:_OFFERED_TO_A_MODEL]
        try:
            blocks = improve(model, goal, blocks, list(dict.fromkeys([*chosen, *related])), catalog)
            gaps = []  # They were those of another choice.
        except ToolcutError as error:
            fault = str(error)
    tools = checked_tools(blocks, catalog, prefix=prefix or catalog.settings.prefix)
    connection = Connection(loaded, [tool.operation for tool in tools if tool.operation], folder, prefix)
    lines = [
        comment(f"Tools for {loaded.api.title.rstrip('.')}." + (f" Goal: {goal}" if goal else "")),
        "# Review each tool, then run `toolcut lint` on this file. `toolcut add OPERATION` adds another.",
        *(comment(gap, whole=True) for gap in gaps),
        f"version: {FORMAT_VERSION}",
        *([f"prefix: {value_text(prefix)}"] if prefix else []),
        *connection.lines(),
    ]
    if loaded.settings.read_only:
        lines.append("read_only: true")
    lines.append("scripts: true  # the model may combine these tools in a script")
    if _has_ambiguous_ids(tools):
        lines.append("qualify_ids: true  # `id` alone would mean different things")
    lines += _tools_section(blocks)
    return Draft("\n".join(lines) + "\n", tools, [*gaps, *connection.needs], fault)


def _has_ambiguous_ids(tools: Sequence[Tool]) -> bool:
    paths = [tool.operation.path for tool in tools if tool.operation]
    return len({path.partition("/{id}")[0] for path in paths if "/{id}" in path}) > 1


def _tools_section(blocks: Sequence[Block]) -> list[str]:
    entries = [line for block in blocks for line in ("", *block.lines())]
    return ["", "# Only these can be called.", "tools:", *entries[1:]]
