"""Taking back a creation, by deleting what it made. That must be new, unchanged, and hold nothing of anyone else's."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.conventions.fields import LABELS, is_own_id
from toolcut.conventions.inverses import LEAVES_TRACES, find_switches, is_count, is_creation_time, is_stamp
from toolcut.conventions.records import find_entity, refer_to
from toolcut.conventions.resources import last_word
from toolcut.conventions.verbs import NOUN_VERBS, PLAIN_VERBS
from toolcut.model.result import CallError
from toolcut.model.tool import SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.plans.baseline import shares_a_word
from toolcut.runtime.plans.differences import is_another_record, list_changed_fields
from toolcut.runtime.plans.inverses.collection import Items, Lookout, bind_list, read_list
from toolcut.runtime.plans.inverses.inputs import ANY_ID, bind_first, share_inputs
from toolcut.runtime.plans.inverses.written import Forecast, NoInverse, Reversal, Written, name_fields
from toolcut.runtime.plans.read_backs import list_scalars
from toolcut.runtime.plans.records import Added
from toolcut.runtime.plans.subjects import ends_in_placeholder, list_item_ids, read_subject, strip_query
from toolcut.runtime.shaping.declared import declared_entity

_CREATED, _ACCEPTED = 201, 202
_MOST_LINKS, _MOST_IDS_TRIED, _MOST_PAGES_OF_CHILDREN = 20, 2, 10
_SECONDS_THAT_CLOCKS_DIFFER = 120
_OLD_OR_NEW = "whether it makes a new thing cannot be told"


class Taken(NamedTuple):
    """The ids that were in use before a creation, and whether any other is known to be new."""

    ids: set[str]
    is_whole: bool


async def forecast_addition(written: Written, lookout: Lookout | None) -> Forecast:
    """For a POST to a collection. There is no `lookout` if that is yet to be made. Raises NoInverse."""
    items, output = Items(written), written.operation.output
    linked, removal = items.list_linked(), items.bind_removal(ANY_ID)
    body = written.call.values.get("body")
    if isinstance(body, list) and len(body) > 1 and not linked:
        raise NoInverse("it makes several things at once")
    written.require_subject(removal)
    _bind_children(written, removal)
    is_id_sent = bool(linked or _list_sent_ids(written, items))
    declared = declared_entity(written.call.tool, ())
    keys = [key for each in (declared, *map(declared.inside, declared.keys())) for key in each.keys()]  # noqa: SIM118
    has_id = bool(items.list_id_keys(keys)) if declared else output.status in (200, _CREATED)
    if output.status == _ACCEPTED or len(linked) > _MOST_LINKS or not (is_id_sent or has_id):
        raise NoInverse("its reply does not say what it has made")
    if items.are_kept_elsewhere and not any(map(is_creation_time, keys)):
        raise NoInverse(_OLD_OR_NEW)
    if lookout and (output.status != _CREATED or (is_id_sent and not linked)):
        taken = await look_first(written, lookout)
        if not taken.is_whole and output.status != _CREATED:
            raise NoInverse(_OLD_OR_NEW)
        if not linked and not taken.ids.isdisjoint(map(str, _list_sent_ids(written, items)[:1])):
            raise NoInverse("a thing with this id is there already")
    return Forecast.losing(["what it has sent, paid or allowed stays so"] if written.call.level >= SENSITIVE else [])


def forecast_placement(written: Written) -> Forecast:
    """For a write to an address at which its read finds nothing. Raises NoInverse."""
    word = last_word(written.operation)
    is_action = word in PLAIN_VERBS | NOUN_VERBS and not find_switches(word)
    if is_action and not ends_in_placeholder(written.operation):
        raise NoInverse("it is an action")
    _bind_children(written, _bind_own_removal(written))
    leaves_traces = any(shares_a_word(word, each) for each in LEAVES_TRACES)
    return Forecast.losing(["what it has ended elsewhere stays so"] if leaves_traces else [])


async def look_first(written: Written, lookout: Lookout) -> Taken:
    """Many APIs answer a creation with the thing that was there already. Raises NoInverse."""
    items = Items(written)
    ids = items.list_linked() or _list_sent_ids(written, items)[:1]
    if not ids:
        most_pages = 1 if written.operation.output.status == _CREATED else 2
        return Taken(*await lookout.list_taken(written, written.operation.path, most_pages))
    try:
        found = [str(each) for each in ids if await read_subject(written.executor, items.locate(each)) is not UNSET]
    except CallError:
        raise NoInverse(_OLD_OR_NEW) from None
    return Taken(set(found), is_whole=True)


async def list_added(written: Written, taken: Taken, status: int, reply: Any) -> list[Added]:
    """What a POST is known to have made, as its own read gives that. Raises NoInverse and CallError."""
    items = Items(written)
    if linked := items.list_linked():
        new = [each for each in linked if str(each) not in taken.ids]
        found = [(each, await read_subject(written.executor, items.locate(each))) for each in new]
        return [Added(each, jsontext.dumps(data)) for each, data in found if data is not UNSET]
    sent, made = _list_sent_ids(written, items)[:1], find_entity(reply) or {}
    for candidate in (items.list_candidates(made) or sent)[:_MOST_IDS_TRIED]:
        was_looked_for = taken.is_whole and (not sent or str(candidate) == str(sent[0]))
        if str(candidate) in taken.ids or not (was_looked_for or status == _CREATED):
            return []
        with suppress(NoInverse):  # The path takes another type of id.
            data = await read_subject(written.executor, items.locate(candidate))
            if data is not UNSET and not is_another_record(reply, data):
                # To be new in the list that the write names does not make it new where it is kept.
                is_new = not items.are_kept_elsewhere or _was_just_made(written, data)
                return [Added(candidate, jsontext.dumps(data))] if is_new else []
    return []


def _was_just_made(written: Written, data: Any) -> bool:
    times = [value for key, value in (find_entity(data) or {}).items() if is_creation_time(key)]
    try:
        made_at = datetime.fromisoformat(times[0])
    except (IndexError, TypeError, ValueError):
        return False
    age = written.executor.clock.time() - made_at.replace(tzinfo=made_at.tzinfo or UTC).timestamp()
    return abs(age) < _SECONDS_THAT_CLOCKS_DIFFER


class Removal:
    """The Inverse of a creation. `expected` is the thing as the run has left it. Raises NoInverse."""

    def __init__(self, written: Written, expected: Any, item_id: Any = UNSET) -> None:
        """Without an `item_id`, the thing is at the write's own address."""
        self._written = written
        self.expected = expected
        self._call = _bind_own_removal(written) if item_id is UNSET else Items(written).bind_removal(item_id)
        self.subject = written.require_subject(self._call)

    async def plan(self) -> Reversal:
        now = await self._written.read_existing(self.subject)
        if is_another_record(self.expected, now):
            raise NoInverse("another record has taken its place")
        lists = _bind_children(self._written, self._call)
        words = [last_word(each.tool.operation) for each in lists if each.tool.operation]
        inputs = {each.target[-1] for each in self._written.call.tool.bindings.arguments.values()}

        def is_ignored(key: str) -> bool:
            counts_children = type((find_entity(now) or {}).get(key)) is int and any(
                shares_a_word(key, w) for w in words
            )
            return counts_children or (is_stamp(key) and not is_count(key) and key not in inputs)

        if changed := list_changed_fields(self.expected, now, is_ignored):
            raise NoInverse(f"{name_fields(changed)} changed since")
        children = [child for read in lists for child in await self._list_children(read)]
        return Reversal(self._call, self.subject, now, children)

    async def verify(self, reply: Any, found: Any) -> list[str]:
        return [] if await read_subject(self._written.executor, self.subject) is UNSET else ["it is still there"]

    async def _list_children(self, read: Call) -> list[tuple[str, set[str]]]:
        """Without those that came with it, such as its author among its subscribers."""
        assert read.request
        listed, place = await read_list(self._written, read, _MOST_PAGES_OF_CHILDREN), strip_query(read.request.url)
        if not listed.is_whole:
            raise NoInverse(f"not all of its {place.rpartition('/')[2]} can be read")
        entity = find_entity(self.expected) or {}
        mentioned = set(list_scalars([value for key, value in entity.items() if not (key in LABELS or is_own_id(key))]))
        others = [item for item in listed.items if not (isinstance(name := refer_to(item), str) and name in mentioned)]
        return [(place, {quote(each, safe="") for each in list_item_ids(item)}) for item in others]


def _bind_own_removal(written: Written) -> Call:
    removers = written.find_writers("DELETE", written.operation.path)
    return bind_first(written, removers, lambda tool: share_inputs(written.call, tool))


def _bind_children(written: Written, removal: Call) -> list[Call]:
    """The reads of the lists that would go with a thing. Raises NoInverse if one of them is not selected."""
    assert removal.tool.operation
    paths = written.executor.related.list_collections_under(removal.tool.operation.path)
    return [bind_list(written, removal, path) for path in paths]


def _list_sent_ids(written: Written, items: Items) -> list[Any]:
    """The id that its caller has chosen, if a path takes that very field."""
    record = find_entity(written.call.values.get("body")) or {}
    keys = items.list_id_keys(list(record))
    return items.list_candidates({key: record[key] for key in keys[:1]})
