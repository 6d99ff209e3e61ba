import json

import pytest

import toolcut
from tests.support.api import reply


def param(name, kind="string", required=False, **schema):
    return {"name": name, "schema": {"type": kind, **schema}, "required": required}


def method(name, *params, **rest):
    return {"name": name, "params": list(params), "result": {"name": "result", "schema": {}}, **rest}


def openrpc(*methods, **rest):
    return {"openrpc": "1.3.2", "info": {"title": "Ledger", "version": "1"}, "methods": list(methods), **rest}


def result(value):
    return {"jsonrpc": "2.0", "id": 1, "result": value}


def error(code, message, **rest):
    return {"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": message, **rest}}


PARAMS = param("accountId", required=True), param("depth", "integer", default=1), param("note"), param("tag")
LEDGER = openrpc(
    method("ledger_read", *PARAMS),
    method("ledger_byName", *PARAMS, paramStructure="by-name"),
    method("ledger_byPosition", *PARAMS, paramStructure="by-position"),
)


@pytest.mark.parametrize(
    ("route", "arguments", "params"),
    [
        ("ledger_read", {}, ["a"]),
        ("ledger_byPosition", {"depth": 3}, ["a", 3]),
        ("ledger_byPosition", {"tag": "t"}, ["a", 1, None, "t"]),
        ("ledger_byName", {"tag": "t"}, {"accountId": "a", "tag": "t"}),
    ],
)
def test_parameters_go_by_position_or_by_name(load, api, call, route, arguments, params):
    api.answer(result({"balance": 2**70}))
    assert call(load(LEDGER), route, account_id="a", **arguments).data == {"balance": 2**70}
    assert api.seen[0].json == {"jsonrpc": "2.0", "id": 1, "method": route, "params": params}


def test_the_settings_choose_where_the_document_does_not(load, api, call):
    api.answer(result(None))
    tools = load(LEDGER, jsonrpc={"params": "by-name"})
    assert call(tools, "ledger_read", account_id="a").status == "ok"
    call(tools, "ledger_byPosition", account_id="a")
    assert [seen.json["params"] for seen in api.seen] == [{"accountId": "a"}, ["a"]]


def test_a_method_is_a_write_until_the_settings_say_otherwise(load, api):
    document = openrpc(method("frobnicate"))
    assert load(document).call_sync("frobnicate").status == "pending_confirmation"
    assert (load(document, read_only=True).tools, api.seen) == ([], [])
    api.answer(result(7))
    assert load(document, levels={"frobnicate": 1}, read_only=True).call_sync("frobnicate").data == 7


@pytest.mark.parametrize(
    ("answer", "of_read", "of_write"),
    [
        (error(-32602, "Invalid params"), "INVALID_ARGUMENT", "INVALID_ARGUMENT"),
        (error(-32601, "Method not found"), "UPSTREAM_ERROR", "UPSTREAM_ERROR"),
        (error(-32603, "Internal error"), "UPSTREAM_ERROR", "OUTCOME_UNKNOWN"),
        (error(-32000, "Oops"), "UPSTREAM_ERROR", "OUTCOME_UNKNOWN"),
        (error(-32000, "header not found"), "NOT_FOUND", "NOT_FOUND"),
        (error(12, "Insufficient funds"), "INVALID_ARGUMENT", "INVALID_ARGUMENT"),
        (error(77, "No."), "CONFLICT", "CONFLICT"),
        (reply(400, error(1, "Unauthorized")), "AUTH_FAILED", "AUTH_FAILED"),
        (reply(500, error(-5, "No such wallet")), "NOT_FOUND", "NOT_FOUND"),
        (reply(403, body="Go away", content_type="text/plain"), "PERMISSION_DENIED", "PERMISSION_DENIED"),
        ({"unrelated": True}, "UPSTREAM_ERROR", "OUTCOME_UNKNOWN"),
    ],
)
def test_errors_get_a_code(load, api, call, answer, of_read, of_write):
    api.answer(answer)
    tools = load(LEDGER, levels={"ledger_read": 1}, jsonrpc={"errors": {77: "CONFLICT"}})
    codes = [call(tools, route, account_id="a").error["code"] for route in ("ledger_read", "ledger_byName")]
    assert (codes, len(api.seen)) == ([of_read, of_write], 2)


def test_an_errors_own_code_and_data_are_its_details(load, api, call):
    api.answer(error(3, "execution reverted", data="0x08c3"))
    assert call(load(LEDGER), "ledger_read", account_id="a").error["details"] == {"code": 3, "data": "0x08c3"}


@pytest.mark.parametrize(
    ("declared", "structure", "params"),
    [
        (["secret", "id"], "by-position", ["token:hunter2hunter2", "a"]),
        (["id", "note", "secret"], "by-position", ["a", None, "token:hunter2hunter2"]),
        (["id"], "by-position", ["token:hunter2hunter2", "a"]),
        (["secret", "id"], "by-name", {"id": "a", "secret": "token:hunter2hunter2"}),
    ],
)
def test_a_credential_parameter_is_attached_only_at_sending(load, api, monkeypatch, home, declared, structure, params):
    monkeypatch.setenv("RPC_SECRET", "hunter2hunter2")
    document = openrpc(method("pause", *map(param, declared), paramStructure=structure))
    tools = load(document, auth={"secret": {"type": "parameter", "env": "RPC_SECRET", "prefix": "token:"}})
    api.answer(result({"echo": "token:hunter2hunter2"}))

    staged = tools.call_sync("pause", {"id": "a"})
    done = tools.call_sync("confirm_call", staged.confirmation["confirmation_method"]["params"], approve=lambda _: True)

    assert (done.status, api.seen[0].json["params"]) == ("ok", params)
    assert "secret" not in tools.find("pause").input_schema["properties"]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"pause" in stored
    assert b"hunter2" not in stored + (staged.text + done.text).encode()


def test_a_method_without_the_declared_credential_does_not_get_it(load, api, call, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_API_KEY", "hunter2hunter2")
    api.answer(result(1))
    tools = load(openrpc(method("private", param("api_key"), param("id")), method("public", param("id"))))
    for route in ("private", "public"):
        call(tools, route, id="a")
    assert [seen.json["params"] for seen in api.seen] == [["hunter2hunter2", "a"], ["a"]]


def test_a_document_in_several_files_with_a_broken_method(api, call, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/id.yaml").write_text("{name: id, required: true, schema: {$ref: 'types.json#/Id'}}")
    (tmp_path / "parts/types.json").write_text(json.dumps({"Id": {"type": "integer", "minimum": 1}}))
    (tmp_path / "parts/read.json").write_text(json.dumps(method("read", {"$ref": "id.yaml"})))
    servers = [{"url": "ws://127.0.0.1:9"}, {"url": api.url + "/${path}", "variables": {"path": {"default": "rpc"}}}]
    document = openrpc({"$ref": "parts/read.json"}, method("broken", {"$ref": "#/nothing"}), servers=servers)
    (tmp_path / "openrpc.json").write_text(json.dumps(document))
    api.answer(result("fine"))
    with toolcut.load(tmp_path / "openrpc.json") as tools:
        assert call(tools, "read", id=0).error["code"] == "INVALID_ARGUMENT"
        assert (call(tools, "read", id=1).data, api.seen[0].path) == ("fine", "/rpc")
        assert [(problem.severity, problem.place[-11:]) for problem in tools.problems] == [("error", "#/methods/1")]


def test_an_endpoint_describes_itself(api, call):
    api.answer(reply(405), result(LEDGER), result(5))
    with toolcut.load(f"{api.url}/rpc") as tools:
        assert call(tools, "ledger_read", account_id="a").data == 5
    assert [seen.json["method"] for seen in api.seen[1:]] == ["rpc.discover", "ledger_read"]


def test_an_endpoint_that_cannot_describe_itself_says_what_to_do(api):
    api.answer(reply(405), error(-32601, "Method not found"))
    with pytest.raises(toolcut.ToolcutError, match=r"rpc.discover failed: Method not found.*an OpenRPC file"):
        toolcut.load(f"{api.url}/rpc")
