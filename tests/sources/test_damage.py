"""A description with one node damaged: loading refuses it or works, and nothing later raises."""

import copy
import random

import pytest

import toolcut
from tests.support.specs import obj, openapi, operation, parameter, ref
from toolcut.schema.portable import portability_faults

MISSING = object()
DAMAGE = [MISSING, None, True, 7, "", "x", "{", [], [None], [[]], ["x"], {}, {"x": None}, {"$ref": "#"}, {"$ref": 7}]
SCHEMAS = {
    "Pet": {**obj(["kind"], kind="string"), "discriminator": {"propertyName": "kind", "mapping": {"cat": "Cat"}}},
    "Cat": {"allOf": [ref("Pet"), obj(lives={"type": "integer", "minimum": 1, "default": 9, "nullable": True})]},
    "Tag": {"oneOf": [{"type": "string", "enum": ["a"], "pattern": "a"}, {"type": "array", "items": ref("Tag")}]},
}
ONE = {"/ok": {"get": operation("getOk")}}
OPENAPI = openapi(
    {
        "/pets/{id}": {
            "parameters": [parameter("id", "path", style="simple", description="Which.")],
            "servers": [{"url": "https://{host}/v1", "variables": {"host": {"default": "pets.test"}}}],
            "get": operation(
                "listPets",
                parameter("page", schema="integer"),
                parameter("X-Mode", "header", {"type": "string", "default": "a"}),
                {"name": "tag", "in": "query", "content": {"application/json": {"schema": ref("Tag")}}},
                returns={"type": "array", "items": ref("Pet")},
                tags=["pets"],
                summary="List pets",
                security=[{}, {"key": []}],
            ),
            "put": operation("setPet", body=obj(pet=ref("Pet"), more={"additionalProperties": ref("Tag")})),
            "post": operation("addPhoto", body=obj(photo={"format": "binary"}), media_type="multipart/form-data"),
        },
        **ONE,
    },
    version="3.0.3",
    schemas=SCHEMAS,
    schemes={
        "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
        "login": {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/token", "scopes": {}}}},
    },
)
SWAGGER = {
    "swagger": "2.0",
    "host": "pets.test",
    "basePath": "/v1",
    "schemes": ["https"],
    "consumes": ["application/json"],
    "produces": ["application/json"],
    "securityDefinitions": {"login": {"type": "basic"}},
    "definitions": {"Pet": {**obj(kind="string"), "discriminator": "kind"}},
    "paths": {
        "/pets/{id}": {
            "put": operation("setPet", {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}),
            "post": operation(
                "addPhoto",
                {"name": "photo", "in": "formData", "type": "file"},
                {"name": "id", "in": "path", "type": "array", "items": {"type": "string"}, "collectionFormat": "ssv"},
            ),
        },
        **ONE,
    },
}
VALUES = {"id": "1", "pet": {"kind": "cat"}, "photo": "x", "tag": "a", "more": {"k": None}, "kind": "Pet"}


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        if key != "/ok":
            yield (*path, key)
            yield from places(child, (*path, key))


def damaged(document, place, damage):
    holder = document = copy.deepcopy(document)
    for key in place[:-1]:
        holder = holder[key]
    if damage is MISSING:
        del holder[place[-1]]
    else:
        holder[place[-1]] = damage
    return document


def use(document, url):
    try:
        tools = toolcut.load(document, base_url=url, levels={"*": 1})
    except toolcut.ToolcutError:
        return False
    with tools:
        tools.search("pets")
        tools.definitions("openai", strict=True)
        assert not [problem for problem in tools.problems if "Error" in problem.message]
        for tool in tools.tools:
            assert not portability_faults(tool.name, tool.description, tool.input_schema)
            result = tools.call_sync(tool.name, {k: VALUES[k] for k in tool.input_schema["properties"] if k in VALUES})
            assert result.status == "ok" or result.error["code"] != "INTERNAL_ERROR", result.text
        return tools.find("get_ok") is not None


@pytest.mark.parametrize("document", [OPENAPI, SWAGGER], ids=["openapi", "swagger"])
def test_damage_costs_at_most_its_own_operation(api, document):
    seeded = random.Random(1)
    for place in places(document):
        damage = seeded.choice(DAMAGE)
        survives = use(damaged(document, place, damage), api.url)
        assert survives or place in (("openapi",), ("swagger",), ("paths",)), (place, damage)
