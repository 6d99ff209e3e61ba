import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolcut
from tests.support.specs import openapi, operation, parameter
from tests.support.tracker import tracker


def found(toolset, query, limit=5):
    return [tool.operation.id if tool.operation else tool.name for tool in toolset.search(query, limit)]


@pytest.fixture(scope="module")
def tickets():
    with toolcut.load(tracker(), base_url="http://127.0.0.1:9") as toolset:
        yield toolset


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("close a ticket", "ticketEdit"),
        ("rename the ticket", "ticketEdit"),
        ("file a bug", "ticketCreate"),
        ("which issues are open?", "ticketList"),
        ("show me ticket 7", "ticketGet"),
        ("reply to a ticket", "commentCreate"),
        ("read the comments on a ticket", "commentList"),
        ("issue comments", "commentList"),
        ("list milestnoes", "milestoneList"),
        ("burn down chart", "burndownGet"),
        ("delete_project", "projectDelete"),
        ("rm project", "projectDelete"),
        ("delte a tiket", "ticketDelete"),
        ("lsit projects", "projectList"),
        ("this ticket should be deleted", "ticketDelete"),
        ("I need a list of projects", "projectList"),
    ],
)
def test_everyday_words_find_the_operation(tickets, query, expected):
    assert found(tickets, query)[0] == expected


def test_who_asks_for_people_and_stopping_for_the_opposite(load):
    paths = {
        "/followed": {"get": operation("a", summary="List followed pages")},
        "/followers": {"get": operation("b", summary="List followers")},
        "/follow": {
            "put": operation("c", summary="Follow a page"),
            "delete": operation("d", summary="Unfollow a page"),
        },
    }
    toolset = load(openapi(paths))
    assert (found(toolset, "who followed it")[0], found(toolset, "stop following a page")[0]) == ("b", "d")


def test_each_part_of_a_request_gets_its_tool(tickets):
    first_three = found(tickets, "Create a ticket, then comment on it and list the milestones")[:3]
    assert set(first_three) == {"ticketCreate", "commentCreate", "milestoneList"}


def test_hits_include_the_lookups_for_ids_in_paths_and_queries(tickets):
    assert found(tickets, "burndown chart") == ["burndownGet", "milestoneList"]
    assert {"ticketList", "projectList"} <= set(found(tickets, "reply to 'Crash on start'", 10))


def test_a_read_that_takes_the_ids_is_no_lookup(load):
    paths = {
        "/albums": {"get": operation("getSeveralAlbums", parameter("ids", required=True))},
        "/albums/{id}/cover": {"get": operation("getCover", parameter("id", "path"))},
        "/search": {"get": operation("search", parameter("q"))},
    }
    assert found(load(openapi(paths)), "cover") == ["getCover", "search"]


def test_nothing_matches_unrelated_or_empty_queries(tickets):
    assert [found(tickets, query) for query in ("xylophone", "", "the of ?")] == [[], [], []]
    assert found(tickets, "ticket", 0) == []


@given(
    st.text("aé漢 _/<(\"'.,\n\x00")
    | st.lists(st.sampled_from(["un", "and", "close", "ticket", "'", ",", "it", "my", "re-"])).map(" ".join)
)
def test_any_text_is_a_query(tickets, query):
    hits = tickets.search(query, 3)
    assert len(hits) == len(set(hits)) <= 3


def test_other_scripts_are_matched(load):
    paths = {
        "/a": {"get": operation("a", summary="查询订单列表")},
        "/b": {"get": operation("b", summary="Список счетов")},
    }
    toolset = load(openapi(paths))
    assert (found(toolset, "订单"), found(toolset, "список")) == (["a"], ["b"])


def test_the_settings_own_words_are_searched(load):
    tools = {
        "escalate": {"operation": "ticketEdit", "use_when": "A customer is furious."},
        "b": {"operation": "ticketGet"},
    }
    assert found(load(tracker(), tools=tools), "furious customer") == ["ticketEdit"]


def test_a_broken_operation_is_never_a_hit(load):
    description = tracker()
    description["paths"]["/milestones"]["get"]["parameters"] = [{"name": "state", "in": "nowhere"}]
    assert found(load(description), "list milestones and get the burndown").count("milestoneList") == 0


def test_a_scope_hides_matches_and_lookups(load):
    toolset = load(tracker(), scopes={"charts": ["get_burndown"]})
    assert found(toolset, "burndown") == ["burndownGet", "milestoneList"]
    assert found(toolset.scoped("charts"), "burndown of a milestone") == ["burndownGet"]


def test_the_index_follows_added_tools_and_reloads(load, tmp_path):
    file = tmp_path / "api.json"
    file.write_text(json.dumps(tracker()))
    toolset = load(file)
    assert found(toolset, "weather") == found(toolset, "sprints") == []

    @toolset.add(level=1)
    def forecast(city: str) -> str:
        """Tell the weather."""
        return city

    assert found(toolset, "weather") == ["forecast"]
    file.write_text(file.read_text().replace("List milestones", "List the sprints"))
    assert toolset.refresh()
    assert found(toolset, "sprints") == ["milestoneList"]


def test_several_apis_are_searched_together():
    sources = [
        {"source": tracker(0), "prefix": prefix, "base_url": "http://127.0.0.1:9"} for prefix in ("home", "work")
    ]
    with toolcut.load(sources) as toolset:
        assert [tool.name for tool in toolset.search("work burndown", 1)] == ["work_get_burndown"]
        answer = toolset.call_sync("search_tools", {"query": "work burndown of 'Spring'"}).data
    assert [line.partition("(")[0] for line in answer.splitlines()[:2]] == ["work_get_burndown", "work_list_milestone"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("list labels", "GET /teams/{team}/labels"),
        ("search labels", "GET /search/labels"),
        ("get label", "GET /labels/{id}"),
        ("list orders", "GET /shops/{shop}/orders"),
        ("list my orders", "GET /orders"),
        ("refund order", "POST /orders/{id}/refunds"),
        ("order refunds", "GET /orders/{id}/refunds"),
        ("create webhook", "POST /hooks"),
        ("test webhook", "POST /hooks/{id}/tests"),
    ],
)
def test_the_plain_operation_comes_first_unless_a_variant_is_asked_for(load, query, expected):
    summaries = {
        "GET /search/labels": "Search labels",
        "GET /teams/{team}/labels": "List labels for a team",
        "GET /labels/{id}": "Get a label",
        "GET /orders": "List orders of the authenticated user",
        "GET /shops/{shop}/orders": "List shop orders",
        "GET /orders/{id}/refunds": "List an order's refunds",
        "POST /orders/{id}/refunds": "Create a refund for an order",
        "POST /hooks": "Create a hook",
        "POST /hooks/{id}/tests": "Test a webhook",
    }
    paths = {}
    for route, summary in summaries.items():
        method, path = route.split()
        in_path = [parameter(name, "path") for name in re.findall(r"{(\w+)}", path)]
        paths.setdefault(path, {})[method.lower()] = operation(summary, *in_path, summary=summary)
    assert load(openapi(paths)).search(query)[0].operation.route == expected
