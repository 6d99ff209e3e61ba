"""Sending one request: credentials, pacing, retries and the deadline."""

import asyncio
import logging
import math
import random
from contextlib import nullcontext
from email.utils import formatdate
from functools import partial
from uuid import UUID

from toolcut.common.clock import Clock
from toolcut.common.intake import LimitedIntake
from toolcut.common.jsontext import digest
from toolcut.common.offload import offload
from toolcut.conventions.ids import REPEATABILITY_ID, REPEATABILITY_TIME
from toolcut.model.message import Payload, Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.related import Related
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.runtime.call import Call
from toolcut.runtime.sending.etags import EntityTags, explain_weak_tag
from toolcut.runtime.sending.outcome import check_outcome
from toolcut.runtime.sending.throttle import Throttle, rate_limited
from toolcut.runtime.sending.transports import Transports
from toolcut.wire.auth.authorizer import Authorizer
from toolcut.wire.auth.redaction import Redactor
from toolcut.wire.content import with_utf8_text
from toolcut.wire.protocols import codec_for
from toolcut.wire.redirects import send_following

logger = logging.getLogger("toolcut")

_FIRST_BACKOFF = 0.25
_LONGEST_BACKOFF = 8.0


class Sender:
    """The send stage of one API. Its methods give the decoded reply with credentials masked, or raise CallError."""

    def __init__(self, settings: Settings, transports: Transports, related: Related, clock: Clock) -> None:
        self._settings = settings
        self._transports = transports
        self._clock = clock
        self._throttle = Throttle(settings.limits, clock)
        self._tags = EntityTags(related)
        self.last_write_at = 0.0
        """A list that was read before this may have changed."""

    async def send(self, call: Call, request: Request) -> Payload:
        """Send a request of the call's own operation."""
        operation = _operation_of(call)
        header = operation.signature.idempotency_header or self._settings.idempotency_header
        has_key = False
        if call.writes and header and call.write_key:
            request = _with_idempotency_key(request, header, call.write_key, call.keyed_at or self._clock.time())
            has_key = True
        request = self._tags.prepare(call, request)
        try:
            payload = await self._retry(call, request, is_write=call.writes, has_key=has_key)
            if self._tags.notice_compression(call, request, payload.reply):
                payload = await self._retry(call, self._tags.prepare(call, request), is_write=False, has_key=False)
        except CallError as error:
            raise explain_weak_tag(error, request) from None
        finally:
            if call.writes:
                self.last_write_at = self._clock.time()
        check = partial(check_outcome, call, operation, payload, self._settings.results.failure)
        return await offload(len(payload.reply.body), check)

    async def get(self, call: Call, url: str) -> Payload:
        """Read a URL that a reply gave, such as a job's. That changes nothing, whatever the tool's level."""
        request = Request("GET", url, {"Accept": "application/json, */*"})
        return await self._retry(call, request, is_write=False, has_key=False)

    async def _retry(self, call: Call, request: Request, *, is_write: bool, has_key: bool) -> Payload:
        """A write that may have taken effect is sent again only with an idempotency key."""
        may_have_run = False
        attempt = 1
        while True:
            try:
                # A write's reply is read at once, since losing it would leave the outcome unknown.
                with nullcontext() if is_write else LimitedIntake():
                    return await self._attempt(call, request)
            except CallError as raised:
                error = call.credentials.redactor.error(raised)
            if error.follows_success:
                raise error
            # With a key, 409 means that the first attempt is still running, and 400 is its verdict, replayed.
            is_still_running = may_have_run and error.code == "CONFLICT"
            is_unsettled = may_have_run and error.code != "INVALID_ARGUMENT"
            may_have_run = is_write and (error.maybe_processed or is_unsettled)
            may_repeat = (error.retryable or is_still_running) and (has_key or not may_have_run)
            wait = self._backoff(call, error, attempt) if may_repeat else None
            if wait is None:
                raise _unknown_outcome(error) if may_have_run else _with_remediation(call, error)
            logger.info("%s: %s, attempt %d; again in %.2f s", call.tool.name, error.code, attempt, wait)
            await self._clock.sleep(wait)
            if is_write and call.before_retry and not may_have_run:
                await call.before_retry()
            attempt += 1

    async def _attempt(self, call: Call, request: Request, *, may_renew: bool = True) -> Payload:
        """One try; and if the API refuses its token or session, and so did nothing, one more with a fresh one."""
        operation, credentials = _operation_of(call), call.credentials
        authorizer = None
        try:
            async with asyncio.timeout_at(call.deadline), self._throttle.slot():
                await self._throttle.wait_turn(credentials.fingerprint, _seconds_left(call))
                authorizer = await credentials.authorizer(operation, self._transports.given, self._transports.signer)
                reply = await self._exchange(call, request, authorizer)
            # Only now are all the secrets known, since a reply may set a new cookie.
            decode = partial(_decode, operation, reply, credentials.redactor_for(authorizer))
            return await offload(len(reply.body), decode, None if call.writes else call.deadline)
        except TimeoutError:
            message = f"No whole reply within {self._settings.limits.deadline:g} seconds."
            raise CallError("TIMEOUT", message, retryable=True, maybe_processed=authorizer is not None) from None
        except CallError as error:
            if authorizer is None:
                raise
            if not (may_renew and authorizer.discard_refused(error)):
                raise credentials.redactor_for(authorizer).error(error) from None
        return await self._attempt(call, request, may_renew=False)

    async def _exchange(self, call: Call, request: Request, authorizer: Authorizer) -> Reply:
        """The last reply after redirects."""
        operation, credentials = _operation_of(call), call.credentials
        return await send_following(
            self._transports.get(operation.protocol),
            operation,
            request,
            authorizer.sign,
            call.deadline,
            scrub=lambda url: credentials.redactor_for(authorizer).text(url),
            observe=authorizer.observe,
        )

    def _backoff(self, call: Call, error: CallError, attempt: int) -> float | None:
        """Seconds until the next attempt, or None when there is no attempt or no time left."""
        jitter = min(_FIRST_BACKOFF * 2 ** min(attempt - 1, 10), _LONGEST_BACKOFF) * random.uniform(0.5, 1)
        wait = jitter if error.retry_after is None else error.retry_after + jitter / 4
        if wait >= _seconds_left(call) or attempt >= self._settings.limits.attempts:
            return None
        if error.code == "RATE_LIMITED":
            self._throttle.pause(call.credentials.fingerprint, wait)
        return wait


def _decode(operation: Operation, reply: Reply, redactor: Redactor) -> Payload:
    return codec_for(operation.protocol).decode(operation, redactor.reply(with_utf8_text(reply)))


def _with_idempotency_key(request: Request, header: str, seed: str, first_sent: float) -> Request:
    headers = {header: str(UUID(digest(seed)[:32], version=4))}
    if header.lower() == REPEATABILITY_ID:  # A server ignores it without the other.
        headers[REPEATABILITY_TIME] = formatdate(first_sent, usegmt=True)
    return request.with_headers(headers)


def _operation_of(call: Call) -> Operation:
    operation = call.tool.operation
    assert operation is not None
    return operation


def _seconds_left(call: Call) -> float:
    return call.deadline - asyncio.get_running_loop().time()


def _unknown_outcome(error: CallError) -> CallError:
    message = f"The request was sent, but its outcome is not known. {error.message}"
    wait = {"retry_after_seconds": math.ceil(error.retry_after)} if error.retry_after else {}
    return CallError(
        "OUTCOME_UNKNOWN", message, details=error.details | wait, maybe_processed=True, http_status=error.http_status
    )


def _with_remediation(call: Call, error: CallError) -> CallError:
    if error.code == "RATE_LIMITED" and error.retry_after is not None:
        return rate_limited(error, error.retry_after)
    if error.retry_after:
        return error.with_details(retry_after_seconds=math.ceil(error.retry_after))
    # A failed sign-in has named its own fix already.
    has_stock_remediation = error.remediation == CallError(error.code, "").remediation
    if error.code in ("AUTH_FAILED", "PERMISSION_DENIED") and has_stock_remediation:
        remediation = call.credentials.remediation(_operation_of(call), error)
        return error.replace(remediation=remediation or error.remediation)
    return error
