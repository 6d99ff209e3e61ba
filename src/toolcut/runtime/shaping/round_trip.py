"""Making sure that a value which lost something never looks whole where a write could take it.

Shortening knows nothing of writes. This compares what it left with the whole, and puts back or marks what it must.
"""

import math
from collections.abc import Collection
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.marks import CUT_KEY, cut_mark, holds_mark
from toolcut.common.paths import FieldPath
from toolcut.model.related import Related, WriteBack
from toolcut.model.tool import Tool
from toolcut.runtime.shaping.budget import json_size
from toolcut.runtime.shaping.declared import declared_entity
from toolcut.schema.replies import Declared

# A mark makes a write fail, so it has to save this many bytes to be worth it.
_WORTH_A_MARK = 400
_WORTH_A_MARK_IN_LIST = 120
_CONTAINERS = frozenset({dict, list})


class RoundTrip:
    """The guard for the entities of one reply."""

    def __init__(self, write_back: WriteBack, declared: Declared) -> None:
        self._write_back = write_back
        self._declared = declared
        self._declared_keys = declared.keys()
        self._whole_by_keys: dict[tuple[str, ...], bool] = {}
        self._list_mender = _Mender(write_back, _WORTH_A_MARK_IN_LIST)

    def needs_whole(self, entity: Any) -> bool:
        """Whether a write could take the entity itself."""
        if type(entity) is not dict:
            return False
        keys = tuple(entity)
        if keys not in self._whole_by_keys:
            # The declared keys count too, since an entity may lack a field such as `metadata` that a write takes.
            every_key, is_declared = (*keys, *self._declared_keys), self._declared.covers(keys)
            self._whole_by_keys[keys] = self._write_back.takes_entity(every_key, is_declared=is_declared)
        return self._whole_by_keys[keys]

    def needs_field(self, key: str) -> bool:
        """Whether an entity that is written back without this field may lose it."""
        return snake_case(key) in self._write_back.replaced_fields

    def restore(
        self, whole: dict[str, Any], shown: dict[str, Any], skipped: Collection[str], *, in_list: bool
    ) -> dict[str, Any]:
        """A trimmed entity, with what a write could take put back. A large loss gets a mark instead."""
        restored = {}
        for key, value in whole.items():
            if key not in shown:
                if key not in skipped and self.needs_field(key):
                    restored[key] = value
            elif type(value) not in _CONTAINERS or shown[key] == value:
                restored[key] = shown[key]
            else:
                mender = self._list_mender if in_list else self._open_mender(key)
                restored[key] = mender.mend(key, value, shown[key], self._declared, is_taken=False)
        return restored

    def _open_mender(self, key: str) -> "_Mender":
        return _Mender(self._write_back, math.inf if self._write_back.takes_field(key) else _WORTH_A_MARK)

    def mark(self, whole: Any, shown: Any) -> Any:
        """An entity that must stay as short as it is, with a mark in each lossy value that a write could take."""
        if type(whole) is not dict or type(shown) is not dict:
            return shown
        return _Mender(self._write_back, -math.inf).mend_keys(whole, shown, self._declared, self.needs_whole(whole))


def open_round_trip(tool: Tool, related: Related, path: FieldPath) -> RoundTrip | None:
    """The guard for the entities at `path` of the tool's reply. None when no write is selected."""
    write_back = related.write_back(tool)
    return RoundTrip(write_back, declared_entity(tool, path)) if write_back else None


class _Mender:
    """A walk over a value and its shortened form. A loss of up to `most_restored` bytes is put back."""

    def __init__(self, write_back: WriteBack, most_restored: float) -> None:
        self._write_back = write_back
        self._most_restored = most_restored
        self._judged: dict[tuple[Declared, str, tuple[str, ...]], tuple[Declared, bool]] = {}
        """The items of a list hold the same few shapes, each of which is judged once."""

    def mend(self, key: str, whole: Any, shown: Any, holder: Declared, is_taken: bool) -> Any:
        """`is_taken` says that a write could take a value that this one lies in."""
        if type(shown) not in _CONTAINERS or type(whole) is not type(shown) or shown == whole:
            return shown
        if type(shown) is list:
            return self._mend_list(key, whole, shown, holder, is_taken)
        declared, is_input = self._judge(key, tuple(whole), holder)
        is_taken = is_taken or is_input
        if is_taken and self._may_restore(whole, shown):
            return whole
        if not is_taken and _CONTAINERS.isdisjoint(map(type, shown.values())):
            return shown
        return self.mend_keys(whole, shown, declared, is_taken)

    def _judge(self, key: str, keys: tuple[str, ...], holder: Declared) -> tuple[Declared, bool]:
        """What is declared of an object with these keys, and whether a write could take it."""
        if (judged := self._judged.get((holder, key, keys))) is None:
            declared = holder.inside(key)
            is_input = self._write_back.takes_object(key, keys, is_declared=declared.covers(keys))
            judged = self._judged[holder, key, keys] = declared, is_input
        return judged

    def mend_keys(self, whole: dict[str, Any], shown: dict[str, Any], declared: Declared, is_taken: bool) -> Any:
        mended = {key: self.mend(key, whole.get(key), value, declared, is_taken) for key, value in shown.items()}
        lost = len(whole.keys() - shown.keys())
        return {**mended, CUT_KEY: cut_mark(lost, "keys")} if is_taken and lost else mended

    def _mend_list(self, key: str, whole: list[Any], shown: list[Any], holder: Declared, is_taken: bool) -> list[Any]:
        is_marked = bool(shown) and type(shown[-1]) is str and holds_mark(shown[-1])
        if len(shown) != len(whole) and (is_taken or self._write_back.takes_field(key)):
            if self._may_restore(whole, shown):
                return whole
            if not is_marked:
                return [*shown, cut_mark(len(whole) - len(shown), "items")]
        return [self.mend(key, item, kept, holder, is_taken) for item, kept in zip(whole, shown, strict=False)]

    def _may_restore(self, whole: Any, shown: Any) -> bool:
        if math.isinf(self._most_restored):
            return self._most_restored > 0
        return json_size(whole) - json_size(shown) <= self._most_restored
