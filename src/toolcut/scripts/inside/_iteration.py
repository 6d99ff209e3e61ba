"""Lazy iterators. `generators.py` makes a script use them.

The sandbox cannot call the host from `__next__`, so loops get their items from `take`, which is a plain method.
"""

from itertools import repeat, takewhile


class _Mark:
    pass


_END = _Mark()
"""What `take` gives when nothing is left."""
_PULL = _Mark()
"""What a `for` loop is given in place of an item that it has to `take`."""


class Generator:
    """`step` gives the next item, or _END."""

    def __init__(self, step):
        self.step = step

    def take(self):
        step, self.step = self.step, None  # An error ends it.
        item = _END if step is None else step()
        if item is not _END:
            self.step = step
        return item

    def __iter__(self):
        return self

    def __next__(self):
        item = self.take()
        if item is _END:
            raise StopIteration
        return item


class AsyncGenerator:
    def __init__(self, step):
        self.step = step

    async def take(self):
        step, self.step = self.step, None
        item = _END if step is None else await step()
        if item is not _END:
            self.step = step
        return item


class Iterable:
    """The base of objects whose items only `iterate` can get."""


def _opened(items):
    return items.iterate() if isinstance(items, Iterable) else items


def taker(items):
    """A function that gives the next of `items`, or _END."""
    items = _opened(items)
    if isinstance(items, Generator):
        return items.take
    iterator = iter(items)
    return lambda: next(iterator, _END)


def is_lazy(items):
    return isinstance(items, (Generator, Iterable))


def drain(items):
    """`items`, for code that uses them all."""
    if not is_lazy(items):
        return items
    take, taken = taker(items), []
    while (item := take()) is not _END:
        taken.append(item)
    return taken


class _Loop:
    """What a loop goes over in place of a generator."""

    def __init__(self, generator):
        self.generator = generator
        self.take = generator.take

    def __iter__(self):
        return takewhile(lambda _: self.generator.step is not None, repeat(_PULL))


def loop(items):
    return _Loop(_opened(items)) if is_lazy(items) else items


async def async_generator(items):
    """`async for` may also go over what a tool lists."""
    if isinstance(items, AsyncGenerator):
        return items
    take = taker(items if isinstance(items, list) else await items)

    async def step():
        return take()

    return AsyncGenerator(step)


async def async_loop(items):
    return _Loop(await async_generator(items))


def parts(items):
    """For a comprehension: functions that each give some of `items`."""
    if not is_lazy(items):
        return [lambda: items]
    source = loop(items)
    return map(lambda _: lambda: _listed(source.take()), source)  # noqa: C417


async def async_parts(items):
    source = await async_loop(items)

    async def take():
        return _listed(await source.take())

    return map(lambda _: take, source)  # noqa: C417


def _listed(item):
    return [] if item is _END else [item]


def select(items, make):
    """A generator expression. `make` gives a list of what an item becomes, which is empty if it is left out."""
    take = taker(items)

    def step():
        while (item := take()) is not _END:
            if made := make(item):
                return made[0]
        return _END

    return Generator(step)


def finds(items, make):
    """Whether `select` would give anything."""
    if is_lazy(items):
        return select(items, make).take() is not _END
    for item in items:  # noqa: SIM110
        if make(item):
            return True
    return False


def flatten(groups):
    """The items of each of `groups`, for a generator expression with several loops."""
    take = taker(())

    def step():
        nonlocal take
        while (item := take()) is _END:
            group = groups.take()
            if group is _END:
                break
            take = group.take
        return item

    return Generator(step)
