"""Chosen fields, terms, money and times."""

import pydantic
import pytest

import toolcut
from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter

THING = {
    "id": 1,
    "displayName": "Lamp",
    "labels": [{"name": "new", "color": "HIDDEN"}],
    "owner": {"login": "ada", "email": "HIDDEN"},
    "cost": "HIDDEN",
}


class Label(pydantic.BaseModel):
    name: str


class Thing(pydantic.BaseModel):
    id: int
    title: str = pydantic.Field(alias="displayName")
    by: str = pydantic.Field(validation_alias=pydantic.AliasPath("owner", "login"))
    labels: list[Label] | None = None


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        (["id", "display_name", "labels.name"], {"id": 1, "display_name": "Lamp", "labels": [{"name": "new"}]}),
        (["displayName", {"by": "owner.login"}], {"display_name": "Lamp", "by": "ada"}),
        ({"tags": "labels[].name", "n": "length(labels)"}, {"tags": ["new"], "n": 1}),
        ("{id: id, by: owner.login}", {"id": 1, "by": "ada"}),
        (Thing, {"id": 1, "title": "Lamp", "by": "ada", "labels": [{"name": "new"}]}),
    ],
)
def test_each_spelling_works_on_objects_wrappers_and_lists(api, things, fields, shown):
    tools = things({"get_thing": {"fields": fields}, "list_things": {"fields": fields}})
    api.answer(THING, {"data": THING}, {"things": [THING], "extra": "HIDDEN"})
    assert tools.call_sync("get_thing", {"id": 1}).data == tools.call_sync("get_thing", {"id": 1}).data == shown
    assert tools.call_sync("list_things").data == {"items": [shown], "has_more": False}


def test_an_expression_may_speak_of_the_whole_list(api, things):
    api.answer({"things": [THING, {**THING, "id": 2}]})
    tools = things({"list_things": {"fields": "things[?id > `1`].{id: id}"}})
    assert tools.call_sync("list_things").data["items"] == [{"id": 2}]


def test_nothing_outside_fields_can_be_read_or_is_stored(api, things, stored_bytes):
    api.answer({"items": [{**THING, "id": n, "displayName": "x" * 500} for n in range(30)], "next_hint": "HIDDEN"})
    chosen = {"fields": ["id", "displayName", "owner.login"], "formatted": "{items[0].cost}"}
    tools = things({"list_things": chosen}, limits={"result_bytes": 1500})
    first = tools.call_sync("list_things", {"limit": 3})
    results = [first, tools.call_sync("list_things", {"include_details": True, "cursor": first.data["next_cursor"]})]
    for select in (None, "@", "items[0].cost", "items[].owner.*", "to_string(@)"):
        results.append(tools.call_sync("read_result", {"result_id": first.omitted["result_id"], "select": select}))
    api.answer(reply(body="cost: HIDDEN", content_type="text/plain"))
    results.append(tools.call_sync("list_things"))
    assert all(result.status == "ok" and "HIDDEN" not in result.text for result in results)
    assert b"HIDDEN" not in stored_bytes()


@pytest.mark.parametrize("fields", [[], ["length(a)"], {"n": "a[?"}, 5])
def test_unusable_fields_stop_loading(things, fields):
    with pytest.raises(toolcut.ToolcutError, match=r"get_thing\.fields"):
        things({"get_thing": {"fields": fields}})


def test_a_field_that_the_schema_lacks_is_a_problem(load):
    spec = openapi(
        {
            "/t": {
                "get": operation(
                    "listT", returns={"type": "array", "items": obj(title="string", owner=obj(login="string"))}
                )
            }
        }
    )
    tools = load(spec, tools={"list_t": {"operation": "listT", "fields": ["title", "owner.logn"]}})
    assert [problem.message for problem in tools.problems] == [
        "the reply's schema has no 'owner.logn'. Did you mean 'login'?"
    ]


def test_a_term_names_the_same_thing_in_results_and_arguments(api, things):
    api.answer({"id": 7, "name": "Lamp"})
    tools = things({"get_thing": {"fields": ["thing_id"]}}, terms={"id": "thing_id"})
    data = tools.call_sync("get_thing", {"thing_id": 7}).data
    assert data == {"thing_id": 7} and tools.call_sync("get_thing", data).status == "ok"


@pytest.fixture
def charges(load):
    lines = {"type": "array", "items": obj(["price"], price="integer")}
    body = obj(["amount", "currency"], amount="integer", currency="string", dueAt="integer", lines=lines)
    spec = openapi({"/charges": {"post": operation("charge", parameter("since", schema="integer"), body=body)}})
    money = {
        "amount": {"currency_field": "currency", "minor_units": "iso"},
        "lines.price": {"currency": "EUR", "minor_units": 2},
    }
    chosen = {"operation": "charge", "level": 2, "money": money, "times": {"dueAt": "seconds"}}
    return load(spec, tools={"charge": chosen}, results={"times": {"since": "milliseconds"}})


@pytest.mark.parametrize(
    ("value", "currency", "amount"), [(19.99, "usd", 1999), (500, "JPY", 500), (1.005, "KWD", 1005)]
)
def test_money_and_times_convert_both_ways(api, charges, value, currency, amount):
    api.answer(lambda request: request.json())
    given = {
        "amount": {"value": value, "currency": currency},
        "due_at": "2030-01-01T00:00:00Z",
        "lines": [{"price": {"value": 0.1, "currency": "EUR"}}],
    }
    result = charges.call_sync("charge", {**given, "since": "1970-01-01T02:00:01+02:00"})
    assert api.seen[0].json == {"amount": amount, "currency": currency, "dueAt": 1893456000, "lines": [{"price": 10}]}
    assert api.seen[0].query == [("since", "1000")]
    given["dueAt"] = given.pop("due_at")  # The reply has no schema.
    assert result.data == {**given, "currency": currency}


@pytest.mark.parametrize(
    "wrong",
    [
        {"amount": 1999},
        {"amount": {"value": 1.999, "currency": "usd"}},
        {"currency": "eur"},
        {"due_at": "2030-01-01T00:00:00"},
        {"lines": [{"price": {"value": 1, "currency": "USD"}}]},
    ],
)
def test_a_doubtful_amount_or_time_is_refused(api, charges, wrong):
    result = charges.call_sync("charge", {"amount": {"value": 1, "currency": "usd"}, **wrong})
    assert result.error["code"] == "INVALID_ARGUMENT" and not api.seen


def test_no_unit_is_guessed(api, things):
    api.answer(plain := {"amount": 1999, "currency": "usd", "created": 1893456000})
    assert things().call_sync("get_thing", {"id": 1}).data == plain
