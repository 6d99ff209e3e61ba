"""The built-ins that stand in for a catalog too large to list."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolcut.model.tool import Tool

if TYPE_CHECKING:
    from toolcut.toolset import Toolset


def search_tools(toolset: Toolset) -> list[Tool]:
    return []


def search(toolset: Toolset, query: str, limit: int) -> list[Tool]:
    return []
