"""Operations and settings as Tools."""

from toolcut.catalog.catalog import Catalog

__all__ = ["Catalog"]
