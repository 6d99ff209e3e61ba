"""`load` and `Toolset`: descriptions, catalogs and the runtime, wired together."""

from toolcut.toolset.api import LoadedApi, LoadOptions
from toolcut.toolset.loading import list_options, load, load_apis, refuse_shared
from toolcut.toolset.settings import ToolsetSettings
from toolcut.toolset.toolset import Toolset

__all__ = [
    "LoadOptions",
    "LoadedApi",
    "Toolset",
    "ToolsetSettings",
    "list_options",
    "load",
    "load_apis",
    "refuse_shared",
]
