"""Built-ins that are lazy where Python's are, and whose callbacks may call the host."""

import itertools

from _iteration import _END, Generator, drain, is_lazy, select, taker

_all, _any, _map, _max, _min, _next = all, any, map, max, min, next
_reversed, _sorted, _zip = reversed, sorted, zip
_CALLABLE_TYPES = ("function", "builtin_function_or_method", "method", "type", "partial")

rankers = []
"""Functions that turn a list of keys into keys that the sandbox can compare."""


def map(function, *iterables):
    return select(zip(*iterables), lambda items: [function(*items)])


def filter(function, items):
    return select(items, lambda item: [item] if (item if function is None else function(item)) else [])


def zip(*iterables, strict=False):
    if not iterables:
        return iter(())
    if not strict and not _any([is_lazy(each) for each in iterables]):
        return _map(lambda *items: items, *iterables)
    takers = [taker(each) for each in iterables]

    def step():
        items = []
        for take in takers:
            item = take()
            if item is _END:
                return _end_zip(takers, len(items)) if strict else _END
            items.append(item)
        return tuple(items)

    return Generator(step)


def _end_zip(takers, ended):
    if ended:
        raise ValueError(f"zip() argument {ended + 1} is shorter than {_name_arguments(ended)}")
    for at in range(1, len(takers)):
        if takers[at]() is not _END:
            raise ValueError(f"zip() argument {at + 1} is longer than {_name_arguments(at)}")
    return _END


def _name_arguments(count):
    return "argument 1" if count == 1 else f"arguments 1-{count}"


def enumerate(iterable, start=0):
    return zip(itertools.count(start), iterable)


def reversed(items):
    if not isinstance(items, list):
        return iter(_reversed(items))
    places = itertools.takewhile(lambda at: at < len(items), range(len(items) - 1, -1, -1))
    return _map(lambda at: items[at], places)


def next(iterator, *default):
    if not isinstance(iterator, Generator):
        return _next(iterator, *default)
    item = iterator.take()
    return _next(iter(()), *default) if item is _END else item


def any(items):
    if not is_lazy(items):
        return _any(items)
    take = taker(items)
    while (item := take()) is not _END:
        if item:
            return True
    return False


def all(items):
    if not is_lazy(items):
        return _all(items)
    take = taker(items)
    while (item := take()) is not _END:
        if not item:
            return False
    return True


def _list_keys(items, key):
    keys = items if key is None else [key(item) for item in items]
    for rank in rankers:
        keys = rank(keys)
    return keys


def sorted(iterable, key=None, reverse=False):
    items = list(drain(iterable))
    if key is None and not rankers:
        return _sorted(items, reverse=reverse)
    keys = _list_keys(items, key)
    return [items[at] for at in _sorted(range(len(items)), key=lambda at: keys[at], reverse=reverse)]


def sort(items, **options):
    if not isinstance(items, list):
        return items.sort(**options)
    items[:] = sorted(items, **options)
    return None


def _choose(choose, values, key, default):
    items = list(drain(values[0]) if len(values) == 1 else values)
    if not items or (key is None and not rankers):
        return choose(items, **default)
    keys = _list_keys(items, key)
    return items[choose(range(len(items)), key=lambda at: keys[at])]


def min(*values, key=None, **default):
    return _choose(_min, values, key, default)


def max(*values, key=None, **default):
    return _choose(_max, values, key, default)


def callable(value):
    return type(value).__name__ in _CALLABLE_TYPES or hasattr(type(value), "__call__")  # noqa: B004


def delete(holder, key):
    """`del holder[key]`"""
    if not isinstance(key, slice):
        if type(holder).__name__ == "deque":
            rest = list(holder)
            rest.pop(key)
            holder.clear()
            holder.extend(rest)
        elif type(holder).__name__ == "Counter":
            holder.pop(key, None)
        else:
            holder.pop(key)
        return
    for at in _sorted(range(len(holder))[key], reverse=True):
        holder.pop(at)
