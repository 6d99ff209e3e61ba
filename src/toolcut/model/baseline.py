"""What a write would replace, kept as digests, and telling a change from a clock that has moved on.

An API may work a value out from the time of each read, such as how late a job is. Such a value never reads the same
twice, so a deletion that had to find it unchanged could never be sent.
"""

import re
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from toolcut.common import jsontext
from toolcut.common.clock import Clock
from toolcut.model.result import CallError

Baseline = dict[str, str]
"""A digest for each value, by its name. The numbers in a value that the write does not set have an entry of their own,
which is called a reading."""

_READING = "\0"
_NUMBER = re.compile(r"-?\d[\d.eE+-]*")
# Before each further read. The second is for a clock that counts whole seconds.
_PAUSES = (0.01, 1.1)


def digest_erased(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """The entries for a value that the write does not set."""
    if isinstance(value, dict) and value:
        for key, child in value.items():
            yield from digest_erased(f"{name}.{key}", child)
    elif not isinstance(value, list) and _NUMBER.search(str(value)):
        yield name, digest_value(_NUMBER.sub("0", str(value)))
        yield _READING + name, digest_value(value)
    else:
        yield name, digest_value(value)


def digest_value(value: Any) -> str:
    return jsontext.digest(value)[:16]


def split_readings(baseline: Baseline) -> tuple[Baseline, Baseline]:
    """The other entries, and the readings."""
    readings = {name: value for name, value in baseline.items() if name.startswith(_READING)}
    return {name: value for name, value in baseline.items() if name not in readings}, readings


async def find_changed(
    shown: Baseline, now: Baseline, read_again: Callable[[], Awaitable[Baseline]], clock: Clock
) -> list[str]:
    """The names of the values that differ, but for those whose numbers go on changing by themselves."""
    ticking: set[str] = set()
    changed = _list_differences(shown, now)
    for pause in _PAUSES:
        if not changed or not all(name.startswith(_READING) for name in changed):
            break
        await clock.sleep(pause)
        try:
            later = await read_again()
        except CallError:
            break
        ticking.update(name for name in changed if later.get(name) != now.get(name))
        changed = [name for name in _list_differences(shown, later) if name not in ticking]
    return list(dict.fromkeys(name.removeprefix(_READING) for name in changed))


def _list_differences(one: Baseline, other: Baseline) -> list[str]:
    return [name for name in one | other if one.get(name) != other.get(name)]
