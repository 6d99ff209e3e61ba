"""Run the tool calls in a reply of OpenAI (Chat or Responses), Anthropic, Gemini or Bedrock."""

import asyncio
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any

from toolcut.adapters.definitions import with_cache_breakpoint, with_input_examples
from toolcut.adapters.replies import Message, ToolCall, is_paused, tool_calls
from toolcut.model.result import CallError
from toolcut.model.staged import Approve
from toolcut.model.tool import READ
from toolcut.toolset import Toolset

__all__ = ["is_paused", "run_tool_calls", "run_tool_calls_sync", "with_cache_breakpoint", "with_input_examples"]


async def run_tool_calls(
    toolset: Toolset,
    reply: Any,
    *,
    context: Mapping[str, Any] | None = None,
    approve: Approve | None = None,
    skip: Collection[str] = (),
    text_only: bool = False,
) -> list[Message]:
    """The messages to append after the reply's own, in its provider's format. Empty when it calls no tool.

    Neighbouring reads run in parallel. A write runs alone, after the calls before it and before those after it.
    `skip` names tools that the host answers itself. `text_only` is for a model that takes neither images nor,
    on Bedrock, an error status.
    """

    async def answer(call: ToolCall) -> Message:
        if call.fault:
            message = f"{call.fault}, so it was not run."
            result = CallError("INVALID_ARGUMENT", message, "Make the call again.").to_result()
        else:
            result = await toolset.call(call.name, call.arguments, context=context, approve=approve)
        return call.format.answer(call, result, text_only)

    calls = [call for call in tool_calls(reply) if call.name not in skip]
    answers: list[Message] = []
    for are_reads, group in groupby(calls, lambda call: _only_reads(toolset, call)):
        run = list(group)
        answers += await asyncio.gather(*map(answer, run)) if are_reads else [await answer(call) for call in run]
    return calls[0].format.messages(answers) if calls else []


def run_tool_calls_sync(
    toolset: Toolset,
    reply: Any,
    *,
    context: Mapping[str, Any] | None = None,
    approve: Approve | None = None,
    skip: Collection[str] = (),
    text_only: bool = False,
) -> list[Message]:
    """As `run_tool_calls`, from any thread, and whether or not it runs an event loop."""
    return toolset.run_sync(
        run_tool_calls(toolset, reply, context=context, approve=approve, skip=skip, text_only=text_only)
    )


def _only_reads(toolset: Toolset, call: ToolCall) -> bool:
    try:
        return toolset.resolve(call.name, call.arguments)[0].highest_level == READ
    except CallError:
        return True  # It will be refused before anything is sent.
