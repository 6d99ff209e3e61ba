"""A Toolset as an MCP server."""

import re
from importlib.metadata import version

from toolcut.common.errors import ToolcutError

if [int(part) for part in re.findall(r"\d+", version("mcp"))] < [2, 4]:
    raise ToolcutError(
        f"serving MCP needs the mcp package 2.4 or later, but {version('mcp')} is installed; upgrade it, or if "
        "CrewAI pins it, run `toolcut serve` and `toolcut demo` from an environment of their own"
    )

from toolcut.adapters.mcp.app import HttpApp
from toolcut.adapters.mcp.listener import serve_http
from toolcut.adapters.mcp.server import ToolServer
from toolcut.adapters.mcp.stdio import serve_stdio

__all__ = ["HttpApp", "ToolServer", "serve_http", "serve_stdio"]
