"""The `formatted` and `formatted_spoken` sentences. Text from the API is quoted, so that it cannot pass for ours."""

import re
from typing import Any

from toolcut.common.expressions import evaluate
from toolcut.common.jsontext import dumps
from toolcut.common.paths import Terms
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.common.printable import printable
from toolcut.conventions.notation import regex

_LONGEST_QUOTE = 200
_MOST_LISTED = 10
_CURRENCY = regex(r"[A-Za-z]{3}")


def render_template(template: str | None, data: Any, terms: Terms) -> str | None:
    """The sentence, with each `{expression}` filled in from `data`."""

    def fill(placeholder: re.Match[str]) -> str:
        try:
            return _spell(evaluate(placeholder[1], data, terms))
        except ValueError:
            return _spell(None)

    return PLACEHOLDER.sub(fill, template) if template else None


def _spell(value: Any) -> str:
    if value is None or value == []:
        return "none"
    if isinstance(value, list):
        more = f" and {len(value) - _MOST_LISTED} more" if len(value) > _MOST_LISTED else ""
        return ", ".join(map(_spell, value[:_MOST_LISTED])) + more
    if isinstance(value, dict):
        if value.keys() == {"value", "currency"} and _CURRENCY.fullmatch(str(value["currency"])):
            return f"{_spell(value['value'])} {value['currency']}"
        value = dumps(value)
    if isinstance(value, str) and len(value) > _LONGEST_QUOTE:
        value = value[:_LONGEST_QUOTE] + "…"
    return printable(dumps(value))
