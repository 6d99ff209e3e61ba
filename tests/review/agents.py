"""Claude Code, Codex and Gemini CLI without a terminal, and a scripted model that speaks the API of each."""

import json
import re
import subprocess

from aiohttp import web

from tests.plans.inventory import RETIRE
from tests.support.outside import installed

SERVER = "hosts"


def choose_turn(request, results):
    """The model's whole mind: a tool's name and arguments, or None and its answer, which is the tool's result."""
    if results:
        return None, results[-1] if isinstance(results[-1], str) else json.dumps(results[-1])
    if asked := re.search(r"I have approved (k_\w+)", json.dumps(request)):
        return "confirm_call", {"idempotency_key": asked[1]}
    return "run_script", {"code": RETIRE}


def stream(*events):
    lines = [
        (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n" for each in events
    ]
    return web.Response(text="".join(lines), content_type="text/event-stream")


def answer_as_anthropic(request):
    blocks = [block for each in request["messages"] if isinstance(each["content"], list) for block in each["content"]]
    tool, said = choose_turn(request, [each["content"] for each in blocks if each["type"] == "tool_result"])
    if tool:
        block = {"type": "tool_use", "id": "toolu_1", "name": f"mcp__{SERVER}__{tool}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(said)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": said}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    return stream(
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    )


def answer_as_openai(request):
    results = [each["output"] for each in request["input"] if each.get("type") == "function_call_output"]
    tool, said = choose_turn(request, results)
    if tool:
        call = {"name": tool, "namespace": f"mcp__{SERVER}", "arguments": json.dumps(said)}
        item = {"type": "function_call", "call_id": "call_1", **call}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": said}]}
    return stream(
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_1"}},
    )


def answer_as_google(request):
    parts = [part for each in request["contents"] for part in each["parts"]]
    tool, said = choose_turn(request, [each["functionResponse"] for each in parts if "functionResponse" in each])
    part = {"functionCall": {"name": f"mcp_{SERVER}_{tool}", "args": said}} if tool else {"text": said}
    return stream({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})


async def answer_as_model(request):
    """Give it to the recording API as its answer."""
    endings = {
        "/messages": answer_as_anthropic,
        "/responses": answer_as_openai,
        ":streamGenerateContent": answer_as_google,
    }
    for ending, answer in endings.items():
        if request.path.endswith(ending):
            return answer(await request.json())
    return web.json_response({}, status=404)


def set_up_claude(home, model_url, mcp_url):
    servers = json.dumps({"mcpServers": {SERVER: {"type": "http", "url": mcp_url}}})
    variables = {
        "ANTHROPIC_BASE_URL": model_url,
        "ANTHROPIC_API_KEY": "none",
        "ENABLE_TOOL_SEARCH": "false",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["--mcp-config", servers, "--allowedTools", f"mcp__{SERVER}", "-p"], variables


def set_up_codex(home, model_url, mcp_url):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f"""
        model = "scripted"
        model_provider = "loopback"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false
        model_providers.loopback = {{name = "loopback", base_url = "{model_url}/v1"}}
        mcp_servers.{SERVER} = {{url = "{mcp_url}", required = true, default_tools_approval_mode = "approve"}}
    """)
    return ["exec", "--skip-git-repo-check"], {}


def set_up_gemini(home, model_url, mcp_url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "mcpServers": {SERVER: {"httpUrl": mcp_url, "trust": True}},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["-m", "gemini-2.5-flash", "-p"], variables


AGENTS = {"claude": set_up_claude, "codex": set_up_codex, "gemini": set_up_gemini}


def prepare_agent(name, home, model_url, mcp_url):
    """A function from a prompt to what the agent prints. Any request for another host goes to the model, as a proxy."""
    home.mkdir()
    arguments, own = AGENTS[name](home, model_url, mcp_url)
    command = [installed(f"agent-clients/node_modules/.bin/{name}"), *arguments]
    variables = {"HOME": str(home), "PATH": f"{installed('node/bin')}:/usr/bin:/bin", "DO_NOT_TRACK": "1", **own}
    variables |= {"HTTPS_PROXY": model_url, "NO_PROXY": "127.0.0.1"}

    def prompt(text):
        options = {"cwd": home, "env": variables, "stdin": subprocess.DEVNULL, "timeout": 120}
        done = subprocess.run([*command, text], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return prompt
