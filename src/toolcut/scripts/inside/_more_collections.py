"""What `collections` lacks."""

__all__ = ["OrderedDict"]

OrderedDict = dict
