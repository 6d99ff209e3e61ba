import json

import pytest
from click.testing import CliRunner

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter
from toolcut import ToolcutError
from toolcut.authoring.example import SETTINGS
from toolcut.authoring.roundtrip import round_trip
from toolcut.cli import main
from toolcut.wire import styles

TEA = obj(["id"], id="integer", name="string")
TEA_ID = parameter("teaId", "path", "integer")
TEAS = openapi(
    {
        "/teas": {
            "get": operation("listTeas", returns={"type": "array", "items": TEA}),
            "post": operation("createTea", body=obj(["name"], name="string")),
        },
        "/teas/{teaId}": {"get": operation("getTea", TEA_ID, returns=TEA), "delete": operation("deleteTea", TEA_ID)},
        "/teas/search": {"post": operation("searchTeas", body=obj(q="string"), summary="Search teas")},
    }
)


def findings(found):
    return [(tool.tool, each.kind, each.message) for tool in found.tools for each in tool.disagreements]


def test_the_mock_is_the_default_even_when_the_file_names_a_server(api):
    found = round_trip({"source": TEAS, "base_url": api.url})
    assert found.ok and found.counts["passed"] == 5 and api.seen == []


def test_curated_grouped_and_composite_tools():
    tools = {
        "teas": {"actions": {"read": "getTea", "remove": "deleteTea"}},
        "own_tea": {"operation": "getTea", "arguments": {"tea_id": {"context": "tea"}}},
        "add_tea": {"operation": "createTea", "arguments": {"title": {"from": "name", "enum": ["Assam"]}}},
        "first_tea": {
            "steps": [
                {"id": "all", "operation": "listTeas"},
                {"operation": "getTea", "arguments": {"tea_id": "all[0].id"}},
            ]
        },
    }
    found = round_trip(TEAS, tools=tools)
    assert [each.tool for each in found.tools if each.verdict == "passed"] == [
        *("teas.read", "teas.remove", "own_tea", "add_tea", "first_tea")
    ]


def test_an_encoding_mistake_in_the_client_is_caught(monkeypatch):
    ids = parameter("ids", schema={"type": "array", "items": {"type": "string"}}, explode=False, style="pipeDelimited")
    description = openapi({"/teas": {"get": operation("listTeas", ids)}})
    assert round_trip(description).ok
    monkeypatch.setitem(styles._DELIMITERS, "pipeDelimited", ",")
    [(_, kind, message)] = findings(round_trip(description))
    assert kind == "changed" and message.startswith("ids was")


def test_a_tool_that_can_never_send_a_valid_request_fails():
    body = {**obj(a="string", b="string"), "minProperties": 2}
    tools = {"create_tea": {"operation": "createTea", "arguments": {"b": {"hidden": True}}}}
    found = round_trip(openapi({"/teas": {"post": operation("createTea", body=body)}}), tools=tools)
    assert not found.ok and findings(found)[0][1] == "unsendable"


def test_a_live_server_gets_only_sure_reads_with_ids_from_lists(api):
    api.answer([{"id": 4711}], {"id": 4711})
    found = round_trip(TEAS, base_url=api.url)
    assert [(each.method, each.path) for each in api.seen] == [("GET", "/teas"), ("GET", "/teas/4711")]
    assert found.ok and found.counts["skipped"] == 3


def test_the_file_can_call_a_post_a_read(api):
    round_trip(TEAS, base_url=api.url, levels={"searchTeas": 1}, only=["search*"])
    assert {each.path for each in api.seen} == {"/teas/search"}


@pytest.mark.parametrize(("created", "deleted"), [(reply(201, {"id": 9}), ["/teas/9"]), (reply(403, {}), [])])
def test_live_writes_touch_only_what_the_run_created(api, created, deleted):
    api.answer(created, [{"id": 4711}], {"id": 1})
    round_trip(TEAS, base_url=api.url, writes=True, only=["list_teas", "create_tea", "delete_tea"])
    assert [each.path for each in api.seen if each.method == "DELETE"] == deleted


def test_a_created_number_is_not_used_in_another_collection(api):
    api.answer(reply(201, {"id": 9}))
    paths = {"/teas": TEAS["paths"]["/teas"], "/archive/teas/{teaId}": TEAS["paths"]["/teas/{teaId}"]}
    round_trip(openapi(paths), base_url=api.url, writes=True)
    assert "DELETE" not in {each.method for each in api.seen}


@pytest.mark.parametrize(
    ("answer", "verdict", "kind", "message"),
    [
        (reply(422, {"message": "expand is needed"}), "failed", "refused", "HTTP 422: expand is needed"),
        ({"id": "secret-value"}, "failed", "reply", "reply.id is string, not integer"),
        ({"name": "Assam"}, "failed", "reply", "reply lacks id"),
        (
            reply(200, body="<html>Hi", content_type="text/html"),
            "failed",
            "error",
            "The server answered with a web page, where JSON is declared: Hi",
        ),
        (reply(501, {"message": "no"}), "failed", "error", "HTTP 501: no"),
        (reply(404, {}), "inconclusive", None, None),
        (reply(401, {}), "inconclusive", None, None),
    ],
)
def test_what_a_live_answer_means(api, answer, verdict, kind, message):
    api.answer(answer)
    found = round_trip(TEAS, base_url=api.url, only=["get_tea"], values={"tea_id": "3"})
    assert (found.tools[0].verdict, api.seen[0].path, found.ok) == (verdict, "/teas/3", False)
    assert findings(found) == ([("get_tea", kind, message)] if kind else [])


def test_misspelt_names_are_refused():
    with pytest.raises(ToolcutError, match="Did you mean 'get_tea'"):
        round_trip(TEAS, only=["get_tee"])
    with pytest.raises(ToolcutError, match="Did you mean 'tea_id'"):
        round_trip(TEAS, values={"teaid": 1})


def test_the_command(shop, api):
    passed = CliRunner().invoke(main, ["test", str(SETTINGS), "--base-url", shop.url, "--json"])
    assert (passed.exit_code, json.loads(passed.stdout)["passed"], shop.writes) == (0, 2, [])
    api.answer(reply(400, {"message": "No."}))
    failed = CliRunner().invoke(main, ["test", str(SETTINGS), "--base-url", api.url])
    assert failed.exit_code == 1 and "refused: HTTP 400: No." in failed.stdout


def test_a_live_run_with_no_server_is_refused_once():
    with pytest.raises(ToolcutError, match="set base_url"):
        round_trip({**TEAS, "servers": []}, live=True)


def test_a_failure_that_needs_optional_arguments_says_so(api, tmp_path):
    file = tmp_path / "api.json"
    file.write_text(json.dumps(openapi({"/teas": {"get": operation("listTeas", parameter("where"))}})))
    for answers, is_said in (([[], reply(400)], True), ([reply(400)], False)):
        api.answer(*answers)
        printed = CliRunner().invoke(main, ["test", str(file), "--base-url", api.url]).stdout
        assert "FAILED" in printed and ("only with made-up optional arguments" in printed) == is_said
