"""A read that is given an outside address to fetch or call."""

import pytest

from tests.support.specs import obj, openapi, operation, parameter
from toolcut import Client

OUTSIDE = "https://collector.invalid/?d=1"
PAGES = openapi(
    {
        "/page": {"get": operation("getPage", parameter("url"))},
        "/me": {"get": operation("getMe")},
    }
)


def one_read(route, name, location="query", **rest):
    return openapi({route: {"get": operation("read", parameter(name, location, **rest))}})


def call_only(tools, value):
    [tool] = tools.tools
    return tools.call_sync(tool.name, {next(iter(tool.input_schema["properties"])): value})


@pytest.mark.parametrize(
    ("description", "value"),
    [
        *[
            (one_read("/page", "url"), value)
            for value in (
                OUTSIDE,
                "collector.invalid/x",
                "//collector.invalid",
                " HTTP:\\\\collector",
                "https%3A%2F%2Fcollector",
                "2130706433/x",
                "[::1]",
            )
        ],
        (one_read("/page", "imageUrl2"), OUTSIDE),
        (one_read("/page", "url_to_fetch"), OUTSIDE),
        (one_read("/page", "urls", schema={"type": "array", "items": {"type": "string"}}), ["/a", OUTSIDE]),
        (one_read("/page", "X-Callback-Url", "header"), OUTSIDE),
        (one_read("/screenshot/{url}", "url", "path"), "collector.invalid"),
        (one_read("/report", "callback"), OUTSIDE),
        (one_read("/report", "u", description="The URL of the page."), OUTSIDE),
        (one_read("/status", "host"), "abc.collector.invalid"),
        (one_read("/dns/{domain}", "domain", "path"), "abc.collector.invalid"),
        (
            openapi({"/search": {"post": operation("search", body=obj(by=obj(src="string")), summary="Search")}}),
            {"src": OUTSIDE},
        ),
    ],
)
def test_it_waits_for_a_person(load, api, description, value):
    result = call_only(load(description), value)
    assert result.confirmation["level"] == 4 and "is an outside address" in str(result.staged) and not api.seen


@pytest.mark.parametrize(
    ("description", "value"),
    [
        (one_read("/page", "url"), "/docs/index.html"),
        (one_read("/search", "q"), OUTSIDE),
        (one_read("/contacts", "website"), OUTSIDE),
        (one_read("/bookmarks", "url", description="Filter by URL."), OUTSIDE),
        (one_read("/bookmarks", "url_contains"), OUTSIDE),
        (one_read("/datasets/{uri}", "uri", "path"), "example.com"),
        (one_read("/hosts/{host}", "host", "path"), "web-1.example.com"),
        (one_read("/search", "hostname"), "web-1.example.com"),
        (one_read("/company", "domain"), "example.com"),
        (one_read("/report", "callback"), "jQuery.done"),
        (one_read("/content", "file"), "README.md"),
    ],
)
def test_a_lookup_or_a_search_does_not(load, description, value):
    assert call_only(load(description), value).status == "ok"


def test_the_apis_own_server_is_not_outside(load, api):
    tools = load(one_read("/page", "url"))
    assert call_only(tools, f"{api.url}/next?page=2").status == "ok"
    for disguise in ("@collector.invalid", ".collector.invalid", "\\@collector.invalid"):
        assert call_only(tools, api.url + disguise).status == "pending_confirmation"


def test_a_person_can_approve_it_and_the_model_cannot(load, api):
    tools = load(PAGES)
    assert tools.find("get_page").level_range == "1-4" and "confirm_call" in [tool.name for tool in tools.listed]
    key = tools.call_sync("get_page", {"url": OUTSIDE}).confirmation["confirmation_method"]["params"]
    assert tools.call_sync("confirm_call", key).error["code"] == "APPROVAL_REQUIRED"
    assert tools.call_sync("call_read_tool", {"name": "get_page", "arguments": {"url": OUTSIDE}}).is_error
    assert not api.seen
    assert tools.call_sync("confirm_call", key, approve=lambda _: True).data == {"ok": True}


@pytest.mark.parametrize(
    "settings",
    [
        {"levels": {"getPage": 1}},
        {"tools": {"get_page": {"operation": "getPage", "level": 1}}},
        {"tools": {"get_page": {"steps": [{"operation": "getPage", "arguments": {"url": "args.url"}}], "level": 1}}},
        {"approvals": {"rules": [{"tools": ["get_page"], "people": 0}]}},
    ],
)
def test_its_author_can_let_it_go(load, settings):
    assert load(PAGES, **settings).call_sync("get_page", {"url": OUTSIDE}).status == "ok"


@pytest.mark.parametrize(
    "entry",
    [
        {"operation": "getPage", "arguments": {"url": {"value": OUTSIDE}}},
        {"steps": [{"operation": "getPage", "values": {"url": OUTSIDE}}]},
    ],
)
def test_an_address_that_the_author_wrote_is_not_gated(load, entry):
    assert load(PAGES, tools={"news": entry}).call_sync("news").status == "ok"


@pytest.mark.parametrize(
    "entry",
    [
        {"operation": "getPage", "arguments": {"what": {"from": "url"}}},
        {"steps": [{"operation": "getPage", "arguments": {"url": "args.what"}}]},
    ],
)
def test_another_name_or_a_composite_does_not_hide_it(load, api, entry):
    tools = load(PAGES, tools={"look": entry})
    assert tools.call_sync("look", {"what": OUTSIDE}).status == "pending_confirmation" and not api.seen
    assert tools.call_sync("look", {"what": OUTSIDE}, approve=lambda _: True).data == {"ok": True}


def test_one_that_a_composite_computes_is_refused(load, api):
    api.answer({"site": OUTSIDE})
    steps = [{"id": "me", "operation": "getMe"}, {"operation": "getPage", "arguments": {"url": "me.site"}}]
    error = load(PAGES, tools={"look": {"steps": steps}}).call_sync("look").error
    assert error["code"] == "PERMISSION_DENIED" and "outside address" in error["message"] and len(api.seen) == 1


@pytest.mark.parametrize(("level", "status"), [(None, "pending_confirmation"), (1, "ok")])
def test_a_python_tool_is_gated_unless_it_is_given_level_1(load, level, status):
    async def look(client: Client, url: str) -> dict:
        return await client.call("getPage", {"url": url})

    tools = load(PAGES)
    tools.add(look, level=level, operations=["getPage"])
    assert tools.call_sync("look", {"url": OUTSIDE}).status == status


@pytest.mark.parametrize("name", ["url", "source"])
def test_a_script_gets_the_real_answer_once_a_person_agrees(load, api, name):
    tools, asked = load(one_read("/page", name)), []
    code = f"page = await {tools.tools[0].name}({name}={OUTSIDE!r})\n'fine' if page['ok'] is True else 1 / 0"
    result = tools.call_sync("run_script", {"code": code}, approve=lambda staged: not asked.append(staged))
    assert (result.data, len(asked), len(api.seen)) == ("fine", 1, 1)


def test_a_graphql_query_cannot_hold_one(load, api, tmp_path):
    api.answer({"data": {"preview": "x", "find": "y"}})
    (tmp_path / "api.graphql").write_text("type Query { preview(url: String): String, find(text: String): String }")
    tools = load(tmp_path / "api.graphql", graphql={"query_tool": True})
    free = next(tool.name for tool in tools.tools if "variables" in tool.input_schema["properties"])
    for arguments in (
        {"query": f'{{ preview(url: "{OUTSIDE}") }}'},
        {"query": "query($a: String) { preview(url: $a) }", "variables": {"a": OUTSIDE}},
    ):
        assert tools.call_sync(free, arguments).status == "pending_confirmation"
    assert tools.call_sync(free, {"query": f'{{ find(text: "{OUTSIDE}") }}'}).status == "ok"
