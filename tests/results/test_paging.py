"""Following cursors gives each item exactly once, in order, however the API pages."""

import json
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolcut
from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.model.message import Reply

BASE = "http://127.0.0.1:9/v1"


def ints(*names):
    return [parameter(name, schema="integer") for name in names]


def by_page(asked, size, first=1):
    return (int(asked.get("page", first)) - first) * size


def token(position):
    return f"t{position}==" if position is not None else None


def untoken(text):
    return int(text[:-2].removeprefix("t")) if text else 0


def style(inputs, size_name, start, answer, body=None):
    return SimpleNamespace(inputs=inputs, size_name=size_name, start=start, answer=answer, body=body)


def link(p):
    return {"link": f'<{BASE}/things?page={p.start // p.size + 2}&per_page={p.size}>; rel="next"'} if p.next else {}


STYLES = {
    "link header": style(ints("page", "per_page"), "per_page", by_page, lambda p: (p.items, link(p))),
    "link header, nothing declared": style([], "per_page", by_page, lambda p: (p.items, link(p))),
    "bare pages": style(ints("page", "limit"), "limit", by_page, lambda p: (p.items, {})),
    "pages from zero, unannounced": style(
        ints("page", "size"), "size", lambda asked, size: by_page(asked, size, 0), lambda p: (p.items, {})
    ),
    "pages with a total header": style(
        ints("page", "limit"), "limit", by_page, lambda p: (p.items, {"x-total-count": str(p.total)})
    ),
    "pages with a page count": style(
        ints("page", "pageSize"),
        "pageSize",
        by_page,
        lambda p: ({"things": p.items, "meta": {"totalPages": -(-p.total // p.size)}}, {}),
    ),
    "pages from zero with an echo": style(
        ints("page", "size"),
        "size",
        lambda asked, size: by_page(asked, size, 0),
        lambda p: ({"content": p.items, "number": p.start // p.size, "last": not p.next}, {}),
    ),
    "bare offsets": style(
        ints("offset", "limit"), "limit", lambda asked, _: int(asked.get("offset", 0)), lambda p: (p.items, {})
    ),
    "offsets with a total": style(
        ints("startAt", "maxResults"),
        "maxResults",
        lambda asked, _: int(asked.get("startAt", 0)),
        lambda p: ({"startAt": p.start, "total": p.total, "things": p.items}, {}),
    ),
    "next URL": style(
        ints("limit"),
        "limit",
        lambda asked, _: int(asked.get("at", 0)),
        lambda p: ({"count": p.total, "next": p.next and f"{BASE}/things?at={p.next}", "results": p.items}, {}),
    ),
    "relative next link": style(
        [],
        "limit",
        lambda asked, _: int(asked.get("at", 0)),
        lambda p: (
            {"_embedded": {"things": p.items}, "_links": {"next": {"href": f"/things?at={p.next}"}} if p.next else {}},
            {},
        ),
    ),
    "OData": style(
        ints("$top", "$skip"),
        "$top",
        lambda asked, _: int(asked.get("$skip", 0)),
        lambda p: ({"value": p.items, **({"@odata.nextLink": f"{BASE}/things?$skip={p.next}"} if p.next else {})}, {}),
    ),
    "page token": style(
        [parameter("pageToken"), *ints("pageSize")],
        "pageSize",
        lambda asked, _: untoken(asked.get("pageToken")),
        lambda p: ({"things": p.items, **({"nextPageToken": token(p.next)} if p.next else {})}, {}),
    ),
    "nested cursor": style(
        [parameter("cursor"), *ints("limit")],
        "limit",
        lambda asked, _: untoken(asked.get("cursor")),
        lambda p: ({"ok": True, "things": p.items, "response_metadata": {"next_cursor": token(p.next) or ""}}, {}),
    ),
    "token named offset": style(
        [parameter("offset"), *ints("pageSize")],
        "pageSize",
        lambda asked, _: untoken(asked.get("offset")),
        lambda p: ({"records": p.items, **({"offset": token(p.next)} if p.next else {})}, {}),
    ),
    "last id": style(
        [parameter("starting_after"), parameter("ending_before"), *ints("limit")],
        "limit",
        lambda asked, _: int(asked.get("starting_after", "x-1")[1:]) + 1,
        lambda p: ({"object": "list", "data": p.items, "has_more": bool(p.next)}, {}),
    ),
    "bare last id": style(
        [parameter("starting_after"), *ints("limit")],
        "limit",
        lambda asked, _: int(asked.get("starting_after", "x-1")[1:]) + 1,
        lambda p: (p.items, {}),
    ),
    "an id as the marker": style(
        [parameter("marker"), *ints("limit")],
        "limit",
        lambda asked, _: int(asked.get("marker", "x-1")[1:]) + 1,
        lambda p: (p.items, {}),
    ),
    "next page number": style(
        ints("page", "per_page"),
        "per_page",
        by_page,
        lambda p: (p.items, {"x-next-page": str(p.next // p.size + 1) if p.next else ""}),
    ),
    "token in the body": style(
        [],
        "page_size",
        lambda asked, _: untoken(asked.get("start_cursor")),
        lambda p: ({"results": p.items, "next_cursor": token(p.next), "has_more": bool(p.next)}, {}),
        obj(start_cursor="string", page_size="integer"),
    ),
    "connection": style(
        [],
        "first",
        lambda asked, _: untoken(asked.get("after")),
        lambda p: (
            {
                "edges": [{"cursor": "c", "node": item} for item in p.items],
                "pageInfo": {"hasNextPage": bool(p.next), "endCursor": token(p.start + len(p.items))},
                "totalCount": p.total,
            },
            {},
        ),
        obj(first="integer", after="string", last="integer", before="string"),
    ),
}


class PagedApi:
    """A transport that serves `things` in one style, and never gives more than `cap` at a time."""

    def __init__(self, chosen, things, cap):
        self.style, self.things, self.cap = chosen, things, cap

    async def send(self, _, request, deadline):
        assert request.url.startswith(f"{BASE}/things")
        asked = json.loads(request.body) if request.body else dict(parse_qsl(request.url.partition("?")[2]))
        size = min(int(asked.get(self.style.size_name, self.cap)), self.cap)
        try:
            start, total = self.style.start(asked, size), len(self.things)
        except ValueError:
            return Reply(422, {}, b"")
        following = start + size if start + size < total else None
        page = SimpleNamespace(
            items=self.things[start : start + size], start=start, size=size, total=total, next=following
        )
        data, headers = self.style.answer(page)
        return Reply(200, {"content-type": "application/json", **headers}, json.dumps(data).encode())

    async def close(self):
        pass


def description(chosen):
    method = "post" if chosen.body else "get"
    return openapi({"/things": {method: operation("listThings", *chosen.inputs, body=chosen.body)}})


def follow(tools, limits=(None,), name="list_things", **arguments):
    """Each page's result, asking for each of `limits` in turn."""
    cursor = None
    for turn in range(500):
        result = tools.call_sync(name, {**arguments, "cursor": cursor, "limit": limits[turn % len(limits)]})
        assert result.status == "ok", result.text
        yield result
        if not result.data["has_more"]:
            assert "next_cursor" not in result.data
            return
        cursor = result.data["next_cursor"]
    raise AssertionError("the list never ends")


def ids(results):
    return [item["id"] for result in results for item in result.data["items"]]


@pytest.mark.parametrize("name", STYLES)
@settings(max_examples=6)
@given(
    count=st.integers(0, 32),
    cap=st.integers(1, 25),
    budget=st.sampled_from([256, 400, 1000, 16000]),
    limits=st.lists(st.none() | st.integers(1, 30), min_size=1, max_size=3),
)
def test_each_item_comes_once_and_in_order(name, count, cap, budget, limits):
    things = [{"id": f"x{n}", "kind": "thing", "note": "n" * (n * 37 % 11) ** 3} for n in range(count)]
    options = {"base_url": BASE, "levels": {"*": 1}, "limits": {"result_bytes": budget}}
    with toolcut.load(description(STYLES[name]), transport=PagedApi(STYLES[name], things, cap), **options) as tools:
        assert set(tools.tools[0].input_schema["properties"]) == {"cursor", "limit", "include_details"}
        results = list(follow(tools, limits))
    assert ids(results) == [thing["id"] for thing in things]
    for turn, result in enumerate(results):
        assert len(result.text.encode()) <= budget
        assert len(result.data["items"]) <= (limits[turn % len(limits)] or count)
        assert result.data.get("total_count", count) == count


def listing(*inputs, **rest):
    return openapi({"/things": {"get": operation("listThings", *inputs, **rest)}})


def things(start, stop):
    return [{"id": number} for number in range(start, stop)]


@pytest.mark.parametrize("budget", [256, 330, 600, 3000])
def test_large_items_keep_their_ids_under_any_budget(recorded, budget):
    chosen, issues = STYLES["offsets with a total"], recorded["issues_page_50"]["reply"][:8]
    api = PagedApi(chosen, issues, 5)
    with toolcut.load(description(chosen), transport=api, base_url=BASE, limits={"result_bytes": budget}) as tools:
        assert ids(follow(tools)) == [issue["id"] for issue in issues]


def test_nothing_is_sent_unasked_and_limit_becomes_the_page_size(api, load):
    tools = load(listing(*ints("page"), parameter("per_page", schema={"type": "integer", "maximum": 50})))
    api.answer(reply(data=things(0, 2), headers={"X-Total-Count": "2"}))
    assert tools.call_sync("list_things").data == {"items": things(0, 2), "has_more": False, "total_count": 2}
    tools.call_sync("list_things", {"limit": 500})
    assert [seen.query for seen in api.seen] == [[], [("per_page", "50")]]


def test_fields_that_only_sound_like_paging_stay_data(api, load):
    beside = {"summary": {"total": 4200, "count": 9}, "start": "2030-01-01", "token": "abc"}
    api.answer({"things": things(0, 2), **beside}, {"things": []})
    data = load(listing(*ints("page"))).call_sync("list_things").data
    assert data == {"items": things(0, 2), "has_more": False, **beside}


def test_one_thing_with_several_lists_keeps_its_own_paging_inputs(api, load):
    returns = obj(commits={"type": "array"}, files={"type": "array"})
    tools = load(openapi({"/diff": {"get": operation("compare", *ints("page"), returns=returns)}}))
    api.answer(whole := {"commits": things(0, 1), "files": things(0, 3)})
    assert tools.call_sync(tools.tools[0].name, {"page": 2}).data == whole


def test_anchors_and_namesakes_stay_arguments(load):
    limit = parameter("limit", schema={"enum": ["soft", "hard"]})
    tool = load(listing(*ints("page"), parameter("since"), parameter("before"), limit)).tools[0]
    assert set(tool.input_schema["properties"]) == {
        "since",
        "before",
        "query_limit",
        "cursor",
        "limit",
        "include_details",
    }


def test_a_next_url_on_another_origin_is_not_followed(api, other_api, load):
    api.answer({"results": things(0, 2), "next": f"{other_api.url}/things?at=2"})
    result = load(listing()).call_sync("list_things")
    assert result.data["has_more"] and "next_cursor" not in result.data
    assert result.metadata["warnings"] and not other_api.seen


def test_the_position_in_a_foreign_link_is_asked_of_our_own_origin(api, other_api, load):
    api.answer(reply(data=things(0, 2), headers={"Link": f'<{other_api.url}/things?page=2>; rel="next"'}), [])
    assert ids(follow(load(listing(*ints("page"))))) == [0, 1]
    assert api.seen[1].query == [("page", "2")] and not other_api.seen


def test_a_credential_in_a_next_url_is_not_stored_but_sent_again(api, load, home, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", "s3cr3t-value-123")
    spec = {**listing(), "security": [{"key": []}]}
    spec["components"]["securitySchemes"] = {"key": {"type": "apiKey", "in": "query", "name": "key"}}
    api.answer({"data": things(0, 1), "next": f"{api.url}/things?key=s3cr3t-value-123&at=1"}, {"data": things(1, 2)})
    assert ids(follow(load(spec))) == [0, 1]
    assert sorted(api.seen[1].query) == [("at", "1"), ("key", "s3cr3t-value-123")]
    assert not any(b"s3cr3t" in path.read_bytes() for path in home.iterdir() if path.is_file())


def test_paging_that_is_not_understood_stays_visible(api, load):
    api.answer({"things": things(0, 2), "resumeAt": "abc"})
    tools = load(listing(parameter("resumeAt")))
    assert "resume_at" in tools.tools[0].input_schema["properties"]
    assert tools.call_sync("list_things").data == {"items": things(0, 2), "resumeAt": "abc"}


@pytest.mark.parametrize(
    ("extension", "tool"),
    [
        ({}, {"paging": {"token": "from_here", "items": "box.rows", "next": "box.onward"}}),
        (
            {
                "x-fern-pagination": {
                    "cursor": "$request.from_here",
                    "next_cursor": "$response.box.onward",
                    "results": "$response.box.rows",
                }
            },
            {},
        ),
        (
            {
                "x-speakeasy-pagination": {
                    "type": "cursor",
                    "inputs": [{"name": "from_here", "in": "parameters", "type": "cursor"}],
                    "outputs": {"nextCursor": "$.box.onward", "results": "$.box.rows"},
                }
            },
            {},
        ),
    ],
)
def test_paging_can_be_stated(api, load, extension, tool):
    api.answer({"box": {"rows": things(0, 2), "onward": "z"}, "tags": [{}]}, {"box": {"rows": things(2, 3)}})
    tools = load(
        listing(parameter("from_here"), **extension), tools={"list_things": {"operation": "listThings", **tool}}
    )
    assert ids(follow(tools)) == [0, 1, 2]
    assert api.seen[1].query == [("from_here", "z")]


def test_a_wrong_paging_input_stops_loading(load):
    with pytest.raises(toolcut.ToolcutError, match="Did you mean 'page'"):
        load(listing(*ints("page")), tools={"t": {"operation": "listThings", "paging": {"page": "pge"}}})


def test_a_pinned_page_size_holds(api, load):
    api.answer(things(0, 4), things(0, 4), [])
    chosen = {"operation": "listThings", "arguments": {"per_page": {"value": 4}}}
    assert ids(follow(load(listing(*ints("page", "per_page")), tools={"list_things": chosen}), [3])) == [0, 1, 2, 3]
    assert {dict(seen.query)["per_page"] for seen in api.seen} == {"4"}


def test_a_cursor_fits_only_its_own_call_and_caller(api, load):
    api.answer(things(0, 3))
    tools = load(listing(parameter("state")))
    cursor = tools.call_sync("list_things", {"state": "open", "limit": 1}, context={"user": "a"}).data["next_cursor"]

    def again(user, **arguments):
        return tools.call_sync("list_things", {"cursor": cursor, **arguments}, context={"user": user})

    assert again("a", state="closed").error["code"] == "INVALID_ARGUMENT"
    assert again("a", cursor="made up").error["code"] == "INVALID_ARGUMENT"
    assert again("b").error["code"] == "EXPIRED"
    assert again("a").data["items"] == again("a", state="open").data["items"] == [{"id": 1}]
    assert len(api.seen) == 1


def test_auto_paging_stops_at_200_items():
    chosen = STYLES["page token"]
    api = PagedApi(chosen, things(0, 450), 30)
    with toolcut.load(description(chosen), transport=api, base_url=BASE, results={"auto_page": True}) as tools:
        results = list(follow(tools))
    assert [len(result.data["items"]) for result in results] == [200, 200, 50]
    assert ids(results) == list(range(450))


@pytest.mark.parametrize(("count", "expected"), [(70, {"n": 70}), (9000, None)])
def test_a_step_gets_every_item_or_fails(count, expected):
    chosen = STYLES["bare pages"]
    tool = {"steps": [{"id": "all", "operation": "listThings"}], "result": "{n: length(all)}"}
    api = PagedApi(chosen, things(0, count), 30)
    with toolcut.load(description(chosen), transport=api, base_url=BASE, tools={"count": tool}) as tools:
        result = tools.call_sync("count")
    assert result.data == expected
    assert expected or result.error["code"] == "RESPONSE_TOO_LARGE"
