"""How the keywords of one schema changed, leaving aside the schemas inside it."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from toolcut.common import jsontext
from toolcut.model.operation import Schema

_BOUNDS = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
    "integer": ("minimum", "maximum"),
    "number": ("minimum", "maximum"),
}
_WIDER_FORMATS = {("int32", "int64"), ("float", "double"), ("uri", "uri-reference")}
_MERE_HINTS = frozenset({"int32", "int64", "float", "double", "password", "binary"})
_MOST_NAMED = 8


class Difference(NamedTuple):
    """`step` leads from the schema that was compared to the part of it that changed."""

    kind: str
    message: str
    breaking: bool
    step: str = ""


def input_differences(old: Schema, new: Schema) -> Iterator[Difference]:
    """Both have one type. Whatever refuses a value that was accepted breaks."""
    yield from enum_differences(old, new, narrowing_breaks=True)
    for key, sign in zip(_BOUNDS.get(new.get("type", ""), ()), (1, -1), strict=False):
        before, after = _bound(old, key, sign), _bound(new, key, sign)
        if before != after:
            is_tighter = after is not None and (before is None or after > before)
            yield _moved(f"{key} was {_shown(old, key)} and is {_shown(new, key)}", is_tighter)
    for key in ("pattern", "format", "multipleOf", "uniqueItems"):
        if old.get(key) != new.get(key):
            message = f"{key} was {_shown(old, key)} and is {_shown(new, key)}"
            yield _moved(message, key in new and not _still_accepts(key, old.get(key), new[key]))
    if old.get("default") != new.get("default"):
        yield Difference(
            "default-changed", f"the default was {_shown(old, 'default')} and is {_shown(new, 'default')}", False
        )


def enum_differences(old: Schema, new: Schema, *, narrowing_breaks: bool) -> Iterator[Difference]:
    before, after = values_of(old), values_of(new)
    if before is None and after is not None:
        yield Difference("enum-narrowed", f"it is now one of {_listed(after)}", narrowing_breaks)
    elif before is not None and after is None:
        yield Difference("enum-widened", "it is no longer limited to a list of values", False)
    elif before is not None and after is not None:
        if lost := before - after:
            yield Difference("enum-narrowed", f"it can no longer be {_listed(lost)}", narrowing_breaks)
        if gained := after - before:
            yield Difference("enum-widened", f"it can now be {_listed(gained)}", False)


def values_of(form: Schema) -> set[str] | None:
    return set(map(jsontext.dumps, form["enum"])) if "enum" in form else None


def _moved(message: str, is_tighter: bool) -> Difference:
    return Difference("constraint-tightened" if is_tighter else "constraint-loosened", message, is_tighter)


def _bound(form: Schema, key: str, sign: int) -> tuple[Any, bool] | None:
    """A bound in a shape where greater is tighter, and where two spellings of one bound are equal."""
    exclusive = form.get(f"exclusive{key.capitalize()}")
    bounds = [(sign * form[key], False)] if key in form else []
    if exclusive is not None:
        is_whole = form.get("type") == "integer" and exclusive == int(exclusive)
        bounds.append((sign * exclusive + 1, False) if is_whole else (sign * exclusive, True))
    tightest = max(bounds, default=None)
    return None if tightest == (0, False) and key not in ("minimum", "maximum") and sign > 0 else tightest


def _still_accepts(key: str, before: Any, after: Any) -> bool:
    if key == "format":
        return (before, after) in _WIDER_FORMATS or (before is None and after in _MERE_HINTS)
    return key == "multipleOf" and before is not None and Fraction(str(before)) % Fraction(str(after)) == 0


def _shown(form: Schema, key: str) -> str:
    exclusive = f"exclusive{key.capitalize()}"
    if exclusive in form:
        return f"{form[exclusive]} (exclusive)"
    return jsontext.dumps(form[key])[:80] if key in form else "not set"


def _listed(values: set[str]) -> str:
    rest = len(values) - _MOST_NAMED
    return ", ".join(sorted(values)[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
