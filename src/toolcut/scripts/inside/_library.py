"""Stand-ins for the functions and objects of the host's own library. `library_process.py` is the other end."""

import datetime
import hashlib
from collections import namedtuple

import _builtins
import _host
from _calls import _known
from _iteration import _END, Generator, Iterable, drain, is_lazy

_TAG = "\0toolcut"
_PLAIN = (str, bytes, int, float, type(None), type, datetime.date, datetime.time, datetime.timedelta, datetime.timezone)
_HASHES = {"md5": hashlib.md5, "sha1": hashlib.sha1, "sha256": hashlib.sha256, "sha512": hashlib.sha512}
_classes = {}
_zones = set()


class Function:
    def __init__(self, path):
        self._path = path

    def __call__(self, *arguments, **keywords):
        return call(self._path, *arguments, **keywords)


class Object(Iterable):
    """Its attributes and its text are copied, since the sandbox cannot call the host for them."""

    def __init__(self, *arguments, **keywords):
        is_made = len(arguments) == 2 and isinstance(arguments[0], str) and arguments[0] == _TAG
        state = arguments[1] if is_made else _send(self._path, arguments, keywords)[0][2]
        self._handle, self._text, self._repr, self._number, self._items, attributes = state
        for name, value in attributes.items():
            setattr(self, name, _decode(value))
        if type(self).__name__ == "ZoneInfo":
            _zones.add(self._text)

    def iterate(self):
        return call("iterate", self) if self._items is None else self._items

    def __iter__(self):
        return iter(self.iterate())

    def __getitem__(self, key):
        return call("operate", "getitem", self, key) if self._items is None else self._items[key]

    def __str__(self):
        return self._text

    def __repr__(self):
        return self._repr

    def __int__(self):
        return int(self._number)

    def __eq__(self, other):
        if isinstance(other, Object):
            return self._repr == other._repr
        return self._items is not None and self._items == other

    def __hash__(self):
        return hash(self._repr if self._items is None else self._items)


def define(path, methods):
    """The class of this path."""
    if path not in _classes:
        members = {name: _make_method(name) for name in methods}
        _classes[path] = type(path.rpartition(".")[2], (Object,), {"_path": path, **members})
    return _classes[path]


def _make_method(name):
    return lambda self, *arguments, **keywords: call("call_method", self, name, arguments, keywords)


def lend(value, name):
    """`value.name`, for a method that the sandbox's text and numbers lack."""
    if isinstance(value, (str, bytes, int)) or value is str or value is bytes or value is int:
        return lambda *arguments, **keywords: call("call_method", value, name, arguments, keywords)
    return getattr(value, name)


def call(path, *arguments, **keywords):
    value, has_objects = _send(path, arguments, keywords)
    return _decode(value) if has_objects else value


def _send(path, arguments, keywords):
    return _host.library(path, _encode(arguments), _encode(keywords))


def _encode(value):
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, Object):
        return (_TAG, "object", value._handle)
    if isinstance(value, Function):
        return (_TAG, "function", value._path)
    if isinstance(value, dict):
        return {_encode(key): _encode(each) for key, each in value.items()}
    for kind in (tuple, set, frozenset):
        if isinstance(value, kind):
            return kind([_encode(item) for item in value])
    if is_lazy(value) or isinstance(value, list) or type(value).__name__.startswith("dict_"):
        return [_encode(item) for item in drain(value)]
    for name, function in _HASHES.items():
        if value == function:
            return name
    if type(_known(value)).__name__ == "Decimal":
        return value
    raise NotImplementedError(f"the sandbox does not support giving a {type(value).__name__} to this function")


def _decode(value):
    if isinstance(value, list):
        return [_decode(item) for item in value]
    if not isinstance(value, tuple):
        return value
    if not value or value[0] != _TAG:
        return tuple([_decode(item) for item in value])
    _, kind, state = value
    if kind == "record":
        return namedtuple(state[0], state[1])(*state[2])
    if kind == "iterator":
        return _read_iterator(state)
    return define(*kind)(_TAG, state)


def _read_iterator(state):
    handle, items = state[0], iter(state[1])

    def step():
        nonlocal handle, items
        item = next(items, _END)
        if item is _END and handle is not None:
            handle, more = _send("iterate", [(_TAG, "object", handle)], {})[0][2]
            items = iter(more)
            item = next(items, _END)
        return _decode(item)

    return Generator(step)


def is_foreign(value):
    """Whether only the host can compute with it. Here, a time in a zone has a fixed offset with the zone's name."""
    return isinstance(value, Object) or (isinstance(value, datetime.datetime) and value.tzname() in _zones)


def operate(name, left, right, natively):
    """An operator, by its name in the module `operator`."""
    if is_foreign(left) or is_foreign(right):
        return call("operate", name, left, right)
    return natively(left, right)


def is_in(item, items):
    return call("operate", "contains", items, item) if isinstance(items, Object) else _known(item) in _known(items)


def _holds_object(key):
    return isinstance(key, Object) or (isinstance(key, (tuple, list)) and any([_holds_object(each) for each in key]))  # noqa: C419


def _rank(keys):
    return call("rank", keys) if keys and _holds_object(keys[0]) else keys


_builtins.rankers.append(_rank)
