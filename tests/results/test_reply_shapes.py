"""Entities, errors and broken JSON in the shapes that well-known APIs give them."""

import pytest

from tests.support.api import reply
from tests.support.specs import openapi, operation, parameter
from toolcut.common.marks import MASK

BULK = {"etag": "e" * 600}
CONTENT = {"id": 4, "name": "Ada", "paid": False, "views": 0, "city": "Oslo", "zip": "0150"}


@pytest.mark.parametrize("key", ["attributes", "fields", "source", "result", "shipping_address"])
def test_an_entitys_own_content_is_not_reduced_like_a_reference(api, things, key):
    api.answer({"id": 1, key: CONTENT, "owner": CONTENT, **BULK})
    assert things().call_sync("get_thing", {"id": 1}).data == {"id": 1, key: CONTENT, "owner": {"id": 4, "name": "Ada"}}


def test_a_reduced_entity_keeps_the_ids_that_other_tools_take(api, load):
    api.answer({"id": 1, "lines": [{**CONTENT, "product_id": 8, "batch_id": 9}], **BULK})
    paths = {
        "/order": {"get": operation("getOrder")},
        "/products/{product_id}": {"get": operation("getProduct", parameter("product_id", "path"))},
    }
    assert load(openapi(paths)).call_sync("get_order").data["lines"] == [{"id": 4, "product_id": 8, "name": "Ada"}]


def test_only_a_host_that_serves_the_entity_counts_as_the_api(api, things):
    hook = {"id": "we_1", "url": "https://api.customer.example/hook", "node_id": "node-3"}
    api.answer([{**hook, "ping_url": "https://api.vendor.example/hooks/we_1/pings", **BULK}])
    assert things().call_sync("list_things").data["items"] == [hook]


def test_what_all_items_share_is_in_each_when_few_of_them_fit(api, things):
    api.answer([{"id": number, "state": "open", "note": f"{number}" * 200} for number in range(9)])
    data = things(limits={"result_bytes": 800}).call_sync("list_things").data
    assert "common" not in data and [item["state"] for item in data["items"]] == ["open"] * 3


@pytest.mark.parametrize(
    "body, charset, value",
    [(b"NaN", "utf-8", "NaN"), (rb'"x\ud83d"', "utf-8", "x\ufffd"), (b'"\xe9"', "iso-8859-1", "é")],
)
def test_json_that_is_slightly_off_is_still_data_and_masked(api, things, body, charset, value):
    content_type = f"application/json; charset={charset}"
    api.answer(reply(body=b'{"password": "SECRET", "a": %s}' % body, content_type=content_type))
    assert things().call_sync("get_thing", {"id": 1}).data == {"password": MASK, "a": value}


def error_of(api, things, answer):
    api.answer(answer)
    return things(limits={"attempts": 1}).call_sync("create_thing", {"password": "correct horse"}).error


def test_a_complaint_about_a_password_is_no_secret_but_its_echo_is(api, things):
    body = {"errors": {"password": ["is too short"]}, "given": {"password": "correct horse"}}
    details = error_of(api, things, reply(422, body))["details"]
    assert details == {"http_status": 422, "errors": body["errors"], "given": {"password": MASK}}


def test_the_first_of_many_field_errors_are_kept(api, things):
    errors = [{"field": f"f{number}", "message": "x" * 300} for number in range(20)]
    details = error_of(api, things, reply(422, {"errors": errors}))["details"]
    assert details["errors"] == errors[:6] and details["more_in_reply"]


@pytest.mark.parametrize(
    "answer, code",
    [
        (reply(400, {"error": {"code": "X", "message": {"lang": "en", "value": "No"}}}), "INVALID_ARGUMENT"),
        (reply(400, body='{"message": "No", "password": "SECRET"}', content_type="text/plain"), "INVALID_ARGUMENT"),
        (reply(400, {"__type": "ThrottlingException", "message": "No"}), "RATE_LIMITED"),
    ],
)
def test_the_message_and_the_kind_of_an_error_are_found(api, things, answer, code):
    error = error_of(api, things, answer)
    assert (error["code"], error["message"]) == (code, "No") and "SECRET" not in str(error)


def test_a_write_keeps_the_link_and_the_token_that_the_next_step_needs(api, things):
    needed = {
        "id": 1,
        "upload_url": "https://files.example/1?X-Signature=abc",
        "upload_token": "u-1",
        "links": [{"rel": "approve", "href": "https://pay.example/approve/1"}],
    }
    api.answer({**needed, "note": "n" * 600})
    assert things().call_sync("create_thing").data == needed


def test_a_write_keeps_the_short_values_around_the_new_entity(api, things):
    api.answer({"channel": "C1", "ts": "17.2", "created": False, "post": {"id": 1, "note": "n" * 600}})
    assert things().call_sync("create_thing").data == {
        "channel": "C1",
        "ts": "17.2",
        "created": False,
        "post": {"id": 1},
    }


@pytest.mark.parametrize("id_key", ["id", "uuid", "gid", "guid", "sid"])
def test_an_entity_that_holds_a_list_is_one_thing_by_any_id(api, things, id_key):
    entity = {id_key: "7", "tags": [{"label": "a"}]}
    api.answer(entity)
    assert things().call_sync("list_things").data == entity
