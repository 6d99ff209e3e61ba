"""toolcut.yaml as data, a module for each section."""

from toolcut.model.settings.root import FORMAT_VERSION, Filter, Limits, Settings
from toolcut.model.settings.tools import ArgumentSettings, ToolSettings

__all__ = ["FORMAT_VERSION", "ArgumentSettings", "Filter", "Limits", "Settings", "ToolSettings"]
