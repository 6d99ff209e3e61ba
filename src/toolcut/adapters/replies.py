"""Each provider's wire format: where a reply holds its tool calls, and how their results go back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.adapters.images import as_base64, as_data_url, images_of
from toolcut.common.errors import ToolcutError
from toolcut.conventions.notation import words
from toolcut.model.result import Result

Message = dict[str, Any]

_RAN_OUT = words(
    "max_tokens model_context_window_exceeded length max_output_tokens incomplete budget_exceeded requires_continuation"
)
_UNFINISHED = ("incomplete", "in_progress")
_DISCARDED = words(
    """refusal schema_enforcement_failed content_filter content_filtered guardrail_intervened malformed_tool_use
    malformed_model_output malformed_function_call unexpected_tool_call too_many_tool_calls safety recitation blocklist
    prohibited_content spii failed cancelled"""
)
"""The endings, of any provider, after which nothing in the reply may be acted on."""


class Format(Struct, frozen=True):
    answer: Callable[["ToolCall", Result, bool], Message]
    """Takes the call, its result, and whether only text may go back."""
    grouped_under: str | None = None
    """The key of the one user message that holds all answers. Without it, each answer is a message."""

    def messages(self, answers: list[Message]) -> list[Message]:
        return [{"role": "user", self.grouped_under: answers}] if self.grouped_under else answers


class ToolCall(Struct, frozen=True):
    format: Format
    id: str | None
    name: str
    arguments: Any
    fault: str | None = None
    """Why it must not be run."""
    caller: Any = None
    """The program that made the call, if the model did not make it itself."""


def tool_calls(reply: Any) -> list[ToolCall]:
    """The calls in a whole response, its message or its list of parts; as SDK objects or as plain data."""
    parts, ending = _parts(reply), _find_ending(reply)
    # A Gemini interaction that is fetched again holds its earlier calls too, each with its result.
    answered = {_get(part, "call_id") for part in parts if _get(part, "type") == "function_result"} - {None}
    calls = []
    for part in parts:
        if (call := _call(part)) and call.id not in answered:
            # A call that was cut off may hold the arguments that it had so far, as if they were all.
            is_cut_off = (ending in _RAN_OUT and part is parts[-1]) or _get(part, "status") in _UNFINISHED
            if ending in _DISCARDED:
                call = replace(call, fault=f"The provider ended this reply with {ending}")
            elif is_cut_off:
                call = replace(call, fault="The reply ran out of tokens inside this call")
            calls.append(call)
    return calls


def is_paused(reply: Any) -> bool:
    """Whether Anthropic paused a long turn of its own tools. The model goes on when it is sent this reply back."""
    return _find_ending(reply) == "pause_turn"


def _find_ending(reply: Any) -> str:
    """Why the model stopped, in lower case."""
    first = (_get(reply, "choices", "candidates") or [None])[0]
    if _get(_get(first, "message") or reply, "refusal"):
        return "refusal"
    reason = (
        _get(reply, "stop_reason", "stopReason")
        or _get(first, "finish_reason", "finishReason")
        or _get(_get(reply, "incomplete_details"), "reason")
        or _get(reply, "status")
    )
    return str(getattr(reason, "value", reason)).lower()


def _parts(reply: Any) -> Sequence[Any]:
    if isinstance(reply, list | tuple):
        return reply
    if (alternatives := _get(reply, "choices", "candidates")) is not None:
        message = _get(alternatives[0], "message", "content") if alternatives else None
        return _get(message, "tool_calls", "parts") or []
    if (output := _get(reply, "output")) is not None:
        return _parts(_get(output, "message") or output)
    if isinstance(parts := _get(reply, "tool_calls", "parts", "content", "steps"), list | tuple):
        return parts
    is_empty_interaction = _get(reply, "id") and isinstance(_get(reply, "status"), str)
    if not is_empty_interaction and _get(reply, "role", "prompt_feedback", "promptFeedback") is None:
        raise ToolcutError(
            f"this {type(reply).__name__} is not a reply of OpenAI, Anthropic, Gemini or Bedrock; "
            "pass the whole response or its message, and for a stream the final one"
        )
    return []


def _call(part: Any) -> ToolCall | None:
    if function := _get(part, "function"):
        return ToolCall(_OPENAI, _get(part, "id"), _get(function, "name"), _get(function, "arguments"))
    if _get(part, "type") == "function_call":
        name, arguments = _get(part, "name"), _get(part, "arguments")
        if _get(part, "call_id") is None:
            return ToolCall(_GEMINI_INTERACTIONS, _get(part, "id"), name, arguments)
        return ToolCall(_OPENAI_RESPONSES, _get(part, "call_id"), name, arguments, caller=_get(part, "caller"))
    if _get(part, "type") == "tool_use":
        return ToolCall(_ANTHROPIC, _get(part, "id"), _get(part, "name"), _get(part, "input"))
    if function := _get(part, "function_call", "functionCall"):
        return ToolCall(_GEMINI, _get(function, "id"), _get(function, "name"), _get(function, "args"))
    if (use := _get(part, "toolUse")) and use.get("type") != "server_tool_use":
        return ToolCall(_BEDROCK, use["toolUseId"], use["name"], use.get("input"))
    return None


def _get(holder: Any, *names: str) -> Any:
    """The first of these keys or attributes that is set."""
    values = (holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None) for name in names)
    return next((value for value in values if value is not None), None)


def _openai(call: ToolCall, result: Result, text_only: bool) -> Message:
    return {"role": "tool", "tool_call_id": call.id, "content": result.text}


def _openai_responses(call: ToolCall, result: Result, text_only: bool) -> Message:
    images = [
        {"type": "input_image", "image_url": as_data_url(each)}
        for each in images_of(result, of_any_size=True)
        if not text_only
    ]
    output = [{"type": "input_text", "text": result.text}, *images] if images else result.text
    caller = call.caller.model_dump(exclude_none=True) if hasattr(call.caller, "model_dump") else call.caller
    return {
        "type": "function_call_output",
        "call_id": call.id,
        "output": output,
        **({"caller": caller} if caller else {}),
    }


def _anthropic(call: ToolCall, result: Result, text_only: bool) -> Message:
    images = [
        {"type": "image", "source": {"type": "base64", "media_type": each.media_type, "data": as_base64(each)}}
        for each in images_of(result)
        if not text_only
    ]
    content = [{"type": "text", "text": result.text}, *images] if images else result.text
    return {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": result.is_error}


def _gemini(call: ToolCall, result: Result, text_only: bool) -> Message:
    # As text, because Gemini's structured values hold every number as a double, which would round long ids.
    response: Message = {"name": call.name, "response": {"error" if result.is_error else "output": result.text}}
    if call.id:
        response["id"] = call.id
    if not text_only and (images := images_of(result, of_any_size=True)):
        response["parts"] = [{"inlineData": {"mimeType": each.media_type, "data": as_base64(each)}} for each in images]
    return {"functionResponse": response}


def _gemini_interactions(call: ToolCall, result: Result, text_only: bool) -> Message:
    shown = [] if text_only else images_of(result, of_any_size=True)
    images = [{"type": "image", "mime_type": each.media_type, "data": as_base64(each)} for each in shown]
    content = [{"type": "text", "text": result.text}, *images]
    return {
        "type": "function_result",
        "call_id": call.id,
        "name": call.name,
        "result": content,
        "is_error": result.is_error,
    }


def _bedrock(call: ToolCall, result: Result, text_only: bool) -> Message:
    images = [
        {"image": {"format": each.media_type.removeprefix("image/"), "source": {"bytes": each.content}}}
        for each in images_of(result)
        if not text_only
    ]
    flag = {"status": "error"} if result.is_error and not text_only else {}
    return {"toolResult": {"toolUseId": call.id, "content": [{"text": result.text}, *images], **flag}}


_OPENAI = Format(_openai)
_OPENAI_RESPONSES = Format(_openai_responses)
_ANTHROPIC = Format(_anthropic, "content")
_GEMINI = Format(_gemini, "parts")
_GEMINI_INTERACTIONS = Format(_gemini_interactions)
_BEDROCK = Format(_bedrock, "content")
