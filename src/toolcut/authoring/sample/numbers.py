"""Plausible numbers within a schema's bounds."""

import math
from fractions import Fraction
from random import Random

from toolcut.authoring.sample.text import moment
from toolcut.common.casing import split_words
from toolcut.model.operation import Schema

_USUAL = {"id": (1000, 99_999), "year": (2024, 2026), "page": (1, 1), "offset": (0, 0), "port": (8000, 8999)}
_USUAL |= dict.fromkeys(("amount", "price", "cents", "balance"), (500, 20_000))
_TIMES = frozenset({"at", "timestamp", "created", "updated"})


def number(schema: Schema, name: str, is_whole: bool, random: Random) -> int | float:
    word = "".join(split_words(name)[-1:])
    usual = _USUAL.get(word, (1, 12))
    if is_whole and (word in _TIMES or schema.get("format") == "unix-time"):
        usual = (int(moment(random).timestamp()),) * 2
    if "multipleOf" in schema:
        step = Fraction(str(schema["multipleOf"]))
        steps = [Fraction(step.numerator) if is_whole else step]
        if steps[0].denominator > 1:
            # A decimal fraction is rarely an exact multiple in binary, so try whole multiples first.
            steps.insert(0, Fraction(step.numerator))
    else:
        steps = [Fraction(1)] if is_whole else [Fraction(1, 4), Fraction(1, 1000), Fraction(1, 10**12)]
    for step in steps:
        low, high = _multiples(schema, step)
        if low <= high:
            break
    count = math.ceil(random.randint(*usual) / step) + (random.randrange(4) if step < 1 else 0)
    if not low <= count <= high:
        start = low if low > -math.inf else high - 12
        count = random.randint(int(start), int(max(start, min(high, start + 12))))
    value = count * step
    return int(value) if value.denominator == 1 else float(value)


def _multiples(schema: Schema, step: Fraction) -> tuple[float, float]:
    """The least and the greatest multiple of `step` in bounds, counted in steps."""
    bounds = {key: Fraction(str(value)) / step for key, value in schema.items() if key.endswith(("inimum", "aximum"))}
    lows = [math.ceil(v) if key == "minimum" else math.floor(v) + 1 for key, v in bounds.items() if "inimum" in key]
    highs = [math.floor(v) if key == "maximum" else math.ceil(v) - 1 for key, v in bounds.items() if "aximum" in key]
    return max(lows, default=-math.inf), min(highs, default=math.inf)
