"""The row that a script leaves in the audit trail."""

import asyncio
import logging
from collections.abc import Collection

from toolcut.common.errors import StoreError
from toolcut.common.marks import MASK
from toolcut.model.tool import READ
from toolcut.runtime.call import Call
from toolcut.runtime.plans.sending import Apis
from toolcut.runtime.plans.traffic import Tally
from toolcut.runtime.shaping.mask import Masker
from toolcut.store.runs import SCRIPT_EVENT, Event, Run, new_id

logger = logging.getLogger("toolcut")

# After this long the script answers, and its row follows when the store does.
_LONGEST_WAIT = 1.0


def mask_script(call: Call, code: str, secrets: Collection[str]) -> str:
    """Code without the caller's credentials, these `secrets`, and whatever has the form of one."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        code = code.replace(secret, MASK)
    return Masker().mask_text(call.credentials.redactor.text(code))


async def log_script(apis: Apis, call: Call, tally: Tally, run: Run | None, code: str) -> None:
    """`run` is the one that the script has staged or applied. A store that is down must not stop a read."""
    event = Event(
        at=apis.store.clock.time(),
        key=run.root if run else new_id("k", 16),
        event=SCRIPT_EVENT,
        tool=call.tool.name,
        level=run.level if run else READ,
        caller=call.caller.name,
        actor="",
        channel="",
        note=_describe(tally),
        code=mask_script(call, code, tally.secrets) or None,
    )
    await asyncio.wait([apis.in_flight.detach(_store(apis, event))], timeout=_LONGEST_WAIT)


async def _store(apis: Apis, event: Event) -> None:
    try:
        await apis.store.ledger.log(event)
    except StoreError as error:
        logger.warning("%s has left no audit row: %s", event.tool, error)


def _describe(tally: Tally) -> str:
    if not tally.reads:
        return "no reads"
    reads = ", ".join(f"{count} x {tool}" for tool, count in tally.reads.items())
    sent = ", ".join(f"{size} bytes to {api.removesuffix('_') or 'the API'}" for api, size in tally.sent.items())
    return f"read {reads}; sent {sent}"
