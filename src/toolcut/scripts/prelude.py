"""What every script starts with. This file is not imported: its text runs inside the sandbox.

`_host_call` and `_host_needs_value` are the host's. `rewrite.py` makes a script call the functions here.
"""

# ruff: noqa: F401, F821
import asyncio
import base64
import json
import re
from collections import Counter, defaultdict
from datetime import timezone as _timezone

CallError = ToolError = RuntimeError
_UTC = _timezone.utc  # noqa: UP017
_beside = {}
_not_awaited = {}
_last_result = [None]


class _Pending:
    """The result of a write that is only planned, or a part of one. `path` is None for a value derived from it."""

    def __init__(self, step, path):
        self.step = step
        self.path = path

    def __getitem__(self, key):
        is_plain = self.path is not None and isinstance(key, (str, int))
        return _Pending(self.step, [*self.path, key] if is_plain else None)

    def get(self, key, default=None):
        return self[key]

    def __str__(self):
        return _REFERENCE_START + json.dumps([self.step, self.path]) + _REFERENCE_END

    def __repr__(self):
        return str(self)

    def __add__(self, other):
        return str(self) + other if isinstance(other, str) else _Pending(self.step, None)

    def __radd__(self, other):
        return other + str(self) if isinstance(other, str) else _Pending(self.step, None)

    # The host cannot be called from these. An error that names the class ends the plan as well.
    def __contains__(self, other):
        raise TypeError("_Pending has no items yet")

    def __iter__(self):
        raise TypeError("_Pending has no items yet")

    def __eq__(self, other):
        raise TypeError("_Pending has no value yet")


def _tool(name):
    async def run(arguments, keywords):
        _not_awaited[name] -= 1
        kind, value, beside = await _host_call(name, arguments, keywords)
        if kind == "error":
            raise RuntimeError(value)
        if kind == "pending":
            return _Pending(value, [] if value else None)
        if beside is not None:
            _beside[id(value)] = (value, beside)
        _last_result[0] = value
        return value

    def call(*arguments, **keywords):
        _not_awaited[name] = _not_awaited.get(name, 0) + 1
        return run(arguments, keywords)

    return call


def _known(value):
    """`value`, for code that branches on it."""
    return _host_needs_value() if isinstance(value, _Pending) else value


def _derived(value, compute):
    """`compute(value)`, which for a pending value is pending too, so that the plan can go on."""
    return _Pending(value.step, None) if isinstance(value, _Pending) else compute(value)


def _as_reply(value):
    """A tool's list, as an object with the reply's other fields."""
    if not isinstance(value, list):
        return value
    beside = _beside[id(value)][1] if id(value) in _beside else {"keys": [], "fields": {}}
    return {"items": value, **dict.fromkeys(beside["keys"], value), **beside["fields"]}


def _outline(value, depth=3):
    """The keys of an object, or of a list's first item, with those inside them."""
    if isinstance(value, list) and value:
        inner = _outline(value[0], depth)
        return f"[{inner}]" if inner else ""
    if not isinstance(value, dict) or not value or not depth:
        return ""
    keys = []
    for key in list(value)[:60]:
        inner = _outline(value[key], depth - 1)
        keys.append(f"{key}:{inner}" if 0 < len(inner) <= 80 else str(key))
    return "{" + ",".join(keys) + "}"


def _error_code(error):
    return str(error).partition(": ")[0]


def _error_message(error):
    return str(error).partition(": ")[2]


async def _gather_with_exceptions(*work):
    async def settle(each):
        try:
            return await each
        except Exception as error:
            return error

    return await asyncio.gather(*[settle(each) for each in work])


async def _listed(items):
    return items if isinstance(items, list) else await items


class _Semaphore:
    """The host bounds how many calls run at once."""

    def __init__(self, value=1):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *error):
        return False


class _StringIO:
    def __init__(self, text="", newline=None):
        self.text = text

    def write(self, text):
        self.text += text
        return len(text)

    def getvalue(self):
        return self.text

    def __iter__(self):
        return iter(self.text.splitlines(True))


def _sub(pattern, repl, string, count=0, flags=0):
    if isinstance(repl, str):
        return _compiled(pattern, flags).sub(repl, string, count)
    return _subn(pattern, repl, string, count, flags)[0]


def _subn(pattern, repl, string, count=0, flags=0):
    matches = list(_compiled(pattern, flags).finditer(string))[: count or None]
    if isinstance(repl, str):
        return _sub(pattern, repl, string, count, flags), len(matches)
    pieces, done = [], 0
    for match in matches:
        pieces += [string[done : match.start()], repl(match)]
        done = match.end()
    return "".join([*pieces, string[done:]]), len(matches)


def _compiled(pattern, flags):
    return re.compile(pattern, flags) if isinstance(pattern, str) else pattern


def _itemgetter(*keys):
    return lambda item: item[keys[0]] if len(keys) == 1 else tuple([item[key] for key in keys])


def _attrgetter(name):
    return lambda item: getattr(item, name)


def _asdict(record):
    return {name: getattr(record, name) for name in type(record).__dataclass_fields__}
