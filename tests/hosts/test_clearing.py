"""In OpenAI's strict mode, what the model means is what the API gets."""

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.hosts.rules import check_openai, filled
from tests.support.specs import obj, openapi, operation

TEXT_OR_NULL = {"type": ["string", "null"]}
BODY = obj(
    title="string",
    note=TEXT_OR_NULL,
    state={"enum": ["open", "closed", None]},
    address={**obj(city="string", line2=TEXT_OR_NULL), "type": ["object", "null"]},
    lines={"type": "array", "items": obj(["sku"], sku=TEXT_OR_NULL, count="integer", note=TEXT_OR_NULL)},
)


@pytest.fixture
def patching(load):
    def patching(body=BODY, **settings):
        spec = openapi({"/thing": {"patch": operation("updateThing", body=body)}})
        return load(spec, approve=lambda staged: True, **settings)

    return patching


def call_strictly(tools, meant, name="update_thing"):
    (schema,) = (e["parameters"] for e in tools.definitions("openai-responses", strict=True) if e["name"] == name)
    check_openai(schema)
    arguments = filled(schema, meant)
    jsonschema_rs.validate(schema, arguments)
    return tools.call_sync(name, arguments)


def test_no_null_that_only_fills_a_key_is_sent(patching, api):
    tools, text = patching(), st.sampled_from(["", "a", "null"])

    def some(required=None, **optional):
        return st.fixed_dictionaries(required or {}, optional=optional)

    lines = st.lists(some({"sku": text | st.none()}, count=st.integers(0, 2), note=text), max_size=2)

    @settings(max_examples=30)
    @given(some(title=text, note=text, state=st.just("open"), address=some(city=text, line2=text), lines=lines))
    def sent_as_meant(meant):
        assert call_strictly(tools, meant).status == "ok"
        assert api.seen[-1].json == meant

    sent_as_meant()


@pytest.mark.parametrize(
    ("meant", "sent"),
    [
        ({"clear_fields": ["note", "state"]}, {"note": None, "state": None}),
        ({"clear_fields": ["address.line2"]}, {"address": {"line2": None}}),
        (
            {"address": {"city": "Oslo"}, "clear_fields": ["address.line2"]},
            {"address": {"city": "Oslo", "line2": None}},
        ),
        ({"clear_fields": ["address.line2", "address"]}, {"address": None}),
        ({"clear_fields": ["address", "address.line2"]}, {"address": None}),
        ({"lines": [{"sku": "a"}], "clear_fields": ["lines[].note"]}, {"lines": [{"sku": "a", "note": None}]}),
        ({"title": "a", "clear_fields": []}, {"title": "a"}),
    ],
)
def test_named_fields_are_cleared(patching, api, meant, sent):
    assert call_strictly(patching(), meant).status == "ok"
    assert api.seen[-1].json == sent


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"clear_fields": ["title"]}, "'title' cannot be cleared"),
        ({"clear_fields": ["notes"]}, "Did you mean 'note'"),
        ({"clear_fields": [{"a": 1}]}, "cannot be cleared"),
        ({"clear_fields": "note"}, "must be a list"),
        ({"note": "new", "clear_fields": ["note"]}, "has a value and is also in clear_fields"),
        ({"address": "here", "clear_fields": ["address.line2"]}, "has a value"),
    ],
)
def test_unclear_clearing_is_refused(patching, api, arguments, told):
    error = patching().call_sync("update_thing", arguments).error
    assert error["code"] == "INVALID_ARGUMENT" and told in error["message"]
    assert not api.seen


def test_without_the_marker_null_still_clears(patching, api):
    tools = patching()
    tools.definitions("openai", strict=True)
    tools.call_sync("update_thing", {"note": None})
    assert api.seen[-1].json == {"note": None}


def test_a_tool_with_nothing_to_clear_has_no_marker(patching, api):
    tools = patching(obj(title="string", address=obj(city="string", zip="string")))
    assert "clear_fields" not in str(tools.definitions("openai", strict=True))
    call_strictly(tools, {"address": {"zip": "1"}})
    assert api.seen[-1].json == {"address": {"zip": "1"}}


def test_a_filler_is_not_sent_because_another_variant_tolerates_it(patching, api):
    tools = patching(obj(payment={"anyOf": [obj(card="string", cvc="string"), obj(iban="string")]}))
    call_strictly(tools, {"payment": {"card": "1"}})
    assert api.seen[-1].json == {"payment": {"card": "1"}}


def test_an_api_may_have_its_own_clear_fields(patching, api):
    tools = patching(obj(clear_fields="boolean", note=TEXT_OR_NULL, other=TEXT_OR_NULL))
    call_strictly(tools, {"clear_fields": True, "clear_fields_": ["note"]})
    assert api.seen[-1].json == {"clear_fields": True, "note": None}


def test_a_group_clears_nothing_for_an_action_whose_field_is_nullable(load, api):
    paths = {
        "/thing": {
            "post": operation("createThing", body=obj(title="string", note="string")),
            "patch": operation("updateThing", body=obj(title="string", note=TEXT_OR_NULL)),
        }
    }
    actions = {"create": "createThing", "update": "updateThing"}
    tools = load(openapi(paths), tools={"manage": {"actions": actions}}, approve=lambda staged: True)
    call_strictly(tools, {"action": "update", "title": "a"}, "manage")
    call_strictly(tools, {"action": "update", "clear_fields": ["note"]}, "manage")
    assert [each.json for each in api.seen] == [{"title": "a"}, {"note": None}]


def test_a_list_that_is_replaced_gets_no_null_that_only_fills_a_key(load, api):
    lines = {"type": "array", "items": obj(sku="string", count="integer")}
    body = obj(lines=lines)
    tools = load(openapi({"/thing": {"put": operation("updateThing", body=body)}}), approve=lambda staged: True)
    assert call_strictly(tools, {"lines": [{"sku": "a"}]}).status == "ok"
    assert api.seen[-1].json == {"lines": [{"sku": "a"}]}
