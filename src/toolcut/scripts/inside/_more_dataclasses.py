"""What `dataclasses` lacks."""

__all__ = ["asdict", "replace"]


def asdict(record):
    return {name: _copy(getattr(record, name)) for name in type(record).__dataclass_fields__}


def _copy(value):
    if hasattr(type(value), "__dataclass_fields__"):
        return asdict(value)
    if isinstance(value, dict):
        return {key: _copy(each) for key, each in value.items()}
    return type(value)([_copy(item) for item in value]) if type(value) in (list, tuple, set) else value


def replace(record, **changes):
    return type(record)(**{name: getattr(record, name) for name in type(record).__dataclass_fields__} | changes)
