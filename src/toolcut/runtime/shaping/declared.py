"""What a tool's description declares of its replies."""

from functools import lru_cache

from toolcut.common.paths import FieldPath
from toolcut.model.tool import RunSteps, Tool
from toolcut.schema.replies import UNDECLARED, Declared


def declared_entity(tool: Tool, path: FieldPath) -> Declared:
    """The keys of the entities that the tool's replies have at `path`."""
    declared = _declared_reply(tool).at(path)
    return declared.inside("node") if path[-1:] == ("edges",) and "node" in declared else declared


@lru_cache(maxsize=1024)
def _declared_reply(tool: Tool) -> Declared:
    if isinstance(tool.action, RunSteps) and not tool.settings.result:
        last = list(tool.members.values())[-1]
        paging = last.bindings.reply_plan.paging
        return declared_entity(last, (paging and paging.items) or ())
    operation = tool.operation
    if operation is None or operation.output.schema is None:
        return UNDECLARED
    return Declared(operation.output.schema, operation.definitions)
