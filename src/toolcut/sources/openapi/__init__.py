"""Swagger 2.0 and OpenAPI 3.0 to 3.2 as Operations."""

from toolcut.sources.openapi.reader import read_openapi

__all__ = ["read_openapi"]
