"""An update's inputs beside the fields of its read, so that any read of its record can be put as such inputs."""

from typing import Any

from msgspec import UNSET

from toolcut.common.paths import FieldPath
from toolcut.model.operation import Target, Values
from toolcut.model.tool import Tool
from toolcut.runtime.plans.differences import look_up, with_value
from toolcut.runtime.plans.inverses.inputs import convert_value, list_declared, list_required, takes_any_field
from toolcut.runtime.plans.inverses.written import NoInverse, Written
from toolcut.runtime.plans.replaced import (
    find_field,
    find_patched,
    is_json_patch,
    list_replaced,
    pair_sides,
    with_nested,
)
from toolcut.runtime.shaping.declared import declared_entity

_WHOLE = "body"


class UpdateFields:
    """For a body of fields, or for fields in the query. Raises NoInverse."""

    def __init__(self, written: Written) -> None:
        self._written = written
        self._tool = written.call.tool
        self.place: Target
        """Where the fields are among its inputs."""
        self.sent: dict[str, Any]
        self._entity_path: FieldPath
        self.place, self.sent, self._entity_path = self._pair()
        self.declared = list_declared(self._tool, self.place)
        self.required = list_required(self._tool, self.place)
        self.is_open = takes_any_field(self._tool, self.place)
        self.replaces = written.operation.method == "PUT"
        self.referring: set[str] = set()
        """The fields for which a read has given whole records."""
        self.can_remove = self._tool.bindings.is_merge_patch

    def read(self, data: Any) -> dict[str, Any]:
        """Every field of a record that the update could set."""
        entity, shown = look_up(data, self._entity_path), look_up(self._written.after, self._entity_path)
        if not isinstance(entity, dict):
            return {}
        entity, fields = with_nested(entity, self.sent), {}
        for key in {**self.declared, **self.sent, **(entity if self.is_open else {})}:
            value = find_field(entity, key)
            if isinstance(value, dict | list):
                taken = find_field(shown, key) if isinstance(shown, dict) else UNSET
                converted = convert_value(self._tool, (*self.place, key), value, self.sent.get(key, UNSET), taken)
                if converted is not value:
                    self.referring.add(key)
                value = converted
            if value is not UNSET:
                fields[key] = value
        return fields

    def is_declared_by_read(self, key: str) -> bool:
        """Whether the read would show this field if it had a value. A record without a schema shows all."""
        assert self._written.subject
        declared = declared_entity(self._written.subject.read.tool, self._entity_path)
        return key in declared or (self.is_open and key not in self.declared)

    def encode(self, fields: dict[str, Any], values: Values) -> Values:
        encoded: Values = with_value(values, self.place, fields)
        return encoded

    def _pair(self) -> tuple[Target, dict[str, Any], FieldPath]:
        values, before = self._written.call.values, self._written.before
        location = "query" if values.get("body") is None else "body"
        body = values.get(location, {})
        sent, entity = pair_sides(body, before)
        return (location, *(_find_path(body, sent) or ())), sent, _find_path(before, entity) or ()


class PatchFields(UpdateFields):
    """For a JSON Patch, whose inverse sets or removes the top-level fields that it touched."""

    def __init__(self, written: Written) -> None:
        super().__init__(written)
        self.declared, self.required, self.is_open, self.can_remove = {}, [], True, True

    def encode(self, fields: dict[str, Any], values: Values) -> Values:
        steps = [
            {"op": "remove", "path": _point_at(key)}
            if value is UNSET
            else {"op": "add", "path": _point_at(key), "value": value}
            for key, value in fields.items()
        ]
        return {**values, "body": steps}

    def _pair(self) -> tuple[Target, dict[str, Any], FieldPath]:
        call, before = self._written.call, self._written.before
        document = find_patched(before, call.values["body"])
        if not isinstance(document, dict):
            raise NoInverse("its patch does not fit the record")
        sent = {each.path[0]: each.after for each in list_replaced(call, before)}
        return ("body",), sent, _find_path(before, document) or ()


class WholeBody(UpdateFields):
    """For a body that is one text, number or list of those, and replaces the same."""

    def __init__(self, written: Written) -> None:
        super().__init__(written)
        self.declared, self.required, self.is_open = {}, [], False

    def read(self, data: Any) -> dict[str, Any]:
        return {_WHOLE: data}

    def _pair(self) -> tuple[Target, dict[str, Any], FieldPath]:
        body, before = self._written.call.values.get("body"), self._written.before
        has_records = isinstance(body, list) and any(isinstance(each, dict | list) for each in (*body, *(before or ())))
        if has_records or not list_replaced(self._written.call, before) or _takes_file(self._tool):
            raise NoInverse("what it replaces is not known")
        return (), {_WHOLE: body}, ()

    def encode(self, fields: dict[str, Any], values: Values) -> Values:
        return {**values, **fields}


def pair_fields(written: Written) -> UpdateFields:
    """Raises NoInverse."""
    body = written.call.values.get("body")
    if is_json_patch(body):
        return PatchFields(written)
    if isinstance(body, dict | None) and isinstance(written.before, dict):
        return UpdateFields(written)
    if isinstance(body, dict | None) or type(body) is not type(written.before):
        raise NoInverse("what it replaces is not known")
    return WholeBody(written)


def _takes_file(tool: Tool) -> bool:
    body = tool.operation.signature.body if tool.operation else None
    return body is not None and body.kind not in ("json", "text")


def _find_path(holder: Any, inner: Any) -> FieldPath | None:
    if holder is inner:
        return ()
    for key, value in holder.items() if isinstance(holder, dict) else ():
        if (rest := _find_path(value, inner)) is not None:
            return (key, *rest)
    return None


def _point_at(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")
