"""`load` and `Toolset`: descriptions, catalogs and the runtime, wired together."""

from toolcut.toolset.api import LoadedApi, LoadOptions, build_catalog
from toolcut.toolset.loading import list_options, load, load_apis, refuse_shared
from toolcut.toolset.settings import ToolsetSettings
from toolcut.toolset.toolset import Toolset

__all__ = [
    "LoadOptions",
    "LoadedApi",
    "Toolset",
    "ToolsetSettings",
    "build_catalog",
    "list_options",
    "load",
    "load_apis",
    "refuse_shared",
]
