"""`load` and `Toolset`: descriptions, catalogs and the runtime, wired together."""

from toolcut.toolset.toolset import Toolset, load

__all__ = ["Toolset", "load"]
