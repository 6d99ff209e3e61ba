"""A description, in any protocol, as Operations."""

from toolcut.sources.reader import read_api

__all__ = ["read_api"]
