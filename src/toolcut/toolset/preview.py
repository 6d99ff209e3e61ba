"""`preview(toolset, name, arguments)`, for a host that asks a person before it calls."""

from toolcut.toolset.toolset import Toolset

preview = Toolset.preview
