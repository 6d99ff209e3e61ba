"""What stands beside an empty answer, what is left of a final write's reply, and a list's own name for its total."""

import pytest

from tests.scripts.tracker import SPEC, Person
from tests.support.specs import openapi, operation, parameter


@pytest.mark.parametrize(
    ("code", "listed"),
    [
        ("[i for i in await list_issues() if i['locked']]", {"list_issues": 70}),
        ("sum(i['locked'] for i in await list_issues())", {"list_issues": 70}),
        ("print('locked:', [i for i in await list_issues() if i['locked']])", {"list_issues": 70}),
        ("for i in await list_issues():\n  if i['locked']:\n    await delete_issue(i['number'])", {"list_issues": 70}),
        ("f\"{len(await list_issues(state='shut'))} are shut\"", {"list_issues": 0}),
        ("len(await list_issues())", None),
        ("print(len(await list_issues()))", None),
        ("for i in await list_issues(limit=2):\n  await delete_issue(i['number'])", None),
    ],
)
def test_lists_are_counted_only_where_the_answer_leaves_doubt(run, code, listed):
    result = run(code, Person())
    assert (result.status, (result.metadata or {}).get("listed")) == ("ok", listed)


def test_a_record_with_an_empty_field_is_no_empty_answer(load, api):
    api.answer([{"id": 1, "tags": []}])
    tools = load(openapi({"/runs": {"get": operation("listRuns", returns={"type": "array"})}}))
    assert tools.call_sync("run_script", {"code": "(await list_runs())[0]"}).metadata is None
    computed = tools.call_sync("run_script", {"code": "{'tags': (await list_runs())[0]['tags']}"})
    assert computed.metadata == {"listed": {"list_runs": 1}}


def test_a_final_write_answers_with_what_it_set_and_keeps_the_rest(load, tracker):
    tools, title = load(SPEC, approve=Person()), "A long title " * 10
    result = tools.call_sync("run_script", {"code": f"await edit_issue(number=3, title={title!r})"})
    assert result.data == {"id": 3, "number": 3, "title": title, "state": "open"}
    whole = tools.call_sync("read_result", {"result_id": result.metadata["whole_result_id"]})
    assert whole.data == tracker.issues[3]


def test_a_final_list_of_writes_is_short_too(run):
    result = run("[await edit_issue(number=n, state='closed') for n in (1, 2)]", Person())
    assert [(each["number"], each["state"], "body" in each) for each in result.data] == [
        (1, "closed", False),
        (2, "closed", False),
    ]


@pytest.mark.parametrize(
    "code",
    ["made = await edit_issue(number=3, title='t')\nmade", "await edit_issue(number=3, title='t')\nawait get_issue(4)"],
)
def test_a_reply_that_is_asked_for_stays_whole(run, code):
    result = run(code, Person())
    assert len(result.data["body"]) == 400 and "whole_result_id" not in result.metadata


@pytest.mark.parametrize(
    ("beside", "lookup"),
    [
        ({"total_entries": 3}, "['total_entries']"),
        ({"totalItems": 3}, "['total_items']"),
        ({"totalItems": 3}, "['totalItems']"),
        ({"meta": {"total": 3, "region": "eu"}}, "['meta']['total']"),
    ],
)
def test_a_total_answers_to_the_name_that_the_api_gave_it(load, api, beside, lookup):
    runs = [{"id": n} for n in range(3)]
    api.answer(lambda request: {"runs": runs[int(request.query.get("offset", 0)) :][:2], **beside})
    paging = [parameter("offset", schema="integer"), parameter("limit", schema="integer")]
    tools = load(openapi({"/runs": {"get": operation("listRuns", *paging)}}))
    result = tools.call_sync("run_script", {"code": f"r = await list_runs()\nr{lookup}, r['total_count'], len(r)"})
    assert result.data == [3, 3, 3], result.text
