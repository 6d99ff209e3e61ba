"""One more tool for a toolcut.yaml, in that file's conventions."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import UNSET, to_builtins
from msgspec.structs import replace

from toolcut.authoring.draft.check import checked_tools
from toolcut.authoring.draft.editing import SettingsText
from toolcut.authoring.draft.naming import name_tools
from toolcut.authoring.draft.outline import Outline
from toolcut.authoring.draft.proposal import propose
from toolcut.authoring.draft.yaml_text import Template
from toolcut.catalog import Catalog
from toolcut.catalog.curation import find_argument
from toolcut.catalog.names import name_operations
from toolcut.catalog.search import Search
from toolcut.common.casing import snake_case, split_words
from toolcut.common.errors import BrokenOperation, SettingError, ToolcutError, did_you_mean
from toolcut.conventions.verbs import SAME_VERBS
from toolcut.model.operation import Operation
from toolcut.model.tool import Tool
from toolcut.toolset import LoadedApi

_MOST_SUGGESTIONS = 3
# A file that says `find_orders` lists with that verb, while a search stays a search.
_SAME_VERBS = {**SAME_VERBS, "find": "list"}


def add_tool(loaded: LoadedApi, wanted: str, name: str | None = None) -> tuple[Tool, SettingsText]:
    """The tool for an operation's id, route or generated name, and the file with it. Nothing is written yet."""
    if not loaded.origin.file:
        raise ToolcutError("the file is no toolcut.yaml; `toolcut init` drafts one from a description")
    catalog, file = loaded.catalog, SettingsText(Path(loaded.origin.file))
    generated = name_operations(catalog.api.operations)
    operation = _operation(wanted, generated, catalog)
    outline = Outline(catalog.builder.operation_tool(catalog.prefix + generated[operation.route], operation))
    configured = {key: catalog.find(catalog.prefix + key) for key in file.tools}
    siblings = {key: Outline(tool) for key, tool in configured.items() if tool and tool.operation}
    name = _choose_name(name, outline, siblings, file, catalog)
    by_route = 2 * sum(" " in str(file.tools[key].get("operation")) for key in siblings) > len(siblings)
    try:
        block = propose(name, {**siblings, name: outline}, catalog, by_route=by_route)
    except BrokenOperation as error:
        raise ToolcutError(f"{operation.route} is broken in the description: {error}") from None
    if agreed := _agreed_arguments(outline.tool, siblings, catalog):
        as_written = {name: _as_templates(file.tools[key]["arguments"][name]) for name, key in agreed.items()}
        block = replace(block, keys={**block.keys, "arguments": as_written})
    keep_selection(file, catalog)
    file.add_entry("tools", block)
    expanded = {name: to_builtins(siblings[key].tool.settings.arguments[name]) for name, key in agreed.items()}
    return checked_tools([replace(block, keys={**block.keys, "arguments": expanded})], catalog, scopes={})[0], file


def keep_selection(file: SettingsText, catalog: Catalog) -> None:
    """Keep the first entry of `tools` from becoming an allow-list, which would deselect everything else."""
    if catalog.settings.tools is None and catalog.settings.include is None:
        file.add_key("include", {"methods": sorted({each.method for each in catalog.api.operations})})


def _choose_name(
    name: str | None, outline: Outline, siblings: Mapping[str, Outline], file: SettingsText, catalog: Catalog
) -> str:
    """The given `name`, or else one in the file's style. Raises ToolcutError if the tool or the name exists."""
    operation = outline.operation
    existing = next((key for key, each in siblings.items() if each.operation.route == operation.route), None)
    if existing and not name:
        raise ToolcutError(f"{existing} already calls {operation.route}; give --name to add a second tool for it")
    if name in file.tools:
        raise ToolcutError(f"the file already has a tool named '{name}'")
    others = [
        tool.name.removeprefix(catalog.prefix)
        for tool in catalog.selected.values()
        if tool.operations != (operation.route,)
    ]
    return name or _name(outline, siblings, {*file.tools, *others})


def _operation(wanted: str, generated: Mapping[str, str], catalog: Catalog) -> Operation:
    try:
        return catalog.operations.named(wanted, ())
    except SettingError as error:
        route = next((route for route, name in generated.items() if name == wanted.removeprefix(catalog.prefix)), None)
        if route is None:
            is_shared = any(each.id == wanted for each in catalog.api.operations)
            raise ToolcutError(str(error) if is_shared else _unknown(wanted, generated, catalog)) from None
    return catalog.operations.named(route, ())


def _unknown(wanted: str, generated: Mapping[str, str], catalog: Catalog) -> str:
    """Suggests from the whole API, since `toolcut search` on the file finds only what it already selects."""
    tools = [catalog.builder.operation_tool(generated[each.route], each) for each in catalog.api.operations]
    hits = Search(tools, lambda _: True).find(wanted, _MOST_SUGGESTIONS, with_lookups=False)
    routes = ", ".join(f"'{route}'" for tool in hits for route in tool.operations)
    spelling = did_you_mean(wanted, [each.id or each.route for each in catalog.api.operations])
    return f"unknown operation '{wanted}'.{spelling}" + (routes and f" The closest in meaning: {routes}.")


def _name(outline: Outline, siblings: Mapping[str, Outline], taken: set[str]) -> str:
    """With the verb that the file uses for this kind of tool, and in the file's casing."""
    verbs = Counter(
        word for key, each in siblings.items() if each.kind == outline.kind for word in split_words(key)[:1]
    )
    alike = {verb for verb, usual in _SAME_VERBS.items() if usual == _SAME_VERBS.get(outline.verb)}
    outline.verb = next((verb for verb, _ in verbs.most_common() if verb in alike), outline.verb)
    first, *rest = name_tools([outline], set(map(snake_case, taken)), list(siblings.values()))[0].split("_")
    is_camel_case = 2 * sum(key != key.lower() for key in siblings) > len(siblings)
    return first + "".join(word.capitalize() if is_camel_case else f"_{word}" for word in rest)


def _agreed_arguments(tool: Tool, siblings: Mapping[str, Outline], catalog: Catalog) -> dict[str, str]:
    """Arguments that every sibling with that input renames, pins or binds alike, each with a sibling to copy from."""
    agreed = {}
    for argument in tool.bindings.arguments.values():
        treatments = {}
        for key, sibling in siblings.items():
            plain = catalog.builder.operation_tool(key, sibling.operation).bindings.arguments
            if (same := plain.get(argument.name)) and same.target == argument.target:
                entries = sibling.tool.settings.arguments.items()
                treatments[key] = next((e for e in entries if find_argument(e[1].source or e[0], plain) is same), None)
        key, first = next(iter(treatments.items()), ("", None))
        if first is None or any(each != first for each in treatments.values()):
            continue
        name, chosen = first
        # One tool's constant is what sets that tool apart; only several make a convention.
        if chosen.context or (chosen.source and chosen.value is UNSET) or len(treatments) > 1:
            agreed[name] = key
    return agreed


def _as_templates(value: Any) -> Any:
    """Text from the file itself keeps its `${VARIABLE}`s, so that their values are never written."""
    if isinstance(value, dict):
        return {key: _as_templates(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(_as_templates, value))
    return Template(value) if isinstance(value, str) else value
