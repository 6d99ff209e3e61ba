"""Arguments are checked before anything is sent, and slips are repaired only without loss."""

import pytest

from tests.support.specs import obj, openapi, operation, parameter

BODY = obj(
    ["title"],
    title="string",
    count={"type": "integer", "minimum": 1},
    urgent="boolean",
    state={"type": "string", "enum": ["open", "closed"]},
    due={"type": "string", "format": "date-time"},
    place=obj(floor="integer", note={"type": ["string", "null"]}),
    price={"type": "number", "multipleOf": 0.01},
)
SPEC = openapi({"/a/{id}": {"post": operation("addA", parameter("id", "path"), body=BODY)}})


@pytest.fixture
def call(load):
    tools = load(SPEC, levels={"*": 1})
    return lambda **arguments: tools.call_sync("add_a", {"id": "7", "title": "t", **arguments})


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"count": "5", "urgent": "false"}, {"count": 5, "urgent": False}),
        ({"place": '{"floor": "2"}'}, {"place": {"floor": 2}}),
        ({"place": {"floor": None, "note": None}}, {"place": {"note": None}}),
        ({"title": "5", "count": "5"}, {"title": "5", "count": 5}),
        ({"id": 7, "price": 19.99}, {"price": 19.99}),
    ],
)
def test_repairs(api, call, given, sent):
    call(**given)
    assert api.seen[0].json == {"title": "t", **sent}


def test_a_whole_float_is_sent_as_digits(api, call):
    call(count=5.0)
    assert b'"count":5}' in api.seen[0].body


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"titel": "x"}, "Unknown argument 'titel'. Did you mean 'title'?"),
        ({"title": None}, "Missing required arguments: title."),
        ({"count": "05"}, "count:"),
        ({"count": 1.5}, "count:"),
        ({"count": True}, "count:"),
        ({"count": 0}, "minimum of 1"),
        ({"urgent": "yes"}, "urgent:"),
        ({"state": "close"}, "Did you mean 'closed'?"),
        ({"due": "next Friday"}, "date-time"),
        ({"place": {"floor": "x"}}, "place.floor:"),
        ({"price": float("nan")}, "not a finite number"),
        ({"title": "\ud83d"}, "surrogate"),
        ({"title": object()}, "not JSON data"),
    ],
)
def test_refusals_name_the_argument_and_send_nothing(api, call, given, message):
    error = call(**given).error
    assert (error["code"], api.seen) == ("INVALID_ARGUMENT", [])
    assert message in error["message"]


@pytest.mark.parametrize("arguments", ["{not json", "[1]", 5, {"\ud83d": 1}])
def test_arguments_that_are_no_object_give_a_result(load, arguments):
    assert '"INVALID_ARGUMENT"' in load(SPEC).call_sync("add_a", arguments).text


def test_an_unknown_tool_suggests_the_nearest(load):
    error = load(SPEC).call_sync("ad_a").error
    assert (error["code"], error["suggestions"][0]["tool"]) == ("UNKNOWN_TOOL", "add_a")


def test_only_single_values_and_plain_header_defaults_are_filled_in(api, load):
    def defaulted(name):
        return parameter(name, "header", {"type": "string", "default": "d"})

    single = parameter("api-version", schema={"type": "string", "enum": ["2"]}, required=True)
    described = operation("getA", single, *map(defaulted, ("X-Mode", "If-Match", "X-Account-Id", "X-Pinned")))
    tools = load(openapi({"/a": {"get": described}}), headers={"x-pinned": "p"})
    tools.call_sync("get_a")
    [seen] = api.seen
    assert seen.query == [("api-version", "2")]
    assert [seen.headers.get(name) for name in ("X-Mode", "If-Match", "X-Account-Id", "X-Pinned")] == [
        "d",
        None,
        None,
        "p",
    ]
    assert "x_pinned" not in tools.tools[0].input_schema["properties"]


def test_an_optional_body_may_be_left_out_but_not_half_given(api, load):
    described = operation("addA", body=obj(["title"], title="string", note="string"))
    described["requestBody"]["required"] = False
    tools = load(openapi({"/a": {"post": described}}), levels={"*": 1})
    assert "title is required" in tools.call_sync("add_a", {"note": "n"}).error["message"]
    tools.call_sync("add_a")
    assert [seen.body for seen in api.seen] == [b""]


def test_a_swagger_body_that_does_not_say_whether_it_is_required_is_sent(api, load):
    described = operation("lockA", {"name": "body", "in": "body", "schema": obj(reason="string")})
    load({"swagger": "2.0", "paths": {"/a": {"put": described}}}, levels={"*": 1}).call_sync("lock_a")
    assert (api.seen[0].headers["Content-Type"], api.seen[0].body) == ("application/json", b"{}")
