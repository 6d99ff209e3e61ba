"""How much harm an operation can do, inferred from its description. Inference leans to caution."""

from toolcut.model.operation import Operation
from toolcut.model.tool import CHANGE, IRREVERSIBLE, READ, SENSITIVE


def infer_level(operation: Operation) -> tuple[int, str]:
    """The level, and the reason for it."""
    if operation.method == "DELETE":
        return IRREVERSIBLE, "DELETE cannot be undone"
    if any(operation.extensions.get(key) is True for key in ("x-agent-requires-approval", "x-openai-isConsequential")):
        return SENSITIVE, "the description asks for approval"
    return (READ, "it only reads") if operation.read_only else (CHANGE, "a write that nobody has reviewed")
