"""Rules about operationIds, and about what loading reported."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from toolcut.authoring.lint.subject import Subject
from toolcut.authoring.lint.verdict import Finding, finding
from toolcut.common.casing import split_words
from toolcut.conventions.verbs import METHOD_VERBS
from toolcut.model.operation import Operation
from toolcut.toolset import LoadedApi

_MACHINE_MADE = re.compile(
    r"[0-9a-f]{8}-?[0-9a-f]{4}|[{}]|Using(GET|POST|PUT|PATCH|DELETE)|_(get|post|put|patch)_?\d+$"
)
_FILLER = re.compile(r"\d+|(op|operation|endpoint|method|handler|api|call|get|post|put|patch|delete|v)\d*")
_OVERLAY_FIX = "`toolcut lint --overlay FILE` writes an id that keeps the tool's name."


def check_operations(loaded: LoadedApi, subjects: Sequence[Subject]) -> Iterator[Finding]:
    for problem in (*loaded.api.problems, *loaded.catalog.problems):
        is_lost = problem.severity == "error" and (problem in loaded.catalog.problems or loaded.settings.tools is None)
        if problem.code != "left-out":
            fix = "Mend the description there, or patch it with an Overlay under `overlays`."
            yield finding("broken-operation" if is_lost else "load-problem", problem.place, problem.message, fix)
    uses = Counter(operation.id for operation in loaded.api.operations)
    for subject in subjects:
        for operation in (tool.operation for tool in subject.senders):
            # In the other protocols, an operation's name is part of the call.
            if operation and operation.protocol == "http" and (fault := _id_fault(operation, uses[operation.id])):
                yield finding(fault[0], operation.place, fault[1], fault[2], subject.name)


def _id_fault(operation: Operation, uses: int) -> tuple[str, str, str] | None:
    if not operation.id:
        return "missing-operation-id", f"{operation.route} has no operationId.", _OVERLAY_FIX
    if uses > 1:
        return "duplicate-operation-id", f"{uses} operations have the id '{operation.id}'.", _OVERLAY_FIX
    if _is_unreadable(operation.id, operation):
        fix = "Give it a verb and a noun, such as cancelOrder."
        return "unreadable-operation-id", f"'{operation.id}' looks machine-made.", fix
    return None


def _is_unreadable(identifier: str, operation: Operation) -> bool:
    words, path = split_words(identifier), split_words(operation.path)
    # Frameworks join the function's name, the path and the method.
    is_joined = len(words) > len(path) + 1 > 2 and words[-len(path) - 1 : -1] == path and words[-1] in METHOD_VERBS
    is_blank = all(map(_FILLER.fullmatch, words)) and (len(words) < 2 or not identifier.replace("_", "").isalpha())
    return bool(_MACHINE_MADE.search(identifier)) or is_joined or is_blank
