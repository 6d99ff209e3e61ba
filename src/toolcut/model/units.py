"""Declared money and epoch times, between the API's form and the model's."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

from toolcut.common.jsontext import exact_number
from toolcut.common.paths import FieldPath, Terms, key_for
from toolcut.model.settings.results import MoneySettings, TimeUnit

Unit = MoneySettings | TimeUnit

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICKS = {"seconds": timedelta(seconds=1), "milliseconds": timedelta(milliseconds=1)}
# ISO 4217: every other currency has two decimals.
_DECIMALS = {
    **dict.fromkeys("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF".split(), 0),  # noqa: SIM905
    **dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3),
    **dict.fromkeys(("CLF", "UYW"), 4),
}
_LARGEST_EXPONENT = 60


def change_at(
    data: Any, path: FieldPath, change: Callable[[dict[str, Any], str], Any], terms: Terms | None = None
) -> Any:
    """A copy of `data` in which each object that holds the end of `path` has the entries of `change(object, key)`."""
    if isinstance(data, list):
        return [change_at(item, path, change, terms) for item in data]
    key = key_for(data, path[0], terms) if isinstance(data, dict) else None
    if key is None or data[key] is None:
        return data
    return {**data, **({key: change_at(data[key], path[1:], change, terms)} if path[1:] else change(data, key))}


def shown(unit: Unit, holder: dict[str, Any], key: str) -> dict[str, Any]:
    """The entry as the model sees it. A value that is not what was declared stays as it is."""
    number = _number(holder[key])
    if number is None:
        return {}
    if isinstance(unit, str):
        try:
            return {key: (_EPOCH + _TICKS[unit] * float(number)).isoformat().replace("+00:00", "Z")}
        except OverflowError:
            return {}
    currency = unit.currency or holder.get(key_for(holder, unit.currency_field or "") or "")
    if not isinstance(currency, str):
        return {}
    return {key: {"value": _plain(_shifted(number, -_decimals(unit, currency))), "currency": currency}}


def time_for_wire(unit: TimeUnit, text: str) -> int:
    """Raises ValueError."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("must be an ISO 8601 time, such as 2030-01-31T09:00:00Z") from None
    if moment.tzinfo is None and len(text) > len("2030-01-31"):
        raise ValueError("needs a time zone, such as Z or +02:00")
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _TICKS[unit]


def amount_for_wire(unit: MoneySettings, money: dict[str, Any]) -> int | float | Decimal:
    """Raises ValueError, and never rounds."""
    currency, number = money["currency"], _number(money["value"])
    if unit.currency and currency.upper() != unit.currency.upper():
        raise ValueError(f"the currency must be {unit.currency}")
    if number is None:
        raise ValueError("the value must be a number")
    decimals = _decimals(unit, currency)
    amount = _shifted(number, decimals)
    if unit.minor_units != 0 and Fraction(amount).denominator != 1:
        raise ValueError(f"an amount in {currency} has at most {decimals} decimals")
    return _plain(amount)


def _decimals(unit: MoneySettings, currency: str) -> int:
    return _DECIMALS.get(currency.upper(), 2) if unit.minor_units == "iso" else unit.minor_units


def _number(value: Any) -> Decimal | None:
    try:
        number = Decimal(str(value)) if type(value) in (int, float, Decimal, str) else None
    except InvalidOperation:
        return None
    return number if number is not None and number.is_finite() and abs(number.adjusted()) < _LARGEST_EXPONENT else None


def _shifted(number: Decimal, places: int) -> Decimal:
    # Decimal's own arithmetic rounds to 28 digits.
    sign, digits, exponent = number.as_tuple()
    return Decimal((sign, digits, int(exponent) + places))


def _plain(number: Decimal) -> int | float | Decimal:
    return int(number) if Fraction(number).denominator == 1 else exact_number(f"{number:f}")
