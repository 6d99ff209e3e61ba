import asyncio
import json
import struct

import pytest

import toolcut
from tests.hosts.story import PATCH, READ
from tests.hosts.wires import REPLIES, RESULTS, anthropic_reply, bedrock_reply, numbered, openai_reply, responses_reply
from tests.support.api import reply
from tests.support.specs import openapi, operation, parameter
from toolcut.adapters.providers import (
    is_paused,
    run_tool_calls,
    run_tool_calls_sync,
    with_cache_breakpoint,
    with_input_examples,
)
from toolcut.authoring.example import SETTINGS


def calls(*made):
    return numbered([made])[0]


def results(format, messages):
    history = [{"role": "user"}, *messages]
    return RESULTS[format]({"messages": history, "input": history, "contents": history})


@pytest.mark.parametrize("format", REPLIES)
def test_every_call_is_answered_under_its_id(load, shop, format):
    tools = load(SETTINGS, base_url=shop.url)
    made = calls(READ, ("get_ordr", {}), PATCH)
    ids, texts, _ = zip(*results(format, run_tool_calls_sync(tools, REPLIES[format](made))), strict=True)
    assert list(ids) == [id for id, _, _ in made]
    assert [json.loads(text)["status"] for text in texts] == ["ok", "error", "pending_confirmation"]
    assert run_tool_calls_sync(tools, REPLIES[format]([])) == []
    assert not shop.writes


@pytest.mark.parametrize("listing", ["all", "search"])
async def test_reads_overlap_and_a_write_waits_for_its_turn(load, api, listing):
    events, both_reading = [], asyncio.Barrier(2)

    async def answer(request):
        events.append(f"+{request.method}")
        # Reads that ran one by one would never pass the barrier.
        await (both_reading.wait() if request.method == "GET" else asyncio.sleep(0.02))
        events.append(f"-{request.method}")
        return {"n": request.query["n"]}

    api.answer(answer)
    paths = {"/t": {"get": operation("getT", parameter("n"))}, "/ts": {"post": operation("createT", parameter("n"))}}
    tools = load(openapi(paths), levels={"createT": 2}, listing=listing, limits={"deadline": 2})
    names = ["get_t", "get_t", "create_t", "create_t", "get_t", "get_t"]
    made = [(name, {"n": str(n)}) for n, name in enumerate(names)]
    if listing == "search":
        made = [("call_write_tool", {"name": name, "arguments": given}) for name, given in made]
    messages = await run_tool_calls(tools, openai_reply(calls(*made)))
    reads = ["+GET", "+GET", "-GET", "-GET"]
    assert events == [*reads, "+POST", "-POST", "+POST", "-POST", *reads]
    assert [json.loads(each["content"])["data"]["n"] for each in messages] == list("012345")


async def test_the_sync_form_works_inside_a_running_loop_and_takes_a_bare_message(load, shop):
    tools = load(SETTINGS, base_url=shop.url)
    whole = openai_reply(calls(READ))
    message = whole["choices"][0]["message"]
    answers = [run_tool_calls_sync(tools, each)[0]["tool_call_id"] for each in (whole, message, message["tool_calls"])]
    assert answers == ["call_0_0"] * 3


def test_context_and_approval_are_passed_on(load, shop):
    callers = []
    tools = load(SETTINGS, base_url=shop.url)
    options = {"context": {"user": "ada"}, "approve": lambda staged: callers.append(staged.caller) or True}
    run_tool_calls_sync(tools, openai_reply(calls(PATCH)), **options)
    assert callers == ["ada"] and len(shop.writes) == 1


def test_broken_json_goes_back_to_the_model(load):
    broken = openai_reply(calls(READ))
    broken["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = '{"order_id": '
    assert "not valid JSON" in run_tool_calls_sync(load(SETTINGS), broken)[0]["content"]


@pytest.mark.parametrize(("format", "key"), [("anthropic", "stop_reason"), ("bedrock", "stopReason")])
def test_a_call_that_the_token_limit_cut_short_is_not_run(load, shop, format, key):
    tools = load(SETTINGS, base_url=shop.url, approve=lambda staged: True)
    cut = {**REPLIES[format](calls(READ, PATCH)), key: "max_tokens"}
    assert [flag for _, _, flag in results(format, run_tool_calls_sync(tools, cut))] == [False, True]
    assert not shop.writes


def test_the_hosts_own_tools_and_the_providers_are_left_alone(load, shop):
    made = anthropic_reply(calls(("mine", {}), READ))
    made["content"].append({"type": "server_tool_use", "id": "s", "name": "tool_search_tool_bm25", "input": {}})
    messages = run_tool_calls_sync(load(SETTINGS, base_url=shop.url), made, skip={"mine"})
    assert [id for id, _, _ in results("anthropic", messages)] == ["call_0_1"]


def test_text_only_sends_no_image_and_no_status(load, api):
    api.answer(reply(body=b"\x89PNG\r\n\x1a\n....", content_type="image/png"))
    made = bedrock_reply(calls(READ, ("nothing", {})))
    rich, plain = (repr(run_tool_calls_sync(load(SETTINGS), made, text_only=each)) for each in (False, True))
    assert "'image'" in rich and "'status'" in rich
    assert "'image'" not in plain and "'status'" not in plain


@pytest.mark.parametrize("other", ["text", None, {"id": 1}])
def test_what_is_no_reply_is_refused(load, other):
    with pytest.raises(toolcut.ToolcutError, match="not a reply"):
        run_tool_calls_sync(load(SETTINGS), other)


def png(width, size):
    head = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, 10)
    return head.ljust(size, b"\0")


@pytest.mark.parametrize("format", ["anthropic", "bedrock"])
@pytest.mark.parametrize(
    ("width", "size", "is_sent"), [(8000, 3_750_000, True), (8001, 99, False), (9, 3_750_001, False)]
)
def test_an_image_past_the_providers_limits_is_left_out(load, api, format, width, size, is_sent):
    api.answer(reply(body=png(width, size), content_type="image/png"))
    answer = repr(run_tool_calls_sync(load(SETTINGS), REPLIES[format](calls(READ))))
    assert ("'image'" in answer) == is_sent and "toolcut://results/" in answer


def test_a_call_that_a_program_made_is_answered_to_that_program(load, shop):
    made, caller = responses_reply(calls(READ, READ)), {"type": "program", "caller_id": "p1"}
    made["output"][1]["caller"] = caller
    assert [each.get("caller") for each in run_tool_calls_sync(load(SETTINGS, base_url=shop.url), made)] == [
        caller,
        None,
    ]


def test_an_interactions_call_that_has_its_result_is_not_run_again(load, shop):
    steps = [
        {"type": "function_call", "id": "old", "name": PATCH[0], "arguments": PATCH[1]},
        {"type": "function_result", "call_id": "old", "result": "done"},
        {"type": "function_call", "id": "new", "name": READ[0], "arguments": READ[1]},
    ]
    tools = load(SETTINGS, base_url=shop.url, approve=lambda staged: True)
    [answer] = run_tool_calls_sync(tools, {"status": "requires_action", "steps": steps})
    assert (answer["type"], answer["call_id"], answer["is_error"], shop.writes) == ("function_result", "new", False, [])


def test_only_a_paused_turn_is_paused():
    assert is_paused({**anthropic_reply([]), "stop_reason": "pause_turn"})
    assert not any(is_paused(make(made)) for make in REPLIES.values() for made in ([], calls(READ)))


@pytest.mark.parametrize("options", [{}, {"strict": True}, {"defer": True}])
def test_examples_that_fit_the_schema_become_input_examples(load, options):
    spec = openapi({"/t/{id}": {"get": operation("getT", parameter("id", "path", "integer"), parameter("q"))}})
    tools = load(spec, tools={"get_t": {"operation": "getT", "examples": [{"id": 7}, {"q": "no id"}]}})
    plain = tools.definitions("anthropic", **options)
    [changed] = [each for each in with_input_examples(tools, plain) if each not in plain]
    assert changed["input_examples"] == [{"id": 7}]
    assert "no id" in changed["description"] and changed["description"].count("Example:") == 1


@pytest.mark.parametrize("defer", [False, True])
def test_the_cache_breakpoint_is_on_the_last_tool_that_is_loaded(load, defer):
    tools = load(SETTINGS)
    marked = with_cache_breakpoint(
        sorted(tools.definitions("anthropic", defer=defer), key=lambda d: "defer_loading" in d)
    )
    loaded = [each for each in marked if not each.get("defer_loading")]
    assert [each for each in marked if "cache_control" in each] == loaded[-1:]


def test_a_format_without_examples_or_breakpoints_is_refused(load):
    tools = load(SETTINGS)
    with pytest.raises(toolcut.ToolcutError, match="take a cache breakpoint"):
        with_cache_breakpoint(tools.definitions("openai"))
    with pytest.raises(toolcut.ToolcutError, match="take `input_examples`"):
        with_input_examples(tools, tools.definitions("bedrock"))
