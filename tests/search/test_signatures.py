"""What `search_tools` answers."""

import pytest

from tests.support.specs import obj, openapi, operation, parameter
from tests.support.tracker import tracker


def search(toolset, query):
    return toolset.call_sync("search_tools", {"query": query}).data.splitlines()


def spelled_out(lines):
    return [line.partition("(")[0] for line in lines if not line.startswith("#")]


def test_a_list_shows_the_fields_of_its_items(load):
    line = search(load(tracker()), "list tickets")[0]
    assert line.startswith("list_ticket(project, q?, limit?:int) -> [{id number title body state:open|closed ")
    assert "events_url" not in line


def test_several_queries_share_an_answer_and_no_tool_is_repeated(load):
    lines = search(load(tracker()), ["close ticket", "edit ticket", "list milestones", "xylophone"])
    assert spelled_out(lines) == ["edit_ticket", "list_milestone"]
    assert "\n".join(lines).count("edit_ticket") == 1
    assert any(line.startswith("# xylophone: nothing matched") for line in lines)


@pytest.mark.parametrize("query", [[], ["list tickets"] * 11, 7.5, [["list"]]])
def test_too_few_too_many_or_malformed_queries_are_refused(load, query):
    assert load(tracker()).call_sync("search_tools", {"query": query}).error["code"] == "INVALID_ARGUMENT"


@pytest.mark.parametrize(
    ("query", "lookups"),
    [
        ("get burndown", []),
        ("Get Burndown Chart", []),
        ("get burndown of 'Spring', id 1234", []),
        ("get burndown of 'Spring'", ["list_milestone"]),
    ],
)
def test_a_lookup_comes_only_for_a_thing_that_is_named(load, query, lookups):
    assert spelled_out(search(load(tracker()), query)) == ["get_burndown", *lookups]


def test_every_argument_is_named_and_the_likely_ones_first(load):
    ranges = [f"{field}_{end}" for field in ("start", "end", "due") for end in ("gte", "lte")]
    others = [*(f"flag{n}" for n in range(12)), "owner_id", "owner_name", "colour", "state"]
    paths = {"/runs": {"get": operation("listRuns", *map(parameter, ranges + others))}}
    line = search(load(openapi(paths)), "list runs by colour")[0]
    assert line.startswith("list_runs(colour?, state?, ")
    assert "{start,end,due}_{gte,lte}" in line
    assert [name for name in others if name not in line] == []


def test_every_key_of_a_required_object_is_named(load):
    wrapped = obj(["title"], title="string", done="boolean", **{f"key{n}": "string" for n in range(10)})
    body = obj(["task", "board"], board="string", task=wrapped)
    line = search(load(openapi({"/tasks": {"post": operation("createTask", body=body)}})), "create task")[0]
    assert "task:{title,done?:bool,key0?," in line
    assert "key9?}" in line


def test_a_field_that_repeats_the_path_is_optional_and_last(load):
    body = obj(["id", "name"], id="string", name="string", colour="string")
    paths = {"/pools/{pool_id}": {"patch": operation("updatePool", parameter("pool_id", "path"), body=body)}}
    assert search(load(openapi(paths)), "update pool")[0].startswith("update_pool(pool_id, name, colour?, id?)")


def test_text_of_the_description_or_the_query_adds_no_line(load):
    body = obj(mode={"type": "string", "enum": ["a\nb()", "c"]})
    toolset = load(openapi({"/tasks": {"post": operation("createTask", body=body)}}))
    assert len(search(toolset, "create task")) == len(search(toolset, "xylo\nphone")) == 1


def test_a_result_shape_spells_keys_as_the_data_does(api, load):
    api.answer({"id": 1, "dueDate": "soon"})
    methods = {
        "get": operation("getNote", returns=obj(id="integer", dueDate="string")),
        "put": operation("putNote", body={"type": "object"}),
    }
    for offered in (methods, {"get": methods["get"]}):
        tools = load(openapi({"/note": offered}), listing="search")
        [key] = tools.call_sync("get_note").data.keys() - {"id"}
        assert key == ("dueDate" if "put" in offered else "due_date")
        assert key in tools.call_sync("search_tools", {"query": "get note"}).data


def test_a_large_optional_object_is_spelled_out_only_if_the_query_speaks_of_it(load):
    window = obj(starts="string", ends="string", zone="string")
    body = obj(title="string", note="string", colour="string", reminder=window, snooze=window)
    tools = load(openapi({"/tasks": {"post": operation("createTask", body=body)}}))
    assert "+reminder snooze)" in search(tools, "create task")[0]
    assert "reminder?:{starts?,ends?,zone?}" in search(tools, "create task with reminder")[0]


def test_a_result_shape_follows_terms(api, load):
    api.answer({"id": 1, "custNo": "7"})
    paths = {"/note": {"get": operation("getNote", returns=obj(id="integer", custNo="string"))}}
    tools = load(openapi(paths), terms={"cust_no": "customer"})
    assert list(tools.call_sync("get_note").data) == ["id", "customer"]
    assert search(tools, "get note")[0].endswith("-> {id customer}")
