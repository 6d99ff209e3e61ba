"""Shortening the entities of one reply, and keeping account of what they lost."""

from collections.abc import Collection
from typing import Any

from toolcut.runtime.shaping.round_trip import RoundTrip
from toolcut.runtime.shaping.trim import Trimmer


class Shortener:
    """A Trimmer under the guard of the round trip, where a write is selected."""

    def __init__(self, trimmer: Trimmer, guard: RoundTrip | None, *, in_list: bool) -> None:
        self._trimmer = trimmer
        self._guard = guard
        self._in_list = in_list
        self.lost: dict[str, None] = trimmer.omitted
        """The top-level keys that lost anything, in order."""

    def shorten(self, entity: Any, skipped: Collection[str] = ()) -> Any:
        """One entity, without the `skipped` keys, which are left to another call."""
        guard = self._guard
        if guard is None or type(entity) is not dict:
            return self._trimmer.trim(entity, skipped)
        if guard.needs_whole(entity):
            return self._trimmer.cut_texts({key: value for key, value in entity.items() if key not in skipped})
        known = len(self.lost)
        trimmed = self._trimmer.trim(entity, skipped)
        restored = guard.restore(entity, trimmed, skipped, in_list=self._in_list)
        if len(self.lost) > known:
            for key in list(self.lost)[known:]:
                if key in restored and restored[key] == entity[key]:
                    del self.lost[key]
        return restored

    def shorten_beside(self, others: dict[str, Any]) -> dict[str, Any]:
        """What stands beside a list."""
        trimmed = self._trimmer.trim_beside(others)
        return self._guard.mark(others, trimmed) if self._guard else trimmed

    def may_move(self, entity: dict[str, Any], key: str) -> bool:
        """Whether the items of a list can do without this key, if it is said once beside them."""
        return self._guard is None or not (self._guard.needs_field(key) or self._guard.needs_whole(entity))
