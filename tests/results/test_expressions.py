"""JMESPath reads the same in steps, `fields` and `select`."""

import pytest

from tests.support.specs import obj, openapi, operation

SPEC = openapi({"/user": {"get": operation("getUser"), "post": operation("noteUser", body=obj(note="string"))}})
LABELS = {"id": 1, "labels": [{"name": "bug", "code": 4}, {"name": "docs", "code": 5}]}


@pytest.mark.parametrize(
    ("user", "expression", "sent"),
    [
        ({"userName": "ada"}, "user.userName", {"note": "ada"}),
        ({"userName": "ada"}, "user.user_name", {"note": "ada"}),
        ({"userName": "ada", "user_name": "bob"}, "user.user_name", {"note": "bob"}),
        ({"user_name": "ada"}, "user.userName", {}),
    ],
)
def test_a_step_finds_a_key_by_its_wire_name_or_the_name_that_results_show(api, load, user, expression, sent):
    api.answer(user)
    steps = [{"id": "user", "operation": "getUser"}, {"operation": "noteUser", "arguments": {"note": expression}}]
    load(SPEC, tools={"note": {"description": "Note.", "steps": steps}}, approve=lambda _: True).call_sync("note")
    assert api.writes[0].json == sent


def test_lookup_works_in_fields(api, things):
    api.answer(LABELS)
    tools = things({"get_thing": {"fields": ["id", {"docs": "lookup(labels, 'name', 'docs').code"}]}})
    assert tools.call_sync("get_thing", {"id": 1}).data == {"id": 1, "docs": 5}


def test_lookup_works_in_a_select(api, things):
    api.answer({**LABELS, "text": "x" * 50_000})
    tools = things()
    stored = tools.call_sync("get_thing", {"id": 1}).omitted["result_id"]
    assert (
        tools.call_sync("read_result", {"result_id": stored, "select": "lookup(labels, 'name', 'bug').code"}).data == 4
    )
