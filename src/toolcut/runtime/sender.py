"""Sending one request: credentials, pacing, retries and the deadline."""

import asyncio
import logging
import random
from itertools import count
from uuid import UUID

from toolcut.common.jsontext import digest
from toolcut.model.message import Payload, Request
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.tool import READ
from toolcut.runtime.call import Call
from toolcut.runtime.throttle import Throttle, rate_limited
from toolcut.wire.http import with_headers
from toolcut.wire.protocols import Transport, codec_for
from toolcut.wire.redirects import send_following

logger = logging.getLogger("toolcut")

_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.25, 8.0


class Sender:
    def __init__(self, settings: Settings, transport: Transport | None = None) -> None:
        self._settings = settings
        self._given_transport = transport
        self.transports: dict[str, Transport] = {}
        self._throttle = Throttle(settings.limits)

    async def send(self, call: Call, operation: Operation, request: Request, *, reads: bool = False) -> Payload:
        """The decoded reply, with credentials masked. Raises CallError.

        `reads` marks a follow-up that changes nothing whatever the tool's level, such as polling a job.
        """
        is_write = call.tool.level != READ and not reads
        header = operation.signature.idempotency_header or self._settings.idempotency_header
        has_key = bool(is_write and header and call.key)
        if has_key:
            request = with_headers(request, {header or "": str(UUID(digest(call.key)[:32], version=4))})
        in_doubt = False
        for attempt in count(1):
            try:
                payload = await self._attempt(call, operation, request)
                break
            except CallError as error:
                call.keys.redactor.error(error)
                if error.code == "RESPONSE_TOO_LARGE" and error.details.get("http_status", 500) < 300:
                    call.accepted |= not reads
                    raise
                # With a key, 409 means that the first attempt is still running, and 400 is its verdict, replayed.
                still_running = in_doubt and error.code == "CONFLICT"
                in_doubt = is_write and (error.maybe_processed or (in_doubt and error.code != "INVALID_ARGUMENT"))
                may_repeat = (error.retryable or still_running) and (has_key or not in_doubt)
                wait = self._backoff(call, error, attempt) if may_repeat else None
                if wait is None:
                    raise _final(call, operation, error, in_doubt) from None
                logger.info("%s: %s, attempt %d; again in %.2f s", call.tool.name, error.code, attempt, wait)
                await asyncio.sleep(wait)
        call.accepted |= not reads
        return payload

    async def close(self) -> None:
        for transport in self.transports.values():
            await transport.close()

    def transport(self, protocol: str) -> Transport:
        if protocol not in self.transports:
            self.transports[protocol] = self._given_transport or codec_for(protocol).transport(self._settings)
        return self.transports[protocol]

    async def _attempt(self, call: Call, operation: Operation, request: Request, *, may_renew: bool = True) -> Payload:
        """One try; and if the API refuses its token, which means that it did nothing, one more with a fresh token."""
        keys, transport = call.keys, self.transport(operation.protocol)
        authorize = None
        try:
            async with asyncio.timeout_at(call.deadline), self._throttle.slot():
                await self._throttle.turn(keys.fingerprint, call.deadline - asyncio.get_running_loop().time())
                authorize = await keys.authorizer(operation, self._given_transport)
                redactor = keys.redactor
                reply = await send_following(transport, operation, request, authorize, call.deadline, redactor.text)
            return codec_for(operation.protocol).decode(operation, redactor.reply(reply))
        except TimeoutError:
            message = f"No whole reply within {self._settings.limits.deadline:g} seconds."
            raise CallError("TIMEOUT", message, retryable=True, maybe_processed=authorize is not None) from None
        except CallError as error:
            is_refusal = error.code == "AUTH_FAILED" and not error.maybe_processed
            if not (may_renew and is_refusal and authorize and authorize.tokens):
                raise
            authorize.refused()
        return await self._attempt(call, operation, request, may_renew=False)

    def _backoff(self, call: Call, error: CallError, attempt: int) -> float | None:
        """Seconds until the next attempt, or None when there is no attempt or no time left."""
        jitter = min(_FIRST_BACKOFF * 2 ** min(attempt - 1, 10), _LONGEST_BACKOFF) * random.uniform(0.5, 1)
        wait = jitter if error.retry_after is None else error.retry_after + jitter / 4
        if asyncio.get_running_loop().time() + wait >= call.deadline:
            return None
        if attempt >= self._settings.limits.attempts:
            return None
        if error.code == "RATE_LIMITED":
            self._throttle.pause(call.keys.fingerprint, wait)
        return wait


def _final(call: Call, operation: Operation, error: CallError, in_doubt: bool) -> CallError:
    if in_doubt:
        message = f"The request was sent, but its outcome is not known. {error.message}"
        return CallError("OUTCOME_UNKNOWN", message, details=error.details, maybe_processed=True)
    if error.code == "RATE_LIMITED" and error.retry_after is not None:
        return rate_limited(error.message, error.retry_after, error.details)
    if error.code in ("AUTH_FAILED", "PERMISSION_DENIED"):
        error.remediation = call.keys.remediation(operation) or error.remediation
    return error
