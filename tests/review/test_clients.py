"""Which way each kind of MCP client is given to its person: a form, the page, or the App."""

import json

import pytest
from bs4 import BeautifulSoup
from mcp import Client, MCPError

from tests.mcp.support import ERAS, Person, envelope, message, routing_headers
from tests.plans.inventory import RETIRE
from tests.review.support import ADA, APPS
from toolcut.adapters.mcp import ToolServer

PAGE = {"url": "https://tools.example.com/review"}
VIEW_TOOL, META = "toolcut_review_view", "toolcut/review"
SMALL = {"code": RETIRE}
LARGE = {"code": "await update_host(id='h1', note='x' * 9000)\nawait update_host(id='h2', note='y')"}


@pytest.fixture(params=ERAS)
def connect(start, request):
    def connect(approvals=None, context=ADA, server=None, **options):
        return Client(ToolServer(start(approvals, server=server), context), mode=request.param, **options)

    return connect


class View:
    """The App, as far as the server can tell."""

    def __init__(self, client, result):
        self._client, self.ticket, self.fields = client, result.meta[META], {}

    async def press(self, action="", **typed):
        fields = self.fields | typed | {"do": action}
        self.result = await self._client.call_tool(VIEW_TOOL, {**self.ticket, "fields": fields})
        page = BeautifulSoup(self.result.meta[META]["html"], "html.parser")
        self.fields = {each["name"]: each.get("value", "") for each in page.select("input")}
        return " ".join(page.get_text().split())


async def test_a_question_that_fits_is_a_form(connect):
    person = Person(approve=True)
    async with connect(PAGE, elicitation_callback=person) as client:
        assert envelope(await client.call_tool("run_script", SMALL))["status"] == "ok"
    assert [form.mode for form in person.forms] == ["form"]


@pytest.mark.parametrize("action", ["accept", "decline", "cancel"])
async def test_one_that_does_not_fit_opens_the_page_and_no_answer_to_that_decides(connect, inventory, action):
    person = Person(action, approve=True)
    async with connect(PAGE, elicitation_callback=person) as client:
        answer = envelope(await client.call_tool("run_script", LARGE))
        [invitation] = person.forms
        assert invitation.url.startswith(f"{PAGE['url']}/runs/") and invitation.url in json.dumps(answer)
        again = await client.call_tool("confirm_call", {"idempotency_key": invitation.url.rpartition("/")[2]})
    assert (envelope(again)["status"], len(person.forms), inventory.effects) == ("pending_confirmation", 1, [])


async def test_without_a_page_it_is_still_a_form(connect):
    async with connect(elicitation_callback=Person(approve=True)) as client:
        assert envelope(await client.call_tool("run_script", LARGE))["status"] == "ok"


async def test_a_caller_is_not_sent_to_a_run_that_only_others_may_approve(connect):
    person = Person(approve=True)
    async with connect({**PAGE, "rules": [{"by": ["dee"]}]}, elicitation_callback=person, **APPS) as client:
        result = await client.call_tool("run_script", LARGE)
    assert "review_url" in envelope(result)["confirmation"] and META not in (result.meta or {})
    async with connect({**PAGE, "rules": [{"by": ["dee"]}]}, elicitation_callback=person) as client:
        await client.call_tool("run_script", LARGE)
    assert person.forms == []


@pytest.mark.parametrize(
    ("mode", "script", "asked"), [("form", LARGE, []), ("url", SMALL, ["url"]), ("form", SMALL, ["form"])]
)
async def test_a_client_is_asked_only_in_the_mode_that_it_has(serve, mode, script, asked):
    async with serve() as site:
        params = {"name": "run_script", "arguments": script}
        request = message("tools/call", params)
        request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = {"elicitation": {mode: {}}}
        reply = await site.visit().http.post("/mcp", json=request, headers=routing_headers("tools/call", params))
    requests = reply.json()["result"].get("inputRequests", {})
    assert [each["params"]["mode"] for each in requests.values()] == asked
    assert ("/review/runs/" in reply.text) == (asked != ["form"])


async def test_only_a_client_that_declares_apps_is_offered_one(connect):
    async def list_marked(client):
        return {tool.name for tool in (await client.list_tools()).tools if "ui" in (tool.meta or {})}

    async with connect(**APPS) as client:
        marked = await list_marked(client)
    assert {"run_script", "confirm_call", "update_host", VIEW_TOOL} <= marked and "get_host" not in marked
    for other in (connect(), connect(server={"elicit": False}, **APPS)):
        async with other as client:
            assert await list_marked(client) == set()
            assert META not in ((await client.call_tool("run_script", SMALL)).meta or {})
            with pytest.raises(MCPError):
                await client.call_tool(VIEW_TOOL, {"run": "k", "secret": ""})


async def test_the_app_decides_as_the_caller_and_the_model_reads_nothing_of_it(connect, inventory):
    async with connect(**APPS) as client:
        staged = await client.call_tool("run_script", SMALL)
        view = View(client, staged)
        assert "node-2" in await view.press()
        await view.press("leave_out:2")
        assert "ada approved without step 2" in await view.press("approve")
        for result in (staged, view.result):
            for_the_model = result.model_dump_json(exclude={"meta"})
            assert view.ticket["secret"] not in for_the_model and "<form" not in for_the_model
        done = envelope(await client.call_tool("confirm_call", {"idempotency_key": view.ticket["run"]}))
    assert done["status"] == "ok" and inventory.list_values("status") == ["retired", "active", "retired"]


async def test_a_model_that_calls_the_apps_tool_approves_nothing(connect, inventory):
    async with connect(**APPS) as client, connect(context={"user": "bo"}, **APPS) as bos:
        view = View(client, await client.call_tool("run_script", SMALL))
        other = View(client, await client.call_tool("run_script", LARGE))
        await view.press()
        key, fields = view.ticket["run"], view.fields | {"do": "approve"}
        guesses = [{}, {"secret": ""}, {"secret": key}, {"secret": None}, {"secret": other.ticket["secret"]}]
        results = [await client.call_tool(VIEW_TOOL, {"run": key, "fields": fields, **each}) for each in guesses]
        results.append(await bos.call_tool(VIEW_TOOL, {**view.ticket, "fields": fields}))
        assert all(each.is_error and META not in (each.meta or {}) for each in results)
        refused = envelope(await client.call_tool("confirm_call", {"idempotency_key": key}))
    assert (refused["error"]["code"], inventory.effects) == ("APPROVAL_REQUIRED", [])


async def test_a_secret_carries_one_decision_and_a_slip_does_not_spend_it(connect):
    async with connect({"rules": [{"people": 2}]}, **APPS) as client:
        view = View(client, await client.call_tool("delete_host", {"id": "h1"}))
        await view.press()
        assert "not the key detail" in await view.press("approve", key_detail="h2")
        assert "approved so far by ada" in await view.press("approve", key_detail="h1")
        text = await view.press("decline")
        assert "has given its answer already" in text and "Waiting for approval" in text


async def test_a_secret_reaches_no_other_run_by_way_of_an_undo(connect):
    async with connect(**APPS) as client:
        view = View(client, await client.call_tool("run_script", SMALL))
        await view.press()
        await view.press("approve")
        await client.call_tool("confirm_call", {"idempotency_key": view.ticket["run"]})
        text = await view.press("undo")
    assert "ask the agent to undo it" in text and "An undo" not in text


async def test_the_app_does_not_count_as_a_named_approver(connect, inventory):
    rules = [{"when": "args.id == 'h1'", "by": ["dee"]}]
    async with connect({"rules": rules}, context={"user": "dee"}, **APPS) as client:
        view = View(client, await client.call_tool("run_script", SMALL))
        await view.press()
        assert "It waits for a person among dee" in await view.press("approve")


async def test_the_app_takes_the_place_of_a_form_that_would_be_cut(connect):
    person = Person(approve=True)
    async with connect(PAGE, elicitation_callback=person, **APPS) as client:
        assert "x" * 9000 in await View(client, await client.call_tool("run_script", LARGE)).press()
    assert person.forms == []
