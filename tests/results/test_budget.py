"""Every result fits `result_bytes`, and what does not fit can be read."""

import gzip
import json
import sqlite3
import time
from contextlib import closing

import pytest
from aiohttp import web
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.api import reply
from tests.support.specs import openapi, operation
from toolcut.cli import main

TEXT = st.builds(str.__mul__, st.sampled_from(["a", "é", '"', "\n", "😀", "\x01"]), st.sampled_from([0, 3, 90, 2000]))
KEYS = st.sampled_from(["id", "name", "items", "data", "url", "has_more", "next", "total", "aB", "links", "k" * 300])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=7) | st.dictionaries(KEYS, inner, max_size=7),
    max_leaves=25,
)


def test_any_reply_fits_any_budget(api, things):
    toolsets = {budget: things(limits={"result_bytes": budget, "attempts": 1}) for budget in (256, 700, 4000)}

    @settings(max_examples=30)
    @given(VALUES, st.sampled_from(list(toolsets)))
    def check(value, budget):
        for status, name in ((200, "list_things"), (200, "create_thing"), (422, "list_things")):
            api.answer(reply(status, body=json.dumps(value)))
            result = toolsets[budget].call_sync(name)
            results = [
                result,
                *(
                    [toolsets[budget].call_sync("read_result", {"result_id": result.omitted["result_id"]})]
                    if result.omitted
                    else []
                ),
            ]
            for each in results:
                assert len(each.text.encode()) <= budget
                assert json.loads(each.text)["status"] == ("ok" if status == 200 else "error")

    check()


@pytest.mark.parametrize("budget", [256, 500, 2000])
def test_a_cut_confirmation_can_still_be_confirmed(api, things, budget):
    tools = things(limits={"result_bytes": budget})
    pending = tools.call_sync("edit_thing", {"id": 1, "note": "n" * 9000})
    assert len(pending.text.encode()) <= budget
    method = pending.confirmation["confirmation_method"]
    assert tools.call_sync(method["tool"], method["params"], approve=lambda _: True).status == "ok"
    assert api.writes[0].json == {"note": "n" * 9000}


@pytest.mark.parametrize(
    ("name", "arguments"), [("x" * 999, {}), ("get_thing", {"k" * 999: 1}), ("describe_tool", {"name": "list_things"})]
)
def test_our_own_answers_fit_too(things, name, arguments):
    assert len(things(limits={"result_bytes": 256}).call_sync(name, arguments).text.encode()) <= 256


def test_text_is_paged_unchanged(api, things):
    text = 'naïve "line"\r\n😀\t' * 400
    api.answer(reply(body=text, content_type="text/plain"))
    tools = things(limits={"result_bytes": 1000})
    result = tools.call_sync("get_thing", {"id": 1})
    handle, parts = result.omitted["result_id"], [result.data["text"]]
    while result.data["has_more"]:
        result = tools.call_sync("read_result", {"result_id": handle, "cursor": result.data["next_cursor"]})
        assert len(result.text.encode()) <= 1000
        parts.append(result.data["text"])
    assert "".join(parts) == text


def test_any_value_of_a_large_reply_can_be_read(api, things):
    rows = [{"n": n, "text": f"row {n}"} for n in range(20_000)]
    api.answer(
        {
            "id": 1,
            "log": "l" * 50_000,
            "report": {"rows": rows},
            "index": {f"k{n}": n for n in range(20_000)},
            "last": True,
        }
    )
    tools = things()
    result = tools.call_sync("get_thing", {"id": 1})
    assert len(result.text) <= 16_000 and result.data["last"] is True

    def read(select, cursor=None):
        return tools.call_sync(
            "read_result", {"result_id": result.omitted["result_id"], "select": select, "cursor": cursor}
        )

    assert (read("report.rows[19999].text").data, read("index.k19999").data) == ("row 19999", 19_999)
    first = read("report.rows").data
    assert first["total_count"] == 20_000
    assert read("report.rows", first["next_cursor"]).data["items"][0] == rows[len(first["items"])]
    assert read("report[").error["code"] == read("log", first["next_cursor"]).error["code"] == "INVALID_ARGUMENT"


def test_a_tool_without_a_cursor_goes_on_through_read_result(api, things):
    api.answer([{"id": n} for n in range(100)])
    tools = things(limits={"result_bytes": 400})
    result, seen = tools.call_sync("create_thing"), []
    while seen.extend(item["id"] for item in result.data["items"]) or result.data["has_more"]:
        result = tools.call_sync(
            "read_result", {"result_id": result.omitted["result_id"], "cursor": result.data["next_cursor"]}
        )
    assert seen == list(range(100)) and len(api.seen) == 1


def test_a_handle_belongs_to_its_caller_and_expires(api, things):
    api.answer({"id": 1, "log": "l" * 50_000})
    tools = things(results={"keep_for": 600})
    handle = tools.call_sync("get_thing", {"id": 1}, context={"user": "a"}).omitted["result_id"]

    def status(user):
        result = tools.call_sync("read_result", {"result_id": handle}, context={"user": user})
        return result.error["code"] if result.error else result.status

    assert (status("a"), status("b")) == ("ok", "EXPIRED")
    assert tools.run_sync(tools.read_stored(handle, {"user": "b"})) is None
    later = time.time() + 601
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        assert status("a") == "EXPIRED"


def test_the_store_stays_within_its_cap(api, things, home):
    api.answer({"id": 1, "log": "l" * 20_000})
    tools = things(results={"store_bytes": 400_000})
    handles = [tools.call_sync("get_thing", {"id": 1}).omitted["result_id"] for _ in range(60)]
    with closing(sqlite3.connect(home / "store.db")) as database:
        assert 200_000 < database.execute("SELECT sum(size) FROM toolcut_handles").fetchone()[0] <= 400_000
    assert [tools.call_sync("read_result", {"result_id": handles[n]}).status for n in (0, -1)] == ["error", "ok"]


def test_a_read_answers_when_the_store_is_down(api, things, recorded, tmp_path):
    api.answer(recorded["issues_page_50"]["reply"])
    result = things(store=str(tmp_path / "missing" / "store.db")).call_sync("list_things", {"limit": 5})
    assert len(result.data["items"]) == 5 and result.data["has_more"]
    assert "next_cursor" not in result.data and "result_id" not in result.omitted and result.metadata["note"]


async def endless(request, content_type="application/json", chunk=b"0" * 100_000):
    response = web.StreamResponse(headers={"Content-Type": content_type})
    await response.prepare(request)
    try:
        while True:
            await response.write(chunk)
    except ConnectionError:
        return response


@pytest.mark.parametrize(
    "answer",
    [
        reply(body=b"0" * 2_000_000),
        endless,
        reply(body=gzip.compress(b"0" * 20_000_000), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_a_reply_past_the_cap_is_refused(api, things, answer):
    api.answer(answer)
    assert things(limits={"response_bytes": 1_000_000}).call_sync("list_things").error["code"] == "RESPONSE_TOO_LARGE"


@pytest.mark.parametrize(
    ("media_type", "body", "items"),
    [
        ("application/x-ndjson", '{"a":1}\n\n{"a":2}', [{"a": 1}, {"a": 2}]),
        ("text/event-stream", ': hi\r\n\r\ndata: {"a":\r\ndata: 1}\r\n\r\ndata: [DONE]\r\n\r\n', [{"a": 1}, "[DONE]"]),
        ("text/event-stream", "event: tick\ndata: 1\n\n", [{"event": "tick", "data": 1}]),
    ],
)
def test_streams_become_lists(api, things, media_type, body, items):
    api.answer(reply(body=body, content_type=media_type))
    assert things().call_sync("list_things").data == {"items": items, "has_more": False}


def test_an_endless_stream_is_cut_and_says_so(api, things):
    api.answer(lambda request: endless(request, "application/x-ndjson", b'{"n":"%s"}\n' % (b"1" * 90) * 333))
    result = things().call_sync("list_things", {"limit": 2})
    assert result.data["has_more"] and "not ended" in result.metadata["warnings"][0]


@pytest.mark.parametrize("media_type", ["image/png", "application/pdf"])
def test_a_file_travels_beside_the_envelope(api, things, media_type):
    api.answer(reply(body=(content := bytes(range(256)) * 200), content_type=media_type))
    tools = things()
    result = tools.call_sync("get_thing", {"id": 1})
    (attachment,) = result.attachments
    assert result.data == {"media_type": media_type, "bytes": len(content), "uri": attachment.uri}
    assert attachment.content == content
    assert tools.run_sync(tools.read_stored(attachment.uri.rpartition("/")[2], {})) == attachment
    assert tools.call_sync("read_result", {"result_id": attachment.uri}).attachments == (attachment,)


@pytest.mark.parametrize(
    ("content", "media_type"), [(b"\0\1" * 99, "application/zip"), (b"line\n" * 9000, "text/plain")]
)
def test_the_command_line_saves_a_whole_reply(api, tmp_path, content, media_type):
    api.answer(reply(body=content, content_type=media_type))
    (source := tmp_path / "api.json").write_text(json.dumps(openapi({"/f": {"get": operation("getFile")}})))
    ran = CliRunner().invoke(main, ["call", str(source), "get_file", "--base-url", api.url, "-o", str(tmp_path / "f")])
    assert ran.exit_code == 0 and (tmp_path / "f").read_bytes() == content
