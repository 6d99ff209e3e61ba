"""Turn an HTTP API into a few safe, lean tools for an LLM agent."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from toolcut.common.version import VERSION

if TYPE_CHECKING:
    from toolcut.common.errors import ToolcutError
    from toolcut.model.decisions import Decision
    from toolcut.model.message import Reply, Request
    from toolcut.model.problem import Problem
    from toolcut.model.result import CallError, Result
    from toolcut.model.staged import Staged
    from toolcut.model.tool import Tool
    from toolcut.toolset import Toolset, load
    from toolcut.toolset.client import Client
    from toolcut.wire.protocols import Signer, Transport

__version__ = VERSION
__all__ = [
    "CallError",
    "Client",
    "Decision",
    "Problem",
    "Reply",
    "Request",
    "Result",
    "Signer",
    "Staged",
    "Tool",
    "ToolcutError",
    "Toolset",
    "Transport",
    "load",
]

# Imported on first use, so that `toolcut --help` pays for none of them.
_HOMES = {
    "CallError": "model.result",
    "Client": "toolset.client",
    "Decision": "model.decisions",
    "Problem": "model.problem",
    "Reply": "model.message",
    "Request": "model.message",
    "Result": "model.result",
    "Signer": "wire.protocols",
    "Staged": "model.staged",
    "Tool": "model.tool",
    "ToolcutError": "common.errors",
    "Toolset": "toolset",
    "Transport": "wire.protocols",
    "load": "toolset",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'toolcut' has no attribute {name!r}")

    return getattr(import_module(f"toolcut.{_HOMES[name]}"), name)
