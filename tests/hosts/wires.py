"""Each provider's wire format: a reply that makes calls, and the results in a request as (id, text, error flag)."""

import json


def openai_reply(calls):
    made = [{"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}} for i, n, a in calls]
    message = {"role": "assistant", **({"content": None, "tool_calls": made} if calls else {"content": "Done."})}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def openai_results(body):
    return [(each["tool_call_id"], each["content"], None) for each in body["messages"] if each["role"] == "tool"]


def responses_reply(calls):
    made = [
        {"type": "function_call", "id": f"fc_{i}", "call_id": i, "name": n, "arguments": json.dumps(a)}
        for i, n, a in calls
    ]
    text = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    thought = {"type": "reasoning", "id": "rs", "summary": []}
    return {"id": "r", "object": "response", "created_at": 1, "model": "m", "output": [thought, *(made or [text])]}


def responses_results(body):
    return [(e["call_id"], e["output"], None) for e in body["input"] if e.get("type") == "function_call_output"]


def anthropic_reply(calls):
    made = [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [{"type": "text", "text": "Well."}, *made],
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def anthropic_results(body):
    return [(e["tool_use_id"], e["content"], e["is_error"]) for e in _user_parts(body["messages"], "content")]


def gemini_reply(calls):
    made = [{"functionCall": {"id": i, "name": n, "args": a}} for i, n, a in calls]
    return {
        "candidates": [{"content": {"role": "model", "parts": made or [{"text": "Done."}]}, "finishReason": "STOP"}]
    }


def gemini_results(body):
    answers = [each["functionResponse"] for each in _user_parts(body["contents"], "parts")]
    return [(each["id"], *each["response"].values(), "error" in each["response"]) for each in answers]


def bedrock_reply(calls):
    made = [{"toolUse": {"toolUseId": i, "name": n, "input": a}} for i, n, a in calls]
    message = {"role": "assistant", "content": [{"text": "Well."}, *made]}
    return {"output": {"message": message}, "stopReason": "tool_use" if calls else "end_turn"}


def bedrock_results(body):
    answers = [each["toolResult"] for each in _user_parts(body["messages"], "content")]
    return [(each["toolUseId"], each["content"][0]["text"], each.get("status") == "error") for each in answers]


def _user_parts(messages, key):
    """Those after the opening request."""
    return [part for message in messages[1:] if message["role"] == "user" for part in message[key]]


REPLIES = {
    "openai": openai_reply,
    "openai-responses": responses_reply,
    "anthropic": anthropic_reply,
    "gemini": gemini_reply,
    "bedrock": bedrock_reply,
}
RESULTS = {
    "openai": openai_results,
    "openai-responses": responses_results,
    "anthropic": anthropic_results,
    "gemini": gemini_results,
    "bedrock": bedrock_results,
}


def numbered(turns):
    """Each turn's (name, arguments) as (id, name, arguments)."""
    return [[(f"call_{t}_{c}", *call) for c, call in enumerate(turn)] for t, turn in enumerate(turns)]
