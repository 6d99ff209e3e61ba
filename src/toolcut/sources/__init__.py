"""A description, in any protocol, as Operations."""

from toolcut.sources.formats import read_api

__all__ = ["read_api"]
