"""A search's answer: the signatures of the best hits for each query, and the names of the next best."""

from collections.abc import Callable, Sequence

from toolcut.catalog.search.search import Search
from toolcut.catalog.search.signatures import write_signature
from toolcut.common.printable import printable, shorten
from toolcut.model.related import Related
from toolcut.model.tool import Tool

MOST_HITS = 7
_MOST_HITS_AMONG_SEVERAL = 3
# In characters. The first hit is always spelled out.
_ROOM_ALONE, _ROOM_AMONG_SEVERAL = 450, 160
_MOST_SIGNATURES = 3
_NOTHING = "nothing matched; try another English verb and noun"


def describe_hits(
    queries: Sequence[str], search: Search, related_of: Callable[[Tool], Related], limit: int = MOST_HITS
) -> str:
    """One line for each signature, with up to `limit` tools for each query. No tool is spelled out twice."""
    room = _ROOM_ALONE if len(queries) == 1 else _ROOM_AMONG_SEVERAL
    found = [search.find_for_model(query, limit) for query in queries]
    limit = limit if len(queries) == 1 else min(limit, _MOST_HITS_AMONG_SEVERAL)
    spelled = {hits.close[0] for hits in found if hits.close}
    lines, written = [], set[Tool]()
    for query, hits in zip(queries, found, strict=True):
        if not hits.close:
            lines.append(f"# {printable(shorten(query, 60))}: {_NOTHING}")
            continue
        left = room
        for rank, tool in enumerate(hits.close[: min(limit, _MOST_SIGNATURES)]):
            signature = write_signature(tool, related_of(tool), query, is_brief=rank > 0)
            if tool not in written and (rank == 0 or (tool not in spelled and len(signature) <= left)):
                lines.append(signature)
                written.add(tool)
            left -= len(signature) if tool in written else 0
    named = [tool for hits in found for tool in (*hits.close, *hits.others)[:limit]]
    if others := [tool.name for tool in dict.fromkeys(named) if tool not in written]:
        lines.append(f"# also: {', '.join(others)}")
    return "\n".join(lines)
