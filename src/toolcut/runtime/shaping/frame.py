"""The room that one result has, and the ways to make data fit it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.paths import FieldPath
from toolcut.common.serving import patient_until
from toolcut.conventions.fields import is_own_id
from toolcut.model.related import Related
from toolcut.model.result import Result
from toolcut.model.settings import Settings
from toolcut.model.tool import RunFunction
from toolcut.runtime.call import Call
from toolcut.runtime.handles import HandleStore, Records
from toolcut.runtime.shaping.budget import changed_keys, few_names, group_names, json_size, result_size, shrink
from toolcut.runtime.shaping.round_trip import open_round_trip
from toolcut.runtime.shaping.shorten import Shortener
from toolcut.runtime.shaping.trim import Trimmer

SMALL = 512
"""Up to this many bytes, naming what was trimmed would cost about as much as trimming saves."""

_TIGHT_BUDGET = 1000
_LONGEST_ID = 100
_NOT_STORED = "The store is not available, so there is no handle to the rest."

Build = Callable[[Any, list[str]], Result]
"""Makes a result from a value and the names of the fields that it lost."""


class Frame(Struct, kw_only=True):
    """What is settled about a result before its data goes in."""

    call: Call
    settings: Settings
    related: Related
    handles: HandleStore
    envelope: Result
    """The keys that stand beside `data`, which count against the budget too."""
    budget: int
    keeps_whole: bool = False
    """Whether nothing is trimmed, so that data is cut only where it cannot fit."""
    acknowledges: bool = False
    """Whether this is a write's own reply, of which a short form will do."""
    size: int = 0
    """About how many bytes the data has, before it is fitted."""

    @property
    def may_trim(self) -> bool:
        call = self.call
        if self.keeps_whole or call.options.get("include_details") or not self.settings.results.lean:
            return False
        return not self.related.is_written_back(call.tool)

    @property
    def is_replaced_whole(self) -> bool:
        """Whether this is a list that the API gives all at once, and that a PUT could replace with a part of it."""
        paging = self.call.plan.paging
        return not (paging and paging.advances) and self.related.is_written_back(self.call.tool)

    @property
    def is_curated(self) -> bool:
        """Whether the tool's author has chosen what it gives, which trimming then respects."""
        tool = self.call.tool
        return bool(
            self.call.plan.fields or tool.settings.result or isinstance(tool.action, RunFunction) or tool.runs_script
        )

    def new_shortener(self, path: FieldPath, *, in_list: bool) -> Shortener:
        """For the entities that the reply had at `path`."""
        tool = self.call.tool
        servers = [each.operation.server for each in (tool, *tool.members.values()) if each.operation]
        roots = [f"{url.rstrip('/')}/" for url in (self.settings.base_url, *servers) if url]
        # A link without a host is the API's own if it starts as this operation's path does.
        first_segments = ("".join(route.split("/")[1:2]) for route in tool.operations)
        roots += [f"/{segment}/" for segment in first_segments if segment]
        takes = partial(self.related.takes, tool)
        trimmer = Trimmer(tuple(roots), takes, in_list=in_list, is_curated=self.is_curated)
        return Shortener(trimmer, open_round_trip(tool, self.related, path), in_list=in_list)

    def omitted(self, handle: str | None, names: list[str], shown: Iterable[Any] = ()) -> dict[str, Any]:
        """A result's `omitted`. Of the fields that lost anything, those that `shown` still has are `shortened`."""
        if not names:
            return {"result_id": handle}
        omitted = {"result_id": handle, "fields": few_names(group_names(names), self.budget)}
        present = set[str]().union(*(each for each in shown if type(each) is dict))
        if shortened := few_names([name for name in names if name in present], self.budget // 2):
            omitted["shortened"] = shortened
        return omitted

    def squeeze(self, value: Any, names: list[str], build: Build) -> Result:
        """The result of `value`, with its largest parts cut if that is what it takes."""
        result = build(value, names)
        room = json_size(value) - (result_size(result) - self.budget)
        ids = _short_ids(value) if self.budget < _TIGHT_BUDGET else {}
        guard = open_round_trip(self.call.tool, self.related, ()) if ids else None
        while (excess := result_size(result) - self.budget) > 0:
            part = shrink(value, room)
            if ids and not (isinstance(part, dict) and ids.items() <= part.items()):
                only_ids = build(guard.mark(value, ids) if guard else ids, ["*"])
                if result_size(only_ids) <= self.budget:
                    return only_ids
                ids = {}
            result = build(part, list(dict.fromkeys([*(changed_keys(value, part) or ["*"]), *names])))
            if room <= 0:
                break  # Only a mark is left of it, and the last step of the call path cuts the rest.
            room -= max(result_size(result) - self.budget, min(excess, 16))
        return result

    async def keep(self, records: Records) -> bool:
        """As `HandleStore.keep`. The answer is in hand, so it waits for the store only until the call's deadline."""
        with patient_until(self.call.deadline):
            return await self.handles.keep(self.call.owner, records)

    async def store(self, result: Result, records: Records) -> Result:
        """Store what the result's handles stand for. If that fails, the result goes without them."""
        if not records or await self.keep(records):
            return result
        data = result.data
        if isinstance(data, dict) and str(data.get("next_cursor")) in records:
            data = {key: value for key, value in data.items() if key != "next_cursor"}
        omitted = {key: value for key, value in (result.omitted or {}).items() if key != "result_id"}
        result = replace(result, data=data, omitted=omitted)
        noted = replace(result, metadata={**(result.metadata or {}), "note": _NOT_STORED})
        return noted if result_size(noted) <= self.budget else result


def _short_ids(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return {key: each for key, each in value.items() if is_own_id(key) and json_size(each) <= _LONGEST_ID}
