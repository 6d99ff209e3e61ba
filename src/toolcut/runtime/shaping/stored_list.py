"""A list as a stored reply, with an index by which a page of a long one is read without the rest."""

from bisect import bisect_right
from operator import itemgetter
from typing import Any, NamedTuple

from toolcut.common import jsontext
from toolcut.common.offload import offload
from toolcut.common.paths import FieldPath
from toolcut.common.turns import turns
from toolcut.runtime.handles import HandleStore
from toolcut.runtime.paging.page import Page
from toolcut.runtime.records import NextPage, StoredReply

_OPENING = b'{"items":['
_RUN_BYTES = 100_000
_FIRST_RUN, _FASTEST_GROWTH = 100, 4
# Trimming may leave little of each item, so a page is chosen from far more bytes than it can show.
_BYTES_READ_FOR_ONE_SHOWN = 30


class Unread(NamedTuple):
    """How many items of a stored list lie before and after those in hand."""

    before: int = 0
    after: int = 0


ALL_READ = Unread()


def as_stored_list(items: list[Any], others: dict[str, Any], path: FieldPath | None, *, is_part: bool) -> StoredReply:
    """It is encoded in runs of items, and the index has the start of each."""
    pieces = [_OPENING]
    index: list[tuple[int, int]] = []
    done, count, offset = 0, _FIRST_RUN, len(_OPENING)
    while done < len(items):
        run = jsontext.encode(items[done : done + count])[1:-1]
        index.append((done, offset))
        done, offset = done + count, offset + len(run) + 1
        pieces += [run, b"," if done < len(items) else b""]
        count = max(min(count * _RUN_BYTES // len(run), count * _FASTEST_GROWTH), 1)
        turns.make_way()
    index.append((len(items), offset))
    beside = {"api_items" if key == "items" else key: value for key, value in others.items()}
    pieces += [b"],", jsontext.encode(beside)[1:]] if beside else [b"]}"]
    return StoredReply(b"".join(pieces), items=path, is_part=is_part, index=tuple(index))


async def read_stored_page(
    handles: HandleStore, stored: StoredReply, skip: int, next_page: NextPage, budget: int
) -> tuple[Page, Unread]:
    """Enough of a stored list, from item `skip` on, to fill `budget` bytes. Raises CallError."""
    index, unread = stored.index, ALL_READ
    if stored.segments and len(index) > 1:
        first = min(bisect_right(index, skip, key=itemgetter(0)), len(index) - 1) - 1
        wanted = index[first + 1][1] + budget * _BYTES_READ_FOR_ONE_SHOWN
        last = min(bisect_right(index, wanted, key=itemgetter(1)), len(index) - 1)
        (before, start), (after, end), (count, closing) = index[first], index[last], index[-1]
        # Each offset follows a comma, or the list's closing bracket.
        items, rest = await handles.read(stored, start, end - 1), await handles.read(stored, closing - 1)
        content, unread = _OPENING + items + rest, Unread(before, count - after)
    else:
        content = await handles.read(stored)
    others = await offload(len(content), lambda: jsontext.decode(content))
    return Page(others.pop("items"), stored.items or (), others, next_page, size=len(content)), unread
