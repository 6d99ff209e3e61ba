"""A model endpoint that follows a script, in OpenAI's or Anthropic's shape."""

import json
import re


def scripted(api, script):
    """`script` maps a user's message to the steps that follow it: text, or (tool, arguments).

    The argument "KEY" becomes the last staged call's key. A step may be a function of the conversation's JSON text.
    """

    async def answer(request):
        messages = (await request.json())["messages"]
        spoken = [n for n, each in enumerate(messages) if each["role"] == "user" and isinstance(each["content"], str)]
        steps = script[messages[spoken[-1]]["content"]]
        taken = sum(each["role"] == "assistant" for each in messages[spoken[-1] :])
        step = steps[taken] if taken < len(steps) else "Done."
        step = step(json.dumps(messages)) if callable(step) else step
        if not isinstance(step, str):
            keys = re.findall(r'idempotency_key\\":\\"([^\\]+)', json.dumps(messages))
            step = step[0], {name: keys[-1] if value == "KEY" else value for name, value in step[1].items()}
        return (_anthropic if request.path.endswith("/messages") else _openai)(step, f"id{len(messages)}")

    api.answer(answer)


def _openai(step, call_id):
    message = {"role": "assistant", "content": step if isinstance(step, str) else None}
    if not isinstance(step, str):
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        message["tool_calls"] = [{"id": call_id, "type": "function", "function": function}]
    return {"choices": [{"message": message}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def _anthropic(step, call_id):
    is_text = isinstance(step, str)
    block = (
        {"type": "text", "text": step}
        if is_text
        else {"type": "tool_use", "id": call_id, "name": step[0], "input": step[1]}
    )
    return {"role": "assistant", "content": [block], "usage": {"input_tokens": 100, "output_tokens": 10}}
