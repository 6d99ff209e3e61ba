"""Making one Tool from an operation, or from an entry of `tools`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from toolcut.catalog import variants
from toolcut.catalog.arguments import bind_operation, own_bindings
from toolcut.catalog.curation import curate, take
from toolcut.catalog.descriptions import Describer
from toolcut.catalog.groups import ACTION, group_tool
from toolcut.catalog.highest_level import find_highest_level, judge_address, may_dispatch
from toolcut.catalog.input_schema import define
from toolcut.catalog.levels import infer_level, shared_summaries
from toolcut.catalog.replies.fields import expression_keys
from toolcut.catalog.replies.plan import complete_reply_plan, narrowed, plan_replies
from toolcut.catalog.replies.related import RelatedTools
from toolcut.catalog.replies.write_inputs import list_replaced_kinds
from toolcut.catalog.scripts import Callees, find_elsewhere
from toolcut.catalog.selected import Selected
from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError
from toolcut.model.operation import Operation, Signature
from toolcut.model.reply_plan import ReplyPlan
from toolcut.model.settings import ArgumentSettings, ToolSettings
from toolcut.model.settings.tools import StepSettings
from toolcut.model.tool import READ, Bindings, Definition, Rating, RunScript, RunSteps, SavedScript, SendOperation, Tool

_PLAIN = ToolSettings()
_STATED = "set in the settings"
_GUIDANCE = frozenset({"description", "use_when", "not_for", "examples", "domain"})
_EVERY_KEY = frozenset(ToolSettings.__struct_fields__)
_FOR_ONE_OPERATION = {"variant", "split", "paging", "auto_page", "job", "failure", "preview", "only_listed_arguments"}
_KEYS_BY_KIND = {
    "operation": _EVERY_KEY - {"result"},
    "steps": _EVERY_KEY - _FOR_ONE_OPERATION,
    "script": _EVERY_KEY - _FOR_ONE_OPERATION - {"result"},
    "actions": _GUIDANCE | {"actions"},
}


class Builder:
    def __init__(
        self, catalog: Selected, related: RelatedTools, scripts: Mapping[str, SavedScript], others: Sequence[Callees]
    ) -> None:
        self._related = related
        self._scripts = scripts
        self._others = others
        self._begun: list[str] = []
        self.script_tools: dict[str, Tool] = {}
        """The saved scripts, by their keys under `tools`."""
        self.callees = Callees(catalog, self._build_entry, partial(self.step_tool, path=()))
        self._catalog = catalog
        self._settings = catalog.settings
        self._operations = catalog.operations
        self._describer = Describer(catalog.api.operations)
        self.stated_levels = {
            operation: level
            for pattern, level in sorted(
                self._settings.levels.items(), key=lambda entry: len(entry[0].replace("*", ""))
            )
            for operation in self._operations.matching(pattern, ("levels", pattern))
        }
        """Levels from the `levels` setting. Of several globs that match, the most specific wins."""

    @cached_property
    def shared_summaries(self) -> frozenset[str]:
        return shared_summaries(self._catalog.api.operations)

    def operation_tool(
        self, name: str, operation: Operation, chosen: ToolSettings = _PLAIN, path: KeyPath = ()
    ) -> Tool:
        rate = partial(self._rate, operation, chosen.level or self.stated_levels.get(operation))
        try:
            operation = narrowed(operation, chosen)
        except SettingError as error:
            raise SettingError((*path, *error.path), str(error)) from None
        operation = _with_slashes(operation, {**self._settings.arguments, **chosen.arguments})
        return Tool(
            name=name,
            rate=rate,
            operations=(operation.route,),
            api=self._catalog.prefix,
            settings=chosen,
            action=SendOperation(operation),
            bind=partial(self._bind, operation, chosen, path),
            define=self.define,
            find_highest_level=find_highest_level,
        )

    def configured(self, key: str, chosen: ToolSettings) -> list[Tool]:
        """The tools that one entry of `tools` makes: one, or with `split` one for each variant."""
        name, path = self._catalog.prefix + key, ("tools", key)
        _check_keys(chosen, path)
        if chosen.steps:
            return [self._composite(name, chosen, path)]
        if chosen.script:
            return [self.script_tools.get(key) or self._saved_script(key, chosen, path)]
        if chosen.actions:
            return [self._group(name, chosen, path)]
        operation = self._operations.named(chosen.operation or "", (*path, "operation"))
        if chosen.variant is None and not chosen.split:
            return [self.operation_tool(name, operation, chosen, path)]
        by_label = variants.split(operation, path)
        if chosen.split:
            return self._split(name, operation, by_label, chosen, path)
        label = snake_case(str(chosen.variant))
        if label not in by_label:
            raise SettingError((*path, "variant"), f"unknown variant '{chosen.variant}'. It has: {', '.join(by_label)}")
        return [self._variant(name, operation, by_label[label], chosen, path)]

    def step_tool(self, name: str, operation_name: str, path: KeyPath) -> Tool:
        """The tool behind a step. It reads replies as an entry of `tools` for the same operation says to."""
        operation = self._operations.named(operation_name, path)
        for key, entry in (self._settings.tools or {}).items():
            stated = ToolSettings(
                paging=entry.paging, job=entry.job, failure=entry.failure, preview=entry.preview, undo=entry.undo
            )
            place = ("tools", key)
            if stated != _PLAIN and entry.operation and self._operations.named(entry.operation, place) is operation:
                return self.operation_tool(name, operation, stated, place)
        return self.operation_tool(name, operation)

    def define(self, tool: Tool) -> Definition:
        is_chosen = tool.settings is not _PLAIN
        return define(
            self._describer.describe(tool), tool.bindings, with_paths=bool(self._settings.files), roomy=is_chosen
        )

    def _build_entry(self, key: str) -> list[Tool]:
        return self.configured(key, (self._settings.tools or {})[key])

    def _rate(self, operation: Operation, stated: int | None) -> Rating:
        if stated:
            return Rating(stated, _STATED, is_stated=True)
        level, reason = infer_level(operation, self.shared_summaries)
        return Rating(level, reason, may_dispatch=level == READ and may_dispatch(operation), may_fetch=level == READ)

    def _bind(self, operation: Operation, chosen: ToolSettings, path: KeyPath, tool: Tool) -> Bindings:
        reply_plan = plan_replies(operation, tool.level, chosen, self._settings, self._related, path)
        bindings = bind_operation(operation, reply_plan, self._settings)
        bindings = replace(bindings, replaces=list_replaced_kinds(operation, bindings.arguments.values()))
        shared = self._settings.arguments
        bindings = curate(bindings, chosen.arguments, shared, (*path, "arguments"), chosen.only_listed_arguments)
        return complete_reply_plan(bindings, chosen, self._catalog, path)

    def _split(
        self, name: str, whole: Operation, by_label: dict[str, Operation], chosen: ToolSettings, path: KeyPath
    ) -> list[Tool]:
        """One entry speaks for every variant, and each takes the settings that concern it."""

        def concerning(variant: Operation) -> set[str]:
            own = bind_operation(variant, ReplyPlan(), self._settings)
            return {k for k, v in chosen.arguments.items() if take(v.source or k, dict(own.arguments), own.definitions)}

        keys = {label: concerning(variant) for label, variant in by_label.items()}
        misspelt = chosen.arguments.keys() - set().union(*keys.values())
        tools = []
        for label, variant in by_label.items():
            kept = {key: entry for key, entry in chosen.arguments.items() if key in keys[label] | misspelt}
            tools.append(self._variant(f"{name}_{label}", whole, variant, replace(chosen, arguments=kept), path))
        return tools

    def _variant(self, name: str, whole: Operation, variant: Operation, chosen: ToolSettings, path: KeyPath) -> Tool:
        body = variant.signature.body
        tags = variants.tags_of(body.schema, variant) if body else {}
        pinned = {tag: ArgumentSettings(value=value) for tag, value in tags.items()}
        told = ", ".join(f"{tag} {value}" for tag, value in tags.items())
        summary = variant.summary or name
        variant = replace(variant, summary=f"{summary} ({told})" if told else summary)
        chosen = replace(
            chosen, arguments={**pinned, **chosen.arguments}, level=chosen.level or self.stated_levels.get(whole)
        )
        return self.operation_tool(name, variant, chosen, path)

    def _group(self, name: str, chosen: ToolSettings, path: KeyPath) -> Tool:
        members = {}
        siblings = self._settings.tools or {}
        for action, target in chosen.actions.items():
            place = (*path, "actions", action)
            if target in siblings and not siblings[target].actions and not siblings[target].split:
                member = self.configured(target, siblings[target])[0]
                members[action] = replace(member, name=f"{name}.{action}")
            else:
                members[action] = self.step_tool(f"{name}.{action}", target, place)
            if ACTION in members[action].bindings.arguments:
                raise SettingError(
                    place, f"this operation has its own argument '{ACTION}'; rename it in a tool of its own"
                )
        return group_tool(name, chosen, members, self.define)

    def _composite(self, name: str, chosen: ToolSettings, path: KeyPath) -> Tool:
        from toolcut.catalog.steps import bind_steps

        members: dict[str, Tool] = {}
        for index, step in enumerate(chosen.steps):
            step_id = step.id or f"step{index + 1}"
            if step_id in (*members, "args", "item"):
                raise SettingError((*path, "steps", index, "id"), f"the id '{step_id}' is taken")
            if step.operation in self._scripts:
                members[step_id] = self._build_entry(step.operation)[0]
            else:
                member = self.step_tool(step_id, step.operation, (*path, "steps", index, "operation"))
                is_trusted = chosen.level == READ or _has_constant_address(step, member)
                members[step_id] = trust_addresses(member) if is_trusted else member
        return self._with_steps(name, chosen, RunSteps(members), partial(bind_steps, chosen, members, path), path)

    def _saved_script(self, key: str, chosen: ToolSettings, path: KeyPath) -> Tool:
        if key in self._begun:
            raise SettingError((*path, "script"), f"it calls itself: {' -> '.join([*self._begun, key])}")
        script, name = self._scripts[key], self._catalog.prefix + key
        self._begun.append(key)
        members = {}
        for mention in script.mentions:
            if member := self.callees.find(mention, caller=name) or find_elsewhere(mention, self._others):
                members[mention] = trust_addresses(member) if chosen.level == READ else member
        self._begun.pop()
        bind = partial(curate, own_bindings(script.arguments), chosen.arguments, {}, (*path, "arguments"))
        chosen = replace(chosen, description=chosen.description or script.description)
        tool = self.script_tools[key] = self._with_steps(name, chosen, RunScript(script, members), bind, path)
        return tool

    def _with_steps(
        self, name: str, chosen: ToolSettings, action: RunSteps | RunScript, bind: Callable[[], Bindings], path: KeyPath
    ) -> Tool:
        rating = _rate_steps(chosen, action.members, path)
        senders = [each for member in action.members.values() for each in member.senders]
        return Tool(
            name=name,
            rate=lambda: rating,
            operations=tuple(dict.fromkeys(name_route(each, self._catalog.prefix) for each in senders)),
            api=self._catalog.prefix,
            settings=chosen,
            action=action,
            bind=lambda _: complete_reply_plan(bind(), chosen, self._catalog, path),
            define=self.define,
            find_highest_level=find_highest_level,
        )


def name_route(member: Tool, home_prefix: str) -> str:
    """Another API's route is marked, since the tool's own API may have the same one."""
    route = member.operations[0]
    return route if member.api == home_prefix else f"{member.api.removesuffix('_')}:{route}"


def trust_addresses(member: Tool) -> Tool:
    """A read as the step of a tool whose author answers for where it fetches from."""
    if not member.rating.may_fetch:
        return member
    return replace(member, rate=partial(replace, member.rating, may_fetch=False))


def _has_constant_address(step: StepSettings, member: Tool) -> bool:
    """Whether every address that the step is given is among its author's own `values`."""
    if not (step.values and member.rating.may_fetch):
        return False
    takes = member.bindings.arguments
    return not any(judge_address(member, takes[name]) for name in step.arguments if name in takes)


def _rate_steps(chosen: ToolSettings, members: Mapping[str, Tool], path: KeyPath) -> Rating:
    highest = max(members.values(), key=lambda member: member.level, default=None)
    if chosen.level and highest and chosen.level < highest.level:
        what = highest.operations[0] if highest.operation else highest.name
        raise SettingError((*path, "level"), f"{what} is level {highest.level}; to lower it, name it under `levels`")
    if chosen.level:
        return Rating(chosen.level, _STATED, is_stated=True)
    if highest is None:
        return Rating(READ, "it calls nothing")
    return Rating(highest.level, f"its highest step's: {highest.level_reason}")


def _check_keys(chosen: ToolSettings, path: KeyPath) -> None:
    """A key that this kind of tool cannot honour must not be passed over in silence."""
    kinds = [kind for kind in _KEYS_BY_KIND if getattr(chosen, kind)]
    if len(kinds) != 1:
        raise SettingError(path, "give exactly one of operation, steps, script and actions")
    for key in sorted(_EVERY_KEY - _KEYS_BY_KIND[kinds[0]]):
        if getattr(chosen, key) != getattr(_PLAIN, key):
            hint = "; set it on a tool of its own, and name that as the action" if chosen.actions else ""
            raise SettingError((*path, key), f"does not apply to a tool with `{kinds[0]}`{hint}")
    if (chosen.steps or chosen.script) and not isinstance(chosen.undo, bool):
        raise SettingError((*path, "undo"), "this tool is undone step by step, so it takes only `false`")
    for condition in chosen.level_when:
        expression_keys(condition, (*path, "level_when"))
    if chosen.split and chosen.variant is not None:
        raise SettingError((*path, "split"), "give either split or variant")
    for name, entry in chosen.arguments.items():
        if chosen.steps and (entry.source or entry.slashes):
            message = "`from` and `slashes` do not apply to a tool with `steps`; a step's `arguments` place the value"
            raise SettingError((*path, "arguments", name), message)


def _with_slashes(operation: Operation, arguments: dict[str, ArgumentSettings]) -> Operation:
    """The operation with the path values that the settings allow to span several segments."""
    spanning = {snake_case(chosen.source or name) for name, chosen in arguments.items() if chosen.slashes}
    if not spanning:
        return operation

    def read_signature() -> Signature:
        parameters = tuple(
            replace(each, allow_reserved=True)
            if each.location == "path" and snake_case(each.name) in spanning
            else each
            for each in operation.signature.parameters
        )
        return replace(operation.signature, parameters=parameters)

    return replace(operation, read_signature=read_signature)
