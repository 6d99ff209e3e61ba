"""Ways of paging that well-known APIs use, and the requests that following them costs."""

import pytest

from tests.support.api import reply
from tests.support.specs import openapi, operation, parameter

FIRST, SECOND = [{"id": 1}, {"id": 2}], [{"id": 3}]
PAGE, SIZE = parameter("page", schema={"type": "integer", "default": 1}), parameter("per_page", schema="integer")
CURSOR, AFTER = parameter("cursor"), parameter("after")


@pytest.fixture
def listing(load):
    return lambda *inputs: load(openapi({"/things": {"get": operation("listThings", *inputs)}}))


def all_items(tools):
    data = tools.call_sync("list_things").data
    items = data["items"]
    while data["has_more"]:
        data = tools.call_sync("list_things", {"cursor": data["next_cursor"]}).data
        items += data["items"]
        assert len(items) < 100
    return items


def numbered(start, end):
    return [{"id": number} for number in range(start, end)]


@pytest.mark.parametrize(
    "first, second",
    [
        ({"results": FIRST, "paging": {"next": {"after": "x"}}}, {"results": SECOND}),
        ({"data": FIRST, "last_id": "x", "has_more": True}, {"data": SECOND, "last_id": "y", "has_more": False}),
        ({"data": {"children": FIRST, "after": "x"}}, {"data": {"children": SECOND, "after": None}}),
    ],
)
def test_an_undescribed_after_takes_the_token_that_a_reply_gives(api, listing, first, second):
    api.answer(first, second)
    assert all_items(listing(AFTER, SIZE)) == FIRST + SECOND
    assert [seen.query for seen in api.seen] == [[], [("after", "x")]]


def test_an_after_that_filters_is_never_given_an_id(api, listing):
    api.answer({"items": FIRST, "has_more": True})
    data = listing(AFTER, SIZE).call_sync("list_things", {"after": "2030-01-01"}).data
    assert data == {"items": FIRST, "has_more": True} and len(api.seen) == 1


def test_a_token_survives_a_first_page_that_leaves_its_list_out(api, listing):
    api.answer({"nextPageToken": "x"}, {"messages": FIRST})
    assert all_items(listing(parameter("pageToken"))) == FIRST


@pytest.mark.parametrize("failure", [{"ok": False, "error": "ratelimited"}, {"error": {"message": "ratelimited"}}])
def test_a_failure_with_status_200_is_not_the_end_of_the_list(api, listing, failure):
    api.answer({"channels": FIRST, "next_cursor": "x"}, failure, {"channels": SECOND})
    tools = listing(CURSOR)
    onward = {"cursor": tools.call_sync("list_things").data["next_cursor"]}
    assert tools.call_sync("list_things", onward).error["message"] == "ratelimited"
    assert tools.call_sync("list_things", onward).data["items"] == SECOND


def test_fields_hides_no_failure(api, things):
    api.answer({"ok": False, "error": "locked"})
    tools = things({"get_thing": {"fields": ["id"]}, "create_thing": {"fields": ["id"]}})
    assert tools.call_sync("get_thing", {"id": 1}).error["message"] == "locked"
    assert tools.call_sync("create_thing").error["message"] == "locked"


def test_pages_of_rows_that_share_one_id_are_told_apart(api, listing):
    rows = [{"id": "sensor", "at": number} for number in range(23)]
    api.answer(lambda request: rows[(int(request.query.get("page", 1)) - 1) * 10 :][:10])
    assert all_items(listing(PAGE)) == rows


@pytest.mark.parametrize(
    "beside",
    [{"size": 123_456, "start": 1_700_000_000, "first": "Ada", "number": 77}, {"total": 4200, "currency": "EUR"}],
)
def test_data_with_the_name_of_a_paging_field_stays(api, listing, beside):
    api.answer({"files": FIRST, "has_more": False, **beside})
    assert listing(PAGE, SIZE).call_sync("list_things").data == {"items": FIRST, "has_more": False, **beside}


@pytest.mark.parametrize("answer", [reply(body="null"), reply(204), {"items": [], "next_offset": -1}])
def test_every_spelling_of_an_empty_list_is_one(api, listing, answer):
    api.answer(answer)
    assert listing(PAGE, SIZE).call_sync("list_things").data == {"items": [], "has_more": False}


def test_a_task_that_is_not_done_promises_no_page(api, listing):
    api.answer({"items": FIRST, "done": False})
    assert listing().call_sync("list_things").data == {"items": FIRST, "has_more": False, "done": False}
