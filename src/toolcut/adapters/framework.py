"""What the adapters for agent frameworks share: who is calling, what to ask a person, and passing the answer on."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from toolcut.common.errors import StoreError
from toolcut.common.jsontext import decode, digest, encode
from toolcut.model.arguments import parse_arguments
from toolcut.model.decisions import Decision
from toolcut.model.result import CallError, Result
from toolcut.model.staged import Staged
from toolcut.toolset import Toolset
from toolcut.toolset.questions import Question

ContextSource = Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None
"""toolcut's context: fixed, or a function of the framework's run context. By default it is read from the latter."""

_DECISIONS = "decisions"
"""The context key that gives, by the id of an approved call, a Decision that says more than yes."""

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
        keys = {"approver", _DECISIONS, *self.toolset.settings.caller_keys}
        return {key: getattr(run_context, key) for key in keys if hasattr(run_context, key)}

    async def question(
        self, call_id: str | None, name: str, arguments: Any, context: Mapping[str, Any]
    ) -> Staged | None:
        """What to ask a person. A framework may ask for it again when its run resumes, so the first one counts."""
        key = self._key(call_id, name, arguments, context)
        if asked := await self._recall(key):
            return asked.staged
        question = await self.toolset.prepare(name, arguments, context=context)
        if question is None:
            return None
        await self._remember(self._key(call_id, "", None, context), key.encode())
        await self._remember(key, encode(question))
        return question.staged

    async def call(
        self, name: str, arguments: Any, context: Mapping[str, Any], *, approved_id: str | None = None
    ) -> Result:
        """`approved_id` is the framework's id for this very call, if it asked a person about it and they agreed."""
        if approved_id is None:
            return await self.toolset.call(name, arguments, context=context)
        key, call_key = self._key(approved_id, name, arguments, context), self._key(approved_id, "", None, context)
        asked, first_key = await self._recall(key, is_used=True), await self._fetch(call_key, is_used=True)
        given = context.get(_DECISIONS)  # An application may use the name for something of its own.
        decision = (given if isinstance(given, Mapping) else {}).get(approved_id, Decision(True))
        answer = _Answer(decision, asked.staged if asked else None, is_edited=first_key not in (None, key.encode()))
        drafted = asked.draft if asked else None
        return await self.toolset.call(
            name, arguments, context=context, approve=answer.give, channel=self.channel, drafted=drafted
        )

    async def _recall(self, key: str, *, is_used: bool = False) -> Question | None:
        content = await self._fetch(key, is_used=is_used)
        return msgspec.convert(decode(content), Question) if content else None

    async def _fetch(self, key: str, *, is_used: bool) -> bytes | None:
        with suppress(StoreError):  # The call will meet the same fault.
            handles = self.toolset.store.handles
            return await (handles.take if is_used else handles.get)(key, key)
        return None

    async def _remember(self, key: str, value: bytes) -> None:
        with suppress(StoreError):  # The same key is there already, or the call will meet the same fault.
            await self.toolset.store.handles.put(key, key, value, _REMEMBERED_SECONDS)

    def _key(self, call_id: str | None, name: str, arguments: Any, context: Mapping[str, Any]) -> str:
        caller = {key: str(context.get(key)) for key in self.toolset.settings.caller_keys}
        with suppress(CallError):
            arguments = parse_arguments(arguments)
        return f"a_{digest(self.channel, call_id, name, arguments, caller)}"


class _Answer:
    """A person's yes, which covers the one question that they were shown."""

    def __init__(self, decision: Decision, shown: Staged | None, *, is_edited: bool) -> None:
        self._decision = decision
        self._shown = shown
        self._is_edited = is_edited
        self._is_used = False

    async def give(self, staged: Staged) -> Decision | None:
        is_first, self._is_used = not self._is_used, True
        return self._decision if is_first and self._covers(staged) else None

    def _covers(self, staged: Staged) -> bool:
        if self._shown:
            return digest(self._shown.details, self._shown.steps) == digest(staged.details, staged.steps)
        # A person who edits a call has written what it sends. One who edits a script has not seen its plan.
        is_one_call = [step["tool"] for step in staged.steps] == [staged.tool]
        return is_one_call and (self._is_edited or staged.steps[0]["check"] != "checked")
