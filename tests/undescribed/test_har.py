"""HAR recordings as sources."""

import base64
import json

import pytest

import toolcut
from toolcut.authoring.roundtrip import round_trip


def entry(method, url, data=None, status=200, media_type="application/json", headers=None, **request):
    content = {"mimeType": media_type, "text": base64.b64encode(json.dumps(data).encode()).decode()}
    listed = [{"name": name, "value": value} for name, value in (headers or {}).items()]
    return {
        "request": {"method": method, "url": url, "headers": listed, **request},
        "response": {"status": status, "content": {**content, "encoding": "base64"}},
    }


SAVED = {"cookie": "sid=SAVED", "x-csrftoken": "SAVED", "sec-fetch-mode": "cors", ":authority": "shop.test"}
FORM = {"mimeType": "application/x-www-form-urlencoded", "params": [{"name": "text", "value": "SAVED"}]}
HAR = {
    "log": {
        "entries": [
            entry("GET", "https://shop.test/", media_type="text/html"),
            entry("GET", "https://shop.test/app.js", media_type="text/plain"),
            entry("OPTIONS", "https://shop.test/api/orders"),
            entry("GET", "https://shop.test/api/gone", status=404),
            entry("GET", "https://shop.test/api/orders/7?_=1700000000", {"id": 7, "by": "SAVED"}, headers=SAVED),
            entry("GET", "https://shop.test/api/orders/8?expand=lines", {"id": 8}),
            entry("POST", "https://shop.test/api/orders/8/notes", {"id": 1}, headers=SAVED, postData=FORM),
            *[entry("POST", "https://tracker.test/collect", {"ok": 1})] * 9,
        ]
    }
}


def test_only_the_calls_to_the_pages_own_api_become_tools(load):
    tools = load(HAR)
    assert {tool.name: list(tool.input_schema["properties"]) for tool in tools.tools} == {
        "get_order": ["order_id", "expand", "include_details"],
        "create_order_note": ["order_id", "text", "extra_fields"],
    }
    assert "https://tracker.test" in tools.problems[0].message
    assert "SAVED" not in repr(tools.apis[0].api.document)
    assert round_trip(HAR).ok


def test_another_origin_can_be_chosen(load):
    assert load(HAR, server_variables={"origin": "https://tracker.test"}).tools[0].operations == ("POST /collect",)
    with pytest.raises(toolcut.ToolcutError, match=r"server_variables.origin: .*only to https://shop.test"):
        load(HAR, server_variables={"origin": "https://else.test"})


def test_whichever_of_the_credentials_the_user_has_are_sent(load, api, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_COOKIE", "sid=mine")
    assert load(HAR).call_sync("create_order_note", {"order_id": 1, "text": "a b"}).status == "ok"
    assert (api.seen[0].headers["Cookie"], api.seen[0].headers.get("x-csrftoken")) == ("sid=mine", None)
    assert api.seen[0].form == [("text", "a b")]


def test_a_recording_with_no_call_says_so(load):
    with pytest.raises(toolcut.ToolcutError, match="none of its 2 requests is a successful call"):
        load({"log": {"entries": [HAR["log"]["entries"][0], None]}})


def recording(*entries):
    return {"log": {"entries": list(entries)}}


UPLOAD = b'--b\r\nContent-Disposition: form-data; name="title"\r\n\r\n\xff\xfe\r\n--b--'


@pytest.mark.parametrize("key", ["encoding", "_encoding"])
@pytest.mark.parametrize(
    ("media_type", "body"),
    [("application/json", b'{"title": "Tea"}'), (FORM["mimeType"], b"title=Tea"), ("multipart/form-data", UPLOAD)],
)
def test_a_request_body_in_base64_gives_its_fields(load, key, media_type, body):
    posted = {"mimeType": media_type, key: "base64", "text": base64.b64encode(body).decode()}
    [tool] = load(recording(entry("POST", "https://shop.test/notes", {}, postData=posted))).tools
    assert list(tool.input_schema["properties"]) == ["title", "extra_fields"]


def test_a_body_that_only_looks_like_base64_is_read_as_it_is(load):
    posted = {"mimeType": FORM["mimeType"], "text": "subject="}
    [tool] = load(recording(entry("POST", "https://shop.test/notes", {}, postData=posted))).tools
    assert "subject" in tool.input_schema["properties"]


@pytest.mark.parametrize(
    ("header", "saved", "sent"),
    [
        ("Accept", "application/json; version=2", "application/json; version=2"),
        ("Accept", "application/json;odata=verbose;q=0.9, */*;q=0.1", "application/json;odata=verbose"),
        ("Accept", "application/vnd.shop+json, text/plain", "application/vnd.shop+json"),
        ("Accept", "text/html, */*;q=0.8", "application/json"),
        ("Content-Type", 'application/json; profile="https://a.test"', 'application/json; profile="https://a.test"'),
        ("Content-Type", "application/json; charset=latin-1", "application/json"),
        ("Content-Type", "application/json; token=SAVED; v={{v}}", "application/json"),
    ],
)
def test_a_media_type_keeps_the_parameters_that_hold_for_every_request(load, api, header, saved, sent):
    posted = {"mimeType": "application/json", "text": '{"text": "Hi"}'}
    source = recording(entry("POST", "https://shop.test/notes", {"id": 1}, headers={header: saved}, postData=posted))
    assert load(source).call_sync("create_note", {"text": "é"}).status == "ok"
    assert (api.seen[0].headers[header], api.seen[0].json) == (sent, {"text": "é"})
    assert round_trip(source).ok
