"""Keeps a script from taking what the sandbox lacks for a fact about its data."""

import re

from _attributes import ATTRIBUTES

_LACKING = re.compile(
    r"NotImplementedError: .*(?i:monty|suspend|yet|support)|RuntimeError: Internal error in monty|NameError: "
    r"|AttributeError: (module|'module' object) |TypeError: (Monty does not|.*Match\.|.* takes no keyword arguments)"
    r"|LookupError: unknown (encoding|error handler)|IndexError: no such group"
    r"|TypeError: (unsupported operand .*timedelta.*'float'|unsupported operand .*'float'.*timedelta|print\(\) )"
)
_TWO_TIMES = "'datetime.datetime' and 'datetime.datetime'"
_PYTHONS_ERRORS = {
    f"for -: {_TWO_TIMES}": "can't subtract offset-naive and offset-aware datetimes",
    f"between instances of {_TWO_TIMES}": "can't compare offset-naive and offset-aware datetimes",
    "for object of type 'NoneType'": "unsupported format string passed to NoneType.__format__",
}
"""By the end of the sandbox's message, that of the TypeError which Python raises."""
_NO_ATTRIBUTE = re.compile(r"'(?:\w+\.)?(\w+)'(?: object)? has no attribute '(\w+)'")
_hasattr, _getattr = hasattr, getattr


def _has_in_python(type_name, name):
    return f" {name} " in ATTRIBUTES.get(type_name.rpartition(".")[2], "")


def check_caught(error, kinds=BaseException):
    """The error as Python has it. It is raised again if Python would not have raised one of these `kinds`."""
    text = f"{type(error).__name__}: {error}"
    missing = _NO_ATTRIBUTE.search(text) if isinstance(error, AttributeError) else None
    if _LACKING.match(text) or (missing and _has_in_python(missing[1], missing[2])):
        raise error
    for end, message in _PYTHONS_ERRORS.items():
        if text.endswith(end):
            error = TypeError(message)
            if not isinstance(error, kinds):
                raise error
    return error


def hasattr(value, name):
    return _hasattr(value, name) or _has_in_python(type(value).__name__, name)


def getattr(value, name, *default):
    return _getattr(value, name) if _has_in_python(type(value).__name__, name) else _getattr(value, name, *default)
