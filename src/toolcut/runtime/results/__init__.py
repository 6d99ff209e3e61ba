"""From a request to the Result that a model reads."""

from typing import Any

from toolcut.model.result import Attachment, Result
from toolcut.model.settings import Settings
from toolcut.runtime.call import Call
from toolcut.runtime.sender import Sender
from toolcut.store import Store


class Responder:
    def __init__(self, settings: Settings, sender: Sender, store: Store) -> None:
        self._settings = settings
        self._sender = sender
        self._store = store

    async def respond(self, call: Call) -> Result:
        """Send the call's request and shape the reply."""
        assert call.tool.operation and call.request
        payload = await self._sender.send(call, call.tool.operation, call.request)
        if payload.kind == "binary":
            data = {"media_type": payload.reply.media_type, "bytes": len(payload.data)}
            return Result("ok", data, attachments=(Attachment(payload.reply.media_type, payload.data),))
        return await self.present(call, payload.data)

    async def fetch(self, call: Call) -> Any:
        """The whole reply of a composite tool's step, with wire names: for a list, every item as a plain list."""
        assert call.tool.operation and call.request
        return (await self._sender.send(call, call.tool.operation, call.request)).data

    async def present(self, call: Call, data: Any) -> Result:
        """Shape data that a handler made."""
        return Result("ok", {"items": data} if isinstance(data, list) else {} if data is None else data)

    async def finish(self, call: Call, result: Result) -> Result:
        """The last step for every result, errors and built-ins included. Applying it twice changes nothing."""
        return result
