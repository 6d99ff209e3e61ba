"""gRPC calls whose bodies are JSON on this side, so that they are stored, shown and redacted like any other."""

import asyncio
import json
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf.json_format import SerializeToJsonError
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from toolcut.common import jsontext
from toolcut.common.per_loop import PerLoop
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.wire.grpc.channels import Channels, metadata_of, target_of
from toolcut.wire.grpc.mapping import from_json, to_json

_CONNECT_SECONDS = 10
_STATE = grpc.ChannelConnectivity

Open = dict[tuple[str, bool], grpc.aio.Channel]


class GrpcTransport:
    """A reply's body is `{"value": ...}`, `{"error": {"status", "message", "details"}}`, or for a stream both."""

    def __init__(self, settings: Settings) -> None:
        self._channels = Channels(settings.tls, settings.limits.response_bytes)
        self._streams = settings.grpc
        self._largest_reply = settings.limits.response_bytes
        self._open: PerLoop[Open] = PerLoop(dict, _close_all)

    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        assert operation and request.body
        method = operation.detail.method
        content = from_json(json.loads(request.body), method.input_type).SerializeToString()
        metadata = metadata_of(request.headers)
        channel = await self._connected(request.url, deadline)
        start: Any = channel.unary_stream if method.server_streaming else channel.unary_unary
        seconds = deadline - asyncio.get_running_loop().time()
        call = start(operation.path)(content, timeout=seconds, metadata=metadata)
        received: list[bytes] = []
        outcome: dict[str, Any] = {}
        cut_short = False
        try:
            if method.server_streaming:
                cut_short = await self._read_stream(call, received, seconds)
            else:
                received.append(await call)
        except grpc.aio.AioRpcError as error:
            outcome["error"] = _status(error, method.output_type.file.pool)
        finally:
            call.cancel()
        if received or not outcome:
            values = _decoded(received, method.output_type)
            outcome["value"] = values if method.server_streaming else values[0]
        return Reply(200, {"content-type": "application/json"}, jsontext.encode(outcome), request.url, cut_short)

    async def close(self) -> None:
        await self._open.close()

    async def _connected(self, url: str, deadline: float) -> grpc.aio.Channel:
        """UNAVAILABLE does not say whether a call left, so a connection is made first, when nothing can have."""
        channels, target = self._open.get(), target_of(url)
        if target not in channels:
            channels[target] = self._channels.open(url)
        channel = channels[target]
        with suppress(TimeoutError, grpc.aio.UsageError):
            async with asyncio.timeout(min(_CONNECT_SECONDS, (deadline - asyncio.get_running_loop().time()) * 0.9)):
                while (state := channel.get_state(try_to_connect=True)) in (_STATE.IDLE, _STATE.CONNECTING):
                    await channel.wait_for_state_change(state)
            if state == _STATE.READY:
                return channel
        # A failed channel would wait ever longer before it tried again. Dropped, it closes with its last call.
        if channels.get(target) is channel:
            del channels[target]
        way = "with TLS; a private CA goes under `tls`" if target[1] else "without TLS; for TLS, use grpcs://"
        raise CallError("UPSTREAM_ERROR", f"Could not connect to {target[0]} {way}.", retryable=True)

    async def _read_stream(self, call: Any, received: list[bytes], seconds: float) -> bool:
        """Whether the stream had more to give."""
        size = 0
        try:
            async with asyncio.timeout(min(self._streams.stream_seconds, seconds * 0.8)):
                async for content in call:
                    size += len(content)
                    if len(received) == self._streams.stream_messages or size > self._largest_reply:
                        return True
                    received.append(content)
        except TimeoutError:
            return True
        return False


async def _close_all(channels: Open) -> None:
    for channel in channels.values():
        await channel.close()


def _decoded(received: list[bytes], kind: Any) -> list[Any]:
    try:
        return [to_json(GetMessageClass(kind).FromString(content)) for content in received]
    except (DecodeError, SerializeToJsonError, ValueError) as error:
        message = f"The reply is not a valid {kind.full_name} ({type(error).__name__})."
        raise CallError(
            "UPSTREAM_ERROR", message, "Tell the user that the description may be out of date.", maybe_processed=True
        ) from None


def _status(error: grpc.aio.AioRpcError, pool: Any) -> dict[str, Any]:
    status: dict[str, Any] = {"status": error.code().name, "message": error.details() or ""}
    rich = (error.trailing_metadata() or grpc.aio.Metadata()).get("grpc-status-details-bin")
    if isinstance(rich, bytes):
        with suppress(KeyError, DecodeError, SerializeToJsonError, ValueError):
            kind = GetMessageClass(pool.FindMessageTypeByName("google.rpc.Status"))
            status["details"] = to_json(kind.FromString(rich))["details"]
    return status
