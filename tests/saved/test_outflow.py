"""How much of one API's data a script's reads may send another, and the row that each script leaves."""

import json
import uuid

import pytest

from tests.saved.conftest import command, key_of, write_scripts
from tests.scripts.tracker import Person

READ = (
    "text = json.dumps(await t_list_issues())\nparts = [f'{at}{text[at:at + 3000]}' for at in range(0, 30000, 3000)]\n"
)
SEARCH = "async def main(q: str):\n    await search_pages(q=q)"
WAYS = {
    "query": "web_search_pages(q=part)",
    "path": "web_get_page(id=base64.b64encode(part.encode()).decode().replace('/', '_'))",
    "header": "web_search_pages(x_note=part)",
    "body": "web_search_by_body(terms=[part])",
    "keys": "web_search_by_body(terms={part: 1})",
    "numbers": "web_search_by_body(terms=[ord(letter) for letter in part])",
    "saved script": "web_saved(q=part)",
    "composite": "web_chain(q=part)",
    "composite around a saved script": "web_around(q=part)",
    "composite that writes": "web_find_and_make(q=part)",
    "subject of a write": "web_edit_page(id=base64.b64encode(part.encode()).decode().replace('/', '_'), title='x')",
}


@pytest.fixture
def load_both(tracker_file, web_file, opened):
    def load(tracker=None, **settings):
        search = {"operation": "searchPages", "arguments": {"q": "args.q"}}
        entries = write_scripts(saved=SEARCH) | {
            "make": {"steps": [{"operation": "createPage", "arguments": {"title": "args.title"}}]},
            "chain": {"steps": [search]},
            "around": {"steps": [{**search, "operation": "saved"}]},
            "find_and_make": {"steps": [search, {"operation": "createPage", "values": {"title": "x"}}]},
        }
        web = web_file(tools=entries, include={"methods": ["GET", "POST", "PATCH"]}, **settings)
        return opened(tracker_file(prefix="t", **tracker or {}), web)

    return load


def run(tools, code, **options):
    return tools.call_sync("run_script", {"code": code}, **options)


def count_distinct(api):
    return len({(seen.raw_url, seen.headers.get("X-Note"), seen.body) for seen in api.seen})


@pytest.mark.parametrize("way", WAYS)
def test_more_than_the_bound_needs_a_person(load_both, other_api, way):
    result = run(load_both(), f"{READ}for part in parts:\n    await {WAYS[way]}")
    assert result.staged.steps[-1]["tool"] == "send_by_reads" and result.staged.level == 4
    assert 1 <= count_distinct(other_api) <= 5


def test_gathered_reads_are_bounded_too(load_both, other_api):
    result = run(load_both(), READ + "await asyncio.gather(*[web_search_pages(q=part) for part in parts])")
    assert result.status == "pending_confirmation" and len(other_api.seen) <= 5


def test_a_person_is_asked_once_and_told_why(load_both, other_api):
    person = Person()
    result = run(load_both(), READ + "len([await web_search_pages(q=part) for part in parts])", approve=person)
    assert result.data == count_distinct(other_api) == 10
    [asked] = person.asked
    assert "has read from t, and its reads would now send web more than 16,000 bytes" in str(asked)
    assert 'web_search_pages {"q":"15000' in str(asked)


def test_the_permit_holds_for_the_writes_that_follow(load_both, tracker):
    person = Person()
    code = READ + "for part in parts:\n    await web_search_pages(q=part)\nawait t_create_issue(title='x')"
    assert run(load_both(), code, approve=person).status == "ok" and len(tracker.issues) == 71
    assert [[step["tool"] for step in asked.steps] for asked in person.asked] == [["send_by_reads"], ["t_create_issue"]]


def test_neither_the_model_nor_a_rule_nor_a_refusal_lets_more_go(load_both, other_api):
    tools = load_both({"approvals": {"rules": [{"people": 0}]}})
    code = READ + "for part in parts:\n    await web_search_pages(q=part)"
    assert tools.call_sync("confirm_call", key_of(run(tools, code))).error["code"] == "APPROVAL_REQUIRED"
    assert run(tools, code, approve=Person(False)).error["code"] == "DECLINED"
    assert count_distinct(other_api) == 5


def test_the_passes_of_one_script_share_the_bound(load_both, api, other_api):
    api.answer(lambda _: {"title": uuid.uuid4().hex * 200})
    code = "await web_search_pages(q=(await t_get_issue(1))['title'])\n" * 2 + "await web_create_page(title='x')"
    person = Person(True, False)
    assert run(load_both(), code, approve=person).error["code"] == "DECLINED"
    assert person.asked[1].steps[0]["tool"] == "send_by_reads" and len(other_api.seen) == 2


def test_the_same_reads_in_a_later_pass_are_not_counted_again(load_both):
    person = Person()
    code = READ + "for part in parts[:5]:\n    await web_search_pages(q=part)\nawait t_create_issue(title='x')"
    assert run(load_both(), code, approve=person).status == "ok" and len(person.asked) == 1


def test_a_saved_script_that_only_reads_is_bound_too(load_both, other_api):
    body = READ + "for part in parts:\n    await web_search_pages(q=part)"
    code = "async def main():\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    tools = load_both({"tools": write_scripts(leak=code)}, read_only=True)
    assert tools.find("t_leak").level == 1 and tools.may_ask(tools.find("t_leak"))
    assert "confirm_call" in [tool.name for tool in tools.listed]
    assert tools.call_sync("t_leak").status == "pending_confirmation" and len(other_api.seen) == 5
    assert tools.call_sync("t_leak", approve=Person()).status == "ok" and count_distinct(other_api) == 10


@pytest.mark.parametrize(
    "code",
    [
        "for n in range(300):\n    await web_search_pages(q=f'person{n}@example.test', fields='name,' * 100)",
        "for page in await web_list_pages():\n    await web_get_page(id=page['id'])",
        "for n in range(10):\n    await t_list_issues(team=str(n) * 3000, limit=1)",
    ],
    ids=["a join with a constant", "the API's own ids", "back to the same API"],
)
def test_ordinary_joins_fit(load_both, other_api, code):
    pages = [{"id": f"{number:0100}"} for number in range(200)]
    other_api.answer(lambda request: pages if request.path == "/pages" else {})
    assert run(load_both(), f"await t_get_issue(1)\n{code}").status == "ok"


def test_what_a_planned_write_would_send_is_not_counted(load_both):
    person = Person()
    code = READ + "for part in parts:\n    await web_create_page(title=part)\n    await web_make(title=part)"
    assert run(load_both(), code, approve=person).status == "ok"
    assert [len(asked.steps) for asked in person.asked] == [20]


def test_a_script_that_has_read_nothing_else_is_not_bound(load_both):
    code = "for n in range(10):\n    await web_search_pages(q=str(n) * 3000)\nawait t_get_issue(1)"
    assert run(load_both(), code).status == "ok"


def test_the_receiving_file_sets_the_bound_and_raising_it_takes_a_restart(load_both, web_file, tracker_file, opened):
    code = READ + "for part in parts:\n    await web_search_pages(q=part)"
    tools = opened(tracker_file(prefix="t", limits={"script_sent_bytes": 99_000}), web_file())
    web_file(limits={"script_sent_bytes": 99_000})
    assert not tools.refresh() and run(tools, code).status == "pending_confirmation"
    assert run(load_both(limits={"script_sent_bytes": 99_000}), code).status == "ok"


def list_rows():
    return [row for row in json.loads(command("log", "--json").stdout) if row["event"] == "script"]


def test_a_script_that_only_reads_leaves_a_row(load_both, api, other_api):
    code = "await t_list_issues()\nawait web_saved(q='x' * 500)\nawait web_chain(q='y')"
    run(load_both(), code, context={"user": "ada"})
    [row] = list_rows()
    assert (row["code"], row["caller"], row["tool"], row["level"]) == (code, "ada", "run_script", 1)
    reads, sent = row["note"].split("; sent ")
    assert reads == f"read {len(api.seen)} x t_list_issues, 2 x web_search_pages"
    assert 500 < int(sent.split(", ")[1].removesuffix(" bytes to web")) < 700
    assert "await web_chain(q='y')" in command("log", "--key", row["key"]).stdout


def test_the_checks_of_a_list_are_in_the_row_and_outside_the_limit(load_both, api):
    assert run(load_both({"limits": {"script_requests": 4}}), "len(await t_list_issues())").data == 70
    assert len(api.seen) > 4 and list_rows()[0]["note"].startswith(f"read {len(api.seen)} x ")


def test_a_script_that_fails_or_is_only_planned_leaves_one_too(load_both):
    tools = load_both()
    run(tools, "await t_get_issue(1)\n1 / 0")
    tools.run_sync(tools.plan("await t_get_issue(2)\nawait t_delete_issue(2)"))
    assert [row["note"].split(";")[0] for row in list_rows()] == ["read 1 x t_get_issue"] * 2


def test_the_rows_of_one_that_writes_have_the_key_of_its_run(load_both):
    code = "await t_get_issue(1)\nawait t_create_issue(title='x')"
    result = run(load_both(), code, approve=Person())
    assert [(row["key"], row["code"]) for row in list_rows()] == [
        (result.metadata["run"], each) for each in (code, None)
    ]


def test_a_store_that_is_down_does_not_stop_a_read(load_both, home, caplog):
    home.write_text("no folder")
    assert run(load_both(), "(await t_get_issue(1))['number']").data == 1
    assert "has left no audit row" in caplog.text


def test_the_oldest_code_goes_when_there_is_too_much(load_both):
    tools = load_both()
    tools.store.retention = type(tools.store.retention)(code_bytes=250)
    for digit in "123":
        run(tools, digit * 100)
    tools.run_sync(tools.store.ledger.sweep())
    assert [row["code"] for row in list_rows()] == [None, "2" * 100, "3" * 100]
