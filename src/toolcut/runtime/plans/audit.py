"""The row that a script leaves in the audit trail."""

import asyncio
import logging

from toolcut.common.errors import StoreError
from toolcut.common.jsontext import dumps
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
# A shorter one may be a part of any name, so it is only masked where it is a whole text.
_SHORTEST_BARE_SECRET = 8


def mask_script(call: Call, code: str, tally: Tally) -> str:
    """Code without the caller's credentials, the secrets that it has used, and whatever has the form of one."""
    spellings = {each for secret in tally.secrets for each in (secret, repr(secret)[1:-1], dumps(secret)[1:-1])}
    for secret in sorted(filter(None, spellings), key=len, reverse=True):
        for quote in ("",) if len(secret) >= _SHORTEST_BARE_SECRET else "\"'":
            code = code.replace(f"{quote}{secret}{quote}", f"{quote}{MASK}{quote}")
    for credentials in (call.credentials, *tally.credentials.values()):
        code = credentials.redactor.text(code)
    return Masker().mask_text(code)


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
        code=mask_script(call, code, tally) or None,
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
