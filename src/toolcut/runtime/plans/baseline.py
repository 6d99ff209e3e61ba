"""The values that a step rests on, as digests, and telling a change from a clock that has moved on.

An API may work a value out from the time of each read, such as how late a job is. Such a value never reads the same
twice, so a deletion that had to find it unchanged could never be sent.
"""

import re
from collections.abc import Awaitable, Callable, Collection, Iterator
from typing import Any

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.common.casing import snake_case, split_words
from toolcut.common.clock import Clock
from toolcut.conventions.fields import LABELS, STATES, is_own_id, is_volatile
from toolcut.conventions.records import find_entity, without_details
from toolcut.conventions.resources import last_word
from toolcut.runtime.call import Call
from toolcut.runtime.plans.replaced import Replaced, list_removed, list_replaced
from toolcut.runtime.plans.subjects import Role

Baseline = dict[str, str]
"""A digest for each value, by its name. The numbers in a value that the write does not set have an entry of their own,
which is called a reading."""

_READING = "\0"
_NUMBER = re.compile(r"-?\d[\d.eE+-]*")
# Before each further read. The second is for a clock that counts whole seconds.
PAUSES = (0.01, 1.1)
_ENDING, _LETTERS_OF_A_STEM = re.compile("(e?s|ed?)$"), 5


def list_affected(call: Call, role: Role, data: Any) -> list[Replaced]:
    """The values that a write replaces or removes. What an action changes, only the API knows."""
    if role == "acts_on":
        return []
    return list_removed(data) if role == "removes" else list_replaced(call, data)


def choose_guarded(call: Call, role: Role, data: Any, mentioned: Collection[str]) -> list[str]:
    """The other fields that a step rests on: what names its subject, and what it may have been chosen by.

    `mentioned` are the names that its script spells out, in snake_case.
    """
    entity = find_entity(data)
    if role == "removes" or entity is None or call.tool.operation is None:
        return []
    guarded = []
    for key, value in entity.items():
        name = snake_case(key)
        is_telling = name in LABELS or is_own_id(key) or name in mentioned
        if role == "acts_on" and not is_telling:
            is_telling = tells_state(key, value) or shares_a_word(key, last_word(call.tool.operation))
        if is_telling and not is_volatile(key):
            guarded.append(key)
    return guarded


def tells_state(key: str, value: Any) -> bool:
    return isinstance(value, bool) or not STATES.isdisjoint(split_words(key))


def shares_a_word(key: str, other: str) -> bool:
    """`amount_refunded` and `refund` do, and so do `label_ids` and `labels`."""
    return not _list_stems(key).isdisjoint(_list_stems(other))


def _list_stems(name: str) -> set[str]:
    return {_ENDING.sub("", word)[:_LETTERS_OF_A_STEM] for word in split_words(name)} - {"id", ""}


def list_guarded(call: Call, role: Role, data: Any, guarded: Collection[str]) -> list[Replaced]:
    """Every value that has to be as the person saw it. Those that the write does not set have no `after`."""
    affected = list_affected(call, role, data)
    entity, covered = find_entity(data) or {}, {snake_case(each.path[0]) for each in affected}
    others = [key for key in guarded if snake_case(key) not in covered]
    return [*affected, *(Replaced((key,), without_details(entity.get(key)), UNSET) for key in others)]


def build_baseline(values: list[Replaced]) -> Baseline:
    baseline: Baseline = {}
    for each in values:
        if each.after is UNSET:
            baseline.update(_digest_unset(each.name, each.before))
        elif each.before is not UNSET:
            baseline[each.name] = _digest_value(each.before)
    return baseline


async def find_changed(
    shown: Baseline, now: Baseline, read_again: Callable[[], Awaitable[Baseline]], clock: Clock, ticking: set[str]
) -> list[str]:
    """The names of the values that differ, but for those whose numbers go on changing by themselves.

    `ticking` has the readings that are known to, and gains those that are found to.
    """
    changed = _list_differences(shown, now, ticking)
    for pause in PAUSES:
        if not changed or not all(name.startswith(_READING) for name in changed):
            break
        await clock.sleep(pause)
        later = await read_again()
        ticking.update(name for name in changed if later.get(name) != now.get(name))
        changed = _list_differences(shown, later, ticking)
    return list(dict.fromkeys(name.removeprefix(_READING) for name in changed))


def _digest_unset(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """The entries for a value that the write does not set."""
    if isinstance(value, dict) and value:
        for key, child in value.items():
            yield from _digest_unset(f"{name}.{key}", child)
    elif not isinstance(value, list) and _NUMBER.search(str(value)):
        yield name, _digest_value(_NUMBER.sub("0", str(value)))
        yield _READING + name, _digest_value(value)
    else:
        yield name, _digest_value(value)


def _digest_value(value: Any) -> str:
    return jsontext.digest(value)[:16]


def _list_differences(one: Baseline, other: Baseline, ignored: Collection[str]) -> list[str]:
    return [name for name in one | other if one.get(name) != other.get(name) and name not in ignored]
