"""The inbox and the history."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from typing import Any
from urllib.parse import urlencode

from toolcut.adapters.review.access import may_approve, may_see
from toolcut.common.printable import printable
from toolcut.model.decisions import Verdict, describe_missing
from toolcut.store import Store
from toolcut.store.decisions import Decider
from toolcut.store.inbox import Search, search_runs

_MOST_OPEN, _RUNS_OF_A_PAGE = 500, 50
_DAY = 86_400


async def read_inbox(store: Store, person: Decider) -> dict[str, Any]:
    """What the template of the inbox needs."""
    found = await search_runs(store, Search(is_open=True), lambda each: may_see(each.heading, person), _MOST_OPEN + 1)
    entries = found[:_MOST_OPEN]
    verdicts: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in await store.decisions.list_for(*(entry.key for entry in entries)):
        verdicts[verdict.run].append(verdict)
    pending = [entry for entry in entries if entry.state == "pending"]
    mine = {entry.key: entry for entry in pending if may_approve(entry.heading, verdicts[entry.key], person)}
    return {
        "mine": list(mine.values()),
        "others": [entry for entry in entries if entry.key not in mine],
        "missing": {entry.key: describe_missing(entry.heading.needs, verdicts[entry.key]) for entry in pending},
        "has_more": len(found) > _MOST_OPEN,
        "now": store.clock.time(),
    }


async def read_history(store: Store, person: Decider, query: Mapping[str, str]) -> dict[str, Any]:
    """What the template of the history needs. `query` is that of its form."""
    asked = {name: printable(query.get(name, "").strip()) for name in ("tool", "caller", "from", "to")}
    context: dict[str, Any] = {"asked": asked, "entries": [], "older": "", "refusal": ""}
    try:
        first_day, last_day = _read_day(asked["from"]), _read_day(asked["to"])
    except ValueError:
        return context | {"refusal": "Write each date as 2030-12-31."}
    search = Search(
        is_open=False,
        tool=asked["tool"],
        caller=asked["caller"],
        since=first_day,
        until=None if last_day is None else last_day + _DAY,
        older_than=printable(query.get("older_than", "")),
    )
    found = await search_runs(store, search, lambda each: may_see(each.heading, person), _RUNS_OF_A_PAGE + 1)
    entries = found[:_RUNS_OF_A_PAGE]
    older = urlencode({**asked, "older_than": entries[-1].key}) if len(found) > len(entries) else ""
    return context | {"entries": entries, "older": older, "now": store.clock.time()}


def _read_day(text: str) -> float | None:
    """When that day begins, in UTC. Raises ValueError."""
    return datetime.combine(date.fromisoformat(text), time.min, UTC).timestamp() if text else None
