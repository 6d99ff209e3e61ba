"""Finding the mistakes in `approvals.rules`. A rule that matches nothing would ask for less than its author meant."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.common.expressions import check_functions, list_paths, parse, roots_in
from toolcut.common.paths import key_for
from toolcut.model.decisions import fold_name
from toolcut.model.settings import Settings
from toolcut.model.settings.approvals import PYTHON_TOOL, RuleSettings
from toolcut.model.tool import READ, RUN_SCRIPT, UNDO_CALL, Tool
from toolcut.toolset.api import LoadedApi

_ROOTS = ("args", "before")


def check_rules(apis: Sequence[LoadedApi]) -> None:
    """Raises ToolcutError."""
    # Keywords go to every API, and an API that is down has no tools yet.
    named = None if any(each.outage for each in apis) else [pair for each in apis for pair in _name_writes(each)]
    for loaded in apis:
        try:
            rules = loaded.settings.approvals.rules
            for index, rule in enumerate(rules):
                path = ("approvals", "rules", index)
                _check_rule(rule, path, apis[0].settings, loaded.catalog.prefix, named)
                if any(earlier.conditions.items() <= rule.conditions.items() for earlier in rules[:index]):
                    raise SettingError(path, "an earlier rule matches all that this one does, and the first decides")
        except SettingError as error:
            raise loaded.origin.located(error) from None


def _name_writes(loaded: LoadedApi) -> Iterator[tuple[str, Tool]]:
    """Each write that a step can be, under each name by which a rule can match it."""
    catalog = loaded.catalog
    pending: list[tuple[tuple[str, ...], Tool]] = [((tool.name,), tool) for tool in catalog.selected.values()]
    for names, tool in pending:
        for member in tool.members.values():
            own = member.name if tool.is_group or tool.script or member.script else catalog.related.name_step(member)
            pending.append(((*names, own), member))
        if not tool.members and (tool.level != READ or tool.highest_level != READ):
            yield from ((name, tool) for name in names)


def _check_rule(
    rule: RuleSettings, path: KeyPath, first: Settings, prefix: str, named: list[tuple[str, Tool]] | None
) -> None:
    approvals = first.approvals
    if approvals.approvers and not (approvals.oidc and approvals.oidc.group):
        known = list(map(fold_name, approvals.approvers))
        for name in rule.by or ():
            if fold_name(name) not in known:
                raise SettingError((*path, "by"), f"'{name}' is not under `approvers`.{did_you_mean(name, known)}")
    if first.server.callers and not first.server.jwt:
        for name in rule.callers or ():
            if hint := name not in first.server.callers and did_you_mean(name, first.server.callers):
                raise SettingError((*path, "callers"), f"'{name}' is not under `server.callers`.{hint}")
    tools = None if named is None else _find_tools(rule, path, prefix, named)
    if rule.when:
        _check_condition(rule.when, (*path, "when"), tools)


def _find_tools(rule: RuleSettings, path: KeyPath, prefix: str, named: list[tuple[str, Tool]]) -> list[Tool] | None:
    """The writes that the rule can match. None if they are not all known yet."""
    found: list[Tool] = []
    for pattern in rule.tools or ["*"]:
        if pattern.startswith(PYTHON_TOOL) or pattern in (RUN_SCRIPT, UNDO_CALL):
            continue
        matching = [tool for name, tool in named if fnmatchcase(name, pattern) or fnmatchcase(name, prefix + pattern)]
        if not matching and rule.tools:
            hint = did_you_mean(pattern, (name for name, _ in named)) or f" For a Python tool, write {PYTHON_TOOL}NAME."
            raise SettingError((*path, "tools"), f"'{pattern}' matches no tool that writes.{hint}")
        found += matching
    is_open = any(each.startswith(PYTHON_TOOL) or each in (RUN_SCRIPT, UNDO_CALL) for each in rule.tools or ())
    return None if is_open or not found else found


def _check_condition(condition: str, path: KeyPath, tools: list[Tool] | None) -> None:
    try:
        tree = parse(condition)
        check_functions(tree)
    except ValueError as error:
        raise SettingError(path, str(error)) from None
    roots = roots_in(tree)
    for root in roots or [""]:
        if root not in _ROOTS:
            hint = did_you_mean(root, _ROOTS) or " Text goes in single quotes, and a number or `true` in backticks."
            raise SettingError(path, f"it must read `args` or `before`{f', not {root}' if root else ''}.{hint}")
    for _, name, *_ in (each for each in list_paths(tree) if each[0] == "args" and len(each) > 1):
        if tools and not any(key_for(dict(tool.bindings.arguments), str(name)) for tool in tools):
            known = {argument for tool in tools for argument in tool.bindings.arguments}
            raise SettingError(path, f"none of its tools has the argument '{name}'.{did_you_mean(str(name), known)}")
