"""An update with a mask needs only the fields that it changes."""

import pytest

from tests.support.specs import obj, openapi, operation, parameter, ref
from toolcut.authoring.roundtrip import round_trip

PLACE = obj(["city", "zip"], city="string", zip="string")
NOTE = obj(["text", "state"], text="string", state="string", place=PLACE, stops={"type": "array", "items": PLACE})
MASK = parameter("updateMask")


def describe(method, *parameters, body=None):
    described = operation("updateNote", parameter("id", "path"), *parameters, body=body or ref("Note"))
    return openapi({"/notes/{id}": {method: described}}, schemas={"Note": NOTE})


@pytest.fixture
def update(load):
    def update(description, **arguments):
        return load(description, levels={"*": 2}).call_sync("update_note", {"id": "1", **arguments})

    return update


@pytest.mark.parametrize(
    ("method", "mask", "argument"),
    [
        ("patch", MASK, "update_mask"),
        ("post", parameter("update_mask.fieldPaths"), "update_mask_field_paths"),
        ("put", parameter("fieldMask"), "field_mask"),
        ("patch", parameter("only", schema={"type": "string", "format": "google-fieldmask"}), "only"),
    ],
)
def test_fields_outside_the_mask_are_not_demanded(api, update, method, mask, argument):
    assert update(describe(method, mask), **{argument: "place.city"}, place={"city": "Graz"}).status == "ok"
    assert api.seen[-1].json == {"place": {"city": "Graz"}}
    assert round_trip(describe(method, mask)).ok


def test_a_mask_in_the_body_leaves_the_request_its_own_required_fields(api, update):
    description = describe("post", body=obj(["note", "updateMask"], note=ref("Note"), updateMask="string"))
    assert update(description, update_mask="text", note={"text": "new"}).status == "ok"
    assert api.seen[-1].json == {"note": {"text": "new"}, "updateMask": "text"}
    assert "note, update_mask" in update(description).text


@pytest.mark.parametrize(
    ("method", "other"),
    [
        ("patch", parameter("subnetMask")),
        ("patch", parameter("readMask", schema={"type": "string", "format": "field-mask"})),
        ("post", parameter("fieldMask")),
        ("patch", parameter("X-Fields", "header", {"type": "string", "format": "mask"})),
    ],
)
def test_another_kind_of_mask_changes_nothing(update, method, other):
    assert "Missing required arguments: state" in update(describe(method, other), text="new").text


def test_the_items_of_a_list_are_still_checked(api, update):
    assert "zip" in update(describe("patch", MASK), update_mask="stops", stops=[{"city": "Graz"}]).text
    assert api.seen == []


def test_an_id_that_repeats_the_path_is_still_filled_in(api, update):
    body = obj(["id", "text", "state"], id="string", text="string", state="string")
    assert update(describe("patch", MASK, body=body), update_mask="text", text="new").status == "ok"
    assert api.seen[-1].json == {"id": "1", "text": "new"}
