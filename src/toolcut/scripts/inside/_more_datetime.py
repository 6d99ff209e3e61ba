"""`datetime`. The sandbox handles the usual forms, and the host handles zones and the rest."""

import re
from datetime import date, datetime, time, timedelta, timezone

from _library import call, is_foreign

__all__ = ["UTC"]

UTC = timezone.utc  # noqa: UP017

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
# Go writes up to nine digits of a second, .NET seven, and PostgreSQL an offset without minutes.
_ISO_TIME = re.compile(r"(.{10}[T ][0-9]{2}:[0-9]{2}:[0-9]{2})(?:(\.[0-9]{1,6})[0-9]*)?(Z|[+-][0-9]{2}(?::[0-9]{2})?)?")
_PLAIN_FORMAT = re.compile(r"(?:%[YmdHMSbBaAjyIpGVuUWwfz%]|%-[dmH]|[^%])*")
_PLAIN_INPUT_FORMAT = re.compile(r"%Y-%m-%d(?:[T ]%H:%M(?::%S)?Z?)?")
_PLAIN_INPUT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-5][0-9])?Z?)?")
_KINDS = (date, time)


def mend(value):
    """`value`, to have one of the methods below called on it."""
    if isinstance(value, _KINDS):
        return _Value(value)
    return _Class(value) if value is datetime or value is date or value is time else value


def construct(kind, *arguments, **keywords):
    """A call that may be of one of this module's classes."""
    given = [*arguments, *keywords.values()]
    is_fractional = kind is timedelta and (len(arguments) > 3 or float in [type(each) for each in given])
    if is_fractional or (kind is datetime and _has_zone(given)):
        return call("construct", kind, arguments, keywords)
    return kind(*arguments, **keywords)


def format_value(value, specification):
    return _Value(value).strftime(specification) if isinstance(value, _KINDS) else format(value, specification)


def _has_zone(values):
    for value in values:
        if is_foreign(value) or (isinstance(value, timezone) and is_foreign(datetime(2000, 1, 1, tzinfo=value))):
            return True
    return False


def _on_host(name):
    return lambda self, *arguments, **keywords: call("call_method", self.own, name, arguments, keywords)


def _on_host_for_zones(name, natively):
    def method(self, *arguments, **keywords):
        if _has_zone([self.own, *arguments, *keywords.values()]):
            return call("call_method", self.own, name, arguments, keywords)
        return natively(self.own, *arguments, **keywords)

    return method


class _Class:
    def __init__(self, own):
        self.own = own

    def fromisoformat(self, text):
        try:
            if isinstance(text, str) and self.own is not time and _ISO_DATE.match(text):
                if len(text) == 10:
                    return self.own(int(text[:4]), int(text[5:7]), int(text[8:]))
                if self.own is datetime and (found := _ISO_TIME.fullmatch(text)):
                    start, fraction, offset = [part or "" for part in found.groups()]
                    return datetime.fromisoformat(start + fraction + (f"{offset}:00" if len(offset) == 3 else offset))
        except ValueError:
            pass
        return call("call_method", self.own, "fromisoformat", [text], {})

    def strptime(self, text, format):
        try:
            if isinstance(text, str) and _PLAIN_INPUT_FORMAT.fullmatch(format) and _PLAIN_INPUT.fullmatch(text):
                return self.own.strptime(text, format)
        except ValueError:
            pass
        return call("call_method", self.own, "strptime", [text, format], {})

    def now(self, tz=None):
        return _Value(self.own.now(UTC)).astimezone(tz) if _has_zone([tz]) else self.own.now(tz)

    def today(self):
        return datetime.now() if self.own is datetime else self.own.today()

    def utcnow(self):
        return self.own.now(UTC).replace(tzinfo=None)

    def utcfromtimestamp(self, seconds):
        return self.own.fromtimestamp(seconds, UTC).replace(tzinfo=None)

    combine = _on_host_for_zones("combine", lambda own, *given, **named: own.combine(*given, **named))
    fromtimestamp = _on_host_for_zones("fromtimestamp", lambda own, *given, **named: own.fromtimestamp(*given, **named))
    fromisocalendar = _on_host("fromisocalendar")
    fromordinal = _on_host("fromordinal")


class _Value:
    def __init__(self, own):
        self.own = own

    def strftime(self, format):
        if isinstance(self.own, date) and self.own.year >= 1000 and _PLAIN_FORMAT.fullmatch(format):
            return self.own.strftime(format)
        return call("call_method", self.own, "strftime", [format], {})

    astimezone = _on_host_for_zones("astimezone", lambda own, *given, **named: own.astimezone(*given, **named))
    replace = _on_host_for_zones("replace", lambda own, *given, **named: own.replace(*given, **named))
    tzname = _on_host_for_zones("tzname", lambda own: own.tzname())
    dst = _on_host_for_zones("dst", lambda own: own.dst())
    ctime = _on_host("ctime")
    isocalendar = _on_host("isocalendar")
    timetuple = _on_host("timetuple")
    toordinal = _on_host("toordinal")
    utctimetuple = _on_host("utctimetuple")
