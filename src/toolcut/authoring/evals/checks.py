"""Judging the calls of one turn."""

from typing import Any, NamedTuple

from toolcut.authoring.evals.tasks import Turn, alternatives
from toolcut.common.jsontext import dumps

NO_CALL = "(no call)"


class Made(NamedTuple):
    """A call that the model made. `outcome` is its result's status, or the error's code."""

    name: str
    arguments: dict[str, Any]
    outcome: str


class Miss(NamedTuple):
    reason: str
    confused: tuple[str, str] | None = None
    """The expected tool, and the one that was called in its place."""


def judge(turn: Turn, calls: list[Made], writes: int, *, is_choice: bool) -> Miss | None:
    """In a conversation other calls may come between the expected ones. In a single choice they may not."""
    if forbidden := next((call for call in calls for entry in turn.forbid if _is(call, entry)), None):
        return Miss(f"called {forbidden.name}, which is forbidden")
    if turn.expect is not None and (miss := _check_order(turn, turn.expect, calls, is_choice)):
        return miss
    if turn.writes is not None and writes != turn.writes:
        return Miss(f"writes that reached the API: {writes}, not {turn.writes}")
    return None


def _check_order(turn: Turn, expected: list[str], calls: list[Made], is_choice: bool) -> Miss | None:
    strays = [call.name for call in calls if not any(_is(call, entry) for entry in expected)]
    if not expected:
        return _wrong_tool(NO_CALL, expected, calls, strays) if strays else None
    rest = calls
    for entry in expected[:-1]:
        position = next((index for index, call in enumerate(rest) if _is(call, entry)), None)
        if position is None:
            return _wrong_tool(entry, expected, calls, strays)
        rest = rest[position + 1 :]
    lasts = [call for call in rest if _is(call, expected[-1])]
    if not lasts or (strays and is_choice):
        return _wrong_tool(expected[-1], expected, calls, strays)
    misses = [_check_call(turn, call) for call in lasts]
    return misses[-1] if all(misses) else None


def _wrong_tool(entry: str, expected: list[str], calls: list[Made], strays: list[str]) -> Miss:
    called = ", ".join(call.name for call in calls) or "nothing"
    reason = f"expected {', '.join(expected) or 'no call'}, called {called}"
    if strays:
        return Miss(reason, (entry, strays[0]))
    return Miss(reason, None if calls else (entry, NO_CALL))


def _check_call(turn: Turn, call: Made) -> Miss | None:
    for name, wanted in turn.arguments.items():
        if name not in call.arguments or not _holds(call.arguments[name], wanted):
            given = dumps(call.arguments[name])[:100] if name in call.arguments else "missing"
            return Miss(f"{call.name}: {name} is {given}, not {dumps(wanted)}")
    if turn.status and call.outcome not in alternatives(turn.status):
        return Miss(f"{call.name} answered {call.outcome}, not {turn.status}")
    return None


def _holds(given: Any, wanted: Any) -> bool:
    """An object may have more keys, and text may differ in case; "7" is 7, as the runtime repairs it."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(key in given and _holds(given[key], wanted[key]) for key in wanted)
    mine, theirs = ((each if isinstance(each, str) else dumps(each)).casefold() for each in (given, wanted))
    return mine == theirs or (given == wanted and not isinstance(given, bool) and not isinstance(wanted, bool))


def _is(call: Made, entry: str) -> bool:
    """A group's name stands for any of its actions."""
    return not {call.name, call.name.partition(".")[0]}.isdisjoint(alternatives(entry))
