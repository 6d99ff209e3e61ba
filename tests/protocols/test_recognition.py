"""`load` tells the kind of source by itself."""

import json
import subprocess
import sys

import pytest
from graphql import introspection_from_schema

import toolcut
from tests.support.api import reply
from tests.support.specs import openapi, operation


def routes(tools):
    return [tool.operations[0] for tool in tools.tools]


def test_every_form_of_a_schema_gives_the_same_tools(load, tracker, api, tmp_path):
    introspection = introspection_from_schema(tracker.schema)
    (tmp_path / "bare.json").write_text(json.dumps(introspection))
    (tmp_path / "schema.txt").write_text(tracker.sdl.read_text())
    expected = load(tracker.sdl, listing="all").definitions()
    for source in (tmp_path / "bare.json", {"data": introspection}, tmp_path / "schema.txt", f"{api.url}/api"):
        assert load(source, listing="all").definitions() == expected


def test_a_folder_of_modules_is_one_schema(load, tmp_path):
    (tmp_path / "a.graphql").write_text("extend type Query { a: Int @auth }")
    (tmp_path / "b.gql").write_text("extend type Query { b: Int }")
    assert routes(load(tmp_path)) == ["query a", "query b"]


def test_a_live_endpoint_is_its_own_server_and_probing_only_reads(tracker, api, call):
    with toolcut.load(f"{api.url}/graphql") as tools:
        assert [seen.method for seen in api.seen] == ["GET", "POST"]
        assert api.seen[1].json["query"].lstrip().startswith("query Introspection")
        assert (call(tools, "query viewer").data["login"], api.seen[-1].path) == ("ann", "/graphql")


def test_an_older_server_gets_an_older_introspection_query(tracker, api):
    async def answer(request):
        is_new = request.method == "POST" and "isOneOf" in await request.text()
        return (
            reply(400, {"errors": [{"message": "Unknown field."}]})(request)
            if is_new
            else await tracker.answer(request)
        )

    api.answer(answer)
    with toolcut.load(f"{api.url}/graphql") as tools:
        assert "query viewer" in routes(tools)


def test_introspection_uses_the_declared_credential(tracker, api, monkeypatch):
    monkeypatch.setenv("TRACKER_TOKEN", "hunter2hunter2")
    api.answer(
        lambda request: (
            tracker.answer(request)
            if request.headers.get("Authorization") == "Bearer hunter2hunter2"
            else reply(401, {"message": "Bad credentials"})(request)
        )
    )
    with toolcut.load(f"{api.url}/graphql", auth={"token": {"type": "bearer", "env": "TRACKER_TOKEN"}}) as tools:
        assert "query viewer" in routes(tools)
    with toolcut.load(f"{api.url}/api", headers={"Authorization": "Bearer hunter2hunter2"}) as tools:
        assert "query viewer" in routes(tools)
    with pytest.raises(toolcut.ToolcutError, match="401"):
        toolcut.load(f"{api.url}/graphql")


@pytest.mark.parametrize("has_base_url", [False, True])
def test_a_host_that_is_not_the_api_gets_no_credential(api, other_api, monkeypatch, has_base_url):
    monkeypatch.setenv("TOOLCUT_AUTH_TOKEN", "hunter2hunter2")
    api.answer(reply(401, {"errors": [{"message": "Sign in."}]}))
    source, base_url = (f"{api.url}/graphql", other_api.url) if has_base_url else (f"{api.url}/docs", None)
    with pytest.raises(toolcut.ToolcutError):
        toolcut.load(source, base_url=base_url, auth={"token": {"type": "bearer"}})
    assert [seen.headers.get("Authorization") for seen in api.seen] == [None] * len(api.seen)


def test_refused_introspection_says_what_to_do(api):
    api.answer({"errors": [{"message": "Introspection is disabled"}]})
    with pytest.raises(toolcut.ToolcutError, match=r"Introspection is disabled.*SDL file"):
        toolcut.load(f"{api.url}/graphql")


@pytest.mark.parametrize(("path", "answer"), [("/orders", [{"id": 1}]), ("/openapi.json", reply(404))])
def test_a_resource_or_a_missing_file_is_not_posted_to(api, path, answer):
    api.answer(answer)
    with pytest.raises(toolcut.ToolcutError):
        toolcut.load(api.url + path)
    assert [seen.method for seen in api.seen] == ["GET"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.graphql", "type Query {\n  a: \n}", r"a.graphql:3:1: not valid GraphQL"),
        ("a.graphql", "type Query { a: Missing }", "Unknown type: 'Missing'"),
        ("a.graphql", "query A { a }", "graphql_operations"),
        ("a.json", '{"__schema": {"types": 3}}', "not a usable GraphQL schema"),
        ("a.json", '{"openrpc": "1.3.2", "methods": 3}', "must be a list"),
        ("a.protoset", "not protobuf at all", "not a protobuf descriptor set"),
        ("a.proto", 'syntax = "proto3"; import "gone.proto";', "proto_paths"),
    ],
)
def test_a_broken_source_names_its_cause(load, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(toolcut.ToolcutError, match=cause):
        load(tmp_path / name)


@pytest.mark.parametrize(
    "settings",
    [{"proto_paths": ["."]}, {"base_url": "grpc://127.0.0.1:9"}, {"auth": {"key": {"type": "parameter"}}}],
)
def test_a_setting_of_another_protocol_is_refused(load, tracker, settings):
    with pytest.raises(toolcut.ToolcutError, match=next(iter(settings))):
        load(tracker.sdl, **settings)


def test_loading_openapi_imports_no_other_protocols_library(tmp_path):
    (tmp_path / "api").write_text(json.dumps(openapi({"/a": {"get": operation("getA")}})))
    code = "import sys, toolcut; toolcut.load('api').definitions(); print({'graphql', 'grpc'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "set()"
