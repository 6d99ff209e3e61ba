"""What changed between two snapshots, tool by tool."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from toolcut.authoring.diff.constraints import Difference
from toolcut.authoring.diff.schemas import Comparison, added, requirement
from toolcut.authoring.diff.snapshots import InputRecord, Snapshot, ToolRecord
from toolcut.common.placeholders import BRACED


class Change(Struct, frozen=True, omit_defaults=True):
    """`where` is a path under `arguments` or `reply`, a setting's key, or empty for the tool itself."""

    kind: str
    breaking: bool
    tool: str | None
    where: str
    message: str
    old: str | None = None
    new: str | None = None

    @property
    def is_wording(self) -> bool:
        return self.kind == "description-changed"


class Diff(Struct, frozen=True):
    """Breaking changes first, then other changes, then changed descriptions."""

    changes: list[Change]

    @property
    def breaking(self) -> list[Change]:
        return [change for change in self.changes if change.breaking]

    def to_dict(self) -> dict[str, Any]:
        return {"breaking": bool(self.breaking), "changes": msgspec.to_builtins(self.changes)}


def changes_between(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    comparer = _Comparer(old, new)
    gone, come = (sorted(a.tools.keys() - b.tools.keys()) for a, b in ((old, new), (new, old)))
    successors = {tuple(new.tools[name].operations): name for name in come if "." not in name}
    renamed = set()
    for name in gone:
        record = old.tools[name]
        if "." not in name and record.operations and (successor := successors.pop(tuple(record.operations), None)):
            renamed.add(successor)
            yield Change("tool-renamed", True, name, "", f"it is now named {successor}", name, successor)
            yield from comparer.changes(successor, record, new.tools[successor])
        elif "." not in name or name.partition(".")[0] in new.tools:
            yield Change("tool-removed", True, name, "", f"it is gone{_routes(record)}")
    for name in come:
        if name not in renamed and ("." not in name or name.partition(".")[0] in old.tools):
            yield Change(
                "tool-added", False, name, "", f"it is new, at level {new.tools[name].level}{_routes(new.tools[name])}"
            )
    for name in sorted(old.tools.keys() & new.tools.keys()):
        yield from comparer.changes(name, old.tools[name], new.tools[name])


class _Comparer:
    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._inputs = Comparison(old.definitions, new.definitions, of_inputs=True)
        self._replies = Comparison(old.definitions, new.definitions, of_inputs=False)

    def changes(self, name: str, old: ToolRecord, new: ToolRecord) -> Iterator[Change]:
        yield from _own_changes(name, old, new)
        found = [
            change
            for key in sorted(old.inputs.keys() | new.inputs.keys())
            for change in self._input_changes(name, key, old.inputs.get(key), new.inputs.get(key))
        ]
        yield from found
        if new.body and not any(change.breaking for change in found):
            spanning = self._inputs.differences(old.body or _as_body(old), new.body)
            yield from (_change(name, "body", each) for each in islice((d for d in spanning if d.breaking), 1))
        if old.reply and not new.reply:
            yield Change("field-removed", True, name, "reply", "the reply's content is gone")
        elif old.reply and new.reply:
            differences = dict.fromkeys(self._replies.differences(old.reply, new.reply))
            yield from (_change(name, "reply", each) for each in differences)

    def _input_changes(self, name: str, key: str, old: InputRecord | None, new: InputRecord | None) -> Iterator[Change]:
        where = f"arguments.{key}"
        if new is None:
            is_shown = old is not None and old.supplied is None
            yield Change(
                "argument-removed", is_shown, name, where, "it is gone" if is_shown else "it is no longer supplied"
            )
        elif old is None and new.supplied:
            yield Change("argument-supplied", False, name, where, f"it is now supplied: {new.supplied}")
        elif old is None:
            yield _change(name, where, added("argument", new.required))
        else:
            if old.required != new.required:
                yield _change(name, where, requirement(new.required))
            if old.supplied != new.supplied:
                # The host must now give another key, or a key at all.
                yield _replaced(
                    "argument-supplied", new.supplied != "pinned", name, where, "source", old.supplied, new.supplied
                )
            if old.target != new.target:
                yield _replaced("argument-moved", False, name, where, "place on the wire", old.target, new.target)
            for each in dict.fromkeys(self._inputs.differences(old.schema, new.schema)):
                if each.step or each.kind != "description-changed":
                    yield _change(name, where, each)
            if old.description != new.description:
                yield _reworded(name, where, old.description, new.description)


def _own_changes(name: str, old: ToolRecord, new: ToolRecord) -> Iterator[Change]:
    if old.level != new.level:
        kind = "level-raised" if new.level > old.level else "level-lowered"
        yield _replaced(kind, new.level > old.level, name, "", "level", str(old.level), str(new.level))
    yield from _wire_changes(name, old, new)
    if new.deprecated and not old.deprecated:
        yield Change("deprecated", False, name, "", "its operation is now deprecated")
    if old.description != new.description:
        yield _reworded(name, "", old.description, new.description)
    elif old.described != new.described:
        yield Change(
            "description-changed", False, name, "", "the API's own text changed, in a part that the model is not shown"
        )


def _wire_changes(name: str, old: ToolRecord, new: ToolRecord) -> Iterator[Change]:
    """Changes to where a tool's requests go, and how they are signed and written."""
    routes = [", ".join(record.operations) for record in (old, new)]
    if BRACED.sub("{}", routes[0]) != BRACED.sub("{}", routes[1]):
        yield _replaced("operation-changed", True, name, "", "operation", *routes)
    servers = [record.base_url or record.server for record in (old, new)]
    if servers[0] != servers[1]:
        yield _replaced("server-changed", True, name, "", "server", *servers)
    elif old.server != new.server:
        yield _replaced(
            "server-changed", False, name, "", "described server, which base_url replaces,", old.server, new.server
        )
    if old.security != new.security:
        still_enough = (any(set(now) <= set(before) for now in new.security or [[]]) for before in old.security or [[]])
        told = [" or ".join(" + ".join(each) or "none" for each in record.security) for record in (old, new)]
        yield _replaced("security-changed", not all(still_enough), name, "", "security", *told)
    if old.encoding and new.encoding and old.encoding != new.encoding:
        yield _replaced("encoding-changed", False, name, "", "body's encoding", old.encoding, new.encoding)


def _as_body(record: ToolRecord) -> dict[str, Any]:
    """A body with no rule that spans arguments is no more than those arguments."""
    inputs = {
        each.target.removeprefix("body."): each for each in record.inputs.values() if each.target.startswith("body.")
    }
    required = [name for name, each in inputs.items() if each.required or each.supplied]
    return {"type": "object", "properties": {name: each.schema for name, each in inputs.items()}, "required": required}


def _change(name: str, where: str, difference: Difference) -> Change:
    return Change(difference.kind, difference.breaking, name, where + difference.step, difference.message)


def _replaced(kind: str, breaking: bool, name: str, where: str, what: str, old: str | None, new: str | None) -> Change:
    return Change(kind, breaking, name, where, f"its {what} was {old or 'none'} and is {new or 'none'}", old, new)


def _reworded(name: str, where: str, old: str, new: str) -> Change:
    return Change("description-changed", False, name, where, "its description changed", old, new)


def _routes(record: ToolRecord) -> str:
    return f" ({', '.join(record.operations)})" if record.operations else ""
