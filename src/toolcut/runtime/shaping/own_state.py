"""Telling how a write went from the state of the thing that it changed, such as a run that had failed before."""

from collections.abc import Iterator
from typing import Any

from toolcut.common.casing import snake_case, split_words
from toolcut.conventions.fields import REMARKS, is_id
from toolcut.conventions.outcomes import ERROR_KEYS, is_failure_sign, may_be_own_state
from toolcut.conventions.verbs import SETTING_VERBS
from toolcut.runtime.call import Call


class OwnState:
    """The judge of one write's reply."""

    def __init__(self, call: Call) -> None:
        self._sent = dict(_list_fields(call.values.get("body")))
        self._ids = {str(value) for value in call.values.get("path", {}).values()}
        self._ids |= {str(value) for name, value in self._sent.items() if is_id(name)}
        self._changes = {name: value for name, value in self._sent.items() if not is_id(name)}
        operation = call.tool.operation
        assert operation is not None
        said = split_words(operation.id or "")
        self._is_update = operation.method in ("PUT", "PATCH") or not SETTING_VERBS.isdisjoint(said)
        self._adds_remark = not REMARKS.isdisjoint([*said, *split_words(operation.path)[-1:]])
        self._only_remarks = bool(self._changes) and (self._adds_remark or self._changes.keys() <= REMARKS)

    def list_keys(self, holder: dict[str, Any]) -> set[str]:
        """The keys of an object in the reply that only say how the thing is."""
        is_named = any(
            type(value) in (str, int) and str(value) in self._ids and _identifies(key) for key, value in holder.items()
        )
        echoes = self._compare(holder)
        # A remark need not be shown, but what carries one, such as a retry, may itself have failed.
        is_remark = self._only_remarks and is_named and (self._is_update or self._adds_remark)
        if not all(echoes) or not (is_remark or (echoes and self._is_update)):
            return set()
        if not (is_named or any(map(_identifies, holder))):
            return set()
        signs = {key: value for key, value in holder.items() if is_failure_sign(key, value)}
        # An error with no failed state to explain is the write's.
        if signs and all(snake_case(key) in ERROR_KEYS for key in signs):
            return set()
        return {key for key, value in holder.items() if self._is_own(key, value, key in signs)}

    def _is_own(self, key: str, value: Any, is_sign: bool) -> bool:
        name = snake_case(key)
        if name in self._sent:  # The items of a list that was sent may each have failed.
            return bool(self._sent[name] == value)
        if not is_sign:
            return True
        is_plain_state = self._only_remarks and type(value) is str and name.endswith(("state", "status"))
        return is_plain_state or may_be_own_state(key, value)

    def _compare(self, holder: dict[str, Any]) -> list[bool]:
        """For each new value that the object shows, whether it is as it was sent."""
        shown = {snake_case(key): value for key, value in holder.items()}
        return [shown[name] == value for name, value in self._changes.items() if name in shown]


def _identifies(key: str) -> bool:
    return (is_id(key) and not snake_case(key).startswith(("request", "trace"))) or key == "name"


def _list_fields(body: Any) -> Iterator[tuple[str, Any]]:
    """A body's fields by snake_case name, from inside its wrapper if it has one."""
    if not isinstance(body, dict):
        return
    for key, value in body.items():
        if len(body) == 1 and isinstance(value, dict) and snake_case(key) not in REMARKS:
            yield from _list_fields(value)
        else:
            yield snake_case(key), value
