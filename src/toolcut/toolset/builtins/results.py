"""The built-ins that read stored results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolcut.model.tool import Tool

if TYPE_CHECKING:
    from toolcut.toolset import Toolset


def result_tools(toolset: Toolset) -> list[Tool]:
    return []


def needed_result_tools(shown: Sequence[Tool] | None) -> list[str]:
    """The names to list beside the `shown` tools; None stands for a catalog that is searched and not listed."""
    return []
