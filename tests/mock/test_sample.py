import re

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcut.authoring.sample import Sampler, sample

TEXT = {"type": "string"}
SCHEMAS = [
    {"type": "integer", "exclusiveMinimum": 100, "maximum": 101},
    {"type": "integer", "maximum": -5, "multipleOf": 7},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.01},
    {"type": "number", "minimum": 0.1, "maximum": 0.9, "multipleOf": 0.25},
    {**TEXT, "minLength": 300},
    {**TEXT, "maxLength": 2},
    {**TEXT, "enum": ["a", "bcd", 3], "minLength": 2},
    {**TEXT, "pattern": r"^AC[0-9a-fA-F]{32}$", "minLength": 34, "maxLength": 34},
    {**TEXT, "pattern": r"^[a-z]+(-[a-z]+)*$", "minLength": 40, "maxLength": 42},
    {**TEXT, "pattern": r"^(?=.*[A-Z])(?=.*\d)(?=.*[a-z]).{8,}$"},
    {**TEXT, "pattern": r"^(?!aws:)[^\s:]+:(\d{2}|x)\1$"},
    {**TEXT, "pattern": r"^\+[1-9]\d{1,14}$", "examples": ["not a number"]},
    {"type": "array", "items": {"enum": [1, 2, 3]}, "uniqueItems": True, "minItems": 3},
    {"type": "array", "prefixItems": [TEXT, {"type": "integer"}], "items": {"not": {}}},
    {"type": "array", "contains": {"enum": ["x"]}, "items": TEXT},
    {"type": "object", "minProperties": 3, "additionalProperties": {"type": "integer"}},
    {"type": "object", "patternProperties": {"^x-": TEXT}, "additionalProperties": False, "minProperties": 1},
    {"properties": {"a": TEXT, "b": TEXT, "c": TEXT}, "maxProperties": 2, "required": ["c"]},
    {"properties": {"a": TEXT, "b": TEXT}, "required": ["a"], "dependentRequired": {"a": ["b"]}},
    {"properties": {"a": TEXT, "b": TEXT}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
    {"properties": {"a": TEXT, "b": TEXT}, "not": {"required": ["a", "b"]}},
    {
        "properties": {"kind": {"enum": ["card", "cash"]}, "number": TEXT},
        "required": ["kind"],
        "if": {"properties": {"kind": {"enum": ["card"]}}},
        "then": {"required": ["number"]},
    },
    {"type": "object", "anyOf": [{"type": "null"}, {"required": ["a"]}]},
    {"allOf": [{"type": "integer", "anyOf": [{"enum": [1]}, {"enum": [2]}]}, {"enum": [2]}]},
    {"$ref": "#/$defs/Tree"},
]
TREE = {"$ref": "#/$defs/Tree"}
DEFINITIONS = {
    "Tree": {
        "type": "object",
        "properties": {"parent": {"anyOf": [TREE, {"type": "null"}]}, "children": {"type": "array", "items": TREE}},
        "required": ["parent", "children"],
    }
}


@pytest.mark.parametrize("schema", SCHEMAS, ids=range(len(SCHEMAS)))
def test_values_are_valid_for_another_validator(schema):
    check = jsonschema.Draft202012Validator({**schema, "$defs": DEFINITIONS})
    for seed in range(8):
        check.validate(sample(schema, DEFINITIONS, seed=seed, depth=seed % 3))


ATOMS = st.sampled_from(["a", r"\d", r"\w", "[A-F]", "[^a-z]", r"\.", ".", "(x|yz)", r"[\s_-]", "é"])
PIECES = st.builds(str.__add__, ATOMS, st.sampled_from(["", "?", "+", "*", "{3}", "{2,5}", "+?"]))


@given(st.lists(PIECES, min_size=1, max_size=6).map("".join), st.integers())
def test_text_matches_any_pattern(pattern, seed):
    assert re.fullmatch(pattern, sample({**TEXT, "pattern": f"^{pattern}$"}, seed=seed))


def test_patterns_in_javascripts_syntax():
    assert re.fullmatch(r"[A-Z]{2}-\d+", sample({**TEXT, "pattern": r"^(?<code>\p{Lu}{2})-[\p{N}]+$"}))


def test_values_fit_their_names_and_direction():
    schema = {"properties": {"id": {"readOnly": True}, "password": {"writeOnly": True}, "created_at": TEXT}}
    sent, answered = sample(schema), Sampler({}, "reply").value(schema)
    assert (list(sent), list(answered)) == (["password", "created_at"], ["id", "created_at"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT.*Z", sent["created_at"])


def test_an_example_that_is_somebodys_address_is_not_sent():
    examples = {
        "url": "https://real.example.org/hook",
        "email": "ceo@real.org",
        "phone": "+4915112345678",
        "tea": "assam",
    }
    sent = sample({"properties": {name: {**TEXT, "examples": [value]} for name, value in examples.items()}})
    assert sent.items() & examples.items() == {("tea", "assam")}


def test_a_schema_with_no_finite_value_ends():
    loop = {"Loop": {"properties": {k: {"$ref": "#/$defs/Loop"} for k in "ab"}, "required": ["a", "b"]}}
    assert set(sample({"$ref": "#/$defs/Loop"}, loop)) == {"a", "b"}


@pytest.mark.parametrize(
    "item",
    [
        {"type": "string", "minLength": 10**9},
        {"type": "string", "pattern": "^(a{90000}){90000}$"},
        {"type": "array", "minItems": 10**9, "items": {"type": "string", "minLength": 10**5}},
        {"type": "string", "examples": ["x" * 100_000]},
        {"enum": [["x" * 100_000]]},
        {"type": "object", "required": ["x" * 100_000]},
    ],
    ids=range(6),
)
def test_a_sample_stays_small_whatever_its_schema_demands(item):
    assert len(str(sample({"type": "array", "minItems": 10**9, "items": item}))) < 5_000_000


def test_a_sample_still_meets_large_demands():
    value = sample({"type": "array", "minItems": 1000, "items": {"type": "string", "minLength": 1000}})
    assert len(value) == 1000 and min(map(len, value)) >= 1000


def test_a_schema_that_triples_at_each_level_gives_a_short_value():
    def tripled(level):
        child = {"$ref": f"#/$defs/S{level + 1}"}
        return {"type": "object", "properties": dict.fromkeys("abc", child), "required": list("abc")}

    definitions = {**{f"S{level}": tripled(level) for level in range(20)}, "S20": TEXT}
    value = sample(tripled(0), definitions)
    assert set(value) == {"a", "b", "c"} and len(str(value)) < 5000
