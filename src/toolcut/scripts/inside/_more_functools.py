"""What `functools` lacks."""

__all__ = ["wraps"]


def wraps(wrapped):
    """A function has no name or docstring here, so there is nothing to copy."""
    return lambda wrapper: wrapper
