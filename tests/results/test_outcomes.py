"""Success needs evidence, and a thing that failed is data."""

import json
from unittest.mock import ANY

import pytest

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter

THING = obj(id="integer", name="string")
PAGE = "<!DOCTYPE html><html><body>Please sign in</body></html>"
FAILURES = [
    {"ok": False, "error": "It broke."},
    {"success": False, "message": "It broke.", "data": []},
    {"success": "false", "msg": "It broke."},
    {"errcode": 40013, "errmsg": "It broke."},
    {"status": "error", "message": "It broke.", "request_id": "r1"},
    {"status": "FAIL", "reason": "It broke.", "data": None},
    {"code": 50012, "msg": "It broke.", "data": None},
    {"error": {"code": 7, "message": "It broke."}},
    {"errors": [{"detail": "It broke."}]},
]
DATA = [
    {"id": 7, "status": "error", "message": "The build broke."},
    {"build_number": 7, "status": "failed", "error": "The build broke."},
    {"success": False, "tests_run": 12},
    {"ok": True, "error": None},
    {"errcode": 0, "errmsg": "ok"},
    {"code": 200, "message": "Saved"},
    {"code": 10001, "message": "success"},
    {"error": 0.25, "mean": 4},
]


@pytest.fixture
def connect(load):
    def connect(path="/things", returns=None, tool=None, **settings):
        paths = {path: {"get": operation("read", returns=returns), "post": operation("write", returns=returns)}}
        entries = {
            "read": {"operation": "read", **(tool or {})},
            "write": {"operation": "write", "level": 2, **(tool or {})},
        }
        return load(openapi(paths), tools=entries, limits={"attempts": 1}, **settings)

    return connect


@pytest.mark.parametrize("answer", FAILURES, ids=json.dumps)
@pytest.mark.parametrize("tool", [{}, {"fields": ["id"]}])
def test_a_200_that_says_it_failed_is_an_error(api, connect, answer, tool):
    api.answer(answer)
    tools = connect(tool=tool)
    assert tools.call_sync("read").error["message"] == "It broke."
    error = tools.call_sync("write").error
    assert error["message"] == "It broke." and "did not take effect" in error["remediation"]


@pytest.mark.parametrize("answer", DATA, ids=json.dumps)
@pytest.mark.parametrize("name", ["read", "write"])
def test_a_thing_that_failed_is_data(api, connect, answer, name):
    api.answer(answer)
    assert connect().call_sync(name).data == answer


@pytest.mark.parametrize(
    ("path", "returns", "answer"),
    [
        ("/build/status", None, {"status": "error", "message": "The build broke."}),
        ("/build", obj(status="string", message="string"), {"status": "error", "message": "The build broke."}),
        ("/health", None, {"ok": False}),
        ("/import/errors", None, {"errors": [{"detail": "Line 4."}]}),
    ],
)
def test_an_outcome_that_a_read_asks_for_is_data(api, connect, path, returns, answer):
    api.answer(answer)
    assert connect(path, returns).call_sync("read").data == answer


@pytest.mark.parametrize(
    "answer", [{"ok": False, "error": "internal_error"}, {"success": False, "message": "Two failed.", "saved": 3}]
)
def test_a_write_that_broke_down_may_have_taken_effect(api, connect, answer):
    api.answer(answer)
    assert connect().call_sync("write").error["code"] == "OUTCOME_UNKNOWN"


def test_a_setting_states_what_failure_looks_like(api, connect):
    api.answer({"head": {"rc": "E", "text": "No stock."}}, {"ok": False, "error": "data"})
    tools = connect(results={"failure": {"when": "head.rc == 'E'", "message": "head.text"}})
    assert tools.call_sync("read").error["message"] == "No stock."
    assert tools.call_sync("read").status == connect(tool={"failure": False}).call_sync("read").status == "ok"


def test_the_error_of_a_tool_with_fields_shows_no_other_data(api, connect):
    api.answer({"success": False, "message": "No.", "salary": 90_000})
    assert "90000" not in connect(tool={"fields": ["id"]}).call_sync("read").text


@pytest.mark.parametrize(
    "answer",
    [
        reply(200, body=PAGE, content_type="text/html"),
        reply(200, body=PAGE),
        reply(200, body='[{"id": 1, "password": "hunter22"}, {"id'),
        reply(200, body='{"id": 1, "password": "hunter22", "na', content_type="text/plain"),
    ],
)
def test_a_page_or_broken_json_is_an_error(api, connect, answer):
    api.answer(answer)
    tools = connect(returns=THING)
    read = tools.call_sync("read")
    assert read.is_error and "hunter22" not in read.text
    assert tools.call_sync("write").error["code"] == "OUTCOME_UNKNOWN"


@pytest.mark.parametrize(("returns", "body"), [(None, PAGE), ({"type": "string"}, '{"half": ')])
def test_text_that_is_not_declared_as_data_is_text(api, connect, returns, body):
    api.answer(reply(200, body=body, content_type="text/html"))
    assert connect(returns=returns).call_sync("read").data == body


def test_a_write_may_answer_in_a_word(api, connect):
    api.answer(reply(201, body="Created", content_type="text/plain"))
    assert connect(returns=THING).call_sync("write").data == "Created"


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("utf-16", ""),
        ("utf-8-sig", ""),
        ("cp1252", ""),
        ("latin-1", "; charset=latin-1"),
        ("utf-16-le", "; charset=utf-16le"),
    ],
)
def test_text_in_an_ordinary_encoding_is_text_without_the_credential(api, connect, encoding, label):
    api.answer(
        reply(200, body="name\ttown\nZoë\tKöln k3y-0123456789\n".encode(encoding), content_type=f"text/csv{label}")
    )
    tools = connect(headers={"X-Api-Key": "k3y-0123456789"})
    assert tools.call_sync("read").data.startswith("name\ttown\nZoë\tKöln [toolcut:")


@pytest.mark.parametrize(
    ("poll", "status"),
    [
        ({"status": {"value": "failed", "label": "Failed"}}, "error"),
        ({"status": "completed", "conclusion": "failure"}, "error"),
        ({"state": "done", "error": "No disk."}, "error"),
        ({"status": 3}, "running"),
        ({"id": 9, "progress": 40}, "unknown"),
        ({"status": {"value": "completed"}, "error": None}, "succeeded"),
    ],
)
def test_a_job_has_succeeded_only_on_evidence(api, connect, poll, status):
    api.answer(reply(202, headers={"Location": "/jobs/9"}), poll)
    result = connect(results={"job_wait": 0}).call_sync("write")
    assert (result.status if result.is_error else result.data["status"]) == status


def test_a_poll_that_stops_answering_202_gives_the_result(api, connect):
    api.answer(reply(202, headers={"Location": "/jobs/9"}), reply(202), {"rows": 3})
    assert connect().call_sync("write").data == {"status": "succeeded", "result": {"rows": 3}}


def test_a_graphql_payload_that_denies_success_is_an_error(api, load, tmp_path):
    schema = tmp_path / "schema.graphql"
    schema.write_text(
        """type Item { id: ID } type Outcome { success: Boolean message: String item: Item }
        type Query { item: Item } type Mutation { renameItem(name: String): Outcome }"""
    )
    api.answer({"data": {"renameItem": {"success": False, "message": "Taken.", "item": None}}})
    tools = load(schema, tools={"rename": {"operation": "renameItem", "level": 2, "fields": ["item.id"]}})
    assert tools.call_sync("rename").error["message"] == "Taken." and "success" in api.seen[0].json["query"]


def test_a_short_result_keeps_what_failed_and_what_was_set(api, things):
    kept = {"id": 1, "note": "", "paid": False, "failure_code": "declined", "result": "REJECTED", "reason": "No funds."}
    api.answer({**kept, "statement": "x" * 600, "captured": False})
    result = things().call_sync(
        "edit_thing", {"id": 1, "note": ""}, approve=lambda _: True, context={"approver": "ada"}
    )
    assert (result.data, result.metadata) == (kept, {"approved_by": "ada", "run": ANY})


@pytest.mark.parametrize("tool", [{}, {"fields": ["id"]}])
def test_one_failure_in_a_bulk_write_is_never_hidden(api, connect, tool):
    lines = [{"id": number, "status": "ok", "text": "x" * 40} for number in range(80)]
    lines[70] |= {"status": "rejected", "reason": "No stock."}
    api.answer({"id": 1, "lines": lines}, {"id": 1, "lines": lines[:70]})
    tools = connect(tool=tool)
    assert "No stock." in tools.call_sync("write").text
    assert tools.call_sync("write").metadata == {"run": ANY}


def test_omitted_tells_absent_from_shortened(api, things):
    user = {"id": 4, "login": "ada", **dict.fromkeys("abcde", "x" * 200)}
    api.answer({"id": 1, "etag": "W/1", "user": user})
    omitted = things().call_sync("get_thing", {"id": 1}).omitted
    assert (omitted["fields"], omitted["shortened"]) == (["etag", "user"], ["user"])


def test_omitted_never_costs_more_than_it_saves(api, things):
    items = [{"id": number, "etag": "W/1", "text": str(number) * 200} for number in range(3)]
    api.answer(items)
    assert things().call_sync("list_things").to_dict() == {"status": "ok", "data": {"items": items, "has_more": False}}


def test_declared_headers_are_shown(api, load):
    declared = {
        "200": {"description": "OK", "headers": {"OData-EntityId": {}, "X-RateLimit-Limit": {}, "Set-Cookie": {}}}
    }
    spec = openapi({"/a": {"post": operation("createA", responses=declared), "head": operation("probeA")}})
    headers = {"OData-EntityId": "7d5e", "X-RateLimit-Limit": "60", "Set-Cookie": "sid=1", "X-Size": "9"}
    api.answer(reply(204, headers=headers), reply(200, {"name": "a"}, headers=headers), reply(200, headers=headers))
    tools = load(spec, levels={"createA": 2})
    assert tools.call_sync("create_a").data == {"o_data_entity_id": "7d5e"}
    assert tools.call_sync("create_a").metadata == {"headers": {"o_data_entity_id": "7d5e"}, "run": ANY}
    answer = tools.call_sync(next(tool.name for tool in tools.tools if tool.level == 1)).data
    assert answer["x_size"] == "9" and "set_cookie" not in answer


def test_a_union_too_large_to_check_is_a_problem(load):
    def unions(depth):
        levels = {
            f"U{n}": {"anyOf": [{"$ref": f"#/components/schemas/U{n + 1}", "title": t} for t in "abcd"]}
            for n in range(depth)
        }
        body = obj(value={"$ref": "#/components/schemas/U0"})
        return openapi(
            {"/a": {"post": operation("createA", body=body)}}, schemas={**levels, f"U{depth}": {"type": "integer"}}
        )

    assert [problem.code for problem in load(unions(8)).problems] == ["schema-too-large"]
    assert load(unions(3)).problems == []


def test_a_blank_that_is_no_value_is_omitted_on_a_read_and_refused_on_a_write(api, load):
    inputs = (parameter("count", schema="integer"), parameter("text"))
    tools = load(openapi({"/a": {"get": operation("getA", *inputs), "post": operation("createA", *inputs)}}))
    tools.call_sync("get_a", {"count": "", "text": ""})
    assert api.seen[0].query == [("text", "")]
    assert tools.call_sync("create_a", {"count": ""}).error["code"] == "INVALID_ARGUMENT"


def test_not_modified_is_not_an_empty_thing(api, load):
    api.answer(reply(304))
    tools = load(openapi({"/thing": {"get": operation("getThing", parameter("If-None-Match", "header"))}}))
    assert tools.call_sync("get_thing", {"if_none_match": "a"}).data == {"not_modified": True}


def test_read_result_takes_a_cursor_alone(api, load):
    api.answer([{"id": number, "text": f"{number}" + "a" * 400} for number in range(200)])
    tools = load(openapi({"/things": {"get": operation("listThings")}}))
    handle = tools.call_sync("list_things").omitted["result_id"]
    first = tools.call_sync("read_result", {"result_id": handle}).data
    second = tools.call_sync("read_result", {"cursor": first["next_cursor"]}).data
    assert second["items"][0]["id"] == len(first["items"])


def test_a_refusal_by_an_api_that_declares_no_credential_says_how_to_add_one(api, load):
    api.answer(reply(401, {"message": "Sign in."}))
    refused = load(openapi({"/thing": {"get": operation("getThing")}})).call_sync("get_thing")
    assert "type: basic" in refused.error["remediation"]


def html(body, title="Shop"):
    return reply(body=f"<html><head><title>{title}</title></head><body>{body}</body></html>", content_type="text/html")


def xml(body, **headers):
    return reply(body=f'<?xml version="1.0"?>\n{body}', content_type="application/xml", headers=headers)


@pytest.mark.parametrize(
    "answer",
    [
        html('<form action="/j_security_check"><input name=user><input type=password name=pw></form>'),
        html("<FORM><INPUT TYPE='PASSWORD'></FORM>"),
        html('<a href="/sso">Continue</a>', "Sign in &middot; Shop"),
        html("<div id=app></div>", "Shop - Session expired"),
        html('<form action="/idp"><input type="hidden" name="SAMLRequest" value="x"></form>'),
    ],
)
def test_a_sign_in_page_is_neither_data_nor_a_done_write(api, connect, answer):
    api.answer(answer)
    tools = connect()
    assert [tools.call_sync(name).error["code"] for name in ("read", "write")] == ["AUTH_FAILED", "OUTCOME_UNKNOWN"]


@pytest.mark.parametrize(
    "answer",
    [
        html("<p>None yet.</p>", "Login history"),
        html("<form><input type=password name=new><input type=password name=again></form>"),
        html('<form action="/smtp"><input type=password name=key></form>'),
    ],
)
def test_another_page_is_data_and_no_proof_of_a_write(api, connect, answer):
    api.answer(answer)
    tools = connect()
    assert tools.call_sync("read").data.startswith("<html>")
    assert "web page" in tools.call_sync("write").metadata["warnings"][0]


def test_a_form_may_be_answered_with_a_page(api, load):
    api.answer(html("Saved"))
    described = operation("saveNote", body=obj(text="string"), media_type="application/x-www-form-urlencoded")
    tools = load(openapi({"/notes": {"post": described}}), levels={"*": 2})
    assert tools.call_sync("save_note", {"text": "a"}).metadata == {"run": ANY}


FROM_S3 = {"x-amz-request-id": "4442587FB7D0A2F9"}
S3_ERROR = "<Error><Code>InternalError</Code><Message>It broke.</Message></Error>"


@pytest.mark.parametrize(
    "answer",
    [
        xml(S3_ERROR),
        reply(body=f"   \n{S3_ERROR}", content_type="text/plain"),
        xml(f'<ErrorResponse xmlns="urn:a">{S3_ERROR}</ErrorResponse>'),
        xml('<s:Envelope xmlns:s="urn:a"><s:Body><s:Fault><reason>It broke.</reason></s:Fault></s:Body></s:Envelope>'),
        xml("<response><status>error</status><message>It broke.</message></response>"),
        pytest.param(xml("", **FROM_S3), id="AWS_REQUEST_ID_HEADER"),
    ],
)
def test_an_error_in_xml_is_no_done_write(api, connect, answer):
    api.answer(answer)
    assert connect().call_sync("write").is_error


def test_xml_that_is_a_result_or_a_stored_file_is_data(api, connect):
    tools = connect()
    api.answer(xml("<CopyObjectResult><ETag>a1</ETag></CopyObjectResult>", **FROM_S3))
    assert tools.call_sync("write").metadata == {"run": ANY}
    api.answer(xml(S3_ERROR, ETag='"a1"', **FROM_S3))
    assert "It broke." in tools.call_sync("read").data


def test_an_item_that_failed_in_xml_gives_a_warning(api, connect):
    api.answer(xml(f"<DeleteResult><Deleted><Key>a</Key></Deleted>{S3_ERROR}</DeleteResult>"))
    assert "It broke." in connect().call_sync("write").metadata["warnings"][0]


FAILED_RUN = {"run_id": "r1", "state": "failed", "error": "Out of memory."}


@pytest.mark.parametrize(
    ("route", "sent", "answer", "warns"),
    [
        ("patch /runs/{id}", {"note": "Seen"}, {**FAILED_RUN, "note": "Seen"}, False),
        ("patch /runs/{id}", {"note": "Seen"}, FAILED_RUN, False),
        ("patch /runs/{id}", {"state": "failed"}, FAILED_RUN, False),
        ("put /runs/{id}", {"priority": 2}, {"data": {**FAILED_RUN, "priority": 2}}, False),
        ("post /runs/{id}/notes", {"text": "Seen"}, {**FAILED_RUN, "notes": ["Seen"]}, False),
        ("post /runs/{id}/retry", {"comment": "Again"}, {**FAILED_RUN, "comment": "Again"}, True),
        ("patch /runs/{id}", {"state": "queued"}, FAILED_RUN, True),
        ("patch /runs/{id}", {"priority": 2}, FAILED_RUN, True),
        ("patch /runs/{id}", {"note": "Seen"}, {**FAILED_RUN, "note": "Old"}, True),
        ("patch /runs/{id}", {"size": 2}, {"run_id": "r1", "size": 2, "state": "UPDATE_FAILED"}, True),
    ],
)
def test_a_script_is_warned_of_a_failed_write_and_not_of_a_failed_thing(api, load, route, sent, answer, warns):
    api.answer(answer)
    method, path = route.split()
    described = operation("touchRun", parameter("id", "path"), body=obj(**{name: {} for name in sent}))
    tools = load(openapi({path: {method: described}}), approve=lambda _: True)
    result = tools.call_sync("run_script", {"code": f"await touch_run(id='r1', **{sent!r})\n1"})
    assert (result.status, "reports a failure" in result.text) == ("ok", warns)
