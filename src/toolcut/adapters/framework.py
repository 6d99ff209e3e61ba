"""What the adapters for agent frameworks share: who is calling, what to ask a person, and passing the answer on."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from toolcut.common.jsontext import decode, digest, encode
from toolcut.model.arguments import parse_arguments
from toolcut.model.baseline import Baseline, find_changed
from toolcut.model.result import CallError, Result, outdated_approval
from toolcut.model.staged import Staged
from toolcut.store.errors import StoreError
from toolcut.toolset import Toolset

ContextSource = Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None
"""toolcut's context: fixed, or a function of the framework's run context. By default it is read from the latter."""

_REMEMBERED_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class Link:
    """One toolset in one framework. `run_context` is the object that the host gave to the framework's run."""

    toolset: Toolset
    source: ContextSource
    channel: str

    def context(self, run_context: Any) -> Mapping[str, Any]:
        if self.source is not None:
            return self.source(run_context) if callable(self.source) else self.source
        if isinstance(run_context, Mapping):
            # An application's own `intent` seldom names one call, and would pass later writes off as repeats.
            return {key: value for key, value in run_context.items() if key != "intent"}
        keys = {"approver", *self.toolset.settings.caller_keys}
        return {key: getattr(run_context, key) for key in keys if hasattr(run_context, key)}

    async def question(
        self, call_id: str | None, name: str, arguments: Any, context: Mapping[str, Any]
    ) -> Staged | None:
        """What to ask a person. A framework may ask for it again when its run resumes, so the first one counts."""
        staged = await self.toolset.preview(name, arguments, context=context)
        if staged:
            key = self._key(call_id, name, arguments, context)
            await self._remember(self._key(call_id, "", None, context), key.encode())
            if staged.state_digest:
                await self._remember(key, encode([staged.state_digest, staged.readings]))
        return staged

    async def call(
        self, name: str, arguments: Any, context: Mapping[str, Any], *, approved_id: str | None = None
    ) -> Result:
        """`approved_id` is the framework's id for this very call, if it asked a person about it and they agreed."""
        if approved_id is None:
            return await self.toolset.call(name, arguments, context=context)
        key, call_key = self._key(approved_id, name, arguments, context), self._key(approved_id, "", None, context)
        answer = _Answer(self.toolset, key, call_key, partial(self.toolset.preview, name, arguments, context=context))
        result = await self.toolset.call(name, arguments, context=context, approve=answer.give, channel=self.channel)
        if answer.outdated_key is None:
            return result
        await self.toolset.call("cancel_call", {"idempotency_key": answer.outdated_key}, context=context)
        return outdated_approval("What the user was shown has changed").to_result()

    async def _remember(self, key: str, value: bytes) -> None:
        with suppress(StoreError):  # The same key is there already, or the call will meet the same fault.
            await self.toolset.store.handles.put(key, key, value, _REMEMBERED_SECONDS)

    def _key(self, call_id: str | None, name: str, arguments: Any, context: Mapping[str, Any]) -> str:
        caller = {key: str(context.get(key)) for key in self.toolset.settings.caller_keys}
        with suppress(CallError):
            arguments = parse_arguments(arguments)
        return f"q_{digest(self.channel, call_id, name, arguments, caller)}"


class _Answer:
    """A person's yes, which covers the one question that they were shown."""

    def __init__(
        self, toolset: Toolset, key: str, call_key: str, preview: Callable[[], Awaitable[Staged | None]]
    ) -> None:
        """`key` stands for the call as it is made, and `call_key` for the framework's id of it."""
        self._handles = toolset.store.handles
        self._clock = toolset.store.clock
        self._preview = preview
        self._key = key
        self._call_key = call_key
        self._is_used = False
        self.outdated_key: str | None = None
        """That of the staged call, if the API's state is no longer what the question showed."""

    async def give(self, staged: Staged) -> bool | None:
        if self._is_used:
            return None
        self._is_used = True
        if not staged.state_digest:
            return True
        shown = await self._handles.take(self._key, self._key)
        if shown is not None and await self._still_holds(staged, *decode(shown)):
            return True
        if shown is not None:
            self.outdated_key = staged.key
            return None
        # A person who edits a call has written what it sends. One who edits a script has not seen its plan.
        asked = await self._handles.take(self._call_key, self._call_key)
        is_edited = asked is not None and asked != self._key.encode()
        return True if is_edited and not staged.steps else None

    async def _still_holds(self, staged: Staged, state_digest: str, readings: Baseline) -> bool:
        async def read_again() -> Baseline:
            later = await self._preview()
            return later.readings if later and later.state_digest == state_digest else staged.readings

        if staged.state_digest != state_digest:
            return False
        return not await find_changed(readings, staged.readings, read_again, self._clock)
