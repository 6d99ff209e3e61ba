"""A Toolset as an MCP server."""

from importlib.metadata import version

from toolcut.common.errors import ToolcutError

if int(version("mcp").partition(".")[0]) < 2:
    raise ToolcutError(
        f"serving MCP needs the mcp package 2.x, but {version('mcp')} is installed (CrewAI pins 1.x); "
        "run `toolcut serve` from an environment of its own"
    )

from toolcut.adapters.mcp.app import HttpApp
from toolcut.adapters.mcp.listener import serve_http
from toolcut.adapters.mcp.server import ToolServer
from toolcut.adapters.mcp.stdio import serve_stdio

__all__ = ["HttpApp", "ToolServer", "serve_http", "serve_stdio"]
