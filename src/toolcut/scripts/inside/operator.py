"""The part of `operator` that keys and `reduce` use."""


def itemgetter(*keys):
    return lambda item: item[keys[0]] if len(keys) == 1 else tuple([item[key] for key in keys])


def attrgetter(*paths):
    return lambda item: _follow(item, paths[0]) if len(paths) == 1 else tuple([_follow(item, path) for path in paths])


def _follow(value, path):
    for name in path.split("."):
        value = getattr(value, name)
    return value


def getitem(holder, key):
    return holder[key]


def add(left, right):
    return left + right


def mul(left, right):
    return left * right


def or_(left, right):
    return left | right


def and_(left, right):
    return left & right
