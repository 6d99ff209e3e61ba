"""The connections of one API."""

from msgspec import Struct

from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.settings import Settings
from toolcut.wire.protocols import Observer, Signer, Transport, open_transport


class Transports:
    """A transport for each protocol, made on first use. `given` is the host's own, which then serves them all."""

    def __init__(
        self,
        settings: Settings,
        given: Transport | None = None,
        observer: Observer | None = None,
        signer: Signer | None = None,
    ) -> None:
        self.given = given
        self.signer = signer
        self._settings = settings
        self._observer = observer
        self._by_protocol: dict[str, Transport] = {}

    def get(self, protocol: str) -> Transport:
        if protocol not in self._by_protocol:
            transport = self.given or open_transport(protocol, self._settings)
            self._by_protocol[protocol] = _Observed(transport, self._observer) if self._observer else transport
        return self._by_protocol[protocol]

    async def close(self) -> None:
        if self.given and not self._by_protocol:
            await self.given.close()  # An app runs from the start, even if it is never called.
        for transport in self._by_protocol.values():
            await transport.close()


class _Observed(Struct):
    inner: Transport
    observer: Observer

    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        reply = await self.inner.send(operation, request, deadline)
        if operation:
            self.observer(operation, request, reply)
        return reply

    async def close(self) -> None:
        await self.inner.close()
