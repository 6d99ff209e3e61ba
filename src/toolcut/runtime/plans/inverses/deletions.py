"""Taking back a deletion, by making the thing anew from its last read. It must not come back with more rights."""

from typing import Any

from msgspec import UNSET

from toolcut.common.placeholders import BRACED
from toolcut.conventions.fields import is_own_id
from toolcut.conventions.inverses import bears_on_rights, is_stamp, limits_rights, names_rights
from toolcut.conventions.records import DEEPEST_WRAPPER, choose_name, find_entity, list_objects
from toolcut.conventions.secrets import is_secret_argument
from toolcut.model.operation import Target, Values, put
from toolcut.model.tool import CHANGE, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.plans.differences import is_blank, list_changed_fields, with_value
from toolcut.runtime.plans.inverses.collection import Lookout, find_link_input
from toolcut.runtime.plans.inverses.inputs import (
    bind_first,
    convert_value,
    holds_secret,
    list_declared,
    share_inputs,
    takes_any_field,
)
from toolcut.runtime.plans.inverses.written import Forecast, NoInverse, Reversal, Written, name_fields
from toolcut.runtime.plans.replaced import find_field
from toolcut.runtime.plans.subjects import ends_in_placeholder, read_subject

_MOST_PAGES_SEARCHED = 10
_WHAT_WAS_UNDER_IT = "what was under it"


def forecast_deletion(written: Written) -> Forecast:
    """Raises NoInverse."""
    recreation = Recreation(written, written.before, Lookout())
    lost = [*recreation.lost, *([_WHAT_WAS_UNDER_IT] if recreation.had_children else ())]
    # Some APIs answer 403 for what is missing, which cannot be known yet, nor told from someone else's record.
    anew = "made anew if the API then says not found, without what refers to it"
    return Forecast("partial", f"{anew}, and loses {name_fields(lost)}" if lost else anew)


class Recreation:
    """The Inverse of a deletion. `record` is the thing as it was before the run. Raises NoInverse."""

    def __init__(self, written: Written, record: Any, lookout: Lookout) -> None:
        assert written.subject
        self._written, self._subject, self._record, self._lookout = written, written.subject, record, lookout
        if isinstance(record, list) or not (isinstance(record, dict) or is_blank(record)):
            raise NoInverse("what it removes is not one record")
        # A deletion such as `POST /pets/delete` has the thing's address only in its read.
        self._source = written.call if written.operation.method == "DELETE" else written.subject.read
        operation = self._source.tool.operation
        assert operation
        self._collection = operation.path.rstrip("/").rpartition("/")[0] if ends_in_placeholder(operation) else ""
        self.had_children = bool(written.executor.related.list_collections_under(operation.path))
        self.lost: list[str] = []
        """The fields that no input takes."""
        self._call = bind_first(written, self._list_makers(operation.path), self._build_inputs)

    async def plan(self) -> Reversal:
        if await read_subject(self._written.executor, self._subject) is not UNSET:
            raise NoInverse("there is a record at its address")
        name = choose_name(find_entity(self._record) or {})
        if name and self._is_new_item(self._call.tool):
            # To some APIs, a creation by the same name is a replacement.
            taken, _ = await self._lookout.list_taken(self._written, self._collection, _MOST_PAGES_SEARCHED)
            if name in taken:
                raise NoInverse("another record has its name")
        return Reversal(self._call)

    async def verify(self, reply: Any, found: Any) -> list[str]:
        final = await read_subject(self._written.executor, self._subject)
        if final is UNSET and not self._is_new_item(self._call.tool):
            return ["it is not there"]
        if final is UNSET:
            final = await self._read_new(reply)
        return [*list_changed_fields(self._record, final), *([_WHAT_WAS_UNDER_IT] if self.had_children else ())]

    def _list_makers(self, path: str) -> list[Tool]:
        in_place = self._written.find_writers("PUT", path)
        if not self._collection:
            return [*in_place, *self._written.find_writers("POST", path)]
        # A creation that messages people or moves money must not be repeated.
        adders = [each for each in self._written.find_writers("POST", self._collection) if each.level <= CHANGE]
        # Beside a POST, a PUT mostly changes what exists. Only its description can say that it makes a thing too.
        upserts = [each for each in in_place if each.operation and each.operation.output.status == 201]
        return [*upserts, *adders] if self._written.find_writers("POST", self._collection) else in_place

    def _is_new_item(self, tool: Tool) -> bool:
        assert tool.operation
        return bool(self._collection) and not ends_in_placeholder(tool.operation) and not find_link_input(tool)

    def _build_inputs(self, tool: Tool) -> Values:
        values = share_inputs(self._source, tool)
        link = find_link_input(tool)
        if link and self._collection and tool.operation and not ends_in_placeholder(tool.operation):
            item_id = self._find_item_id()
            put(values, link.target, [item_id] if link.schema.get("type") == "array" else item_id)
            _check_rights({}, [], _keep_own_rights(self._record), is_unread=False)
            return values
        place, record = _pair_with_inputs(tool, self._record or {})
        declared, is_open = list_declared(tool, place), takes_any_field(tool, place)
        # A store of free-form records lets its caller choose an id that is text.
        free = [key for key, value in record.items() if not is_stamp(key) and (key != "id" or isinstance(value, str))]
        keys = [*declared, *(free if is_open else ())]
        found = {key: convert_value(tool, (*place, key), find_field(record, key)) for key in keys}
        fields = {key: value for key, value in found.items() if value is not UNSET and value is not None}
        unsent = {key: value for key, value in record.items() if not _is_covered(key, fields)}
        if not (fields or self._is_new_item(tool)):  # A link, whose read is of the thing that it leads to.
            unsent = _keep_own_rights(record)
        inputs = [*declared, *(key for key in list_declared(tool, ("query",)) if key not in values["query"])]
        _check_rights(fields, [key for key in inputs if found.get(key, UNSET) is UNSET], unsent, is_unread=not record)
        lost = [key for key, value in unsent.items() if not (is_stamp(key) or is_blank(value))]
        self.lost = [key for key in lost if self._is_new_item(tool) or not is_own_id(key)]
        if fields:
            put(values, place, fields)
        return values

    def _find_item_id(self) -> Any:
        assert self._source.tool.operation
        return self._source.values["path"][BRACED.findall(self._source.tool.operation.path)[-1]]

    async def _read_new(self, reply: Any) -> Any:
        """The thing under its new id."""
        made, old, was = find_entity(reply) or {}, str(self._find_item_id()), find_entity(self._record) or {}
        key = next((key for key, value in was.items() if str(value) == old and key in made), None)
        if key is None:
            raise NoInverse("its reply does not say where it is")
        source: Call = self._written.call
        if source is not self._source:
            raise NoInverse("it was not read back")
        placeholder = BRACED.findall(self._written.operation.path)[-1]
        moved = bind_first(
            self._written, [source.tool], lambda _: with_value(source.values, ("path", placeholder), made[key])
        )
        return await self._written.read_existing(self._written.require_subject(moved))


def _pair_with_inputs(tool: Tool, data: dict[str, Any]) -> tuple[Target, dict[str, Any]]:
    """Where the inputs take a record's fields, and the record. Either side may wrap it."""
    top = list_declared(tool, ("body",))
    places: list[Target] = [("body",), *(("body", key) for key in top if len(top) == 1)]
    pairs = [(place, record) for place in places for record in list_objects(data, DEEPEST_WRAPPER)]
    best = max(pairs, key=lambda pair: len(list_declared(tool, pair[0]).keys() & pair[1].keys()))
    return best if list_declared(tool, best[0]).keys() & best[1].keys() else (("body",), find_entity(data) or {})


def _keep_own_rights(record: Any) -> dict[str, Any]:
    """Of the read of a link, the fields that may be the link's own, such as a member's `role`."""
    return {key: value for key, value in (find_entity(record) or {}).items() if names_rights(key)}


def _is_covered(key: str, fields: dict[str, Any]) -> bool:
    return any(find_field({key: True}, name) is True for name in fields)


def _check_rights(fields: dict[str, Any], unset: list[str], unsent: dict[str, Any], *, is_unread: bool) -> None:
    """`unset` are the inputs that its read did not show, and `unsent` the fields that no input takes."""
    secrets = [key for key in unset if is_secret_argument(key)]
    secrets += [key for key, value in fields.items() if holds_secret(key, value)]
    if secrets:
        raise NoInverse(f"its {name_fields(secrets)} cannot be read")
    unknown = [key for key in unset if is_unread or bears_on_rights(key)]
    unknown += [key for key, value in unsent.items() if limits_rights(key, value)]
    if unknown:
        raise NoInverse(f"it might come back with wider rights, since {name_fields(unknown)} cannot be restored")
