"""Calls of tools, and the results of writes that are only planned."""

import json

import _host

_marks = []
"""What starts and ends a reference in text."""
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
        return _marks[0] + json.dumps([self.step, self.path]) + _marks[1]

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
    async def run(*arguments, **keywords):
        call = name, arguments, keywords
        # With no tasks to run meanwhile, a plain call saves one of the two exchanges with the host.
        (kind, value, beside), pieces = await _host.ask(*call) if _host.HAS_TASKS else _host.ask_now(*call)
        for piece in pieces:
            value.extend(_host.piece(piece))
        if kind == "error":
            raise RuntimeError(value)
        if kind == "pending":
            return _Pending(value, [] if value else None)
        if beside is not None:
            _beside[id(value)] = (value, beside)
        _last_result[0] = value
        return value

    return _counted(name, run)


def _counted(name, function):
    """An async function whose calls are in `_not_awaited` until they start."""

    async def start(work):
        _not_awaited[name] -= 1
        return await work

    def call(*arguments, **keywords):
        work = function(*arguments, **keywords)
        _not_awaited[name] = _not_awaited.get(name, 0) + 1
        return start(work)

    return call


def _known(value):
    """`value`, for code that branches on it."""
    return _host.needs_value() if isinstance(value, _Pending) else value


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
