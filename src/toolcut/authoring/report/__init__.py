"""One self-contained HTML page about a toolset."""

from toolcut.authoring.report.builder import Report, report

__all__ = ["Report", "report"]
