"""A program that runs the standard library's pure functions for one script. `library.py` starts it.

It is a process of its own because a thread cannot be stopped inside a regular expression, nor held to a memory limit.
It imports nothing of toolcut's, so that it starts quickly.
"""

import importlib
import io
import operator
import pickle
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from datetime import time as time_of_day
from functools import cache
from itertools import islice, pairwise
from typing import Any

OFFERED = {
    "calendar": "day_abbr day_name isleap month_abbr month_name monthcalendar monthrange timegm weekday "
    "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY",
    "difflib": "SequenceMatcher context_diff get_close_matches ndiff unified_diff",
    "email.utils": "format_datetime formataddr getaddresses parseaddr parsedate_to_datetime",
    "hmac": "HMAC compare_digest digest new",
    "html": "escape unescape",
    "ipaddress": "AddressValueError IPv4Address IPv4Interface IPv4Network IPv6Address IPv6Interface IPv6Network "
    "NetmaskValueError collapse_addresses ip_address ip_interface ip_network summarize_address_range",
    "mimetypes": "guess_extension guess_type",
    "shlex": "join quote split",
    "string": "Template ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits printable "
    "punctuation whitespace",
    "textwrap": "dedent fill indent shorten wrap",
    "urllib.parse": "DefragResult ParseResult SplitResult parse_qs parse_qsl quote quote_plus unquote unquote_plus "
    "urldefrag urlencode urljoin urlparse urlsplit urlunparse urlunsplit",
    "uuid": "NAMESPACE_DNS NAMESPACE_OID NAMESPACE_URL NAMESPACE_X500 UUID uuid3 uuid4 uuid5",
    "zoneinfo": "ZoneInfo ZoneInfoNotFoundError",
}
"""By module, the names that a script may use. None of them reaches a socket, the clock, or a file of its choice."""
LENT_METHODS = ("from_bytes", "maketrans", "to_bytes", "translate")
"""Those of text and numbers that the sandbox lacks."""

_TAG = "\0toolcut"
_TIME_CLASSES = (date, datetime, time_of_day, timedelta)
_READS_CLOCK = ("now", "today", "utcnow")
_OPERATORS = ("add", "sub", "lt", "le", "gt", "ge", "contains", "getitem")
_PATTERN_METHODS = ("search", "match", "fullmatch", "finditer", "findall", "split", "subn")
_RECORD_METHODS = ("_asdict", "_replace")
_ERRORS = (
    *(KeyError, IndexError, OverflowError, ZeroDivisionError, MemoryError, TypeError, AttributeError, ValueError),
    NotImplementedError,
)
_ITEMS_AT_ONCE = 64
_DEEPEST_ATTRIBUTE = 2
_OWN_MEMORY = 100_000_000
_BYTES_HELD_FOR_ONE_SENT = 4
_CLASSES_IN_MESSAGES = {
    "builtins": "bytes int str",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
}


class MessageReader(pickle.Unpickler):
    """The reader of one message, for both ends. A script could call any class or function that a message held."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in _CLASSES_IN_MESSAGES.get(module, "").split():
            raise NotImplementedError(f"the sandbox does not support {module}.{name} in this call")
        return super().find_class(module, name)


class _Library:
    """The other end of `inside/_library.py`. Objects stay here, and a script has their handles."""

    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._random: Any = None
        self._objects: list[Any] = []
        self._zones: dict[str, Any] = {}
        self._has_objects = False
        self._own: dict[str, Callable[..., Any]] = {
            "call_method": _call_method,
            "check_json": _check_json,
            "construct": _construct,
            "iterate": iter,
            "operate": _operate,
            "rank": _rank,
            "use_pattern": _use_pattern,
            "uuid.uuid4": self._make_uuid,
            "write_module": self._write_module,
        }

    def answer(self, path: str, arguments: Any, keywords: dict[str, Any]) -> tuple[Any, bool]:
        """The result, and whether the script has to decode it."""
        self._has_objects = False
        result = self._find(path)(*self._decode(arguments), **self._decode(keywords))
        return self._encode(result, 0), self._has_objects

    def _find(self, path: str) -> Any:
        return self._own.get(path) or _find_offered(path)

    def _make_uuid(self) -> Any:
        """From the script's seed, so that each pass makes the same ones."""
        self._random = self._random or importlib.import_module("random").Random(f"uuid {self._seed}")
        return _find_offered("uuid.UUID")(int=self._random.getrandbits(128), version=4)

    def _write_module(self, module: str) -> str:
        """The source of the module that stands for this one in the sandbox."""
        lines = ["import _library"]
        for name in OFFERED[module].split():
            value = _find_offered(f"{module}.{name}")
            if isinstance(value, type) and issubclass(value, Exception):
                made = _name_error(value)
            elif isinstance(value, type):
                made = f"_library.define{_describe_class(value)!r}"
            elif callable(value):
                made = f"_library.Function('{module}.{name}')"
            else:
                is_list_of_names = name.endswith(("_abbr", "_name"))
                made = f"_library._decode({self._encode(list(value) if is_list_of_names else value, 0)!r})"
            lines.append(f"{name} = {made}")
        return "\n".join(lines)

    def _decode(self, value: Any) -> Any:
        if isinstance(value, tuple) and value[:1] == (_TAG,):
            return self._objects[value[2]] if value[1] == "object" else _find_offered(value[2])
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(map(self._decode, value))
        if isinstance(value, dict):
            return {self._decode(key): self._decode(each) for key, each in value.items()}
        if isinstance(value, timezone):
            return self._zones.get(value.tzname(None), value)
        if isinstance(value, datetime) and (zone := self._zones.get(value.tzname() or "")):
            first = value.replace(tzinfo=zone)
            return first if first.utcoffset() == value.utcoffset() else first.replace(fold=1)
        return value

    def _encode(self, value: Any, depth: int) -> Any:
        if isinstance(value, datetime) and (key := getattr(value.tzinfo, "key", None)):
            return value.replace(tzinfo=timezone(value.utcoffset() or timedelta(), key), fold=0)
        if value is None or isinstance(value, (str, bytes, bool, float, timezone, *_TIME_CLASSES)):
            return value
        if isinstance(value, int):
            return int(value)
        if type(value) in (list, tuple):
            return type(value)([self._encode(item, depth) for item in value])
        if isinstance(value, dict):
            return value  # Such as a parsed query. None holds an object.
        self._has_objects = True
        if isinstance(value, Iterator):
            items = list(islice(value, _ITEMS_AT_ONCE))
            return _TAG, "iterator", (self._keep(value) if items else None, self._encode(items, depth))
        kind: type = type(value)
        if _is_offered(kind):
            return _TAG, _describe_class(kind), self._describe_object(value, depth)
        if isinstance(value, tuple):
            return _TAG, "record", (kind.__name__, _list_fields(value), tuple(value))
        raise TypeError(f"a {kind.__name__} cannot be given to a script")

    def _describe_object(self, value: Any, depth: int) -> tuple[Any, ...]:
        if type(value).__name__ == "ZoneInfo":
            self._zones[value.key] = value
        attributes = {}
        for name in _list_attributes(value) if depth < _DEEPEST_ATTRIBUTE else ():
            with suppress(TypeError, ValueError):
                attribute = getattr(value, name)
                if not isinstance(attribute, list | dict):  # A copy would go stale.
                    attributes[name] = self._encode(attribute, depth + 1)
        number = int(value) if hasattr(value, "__int__") else None
        items = tuple(value) if isinstance(value, tuple) else None
        return self._keep(value), str(value), repr(value), number, items, attributes

    def _keep(self, value: Any) -> int:
        self._objects.append(value)
        return len(self._objects) - 1


@cache
def _find_offered(path: str) -> Any:
    module, _, name = path.rpartition(".")
    if name not in OFFERED.get(module, "").split():
        raise AttributeError(f"module '{module}' has no attribute '{name}'")
    return getattr(importlib.import_module(module), name)


def _is_offered(kind: type) -> bool:
    return kind.__name__ in OFFERED.get(kind.__module__, "").split()


@cache
def _describe_class(kind: type) -> tuple[str, tuple[str, ...]]:
    """Its path, and the methods of its objects."""
    names = [name for name in dir(kind) if name in _RECORD_METHODS or not name.startswith("_")]
    methods = [name for name in names if type(getattr(kind, name)).__name__ in ("function", "method_descriptor")]
    return f"{kind.__module__}.{kind.__name__}", tuple(methods)


def _list_attributes(value: Any) -> list[str]:
    kind = type(value)
    return [name for name in dir(value) if not name.startswith("_") and not callable(getattr(kind, name, None))]


def _list_fields(record: Any) -> list[str]:
    if isinstance(record, time.struct_time):
        return [f"tm_{name}" for name in ("year", "mon", "mday", "hour", "min", "sec", "wday", "yday", "isdst")]
    return list(getattr(record, "_fields", ("year", "week", "weekday")))


def _call_method(target: Any, name: str, arguments: Any, keywords: dict[str, Any]) -> Any:
    kind: type = type(target)
    if isinstance(target, _TIME_CLASSES) or target in _TIME_CLASSES:
        is_offered = not name.startswith("_") and name not in _READS_CLOCK
    elif isinstance(target, str | bytes | int) or target in (str, bytes, int):
        is_offered = name in LENT_METHODS
    else:
        is_offered = _is_offered(kind) and name in _describe_class(kind)[1]
    if not is_offered:
        raise AttributeError(f"'{kind.__name__}' object has no attribute '{name}'")
    return getattr(target, name)(*arguments, **keywords)


def _check_json(text: Any) -> None:
    importlib.import_module("json").loads(text)


def _construct(kind: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
    return _TIME_CLASSES[_TIME_CLASSES.index(kind)](*arguments, **keywords)


def _operate(name: str, left: Any, right: Any) -> Any:
    return getattr(operator, _OPERATORS[_OPERATORS.index(name)])(left, right)


def _rank(keys: list[Any]) -> list[int]:
    """Numbers that compare as the keys do."""
    order, ranks = sorted(range(len(keys)), key=keys.__getitem__), [0] * len(keys)
    for before, at in pairwise(order):
        ranks[at] = ranks[before] + (keys[before] < keys[at])
    return ranks


def _use_pattern(pattern: Any, flags: int, method: str, arguments: Any) -> Any:
    compiled = re.compile(pattern, flags & ~re.DEBUG)
    found = getattr(compiled, _PATTERN_METHODS[_PATTERN_METHODS.index(method)])(*arguments)
    if method == "finditer":
        return list(map(_describe_match, found))
    return _describe_match(found) if isinstance(found, re.Match) else found


def _describe_match(found: Any) -> tuple[Any, ...]:
    return found.regs, dict(found.re.groupindex), found.lastindex, found.lastgroup


def _name_error(kind: type) -> str:
    """The nearest class of errors that the sandbox has."""
    if issubclass(kind, re.error):
        return "re.PatternError"
    if kind.__name__ == "JSONDecodeError":
        return "json.JSONDecodeError"
    return next((each.__name__ for each in _ERRORS if issubclass(kind, each)), "RuntimeError")


def _limit_process(seconds: int, memory: int) -> None:
    """Where the system has no such limits, the host still ends this process when the script's time is up."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (memory + _OWN_MEMORY,) * 2)


def _write_reply(reply: dict[str, Any], most_bytes: int) -> bytes:
    """Raises MemoryError."""
    written = io.BytesIO()
    pickler = pickle.Pickler(written)
    pickler.fast = True  # A value counts each time that it occurs, since the host has to spell it out each time.
    pickler.dump(reply)
    if written.tell() > most_bytes:
        raise MemoryError("the result is too large")
    return written.getvalue()


def main() -> None:
    """Reads the seed and the limits, and then answers each call with a value or an error, until its input ends."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdin = sys.stdout = None  # Given None, `shlex.split` would wait for input.
    seed, seconds, memory = pickle.load(requests)
    _limit_process(seconds, memory)
    library, most_bytes = _Library(seed), memory // _BYTES_HELD_FOR_ONE_SENT
    while True:
        message = pickle.load(requests)  # Bytes, so that a call that is refused has still been read to its end.
        try:
            answer = library.answer(*MessageReader(io.BytesIO(message)).load())
            reply = _write_reply({"return_value": answer}, most_bytes)
        except Exception as error:
            text = error.args[0] if isinstance(error, KeyError) and error.args else error
            reply = pickle.dumps({"exc_type": _name_error(type(error)), "message": str(text)})
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        main()
