"""Descriptions that are wrong or unusual, and that still give the request which the server wants."""

import json

import pytest

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter, ref

NOWHERE = {"$ref": "#/components/parameters/gone"}
KEY = {"type": "apiKey", "in": "header", "name": "X-Key"}


@pytest.fixture
def send(api, load):
    """The request that one call makes, or else its error message."""

    def send(described, arguments, route="POST /a", settings=None, **root):
        method, path = route.split()
        tools = load(openapi({path: {method.lower(): described}}, **root), levels={"*": 1}, **settings or {})
        result = tools.call_sync(tools.tools[0].name, arguments)
        return api.seen.pop() if result.status == "ok" else result.error["message"]

    return send


def offering(*media_types, schema):
    return operation("patchA", requestBody={"content": {each: {"schema": schema} for each in media_types}})


@pytest.mark.parametrize(
    ("content", "accept"),
    [({}, "application/json, "), ({"*/*": {}}, "application/json, "), ({"text/csv": {}}, "text/csv, ")],
)
def test_json_is_asked_for_unless_another_kind_is_described(send, content, accept):
    described = operation("getA", responses={"200": {"description": "OK", "content": content}})
    assert send(described, {}, "GET /a").headers["Accept"] == f"{accept}*/*;q=0.5"


@pytest.mark.parametrize("server", ["/api/v3", "https://{host}/api/v3/"])
@pytest.mark.parametrize(("own_path", "is_named"), [("", True), ("/api/v3", False), ("/gateway", False)])
def test_a_404_names_the_path_that_a_bare_base_url_lacks(api, load, server, own_path, is_named):
    api.answer(reply(404, {}))
    tools = load(openapi({"/a": {"get": operation("getA")}}, servers=[{"url": server}]), base_url=api.url + own_path)
    assert ("/api/v3" in tools.call_sync("get_a").error["remediation"]) == is_named


def test_a_repeated_choice_is_shown_once(load):
    choices = parameter("kind", schema={"enum": ["a", 1, "a", True, 1]})
    [tool] = load(openapi({"/a": {"get": operation("getA", choices)}})).tools
    assert json.dumps(tool.bindings.arguments["kind"].schema["enum"]) == '["a", 1, true]'


@pytest.mark.parametrize(
    ("given", "sent"),
    [("9f", '"9f"'), ("W/9f", 'W/"9f"'), ('"9f"', '"9f"'), ('W/"9f"', 'W/"9f"'), ("*", "*"), ('"a", "b"', '"a", "b"')],
)
def test_an_entity_tag_is_quoted_once(send, given, sent):
    assert send(operation("putA", parameter("If-Match", "header")), {"if_match": given}).headers["If-Match"] == sent


@pytest.mark.parametrize(
    "declared",
    [
        [parameter("If-Match", "header", example="12")],
        [parameter("If-Match", "header", {"type": "string", "pattern": "^[0-9]+$"})],
        [parameter("If-Match", "header"), parameter("X-Amz-Date", "header")],
    ],
    ids=["example", "pattern", "AWS_HEADER_PREFIX"],
)
def test_a_version_of_another_form_is_not_quoted(send, declared):
    assert send(operation("putA", *declared), {"if_match": "7"}).headers["If-Match"] == "7"


@pytest.mark.parametrize(("key", "is_sent"), [("rowFilter.todos.due", True), ("due", False)])
def test_a_row_filter_takes_an_operator(send, key, is_sent):
    declared = {"parameters": {key: parameter("due", schema={"type": "string", "format": "date"})}}
    described = operation("getA", {"$ref": f"#/components/parameters/{key}"})
    sent = send(described, {"due": "gte.2030-01-01"}, "GET /a", components=declared)
    assert sent.query == [("due", "gte.2030-01-01")] if is_sent else "date" in sent


def test_an_id_s_type_beside_an_object_means_either(send):
    described = operation("addA", body=obj(folder={"type": "integer", "oneOf": [ref("Folder")]}))
    schemas = {"Folder": obj(name="string")}
    for folder in (7, {"name": "a"}):
        assert send(described, {"folder": folder}, schemas=schemas).json == {"folder": folder}
    assert "folder" in send(described, {"folder": "seven"}, schemas=schemas)
    narrowed = operation("addA", body=obj(code={"type": "string", "oneOf": [{"enum": ["a"]}, {"enum": ["b"]}]}))
    assert "code" in send(narrowed, {"code": "c"})


@pytest.mark.parametrize(
    ("declared", "sent"),
    [
        ("multipart/mixed;boundary=cut", "multipart/mixed;boundary=cut"),
        ("multipart/mixed", 'multipart/mixed; boundary="cut"'),
        ("multipart/mixed;boundary=other", 'multipart/mixed; boundary="cut"'),
    ],
)
def test_a_multipart_body_that_is_text_goes_with_its_boundary(send, declared, sent):
    text = "--cut\r\n\r\nGET People HTTP/1.1\r\n--cut--\r\n"
    seen = send(offering(declared, schema={"type": "string"}), {"body": text})
    assert (seen.body, seen.headers["Content-Type"]) == (text.encode(), sent)


@pytest.mark.parametrize(
    ("route", "url"),
    [
        ("/People('{name}')", "/People('o%27%27h')"),
        ("/Trips(Name='{name}',Id=1)/Stops", "/Trips(Name='o%27%27h',Id=1)/Stops"),
        ("/People/{name}", "/People/o%27h"),
        ("/People/{name}\u200e", "/People/o%27h"),
        ("/People\u200b\u2060/{name}", "/People/o%27h"),
        ("/\u0645\u200c\u0634/{name}", "/%D9%85%E2%80%8C%D8%B4/o%27h"),
    ],
)
def test_quoted_keys_and_invisible_marks(send, route, url):
    assert send(operation("getA", parameter("name", "path")), {"name": "o'h"}, f"GET {route}").raw_url == url


@pytest.mark.parametrize(("value", "kind", "sent"), [({"a": 1}, "object", "merge"), ([{}], "array", "json")])
@pytest.mark.parametrize("order", [1, -1])
def test_the_patch_format_fits_the_schema(send, value, kind, sent, order):
    formats = ["application/json-patch+json", "application/merge-patch+json"][::order]
    seen = send(offering(*formats, schema={"type": kind}), {"body": value}, "PATCH /a")
    assert seen.headers["Content-Type"] == f"application/{sent}-patch+json"


@pytest.mark.parametrize(
    ("components", "other_file", "required"),
    [
        ({"securitySchemes": {"$ref": "other.json"}}, {"key": KEY}, "key"),
        ({"$ref": "other.json"}, {"securitySchemes": {"key": {"$ref": "#/real"}}, "real": KEY}, "key"),
        ({"securitySchemes": {"key": KEY}}, {}, "#/components/securitySchemes/key"),
        ({}, {"key": KEY}, "other.json#/key"),
    ],
)
def test_a_scheme_is_found_by_reference(api, load, tmp_path, monkeypatch, components, other_file, required):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", "made-up-key")
    paths = {"/a": {"get": operation("getA", security=[{required: []}])}, "/b": {"get": operation("getB", security=[])}}
    (tmp_path / "main.json").write_text(json.dumps(openapi(paths, version="3.2.0", components=components)))
    (tmp_path / "other.json").write_text(json.dumps(other_file))
    tools = load(tmp_path / "main.json")
    tools.call_sync("get_a")
    assert api.seen[0].headers["X-Key"] == "made-up-key"


@pytest.mark.parametrize("broken", [NOWHERE, parameter("sort", schema=ref("Gone"))])
def test_a_parameter_that_leads_nowhere_costs_a_write_but_not_a_read(api, load, broken):
    methods = {method: operation(f"{method}A", parameter("q"), broken) for method in ("get", "delete")}
    tools = load(openapi({"/a": methods}))
    assert [tool.name for tool in tools.tools] == ["get_a"]
    assert tools.call_sync("get_a", {"q": "x"}).status == "ok"
    assert sorted((each.code, each.place.rpartition("/")[2]) for each in tools.problems) == [
        ("broken-operation", "delete"),
        ("weakened", "get"),
    ]


@pytest.mark.parametrize(
    ("version", "schema", "media_type"),
    [("3.1.0", {}, "application/octet-stream"), ("3.0.3", {}, None), ("3.1.0", {"examples": ["a"]}, None)],
)
def test_an_untyped_part_is_bytes_since_3_1(send, version, schema, media_type):
    seen = send(offering("multipart/form-data", schema=obj(file=schema)), {"file": "x"}, version=version)
    assert seen.parts[0][2:] == (media_type, b"x")


@pytest.mark.parametrize(
    ("version", "location", "value", "url"),
    [
        ("3.1.0", "query", "a%20b 5%&", "/a?p=a%20b%205%25%26"),
        ("3.2.0", "path", "urn:a/b?%2E", "/a/urn:a%2Fb%3F%252E"),
        ("3.1.0", "path", "urn:a", "/a/urn%3Aa"),
    ],
)
def test_reserved_characters_stay_where_they_cannot_end_the_value(send, version, location, value, url):
    described = operation("getA", parameter("p", location, allowReserved=True))
    assert (
        send(described, {"p": value}, "GET /a/{p}" if location == "path" else "GET /a", version=version).raw_url == url
    )


def test_the_default_variant_takes_the_tags_that_no_other_has(send):
    union = {"oneOf": [ref("Cat"), ref("Other")], "discriminator": {"propertyName": "kind", "defaultMapping": "Other"}}
    schemas = {"Cat": obj(["kind", "lives"], kind="string", lives="integer"), "Other": obj(kind="string")}
    described = operation("addA", body=union)
    assert send(described, {"kind": "Lizard"}, schemas=schemas).json == {"kind": "Lizard"}
    assert isinstance(send(described, {"kind": "Cat"}, schemas=schemas), str)


def test_a_swagger_operation_has_its_own_schemes(load):
    paths = {"/a": {"get": operation("getA", schemes=["http"])}, "/b": {"get": operation("getB")}}
    tools = load({"swagger": "2.0", "host": "127.0.0.1:9", "schemes": ["https"], "paths": paths}).tools
    assert [tool.operation.server for tool in tools] == ["http://127.0.0.1:9/", "https://127.0.0.1:9/"]


def test_text_is_written_in_the_declared_charset(send):
    text = offering("text/plain; charset=iso-8859-1", schema={"type": "string"})
    form = offering("application/x-www-form-urlencoded; charset=iso-8859-1", schema=obj(a="string"))
    assert (send(text, {"body": "é"}).body, send(form, {"a": "é&"}).body) == (b"\xe9", b"a=%E9%26")
    assert "iso-8859-1 lacks" in send(text, {"body": "茶"})
    assert send(offering("text/plain", schema={"type": "string"}), {"body": "é"}).body == "é".encode()
