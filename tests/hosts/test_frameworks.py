"""What holds in every framework that shares this environment."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tests.hosts.frameworks import DeepAgents, LangChain, OpenAIAgents, PydanticAI
from tests.hosts.story import MISSING, PATCH, READ, REFUND, TURNS, Person, check_story, run_example
from tests.support.api import reply
from tests.support.specs import openapi, operation, parameter
from toolcut.authoring.example import SETTINGS

pytestmark = pytest.mark.real


@pytest.fixture(params=[LangChain, DeepAgents, OpenAIAgents, PydanticAI])
def framework(request):
    pytest.importorskip(request.param.module)
    return request.param()


@pytest.fixture
def tools(load, shop):
    return load(SETTINGS, base_url=shop.url)


def statuses(told):
    return [json.loads(text)["status"] for text in told]


def test_the_manuals_example_does_the_whole_story(framework, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, told = framework.model(TURNS)
    check_story(shop, run_example(framework.heading, tmp_path, shop, model), told)


@pytest.mark.parametrize("listing", ["all", "search"])
async def test_the_story_in_an_async_run_leaves_an_audit_trail_and_nothing_pending(framework, load, shop, listing):
    tools, person, turns = load(SETTINGS, base_url=shop.url, listing=listing), Person(), TURNS
    if listing == "search":
        turns = [[("call_write_tool", {"name": name, "arguments": given}) for name, given in turn] for turn in TURNS]
    model, told = framework.model(turns)
    await framework.run(tools, model, person, {"user": "ada"})
    check_story(shop, person, told)
    (approval,) = await tools.store.ledger.history(10, event="approved")
    assert approval.caller == "ada" and approval.channel != "approve="
    assert await tools.store.ledger.waiting() == []


async def test_a_host_that_forgot_to_wire_approval_gets_staged_calls(framework, tools, shop):
    model, told = framework.model([[PATCH], [REFUND]])
    await framework.run(tools, model)
    assert statuses(told) == ["pending_confirmation"] * 2 and not shop.writes


async def test_a_person_is_asked_once_when_both_channels_are_set(framework, load, shop):
    own, framework_person = Person(), Person()
    tools = load(SETTINGS, base_url=shop.url, approve=own)
    await framework.run(tools, framework.model([[PATCH]])[0], framework_person)
    assert (len(own.questions), len(framework_person.questions), len(shop.writes)) == (0, 1, 1)
    await framework.run(tools, framework.model([[PATCH]])[0])
    assert (len(own.questions), len(shop.writes)) == (1, 2)


async def test_each_of_parallel_writes_gets_its_own_decision(framework, tools, shop):
    await framework.run(tools, framework.model([[REFUND, PATCH, ("delete_order", {"order_id": 3})]])[0], Person())
    assert sorted(method for method, _, _ in shop.writes) == ["DELETE", "PATCH"]


async def test_an_approval_does_not_carry_over_to_a_call_that_reuses_its_id(framework, tools, shop):
    answers = iter([True, False])
    turns = [[REFUND], [("refund_order", {"order_id": 7, "amount_cents": 9000})]]
    model, _ = framework.model(turns, lambda turns: [[("same", *turn[0])] for turn in turns])
    refusal = pytest.importorskip("agents").ModelBehaviorError if framework.module == "agents" else ()
    with suppress(refusal):
        await framework.run(tools, model, lambda question: next(answers))
    assert [body for _, _, body in shop.writes] == [{"amountCents": 500}]


@pytest.mark.parametrize("name", ["delete_job", "run_script"])
@pytest.mark.parametrize(("meanwhile", "writes"), [({}, 1), ({"size": 11}, 0), ({"state": "done"}, 0)])
async def test_an_approval_outlasts_a_clock_in_the_reply_but_no_change(framework, load, api, name, meanwhile, writes):
    job, identifier = {"id": 7, "state": "late", "size": 10}, parameter("id", "path", "integer")
    api.answer(lambda request: {**job, "lateness": time.monotonic()})
    methods = {"get": operation("getJob", identifier), "delete": operation("deleteJob", identifier)}
    tools = load(openapi({"/jobs/{id}": methods}), listing="search" if name == "run_script" else "all")
    arguments = {"code": "await delete_job(id=7)"} if name == "run_script" else {"id": 7}
    await framework.run(tools, framework.model([[(name, arguments)]])[0], lambda _: job.update(meanwhile) or True)
    assert len(api.writes) == writes


async def test_confirming_a_staged_call_asks_about_that_call(framework, tools, shop):
    staged, asked = (await tools.call(*REFUND)).staged, []
    model, told = framework.model([[("confirm_call", {"idempotency_key": staged.key})]])
    await framework.run(tools, model, lambda question: asked.append(str(question)) or True)
    assert asked == [str(staged)] and statuses(told) == ["ok"] and len(shop.writes) == 1


async def test_errors_reach_the_model_however_many_and_nobody_is_asked_about_them(framework, tools):
    invalid, person = ("update_order", {"order_id": 7, "status": "lost"}), Person()
    model, told = framework.model([[MISSING], [MISSING], [invalid], [invalid], [invalid], [READ]])
    await framework.run(tools, model, person)
    assert statuses(told) == ["error"] * 5 + ["ok"] and person.questions == []


async def test_arguments_named_like_the_frameworks_own_arrive(framework, load, api):
    names = ["self", "config", "run_manager", "runtime", "callbacks", "run", "ctx", "context", "arguments", "state"]
    tools = load(openapi({"/t": {"get": operation("getThing", *map(parameter, names))}}))
    given = {name: name.upper() for name in names}
    await framework.run(tools, framework.model([[("get_thing", given)]])[0])
    assert dict(api.seen[0].query) == given


@pytest.mark.parametrize(
    ("run_context", "options"),
    [
        ({"org": "acme"}, {}),
        (SimpleNamespace(org="acme"), {}),
        (SimpleNamespace(tenant="acme"), {"context": lambda run_context: {"org": run_context.tenant}}),
        ({"org": "other"}, {"context": {"org": "acme"}}),
    ],
)
async def test_the_run_context_supplies_identity(framework, load, api, run_context, options):
    spec = openapi({"/{owner}": {"get": operation("getThing", parameter("owner", "path"))}})
    tools = load(spec, tools={"get_thing": {"operation": "getThing", "arguments": {"owner": {"context": "org"}}}})
    await framework.run(tools, framework.model([[("get_thing", {})]])[0], None, run_context, **options)
    assert [each.path for each in api.seen] == ["/acme"]


async def test_an_applications_own_intent_does_not_swallow_writes(framework, tools, shop):
    await framework.run(tools, framework.model([[PATCH], [PATCH]])[0], Person(), {"intent": "shipping"})
    assert len(shop.writes) == 2


async def test_strict_tools_clear_only_what_is_named(framework, tools, shop):
    shown = framework.agent(tools, framework.model([])[0], False, strict=True)
    arguments = {"order_id": 7, "status": None, "note": None, "gift_wrap": False, "clear_fields": None}
    await framework.run(tools, framework.model([[("update_order", arguments)]])[0], Person(), strict=True)
    assert shop.writes == [("PATCH", "/orders/7", {"giftWrap": False})]
    assert "clear_fields" in framework.schema(shown, "update_order")["required"]


async def test_sync_runs_work_from_threads_beside_a_running_loop(framework, tools):
    def run(order):
        model, told = framework.model([[("get_order", {"order_id": order})]])
        framework.run_sync(tools, model)
        return json.loads(told[0])["data"]["id"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(1, 5))) == [1, 2, 3, 4]


@pytest.mark.parametrize("framework", [OpenAIAgents, PydanticAI], indirect=True)
async def test_an_image_reaches_the_model(framework, load, api):
    api.answer(reply(body=b"\x89PNG\r\n\x1a\n....", content_type="image/png"))
    model, told = framework.model([[READ]])
    await framework.run(load(SETTINGS), model)
    _, image = told[0]
    assert "image/png" in repr(image)


@pytest.mark.parametrize("framework", [OpenAIAgents, PydanticAI], indirect=True)
async def test_arguments_given_as_text_are_read_exactly_and_broken_ones_end_no_run(framework, load, api):
    tools = load(openapi({"/t": {"get": operation("getThing", parameter("rate", schema="number"))}}))
    texts = ["[1]", '{"rate": ', '{"rate": ', '{"rate": 0.12345678901234567890123}']
    model, told = framework.model([[("get_thing", text)] for text in texts])
    await framework.run(tools, model)
    assert statuses(told) == ["error"] * 3 + ["ok"]
    assert api.seen[0].query == [("rate", "0.12345678901234567890123")]


async def test_the_agents_sdks_blanket_approval_is_no_persons_approval(tools, shop):
    pytest.importorskip("agents")
    model, told = OpenAIAgents().model([[REFUND], [("refund_order", {"order_id": 8, "amount_cents": 9000})]])
    await OpenAIAgents().run(tools, model, lambda question: True, always=True)
    assert statuses(told) == ["pending_confirmation"] * 2 and not shop.writes


async def test_pydantic_ais_overridden_arguments_are_validated_and_sent(tools, shop):
    edit = pytest.importorskip("pydantic_ai").ToolApproved
    edits = iter([edit(override_args={"order_id": 7, "status": status}) for status in ("lost", "packed")])
    model, told = PydanticAI().model([[PATCH], [PATCH]])
    await PydanticAI().run(tools, model, lambda question: next(edits))
    assert statuses(told) == ["error", "ok"] and shop.writes == [("PATCH", "/orders/7", {"status": "packed"})]


async def test_editing_a_script_does_not_approve_its_new_plan(tools, shop):
    edit = pytest.importorskip("pydantic_ai").ToolApproved
    first, edited = ({"code": f"await update_order(order_id={number}, status='shipped')"} for number in (7, 9))
    model, told = PydanticAI().model([[("run_script", first)]])
    await PydanticAI().run(tools, model, lambda question: edit(override_args=edited))
    assert (statuses(told), shop.writes) == (["pending_confirmation"], [])


def test_no_framework_is_imported_until_its_adapter_is():
    code = f"""
import sys, toolcut, toolcut.adapters.providers
toolcut.load({str(SETTINGS)!r}, base_url="http://127.0.0.1:9").definitions("openai", strict=True)
assert sys.modules.keys().isdisjoint(["langchain_core", "agents", "pydantic_ai", "crewai", "openai", "anthropic"])
"""
    subprocess.run([sys.executable, "-c", code], check=True)
