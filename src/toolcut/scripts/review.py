"""Finding out what a plan's writes would change, within bounds."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from toolcut.model.tool import HARMLESS
from toolcut.runtime.writes.current import Preview
from toolcut.runtime.writes.staging import call_digest
from toolcut.scripts.planning import Planned
from toolcut.scripts.prompt import Reviewed
from toolcut.scripts.reach import Tools
from toolcut.store import Store

_MOST_PREVIEWS = 200
_PREVIEWS_AT_ONCE = 8
_PREVIEW_SECONDS = 8


async def review_plan(tools: Tools, store: Store, planned: list[Planned]) -> list[Reviewed]:
    """Each write with its preview, and with any identical call whose outcome is unknown. The gravest are read first."""
    is_asked = any(each.step.level > HARMLESS for each in planned)
    readable = [at for at, each in enumerate(planned) if is_asked and _has_reader(tools, each)]
    # What a step with a reference acts on does not exist yet.
    wanted = sorted(
        (at for at in readable if not planned[at].step.has_references), key=lambda at: -planned[at].step.level
    )
    previews: dict[int, Preview | None] = {}
    slots = asyncio.Semaphore(_PREVIEWS_AT_ONCE)

    async def look(at: int) -> None:
        call = planned[at].call
        async with slots:
            previews[at] = await tools.executor_of(call.tool).current.preview(call)

    with suppress(TimeoutError):
        async with asyncio.timeout(_PREVIEW_SECONDS):
            await asyncio.gather(*map(look, wanted[:_MOST_PREVIEWS]))

    digests = [call_digest(each.call) for each in planned]
    unsettled = sorted(await store.ledger.find_unsettled(digests), key=lambda entry: entry.created_at)
    reviewed = []
    for at, (step, call) in enumerate(planned):
        preview, same = previews.get(at), [entry for entry in unsettled if entry.digest == digests[at]]
        step = replace(step, baseline=preview.baseline if preview else None, repeats=[entry.key for entry in same])
        was_skipped = at in readable and at not in previews
        reviewed.append(Reviewed(Planned(step, call), preview, was_skipped, same[-1].created_at if same else None))
    return reviewed


def _has_reader(tools: Tools, planned: Planned) -> bool:
    return tools.executor_of(planned.call.tool).current.find_reader(planned.call) is not None
