"""Recording the writes that a run wants and may not send."""

from typing import Any, NamedTuple

from toolcut.common.casing import snake_case
from toolcut.common.errors import did_you_mean
from toolcut.common.jsontext import digest
from toolcut.model.result import CallError
from toolcut.runtime.call import Call
from toolcut.runtime.shaping.declared import declared_entity
from toolcut.runtime.writes.staging import call_digest, tool_digest
from toolcut.scripts.records import Step
from toolcut.scripts.related import acts_on_same
from toolcut.scripts.values import Reference


class Planned(NamedTuple):
    step: Step
    call: Call
    """Bound, with a text such as `<step 1.id>` in place of each reference."""


def digest_step(call: Call, *, has_references: bool) -> str:
    """What a later call must have in common with a planned one, beside its arguments."""
    return digest(tool_digest(call.tool), call.owner if has_references else call_digest(call))


def plan_write(
    name: str, arguments: dict[str, Any], call: Call, has_references: bool, earlier: list[Planned]
) -> Planned:
    step = Step(
        name,
        arguments,
        digest_step(call, has_references=has_references),
        call.level,
        has_references,
        follows_related=any(acts_on_same(each.call, call) for each in earlier),
    )
    return Planned(step, call)


def check_reference(reference: Reference, earlier: list[Planned]) -> None:
    """Raises CallError for a misspelt key of a result, which would otherwise show only after that write is sent."""
    tool, key = earlier[reference.step - 1].call.tool, (reference.path or [0])[0]
    declared = declared_entity(tool, ())
    known = [*declared.keys(), *map(snake_case, declared.keys())]
    if isinstance(key, str) and key not in known and (hint := did_you_mean(key, known)):
        raise CallError("INVALID_ARGUMENT", f"The result of {tool.name} has no key {key}.{hint}")
