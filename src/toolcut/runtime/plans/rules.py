"""Who has to approve a run: the first rule that matches each step says so, and without one the step's level."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.paths import key_for
from toolcut.conventions.records import find_entity
from toolcut.model.decisions import Need, Verdict, count_missing
from toolcut.model.settings.approvals import PYTHON_TOOL, RuleSettings
from toolcut.model.tool import CHANGE, HARMLESS, SEND_BY_READS, Tool
from toolcut.runtime.binding.level import find_stated_level
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor

_A_PERSON = Need()


class Write(NamedTuple):
    """A step, as rules see it."""

    call: Call
    within: tuple[Tool, ...] = ()
    """The composite or Python tool whose step it is, and the tool whose run it is."""
    before: Any = UNSET
    """Its subject as a read gives that."""
    unresolved: frozenset[str] = frozenset()
    """The arguments that wait for the result of another step."""
    level: int = 0
    """Where the tool around it raises its own."""
    is_unreadable: bool = False


class Rules:
    """The rules of a toolset, by the prefix of their API. Those of the first API hold for the others too."""

    def __init__(self, executors: Mapping[str, Executor]) -> None:
        self._executors = executors
        self._first = next(iter(executors.values()))
        self._all = [rule for each in executors.values() for rule in each.settings.approvals.rules]

    def __bool__(self) -> bool:
        return bool(self._all)

    def list_names(self) -> set[str]:
        """The fields that conditions read, in snake_case."""
        if not self._all:
            return set()
        from toolcut.common.expressions import keys_in, parse

        return {snake_case(key) for rule in self._all if rule.when for key in keys_in(parse(rule.when))}

    def judge_run(
        self, writes: Sequence[Write], *, earlier: int = 0, may_repeat: bool = False, is_undo: bool = False
    ) -> list[Need]:
        """`earlier` counts the writes that its job has tried. It `may_repeat` one whose outcome is unknown."""
        by_need: dict[Need, list[int]] = {}
        unruled = []
        for number, write in enumerate(writes, 1):
            needs = self.judge_write(write)
            unruled += [] if needs else [number]
            for need in needs:
                by_need.setdefault(need, []).append(number)
        most = min(self._find_executor(each.call.tool).limits.unasked_writes for each in writes)
        if unruled and earlier + len(unruled) > most:
            by_need.setdefault(_A_PERSON, []).extend(unruled)
        is_alone = len(writes) == 1 and not (earlier or is_undo) and not writes[0].call.tool.has_steps
        is_stated = list(by_need) == [_A_PERSON] and _has_stated_level(writes[0])
        if is_alone and (is_stated or (may_repeat and not by_need)):
            return [Need(takes_models_word=True)]
        if may_repeat or is_undo:
            by_need[_A_PERSON] = list(range(1, len(writes) + 1))
        return [
            replace(need, steps=() if len(steps) == len(writes) else tuple(steps)) for need, steps in by_need.items()
        ]

    def judge_write(self, write: Write) -> list[Need]:
        """All that it may need. A rule that cannot be evaluated adds to that, and takes nothing away."""
        tool, level = write.call.tool, max(write.level, write.call.level)
        usual = [_A_PERSON] if level > HARMLESS else []
        if not self._all:
            return usual
        needs: list[Need] = []
        for member in [each for each in tool.members.values() if each.highest_level > 1] or [tool]:
            matches = [self._match(owner, rules, write, member) for owner, rules in self._list_rules(write, member)]
            needs += [need for own, _ in matches for need in own]
            # A rule is about writes. Only the API's own file can let more of another's data go to it unasked.
            if tool.name == SEND_BY_READS or not any(is_decided for _, is_decided in matches):
                needs += usual
        return list(dict.fromkeys(needs))

    def allow(self, write: Write, verdicts: Sequence[Verdict]) -> bool:
        """Whether the decisions on a run cover a step of it, with its subject as it is just before it is sent."""
        charged = {verdict.rule for verdict in verdicts if verdict.rule}
        for need in self.judge_write(write):
            is_delegated = need.people == 0 and (need.per_day is None or need.rule in charged)
            is_settled = not need.rule and not charged  # What its level needs was met before the run began.
            if not (is_delegated or is_settled) and count_missing(need, verdicts):
                return False
        return True

    def _find_executor(self, tool: Tool) -> Executor:
        return self._executors.get(tool.api, self._first)

    def _list_rules(self, write: Write, member: Tool) -> list[tuple[Executor, list[RuleSettings]]]:
        """Those of the step's API and of the first; and those that name tools, of the file with its saved script."""
        found = {each: each.settings.approvals.rules for each in (self._find_executor(member), self._first)}
        for home in (self._find_executor(tool) for tool in write.within if tool.runs_script):
            found.setdefault(home, [rule for rule in home.settings.approvals.rules if rule.tools])
        return list(found.items())

    def _match(self, owner: Executor, rules: list[RuleSettings], write: Write, member: Tool) -> tuple[list[Need], bool]:
        """The needs of the rules that may be the first to match, and whether one of them surely does."""
        needs, executor = [], self._find_executor(member)
        for rule in rules:
            answers = set(_test_rule(executor, owner.settings.tool_prefix, rule, write, member))
            if False in answers:
                continue
            is_sure = None not in answers
            if rule.people or is_sure:
                conditions = f"rule {jsontext.dumps(rule.conditions)}"
                needs.append(Need(rule.people, tuple(rule.by or ()), conditions, rule.per_day))
            if is_sure:
                return needs, True
        return needs, False


def _has_stated_level(write: Write) -> bool:
    """Whether it is level 3 because its author has said so."""
    call = write.call
    if max(write.level, call.level) != CHANGE:
        return False
    is_by_condition = find_stated_level(call.tool, call.arguments) is not None
    return is_by_condition or any(tool.rating.is_stated for tool in (call.tool, *write.within))


def _test_rule(
    executor: Executor, prefix: str, rule: RuleSettings, write: Write, member: Tool
) -> Iterator[bool | None]:
    """An answer for each of its conditions: None where that cannot be known. `prefix` is that of the rule's file."""
    call, is_planned = write.call, member is write.call.tool and not member.has_steps
    if rule.tools:
        answer = _test_tools(executor, prefix, rule.tools, member, (call.tool, *write.within))
        yield answer
        if answer is False:
            return
    if rule.callers:
        yield call.caller.name in rule.callers
    if rule.levels:
        # An unplanned write may have any level from its operation's to its tool's.
        level = max(write.level, call.level)
        matches = {each in rule.levels for each in range(level if is_planned else min(member.level, level), level + 1)}
        yield matches.pop() if len(matches) == 1 else None
    if rule.when:
        yield _test_condition(rule.when, write) if is_planned else None
    # Nobody knows how many writes it makes, or what it replaces.
    if not rule.people and (write.is_unreadable or (rule.per_day and not is_planned)):
        yield None


def _test_tools(
    executor: Executor, prefix: str, patterns: list[str], member: Tool, around: Iterable[Tool]
) -> bool | None:
    """None for the same operation under another tool's name, so that wrapping a write gets it past no rule."""
    other_names = executor.related.list_tool_names(member) if member.operation else []
    names = [name for tool in around for name in (tool.name, tool.name.partition(".")[0])]
    if member.operation and member.name not in other_names:  # A step's own name is only an id within its tool.
        names = [executor.related.name_step(member), *(name for name in names if name != member.name)]
    patterns = [pattern.removeprefix(PYTHON_TOOL) for pattern in patterns]
    patterns += [each + pattern for each in (executor.settings.tool_prefix, prefix) for pattern in patterns]
    if any(fnmatchcase(name, pattern) for name in names for pattern in patterns):
        return True
    other_names = [*other_names, executor.related.name_step(member)] if member.operation else []
    return None if any(fnmatchcase(name, pattern) for name in other_names for pattern in patterns) else False


def _test_condition(condition: str, write: Write) -> bool | None:
    from toolcut.common.expressions import evaluate, keys_in, parse, roots_in

    tree, before, call = parse(condition), find_entity(write.before), write.call
    if "before" in roots_in(tree) and before is None:
        return None
    if write.unresolved and not write.unresolved.isdisjoint(map(snake_case, keys_in(tree))):
        return None
    declared = call.tool.bindings.arguments
    arguments = {name: None if each.default is UNSET else each.default for name, each in declared.items()}
    names = {"args": arguments | call.arguments, "before": before}
    try:
        return bool(evaluate(f"!!({condition})", names, find_key=_require_key, is_strict=True))
    except ValueError:
        return None


def _require_key(holder: dict[str, Any], name: str) -> str:
    """A field that is not there may be misspelt, or be kept elsewhere. It is not null."""
    key = key_for(holder, name)
    if key is None:
        raise ValueError(name)
    return key
