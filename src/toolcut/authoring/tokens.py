"""Token counts with no tokenizer to download."""

import re
from typing import Any

from toolcut.common.jsontext import dumps

_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,11}|[_./-][a-z]{1,8}| ?[A-Z]{1,4}|\d{1,3}| ?[^\w\s]{1,4}|\S")


def estimate_tokens(value: Any) -> int:
    """Near the o200k count of text, or of a value's minified JSON."""
    return len(_PIECE.findall(value if isinstance(value, str) else dumps(value)))
