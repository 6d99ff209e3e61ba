"""Finding tools by what they are for. It needs no model, and knows English but no particular API."""

from toolcut.catalog.search.search import Search

__all__ = ["Search"]
