"""What trimming keeps, what it drops, and how the rest is reached."""

import json
import subprocess
import sys

import pytest

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.common.paths import value_at

FILLER = {"about": "x" * 200, "more": "y" * 200, "most": "z" * 200}
USER = {"id": 3, "login": "ada", "bio": "Counts.", "site_admin": False, "followers": 9, "language": "en"}


def read(tools, result, select=None):
    return tools.call_sync("read_result", {"result_id": result.omitted["result_id"], "select": select})


@pytest.mark.parametrize("name", ["comment", "commits_list", "issue_created", "issues_page_50", "repo"])
def test_needed_values_stay_and_every_missing_key_is_accounted_for(api, things, recorded, name):
    whole, is_list = recorded[name]["reply"], name in ("commits_list", "issues_page_50")
    api.answer(whole)
    tools = things(limits={"result_bytes": 100_000})
    result = tools.call_sync("get_thing", {"id": 1})
    shown = [{**result.data.get("common", {}), **item} for item in result.data["items"]] if is_list else [result.data]
    for entity, lean in zip(whole if is_list else [whole], shown, strict=True):
        for path in recorded[name]["needed"]:
            assert (value_at(entity, tuple(path.split("."))) or None) == (
                value_at(lean, tuple(path.split("."))) or None
            )
        for key, value in entity.items():
            assert (
                lean.get(key, ...) == value or key in result.omitted["fields"] or (is_list and value in (None, "", []))
            )
    assert len(result.text) < len(json.dumps(whole, separators=(",", ":"))) / (3 if is_list else 1.2)
    assert read(tools, result).data == (
        {"items": whole, "has_more": False, "total_count": len(whole)} if is_list else whole
    )
    assert len(api.seen) == 1


def test_a_small_read_is_untouched_and_opens_no_store(api, home):
    api.answer(small := {"id": 1, "etag": "x", "url": f"{api.url}/things/1", "note": None})
    spec = openapi({"/thing": {"get": operation("getThing")}})
    script = f"""import sys, toolcut
with toolcut.load({spec!r}, base_url={api.url!r}) as tools: print(tools.call_sync("get_thing").text)
assert "sqlalchemy" not in sys.modules"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert json.loads(printed) == {"status": "ok", "data": small}
    assert not home.exists()


def test_links_that_matter_stay(api, things):
    kept = {
        "id": 1,
        "html_url": f"{api.url}/web/1",
        "download_url": f"{api.url}/things/1/zip",
        "file_url": f"{api.url}/blobs/1?X-Amz-Signature=abc",
        "callback_url": "https://hooks.example.com/a",
        "price": {"amount": 5, "currency": "EUR"},
        "count": 0,
        "done": False,
        "closed_at": None,
        **FILLER,
    }
    dropped = {
        "url": f"{api.url}/things/1",
        "etag": "W/1",
        "_links": {"self": {"href": "/things/1"}},
        "tags_url": "https://a.example/{tag}",
    }
    api.answer({**kept, **dropped, "owner": USER})
    result = things().call_sync("get_thing", {"id": 1})
    assert result.data == {**kept, "owner": {"id": 3, "login": "ada"}}
    assert set(result.omitted["fields"]) == {"url", "etag", "_links", "tags_url", "owner"}


def test_an_entity_in_a_wrapper_is_not_reduced(api, things):
    api.answer({"ok": True, "user": {**USER, **FILLER, "manager": {**USER, **FILLER}}})
    user = things().call_sync("get_thing", {"id": 1}).data["user"]
    assert user == {**USER, **FILLER, "manager": {"id": 3, "login": "ada"}}


def test_a_version_that_another_tool_takes_is_kept(api, load):
    edit = operation("editThing", parameter("If-Match", "header"))
    api.answer(reply(data={"id": 1, "etag": "v7", **FILLER, "owner": {**USER, **FILLER}}, headers={"ETag": '"v7"'}))
    result = load(openapi({"/thing": {"get": operation("getThing"), "patch": edit}})).call_sync("get_thing")
    assert (result.data["etag"], result.metadata) == ("v7", {"etag": '"v7"'})


def test_lists_shorten_text_and_nested_lists_and_hoist_what_is_shared(api, things):
    items = [
        {"id": 1, "n": n, "one": [1, True][n % 2], "state": "open", "body": f"{n}" * 900, "tags": list(range(n, 40))}
        for n in range(5)
    ]
    api.answer({"workItems": items, "sprintName": "s1"})
    tools = things()
    result = tools.call_sync("list_things")
    assert result.data["common"] == {"state": "open"} and result.data["sprintName"] == "s1"
    first = result.data["items"][0]
    assert first["id"] == 1 and first["body"] == "0" * 200 + "[toolcut:cut 700 more chars]"
    assert first["tags"] == [0, 1, 2, 3, 4, "[toolcut:cut 35 more items]"]
    for select in ("items[4].body", "[4].body", "workItems[4].body", "data.items[4].body"):
        assert read(tools, result, select).data == "4" * 900
    assert tools.call_sync("list_things", {"include_details": True}).data["items"] == items
    assert things(results={"lean": False}).call_sync("list_things").data["items"] == items
    assert tools.call_sync("edit_thing", {"id": 1, "note": first["body"]}).error["code"] == "INVALID_ARGUMENT"


def test_a_declared_map_keeps_its_keys(api, load):
    api.answer({"darkMode": True})
    returns = {"type": "object", "additionalProperties": {"type": "boolean"}}
    assert load(openapi({"/f": {"get": operation("getFlags", returns=returns)}})).call_sync("get_flags").data == {
        "darkMode": True
    }


def test_a_write_answers_briefly_and_is_not_repeated_for_the_rest(api, things, recorded):
    api.answer(reply(201, issue := recorded["issue_created"]["reply"]))
    tools = things()
    result = tools.call_sync("create_thing", {"title": "t"})
    assert {key: issue[key] for key in ("id", "number", "title", "state", "html_url")}.items() <= result.data.items()
    assert len(result.text) < 850
    assert read(tools, result, "body").data == issue["body"]
    assert len(api.seen) == 1


def test_a_write_without_a_body_tells_where_the_new_thing_is(api, things):
    api.answer(reply(201, headers={"Location": "/things/7"}))
    assert things().call_sync("create_thing").data == {"location": "/things/7"}


def test_a_write_that_computes_keeps_its_answer(api, things):
    api.answer(FILLER)
    assert things().call_sync("create_thing").data == FILLER


@pytest.mark.parametrize(
    "whole", [{"id": 1, "etag": "e", "owner": {**USER, **FILLER}}, {"names": [{"name": "a", "owner": USER}] * 9}]
)
def test_what_a_put_replaces_is_read_whole(api, load, whole):
    api.answer(whole)
    spec = openapi({"/thing": {"get": operation("getThing"), "put": operation("putThing", body=obj(owner="object"))}})
    assert load(spec).call_sync("get_thing").to_dict() == {"status": "ok", "data": whole}
    assert load(spec, read_only=True).call_sync("get_thing").data != whole


def test_numbers_stay_exact(api, things):
    numbers = '"big":123456789012345678901234567890,"fine":0.1234567890123456789012'
    api.answer(reply(body=f'{{"id":1,{numbers},"owner":{json.dumps({**USER, **FILLER})}}}'))
    tools = things()
    result = tools.call_sync("get_thing", {"id": 1})
    assert numbers in result.text and numbers in read(tools, result).text
