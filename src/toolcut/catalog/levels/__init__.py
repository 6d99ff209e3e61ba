"""How much harm an operation can do, inferred from its name, path and summary. Inference leans to caution."""

from collections.abc import Set
from operator import itemgetter

from msgspec.structs import replace

from toolcut.catalog.levels.acting_reads import find_action
from toolcut.catalog.levels.evidence import gather_evidence, shared_summaries
from toolcut.catalog.levels.reading_writes import is_aws_action, why_only_reads
from toolcut.catalog.levels.writes import UNRECOGNIZED, rate_write
from toolcut.model.operation import Operation
from toolcut.model.tool import CHANGE, READ, SENSITIVE

__all__ = ["UNRECOGNIZED", "infer_level", "shared_summaries"]

_APPROVAL_FLAGS = ("x-agent-requires-approval", "x-openai-isConsequential")


def infer_level(operation: Operation, shared: Set[str] = frozenset()) -> tuple[int, str]:
    """The level, and the reason for it. Never reads the operation's inputs, which would be slow.

    `shared` is what `shared_summaries` gives for the operation's API.
    """
    is_promised_read = operation.read_only and not is_aws_action(operation)
    level, reason = _rate_read(operation, shared) if is_promised_read else _rate_other(operation, shared)
    # An operation from a .graphql file has whatever name its author chose, so the fields that it calls count too.
    if operation.called_fields and reason == UNRECOGNIZED:
        level = READ
    for name in operation.called_fields:
        called = replace(operation, id=name, route=name, summary="", description="", called_fields=())
        level, reason = max((level, reason), infer_level(called), key=itemgetter(0))
    if level < SENSITIVE and operation.extensions:
        for flag in _APPROVAL_FLAGS:
            if operation.extensions.get(flag) is True:
                return SENSITIVE, f"the description sets {flag}"
    return level, reason


def _rate_read(operation: Operation, shared: Set[str]) -> tuple[int, str]:
    action = None if operation.method in ("HEAD", "OPTIONS") else find_action(operation, shared)
    if not action:
        return READ, "it only reads"
    level, reason = rate_write(operation, gather_evidence(operation, shared), action.verb)
    if level == CHANGE or reason == UNRECOGNIZED:
        reason = f"its {action.place} says '{action.verb}', so it is no read"
    return level, reason


def _rate_other(operation: Operation, shared: Set[str]) -> tuple[int, str]:
    evidence = gather_evidence(operation, shared)
    if reason := why_only_reads(operation, evidence):
        return READ, reason
    return rate_write(operation, evidence)
