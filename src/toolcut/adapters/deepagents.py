"""A toolset as the `tools` and `interrupt_on` of `create_deep_agent`."""

from typing import Any

from toolcut.adapters.framework import ContextSource
from toolcut.adapters.langchain import interrupt_on, tools
from toolcut.common.errors import ToolcutError
from toolcut.toolset import Toolset

_ITS_OWN_TOOLS = frozenset(
    {"ls", "read_file", "write_file", "edit_file", "delete", "glob", "grep", "execute", "task", "write_todos"}
)


def options(toolset: Toolset, *, context: ContextSource = None, strict: bool = False) -> dict[str, Any]:
    """Keyword arguments for `create_deep_agent`, which also needs a checkpointer in order to resume."""
    if taken := [tool.name for tool in toolset.listed if tool.name in _ITS_OWN_TOOLS]:
        raise ToolcutError(f"DeepAgents has its own tool named '{taken[0]}'; rename yours, or set `prefix`")
    return {
        "tools": tools(toolset, context=context, strict=strict),
        "interrupt_on": interrupt_on(toolset, context=context),
    }
