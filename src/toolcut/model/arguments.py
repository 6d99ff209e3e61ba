"""A call's arguments, in the forms that hosts pass them."""

from collections.abc import Mapping
from typing import Any

from toolcut.common import jsontext
from toolcut.model.result import CallError

_ONE_OBJECT = 'Give one JSON object, such as {"name": "value"}.'


def parse_arguments(given: Any) -> dict[str, Any]:
    """Arguments as an object. Hosts also pass nothing, or the model's JSON text."""
    if isinstance(given, str | bytes):
        try:
            given = jsontext.decode(given) if given.strip() else None
        except (ValueError, RecursionError) as error:
            raise CallError("INVALID_ARGUMENT", f"The arguments are not valid JSON: {error}", _ONE_OBJECT) from None
    if given is not None and not isinstance(given, Mapping):
        raise CallError("INVALID_ARGUMENT", "The arguments must be a JSON object.")
    return dict(given or {})
