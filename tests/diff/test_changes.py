"""Seeded changes, and rewrites that change nothing."""

import json
import random

import pytest

from tests.diff.shop import GONE, changed, description, tagged
from tests.support.outside import npm_file
from tests.support.specs import obj, openapi, operation, parameter, ref
from toolcut.authoring.diff import diff, snapshot

LIST = "paths /orders get"
COUNTRY = "S Post properties address properties country"

BREAKING = [
    (f"{LIST} parameters +", parameter("shop", required=True), "required-argument", "arguments.shop"),
    (f"{LIST} parameters 0 required", True, "required-argument", "arguments.state"),
    (f"{LIST} parameters 0", GONE, "argument-removed", "arguments.state"),
    (f"{LIST} parameters 0 schema enum 1", GONE, "enum-narrowed", "arguments.state"),
    (f"{LIST} parameters 1 schema type", "integer", "type-narrowed", "arguments.weight"),
    (f"{LIST} parameters 1 schema type", "string", "type-narrowed", "arguments.weight"),
    (f"{LIST} parameters 1 schema exclusiveMaximum", 9, "constraint-tightened", "arguments.weight"),
    (f"{LIST} parameters 1 schema multipleOf", 0.5, "constraint-tightened", "arguments.weight"),
    ("S Noted properties note maxLength", 100, "constraint-tightened", "arguments.note"),
    ("S Noted properties note type", "string", "type-narrowed", "arguments.note"),
    ("S Noted properties note pattern", "^a", "constraint-tightened", "arguments.note"),
    ("S Noted properties note readOnly", True, "argument-removed", "arguments.note"),
    ("S Noted required", ["note"], "required-argument", "arguments.note"),
    ("S Line required +", "grams", "required-argument", "arguments.lines[].grams"),
    ("S Line properties grams", GONE, "argument-removed", "arguments.lines[].grams"),
    ("S Line properties grams minimum", 20, "constraint-tightened", "arguments.lines[].grams"),
    ("S Line properties tea enum", ["green"], "enum-narrowed", "arguments.lines[].tea"),
    ("S Line properties tea format", "uuid", "constraint-tightened", "arguments.lines[].tea"),
    ("S Line additionalProperties", False, "constraint-tightened", "arguments.lines[]"),
    ("S Line dependentRequired", {"blend": ["grams"]}, "constraint-tightened", "arguments.lines[]"),
    (
        "S Line properties blend items allOf 1 properties share type",
        "integer",
        "type-narrowed",
        "arguments.lines[].blend[].share",
    ),
    (f"{COUNTRY} enum", ["DE", "IT"], "enum-narrowed", "arguments.delivery.address.country"),
    ("S NewOrder allOf 1 properties delivery oneOf 1", GONE, "variant-removed", "arguments.delivery"),
    ("S NewOrder minProperties", 2, "constraint-tightened", "body"),
    (
        "paths /wrappings put requestBody content application/json schema oneOf 0 required +",
        "box",
        "required-argument",
        "arguments.box",
    ),
    ("S Order properties total", GONE, "field-removed", "reply.total"),
    ("S Order properties total type", "string", "field-retyped", "reply.data[].total"),
    ("S Order properties total type", "number", "field-retyped", "reply.total"),
    ("S Customer properties email", GONE, "field-removed", "reply.customer.email"),
    ("S Order properties customer", {"type": "string"}, "field-retyped", "reply.customer"),
    (f"{LIST} responses 200 content", GONE, "field-removed", "reply"),
    (LIST, GONE, "tool-removed", ""),
    (f"{LIST} deprecated", True, "tool-removed", ""),
    (f"{LIST} operationId", "findOrders", "tool-renamed", ""),
    ("paths /wrappings put x-agent-requires-approval", True, "level-raised", ""),
    ("servers 0 url", "https://other.example", "server-changed", ""),
    (f"{LIST} servers", [{"url": "https://shop.example/v2"}], "server-changed", ""),
    ("security", [{"bearer": []}], "security-changed", ""),
    ("security", [{"key": [], "bearer": []}], "security-changed", ""),
    ("components securitySchemes key in", "query", "security-changed", ""),
]

COMPATIBLE = [
    (f"{LIST} parameters +", parameter("shop"), "argument-added"),
    (f"{LIST} parameters 0 schema enum +", "lost", "enum-widened"),
    (f"{LIST} parameters 0 schema default", "paid", "default-changed"),
    (f"{LIST} parameters 0 in", "header", "argument-moved"),
    ("S Line properties grams type", "number", "type-widened"),
    ("S Line properties grams minimum", 1, "constraint-loosened"),
    ("S Line required", [], "optional-argument"),
    ("S NewOrder allOf 1 properties delivery oneOf +", tagged("drone"), "variant-added"),
    ("S Order properties gift", {"type": "boolean"}, "field-added"),
    ("S Order properties total type", ["integer", "null"], "field-changed"),
    ("S Order properties state enum +", "lost", "enum-widened"),
    ("S Order required", [], "field-changed"),
    ("paths /teas", {"get": operation("listTeas")}, "tool-added"),
    ("security +", {"bearer": []}, "security-changed"),
    (f"{LIST} summary", "List the newest orders", "description-changed"),
    ("S Noted properties note description", "For the customer.", "description-changed"),
    ("S Line properties tea description", "Its name.", "description-changed"),
]


@pytest.mark.parametrize(("path", "value", "kind", "where"), BREAKING, ids=[case[0] for case in BREAKING])
def test_a_breaking_change_is_caught(path, value, kind, where):
    assert (kind, where) in [(each.kind, each.where) for each in diff(description(), changed(path, value)).breaking]


@pytest.mark.parametrize(("path", "value", "kind"), COMPATIBLE, ids=[case[0] for case in COMPATIBLE])
def test_a_compatible_change_is_told_and_does_not_break(path, value, kind):
    assert {(each.kind, each.breaking) for each in diff(description(), changed(path, value)).changes} == {(kind, False)}


def test_breaking_changes_come_first_and_descriptions_last():
    new = changed("paths /orders post summary", "Order tea")
    new = changed("paths /wrappings", GONE, changed(f"{LIST} parameters +", parameter("shop"), new))
    kinds = [each.kind for each in diff(description(), new).changes]
    assert kinds == ["tool-removed", "argument-added", "description-changed"]


def test_a_change_deeper_than_any_shown_schema_is_caught():
    def deep(leaf):
        schemas = {f"L{n}": obj(next=ref(f"L{n + 1}")) for n in range(1500)} | {"L1500": {"type": leaf}}
        return openapi({"/a": {"put": operation("setA", body=ref("L0"))}}, schemas=schemas)

    (change,) = diff(deep("number"), deep("integer")).changes
    assert (change.breaking, change.where) == (True, "arguments" + ".next" * 1500)


def shuffled(node, rng):
    if isinstance(node, dict):
        return {key: shuffled(node[key], rng) for key in rng.sample(list(node), len(node))}
    return [shuffled(item, rng) for item in rng.sample(node, len(node))] if isinstance(node, list) else node


@pytest.mark.parametrize("seed", range(10))
def test_order_does_not_matter(seed):
    assert diff(description(), shuffled(description(), random.Random(seed))).changes == []


def test_order_does_not_change_the_snapshot():
    def without_all_of():
        return changed("S Line properties blend items", ref("Line"), changed("S NewOrder", ref("Line")))

    assert snapshot(shuffled(without_all_of(), random.Random(1))).to_json() == snapshot(without_all_of()).to_json()


def test_renaming_inlining_and_merging_schemas_does_not_matter():
    new = description()
    schemas = new["components"]["schemas"]
    schemas["Buyer"] = schemas.pop("Customer")
    schemas["Order"]["properties"]["customer"] = {"allOf": [ref("Buyer")]}
    schemas["NewOrder"] = schemas["NewOrder"]["allOf"][1]
    schemas["NewOrder"]["properties"] |= schemas.pop("Noted")["properties"]
    schemas["NewOrder"]["properties"]["delivery"] = {"anyOf": [schemas.pop("Pickup"), schemas.pop("Post")]}
    schemas["Line"]["properties"]["grams"] = {"type": "integer", "exclusiveMinimum": 9}
    schemas["State"] = {"oneOf": [{"const": value} for value in ("shipped", "paid", "packed")]}
    new["paths"]["/orders"]["get"]["parameters"][0]["schema"] = ref("State")
    assert diff(description(), new).changes == []


def test_variants_that_differ_only_deep_inside_are_paired():
    def union(*leaves):
        body = obj(value={"anyOf": [obj(a=obj(b=obj(c=leaf))) for leaf in leaves]})
        return openapi({"/a": {"put": operation("setA", body=body)}})

    assert diff(union("string", "integer"), union("integer", "string")).changes == []
    assert diff(union("string", "integer"), union("boolean", "string")).breaking


def test_unions_of_described_and_repeated_values_may_be_reordered():
    def choice(*values):
        options = [{"const": value, "format": "int32", "description": f"Size {value}."} for value in values]
        body = obj(size={"oneOf": options}, box={"anyOf": [obj(a="string"), obj(a="string")]})
        return openapi({"/a": {"put": operation("setA", body=body)}})

    assert diff(choice(1, 2, 3), choice(3, 1, 2)).changes == []
    assert [each.message for each in diff(choice(1, 2, 3), choice(3, 1)).breaking] == ["it can no longer be 2"]


def test_paging_inputs_are_compared_though_the_model_does_not_see_them():
    def paged(*parameters):
        return openapi({"/a": {"get": operation("listA", *parameters, returns={"type": "array", "items": obj()})}})

    page, size = parameter("page", schema="integer"), parameter("per_page", schema="integer")
    assert [each.where for each in diff(paged(page, size), paged(size)).breaking] == ["arguments.page"]


def test_a_field_that_an_optional_body_now_requires_breaks():
    def editing(*required):
        content = {"application/json": {"schema": obj(required, title="string", note="string")}}
        return openapi({"/a": {"patch": operation("editA", requestBody={"required": False, "content": content})}})

    assert [(each.kind, each.where) for each in diff(editing(), editing("title")).breaking] == [
        ("required-argument", "body.title")
    ]
    assert diff(editing("title"), editing()).breaking == []


@pytest.mark.real
def test_on_github_a_reordered_copy_is_silent_and_each_seeded_change_is_caught():
    old = json.loads(npm_file("@octokit/openapi/generated/api.github.com.json").read_bytes())
    before, new = snapshot(old), json.loads(json.dumps(old, sort_keys=True))
    assert diff(before, new).changes == []
    seeded = set()
    for name, tool in before.tools.items():
        method, path = tool.operations[0].split()
        inline = [
            each for each in new["paths"][path][method.lower()].get("parameters", ()) if each.get("in") == "query"
        ]
        if optional := [each for each in inline if not each.get("required") and "enum" not in each["schema"]]:
            optional[0]["required"] = True
            seeded.add(name)
    assert len(seeded) > 50
    assert {each.tool for each in diff(before, new).breaking} == seeded


def test_a_new_optional_field_of_an_open_body_does_not_break():
    def described(**fields):
        return openapi({"/a": {"post": operation("addA", body={**obj(**fields), "additionalProperties": True})}})

    changes = diff(described(a="string"), described(b="string", a="string")).changes
    assert [(change.where, change.breaking) for change in changes] == [("arguments.b", False)]
