"""Judging a description, its tools and their catalog, or a tool list that was written elsewhere."""

from toolcut.authoring.lint.linter import lint
from toolcut.authoring.lint.verdict import Finding, ToolScore, Verdict

__all__ = ["Finding", "ToolScore", "Verdict", "lint"]
