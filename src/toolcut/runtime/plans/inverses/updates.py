"""Taking back an update, by sending the old values of the fields that it changed."""

from typing import Any, NamedTuple

from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath
from toolcut.common.placeholders import BRACED
from toolcut.conventions.ids import SAME_VERSION
from toolcut.conventions.inverses import HISTORY_NOTES, bears_on_rights, is_stamp, is_version
from toolcut.conventions.records import find_entity
from toolcut.conventions.secrets import is_secret_argument
from toolcut.model.operation import Values
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.plans.baseline import shares_a_word
from toolcut.runtime.plans.differences import (
    is_another_record,
    is_blank,
    is_same,
    list_differences,
    list_side_effects,
    look_up,
    with_value,
)
from toolcut.runtime.plans.inverses.inputs import bind_first, bind_inputs, find_schema, holds_secret, share_inputs
from toolcut.runtime.plans.inverses.update_fields import PatchFields, UpdateFields, pair_fields
from toolcut.runtime.plans.inverses.written import Forecast, NoInverse, Reversal, Written, name_fields
from toolcut.schema.resolve import allows_null


class _Own(NamedTuple):
    """One value that the run has changed."""

    old: Any
    left: tuple[Any, ...]
    """As it was read afterwards, and as it was sent. The API may have done the work later."""


def forecast_update(written: Written) -> Forecast:
    """Raises NoInverse."""
    restoration = Restoration([written])
    fields = restoration.fields
    if any(holds_secret(key, value) for key, value in fields.sent.items()):
        raise NoInverse("it sends a secret, whose old value cannot be read")
    was = fields.read(written.before)
    unread = [key for key in fields.sent if key not in was and not _is_option(written, fields, key)]
    lost = [key for key in unread if not fields.is_declared_by_read(key)]
    unsure = [".".join(path) for path, own in restoration.own.items() if not restoration.can_empty(path, own)]
    if any(map(bears_on_rights, (*lost, *unsure))) or ((lost or unsure) and len(unsure) == len(restoration.own)):
        raise NoInverse("; ".join(_describe_losses(lost, unsure)))
    restoration.bind_inverse(was)
    losses = _describe_losses(lost, unsure)
    if secrets := [key for key in fields.declared if is_secret_argument(key)]:
        losses.append(f"either write may erase {name_fields(secrets)}")
    elif fields.replaces and (erased := [key for key in fields.declared if key not in was | fields.sent]):
        losses.append(f"{name_fields(erased)} may be erased, and cannot be read")
    if any(snake_case(key) in HISTORY_NOTES for key in fields.sent.keys() - was.keys()):
        losses.append("both changes stay in its history")
    return Forecast.losing(losses)


def find_new_name(written: Written) -> str:
    """The name that an update gives in place of the one in its path, if it does. The record may move there."""
    try:
        fields = pair_fields(written)
    except NoInverse:
        return ""
    names = BRACED.findall(written.operation.path)
    was, old = fields.read(written.before), written.call.values["path"].get(names[-1]) if names else UNSET
    renamed = (value for key, value in fields.sent.items() if key in was and was[key] == old != value)
    return next((each for each in renamed if isinstance(each, str)), "")


def move_call(written: Written) -> Call:
    """The update, at the address that its record has afterwards. Raises NoInverse."""
    if not written.new_name:
        return written.call
    placeholder = BRACED.findall(written.operation.path)[-1]
    return bind_inputs(
        written, written.call.tool, with_value(written.call.values, ("path", placeholder), written.new_name)
    )


class Restoration:
    """The Inverse of one tool's updates to one record, which are given in order. Raises NoInverse."""

    def __init__(self, writes: list[Written]) -> None:
        self._first, self._last = writes[0], writes[-1]
        self.own: dict[FieldPath, _Own] = {}
        self._sent: dict[str, Any] = {}
        self._stamps: set[FieldPath] = set()
        """The values that the API has moved by itself."""
        for written in writes:
            self.fields = pair_fields(written)
            self._sent |= self.fields.sent
            for path, own in self._list_own_changes(written, self.fields).items():
                earlier = self.own.get(path)
                follows = earlier is not None and any(is_same(own.old, each) for each in earlier.left)
                self.own[path] = own._replace(old=earlier.old) if earlier and follows else own

    async def plan(self) -> Reversal:
        subject = self._last.require_subject(move_call(self._last))
        data = await self._last.read_existing(subject)
        now = self.fields.read(data)
        if is_another_record(self._last.before, data):
            raise NoInverse("another record has taken its place")
        if not self._list_unrestored(now):
            raise NoInverse("it has its old values")
        known = {path: (own.old, *own.left) for path, own in self.own.items()}
        changed = [".".join(path) for path in known if not self._is_one_of(path, look_up(now, path), known[path])]
        if changed:
            raise NoInverse(f"{name_fields(changed)} changed since")
        return Reversal(self.bind_inverse(now), subject, data)

    async def verify(self, reply: Any, found: Any) -> list[str]:
        final = await self._last.read_existing(self._first.require_subject(self._first.call))
        side_effects = list_side_effects(self._first.before, self._last.after, found, final)
        own = {path[0] for path in self.own} | {path[-1] for path in self.own}
        others = [key for key in side_effects if not (key in own or self._is_own_by_another_name(key, final))]
        return [*self._list_unrestored(self.fields.read(final)), *others]

    def can_empty(self, path: FieldPath, own: _Own) -> bool:
        """Whether a value that was empty is known to become so again. Many APIs ignore a null."""
        if (own.old is not None and own.old is not UNSET) or isinstance(own.left[-1], list) or self.fields.can_remove:
            return True
        tool = self._last.call.tool
        if own.old is None:
            return allows_null(find_schema(tool, (*self.fields.place, *path)), tool.bindings.definitions)
        return self.fields.replaces and (self.fields.is_open or len(path) > 1)

    def bind_inverse(self, now: dict[str, Any]) -> Call:
        """`now` is the record, as inputs."""
        wanted = self._build_fields(now)
        if secrets := [key for key, value in wanted.items() if holds_secret(key, value)]:
            raise NoInverse(f"{name_fields(secrets)} holds a secret, which cannot be written back")
        written, source = self._last, move_call(self._last)
        tools = [source.tool, *written.find_writers(written.operation.method, written.operation.path)]

        def build(tool: Tool) -> Values:
            return self.fields.encode(wanted, share_inputs(source, tool))

        return bind_first(written, list(dict.fromkeys(tools)), build)

    def _list_own_changes(self, written: Written, fields: UpdateFields) -> dict[FieldPath, _Own]:
        was = fields.read(written.before)
        left = was if written.after is UNSET else fields.read(written.after)
        own = {}
        for key, value in fields.sent.items():
            is_read = key in was or key in left or (written.after is UNSET and fields.is_declared_by_read(key))
            for path, old, sent in _list_sent_changes(was.get(key, UNSET), value, (key,)) if is_read else ():
                shown = () if written.after is UNSET else (look_up(left, path),)
                own[path] = _Own(old, (*shown, sent))
        for change in list_differences(was, left):
            is_erased = is_blank(change.after)
            if is_stamp(change.path[-1]) and not is_erased and change.path not in own:
                self._stamps.add(change.path)
            elif is_erased or fields.replaces or change.path[0] in fields.sent:
                own.setdefault(change.path, _Own(change.before, (change.after,)))
        for path in [path for path, each in own.items() if _is_next_version(path, each)]:
            del own[path]
        return own

    def _build_fields(self, now: dict[str, Any]) -> dict[str, Any]:
        """The old values, and as they are now the fields that the API may erase if they are left out."""
        fields, target = self.fields, now
        for path, own in self.own.items():
            target = with_value(target, path, self._choose_old(own))
        if fields.can_remove and not isinstance(fields, PatchFields):
            target = self._keep_only_own(target)
        changed = dict.fromkeys(path[0] for path in self.own)
        if isinstance(fields, PatchFields):
            return {key: target.get(key, UNSET) for key in changed}
        left = fields.read(self._last.before if self._last.after is UNSET else self._last.after)
        theirs = [each.path[0] for each in list_differences(left, now) if each.path not in self._stamps]
        keys = dict.fromkeys([*changed, *self._sent, *fields.required, *theirs])
        wanted = {key: target[key] for key in keys if key in target}
        for path in self._stamps:
            if len(path) > 1 and path[0] in wanted and look_up(self._sent, path) is UNSET:
                wanted = with_value(wanted, path, UNSET)
        return self._add_options(wanted, now)

    def _keep_only_own(self, target: dict[str, Any]) -> dict[str, Any]:
        """A merge patch leaves alone what it does not name."""
        kept = {key: value for key, value in target.items() if key in self.fields.required or is_version(key)}
        for path in self.own:
            value = look_up(target, path)
            kept = with_value(kept, path, None if value is UNSET else value)
        return kept

    def _add_options(self, wanted: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
        """A version from the newest read, and the inputs that are no fields of the record."""
        was = self.fields.read(self._last.before)
        for path, old, sent in _list_sent_changes(was, self.fields.sent, ()):
            if _is_next_version(path, _Own(old, (sent,))) and type(version := look_up(now, path)) is int:
                wanted = with_value(wanted, path, version + 1)
        for key, value in self.fields.sent.items():
            is_note = snake_case(key) in HISTORY_NOTES and key in self.fields.required
            if key not in now and (key,) not in self.own and (key in SAME_VERSION or is_note):
                wanted[key] = f"Undo: {value}" if is_note and isinstance(value, str) else value
        return wanted

    def _choose_old(self, own: _Own) -> Any:
        is_empty_list = isinstance(own.left[-1], list) and (own.old is None or own.old is UNSET)
        return [] if is_empty_list else own.old

    def _list_unrestored(self, now: dict[str, Any]) -> list[str]:
        unrestored = (
            path for path, own in self.own.items() if not self._is_one_of(path, look_up(now, path), (own.old,))
        )
        return list(map(".".join, unrestored))

    def _is_own_by_another_name(self, key: str, data: Any) -> bool:
        """As `assignees` is for `assignee_ids`."""
        return any(shares_a_word(key, path[0]) and path[0] not in (find_entity(data) or {}) for path in self.own)

    def _is_one_of(self, path: FieldPath, value: Any, candidates: tuple[Any, ...]) -> bool:
        """A read may list other records in any order. That counts only if the order is what the run has changed."""
        own = self.own[path]
        lists = [each for each in (own.old, own.left[-1]) if isinstance(each, list)]
        is_reordered = len(lists) == 2 and _sort(lists[0]) == _sort(lists[1])
        if isinstance(value, list) and path[0] in self.fields.referring and not is_reordered:
            return any(_sort(value) == _sort(each if isinstance(each, list) else []) for each in candidates)
        return any(is_same(value, each) for each in candidates)


def _list_sent_changes(old: Any, sent: Any, path: FieldPath) -> list[tuple[FieldPath, Any, Any]]:
    if isinstance(old, dict) and isinstance(sent, dict):
        return [each for key in sent for each in _list_sent_changes(old.get(key, UNSET), sent[key], (*path, key))]
    return [] if is_same(old, sent) else [(path, old, sent)]


def _is_next_version(path: FieldPath, own: _Own) -> bool:
    """Some APIs want the number that the record is to have next."""
    return any(map(is_version, path[-2:])) and type(own.old) is int and own.left[-1] == own.old + 1


def _sort(values: list[Any]) -> list[str]:
    return sorted(map(repr, values))


def _is_option(written: Written, fields: UpdateFields, key: str) -> bool:
    is_pinned = any(each.target == (*fields.place, key) for each in written.call.tool.bindings.fixed)
    return is_pinned or key in SAME_VERSION or snake_case(key) in HISTORY_NOTES or is_version(key)


def _describe_losses(lost: list[str], unsure: list[str]) -> list[str]:
    return [
        *([f"the old {name_fields(lost)} cannot be read"] if lost else ()),
        *([f"{name_fields(unsure)} may not become empty again"] if unsure else ()),
    ]
