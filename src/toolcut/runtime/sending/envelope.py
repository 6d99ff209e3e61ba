"""Telling a reply that says "this call failed" from data about a thing that failed."""

import re
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.conventions.failures import code_named_by
from toolcut.conventions.ids import IDENTITY_SIGNS
from toolcut.conventions.notation import regex
from toolcut.conventions.outcomes import (
    DATA_NAMES,
    ERROR_CODES,
    ERROR_KEYS,
    FAILED_CALL,
    MESSAGE_NAMES,
    REPORTS_A_STATE,
    RESULT_CODES,
    STATUS_KEYS,
    SUCCESS_FLAGS,
    is_envelope_key,
    may_tell_failure,
    says_trouble,
)
from toolcut.conventions.paging import hint_of
from toolcut.conventions.resources import last_word
from toolcut.model.operation import Operation
from toolcut.schema.replies import Declared

_MOST_KEYS = 30
_OTHER_SIGNS = RESULT_CODES | ERROR_KEYS
_SAYS_SUCCESS = regex(r"^(ok|done|created|updated|deleted|saved)\b|(?<!un)success|成功", re.IGNORECASE)
_SUCCESS_CODES = (0, 1, *range(200, 400), 1000, 2000, 10000, 20000)


class Envelope:
    """The top level of a reply whose HTTP status is one of success."""

    def __init__(self, data: dict[str, Any], operation: Operation, *, is_write: bool) -> None:
        self._fields = {snake_case(key): value for key, value in data.items()}
        self._operation = operation
        self._is_write = is_write
        self.has_data = any(_is_data(name, value) for name, value in self._fields.items())
        """Whether anything but the outcome is there, so that a write may have been done in part."""

    def says_failed(self) -> bool:
        fields = self._fields
        # What has an id or a name is a thing, and its state is data. An error may have a title.
        if any(fields.get(name) for name in IDENTITY_SIGNS - {"title"}):
            return False
        if any(fields.get(name) is True for name in SUCCESS_FLAGS):
            return False
        if self._denies_success():
            is_failure = not self.has_data or self._has_reason()
        else:
            is_failure = not self.has_data and (self._holds_error() or self._has_failing_code())
        return (is_failure or self._has_failed_status()) and not self._is_asked_for()

    def _denies_success(self) -> bool:
        flags = (self._fields[name] for name in SUCCESS_FLAGS & self._fields.keys())
        codes = (self._fields[name] for name in ERROR_CODES & self._fields.keys())
        if any(flag in (False, "false", "False") for flag in flags):
            return True
        return any(says_trouble(code) and _number(code) not in range(200, 300) for code in codes)

    def _has_reason(self) -> bool:
        return any(self._fields.get(name) for name in (*ERROR_KEYS, *MESSAGE_NAMES))

    def _holds_error(self) -> bool:
        return any(says_trouble(self._fields.get(name)) for name in ERROR_KEYS)

    def _has_failing_code(self) -> bool:
        """Some APIs have odd codes for success, so the message has to speak of trouble, or the code be HTTP's."""
        numbers = [number for name in RESULT_CODES if (number := _number(self._fields.get(name))) is not None]
        messages = [self._fields.get(name) for name in MESSAGE_NAMES]
        if not numbers or not any(messages):
            return False
        if any(number < 0 or number in range(400, 600) for number in numbers):
            return True
        is_plain_success = any(_SAYS_SUCCESS.search(str(message)) for message in messages if message)
        return not is_plain_success and (numbers[0] not in _SUCCESS_CODES or bool(code_named_by(*messages)))

    def _has_failed_status(self) -> bool:
        statuses = [self._fields.get(name) for name in STATUS_KEYS - {"state"}]
        if any(type(each) is str and FAILED_CALL.fullmatch(snake_case(each[:40])) for each in statuses):
            return not self.has_data or (self._has_reason() and self._has_empty_data())
        return self._fields.get("status") is False and not self.has_data and self._has_reason()

    def _has_empty_data(self) -> bool:
        return any(name in self._fields and not self._fields[name] for name in DATA_NAMES)

    def _is_asked_for(self) -> bool:
        """Whether the outcome is the very data that a read is for, as with a build's status or a list of errors."""
        if self._is_write:
            return False
        operation = self._operation
        subject = last_word(operation)
        if subject in ERROR_KEYS and subject in self._fields:
            return True
        if DATA_NAMES & self._fields.keys() - STATUS_KEYS:
            return False
        declared = list(map(snake_case, Declared(operation.output.schema or {}, operation.definitions).keys()))
        if not declared:
            return subject in REPORTS_A_STATE and not (SUCCESS_FLAGS & self._fields.keys() and self._holds_error())
        tells_state = not STATUS_KEYS.isdisjoint(declared) and not STATUS_KEYS.isdisjoint(self._fields)
        if subject in REPORTS_A_STATE:
            return self._fields.keys() <= set(declared) or tells_state
        # A schema with nothing but an outcome has no other data to give.
        return self._fields.keys() <= set(declared) and all(map(is_envelope_key, declared))


def may_be_failure(data: Any) -> bool:
    """A quick test that spares most replies the judgement."""
    if type(data) is not dict or len(data) > _MOST_KEYS or data.get("id"):
        return False
    return any(may_tell_failure(key) or snake_case(key) in _OTHER_SIGNS for key in data)


def _is_data(name: str, value: Any) -> bool:
    if name in DATA_NAMES and isinstance(value, dict | list):
        return bool(value)
    return bool(value) and not is_envelope_key(name) and name != "title" and hint_of(name) is None


def _number(value: Any) -> int | None:
    text = str(value) if type(value) in (int, str) else ""
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 12 else None
