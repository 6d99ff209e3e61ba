"""Descriptions and arguments as they are written in practice."""

import json

import pytest

from tests.support.specs import obj, openapi, operation, parameter, ref

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
FILE = {"type": "string", "format": "binary"}


@pytest.fixture
def send(api, load):
    """The request that one call makes, or else its error message."""

    def send(described, arguments, path="/a", **root):
        tools = load(openapi({path: {"post": described}}, **root), levels={"*": 1})
        result = tools.call_sync(tools.tools[0].name, arguments)
        return api.seen.pop() if result.status == "ok" else result.error["message"]

    return send


@pytest.mark.parametrize(
    ("path", "declared", "arguments", "url"),
    [
        ("/a?q={q}", [parameter("q")], {"q": "x/.."}, "/a?q=x%2F.."),
        ("/a?q={text}&v=1", [parameter("q")], {}, "/a?v=1"),
        ("/a?q={q}", [parameter("q", "path")], {"q": "x&y"}, "/a?q=x%26y"),
        ("/a?kind=box", [parameter("kind", schema={"enum": ["box"]}, required=True)], {}, "/a?kind=box"),
        ("/a?name", [parameter("name")], {"name": "n"}, "/a?name=n"),
        ("/a?acl#more", [], {}, "/a?acl"),
        ("/a{?q,r}", [parameter("q")], {"q": "x"}, "/a?q=x"),
        ("/a/:id/:undo", [parameter("id", "path")], {"id": "7"}, "/a/7/:undo"),
        (r"/a/{id:\d{4}}", [parameter("id", "path", "integer")], {"id": 2026}, "/a/2026"),
        ("/a/{key+}", [parameter("key", "path")], {"key": "k"}, "/a/k"),
        ("/a/{key+}", [parameter("key+", "path")], {"key": "k"}, "/a/k"),
        ("/a", [parameter("m", schema="array", style="pipeDelimited")], {"m": [[1, 2], [3]]}, "/a?m=1,2%7C3"),
    ],
)
def test_path_keys(send, path, declared, arguments, url):
    assert send(operation("addA", *declared), arguments, path).raw_url == url


@pytest.mark.parametrize(
    ("given", "part"),
    [
        ({"name": "a.txt", "content": "hi"}, ("a.txt", "text/plain", b"hi")),
        ('{"filename": "a.txt", "content": "hi"}', ("a.txt", "text/plain", b"hi")),
        ('{"content": "hi", "other": 1}', ("file", "application/octet-stream", b'{"content": "hi", "other": 1}')),
        ({"filename": "a", "content": "aGk=", "encoding": "base64", "content_type": "a/b"}, ("a", "a/b", b"hi")),
        ({"filename": "a.png", "content": "", "content_base64": "-_8"}, ("a.png", "image/png", b"\xfb\xff")),
        ("data:image/gif;base64,aGk=", ("file", "image/gif", b"hi")),
        ({"filename": "a.txt", "content": ""}, ("a.txt", "text/plain", b"")),
    ],
)
def test_files_as_models_write_them(send, given, part):
    assert send(operation("addA", body=obj(file=FILE), media_type=MULTIPART), {"file": given}).parts == [
        ("file", *part)
    ]


def test_a_bare_path_is_not_uploaded_as_text(send):
    assert "looks like a path" in send(operation("addA", body=FILE, media_type="image/png"), {"body": "./cat.png"})


def test_an_image_keeps_its_own_kind(send):
    seen = send(operation("addA", body=FILE, media_type="image/png"), {"body": {"filename": "a.jpg", "content": "x"}})
    assert seen.headers["Content-Type"] == "image/jpeg"


def test_an_untyped_part_with_a_binary_encoding_is_a_file_and_a_read_only_one_is_no_argument(send):
    described = operation("addA", body=obj(["thumb"], photo={}, thumb={**FILE, "readOnly": True}), media_type=MULTIPART)
    described["requestBody"]["content"][MULTIPART]["encoding"] = {"photo": {"contentType": "image/png"}}
    seen = send(described, {"photo": {"filename": "p", "content_base64": "aGk="}})
    assert seen.parts == [("photo", "p", "image/png", b"hi")]


def test_null_and_read_only_through_wrappers(send):
    body = obj(["id"], id={**ref("Id"), "nullable": True}, at={"allOf": [ref("Spot"), {"nullable": True}]})
    schemas = {"Id": {"type": "string", "readOnly": True}, "Spot": obj(x="integer")}
    assert send(operation("addA", body=body), {"at": None}, schemas=schemas, version="3.0.3").json == {"at": None}


def test_a_header_default_that_breaks_its_schema_is_not_sent(send):
    mode = parameter("X-Mode", "header", {"type": "string", "enum": ["a", "b"], "default": "none"})
    assert "X-Mode" not in send(operation("addA", mode), {}).headers


def test_subtypes_count_at_any_depth_and_without_a_mapping_entry(send):
    schemas = {
        "Pet": {**obj(kind="string"), "discriminator": {"propertyName": "kind", "mapping": {"cat": "Cat"}}},
        "Cat": {"allOf": [ref("Pet"), obj(lives="integer")]},
        "Lion": {"allOf": [ref("Cat"), obj(mane="boolean")]},
    }
    lion = {"kind": "Lion", "mane": True}
    assert send(operation("addA", body=ref("Pet")), lion, schemas=schemas).json == lion


def test_a_union_of_constants_is_explained_and_listed_whole(send, load):
    modes = {"oneOf": [{"const": "a", "description": "Fast"}, {"const": "b", "description": "Safe"}]}
    described = operation("addA", body=obj(mode=modes))
    assert 'one of: "a", "b"' in send(described, {"mode": "c"})
    [tool] = load(openapi({"/a": {"post": described}})).tools
    assert "a: Fast. b: Safe." in tool.input_schema["properties"]["mode"]["description"]


def test_json_text_is_repaired_in_tuples_and_gives_plain_digits(send):
    body = obj(pair={"prefixItems": [{"type": "string"}, {"type": "integer"}]}, size=obj(w="integer"))
    seen = send(operation("addA", body=body), {"pair": ["1", "2"], "size": '{"w": 3.0}'})
    assert seen.body == b'{"pair":["1",2],"size":{"w":3}}'


@pytest.mark.parametrize(
    ("body", "media_type", "arguments", "sent"),
    [
        ({"type": "object"}, "application/json", {}, b"{}"),
        ({"type": "object"}, "application/json", {"body": {"a": 1}}, b'{"a":1}'),
        ({"type": "integer"}, "text/plain", {"body": 5}, b"5"),
        (obj(a={"description": "Any."}, b={"type": ["string", "null"]}), FORM, {"a": None, "b": None}, b"b="),
        (
            {
                **obj(id={"readOnly": True}, a="integer"),
                "anyOf": [{"required": ["id", "a"]}, {"required": ["id", "b"]}],
            },
            "application/json",
            {"a": 1},
            b'{"a":1}',
        ),
    ],
)
def test_bodies_that_say_little(send, body, media_type, arguments, sent):
    assert send(operation("addA", body=body, media_type=media_type), arguments).body == sent


def test_swagger_bytes_with_no_media_type_and_a_capitalised_location(api, load):
    described = operation("addA", parameter("data", "body", FILE), parameter("q", "Query"))
    tools = load({"swagger": "2.0", "paths": {"/a": {"post": described}}}, levels={"*": 1})
    tools.call_sync("add_a", {"q": "x", "body": {"content": "hi"}})
    assert (api.seen[0].raw_url, api.seen[0].body) == ("/a?q=x", b"hi")


def chain(link, length=40):
    return {**{f"S{i}": link(ref(f"S{i + 1}")) for i in range(length)}, f"S{length}": obj(a="string")}


@pytest.mark.parametrize(
    "schemas",
    [
        chain(lambda inner: {"allOf": [inner, inner]}),
        chain(lambda inner: {"type": "object", "oneOf": [inner, inner]}),
        chain(lambda inner: {"oneOf": [{"allOf": [inner, obj(**{f"p{n}": "string"})]} for n in range(30)]}, 6),
        chain(lambda inner: {"anyOf": [{"type": "array", "items": inner, "maxItems": n} for n in range(1, 9)]}),
        {"S0": {"oneOf": [{"const": f"v{n}"} for n in range(3000)]}},
    ],
    ids=["diamonds", "doubling unions", "wide unions", "unions of arrays", "constants"],
)
def test_schemas_that_multiply_give_a_small_definition_and_a_refusal(send, load, schemas):
    described = operation("addA", body=obj(x=ref("S0")))
    assert send(described, {"x": 5}, schemas=schemas).startswith("x")
    [tool] = load(openapi({"/a": {"post": described}}, schemas=schemas)).tools
    assert len(json.dumps(tool.input_schema)) < 4000


def test_a_fault_deep_in_a_recursive_union_is_refused(send):
    schemas = {"Rule": {"oneOf": [obj(["op"], op={"const": op}, of=ref("Rule")) for op in "abcd"]}}
    rule = {"op": "z"}
    for _ in range(40):
        rule = {"op": "a", "of": rule}
    assert "nested too deeply" in send(operation("addA", body=obj(x=ref("Rule"))), {"x": rule}, schemas=schemas)
