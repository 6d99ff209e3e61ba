"""What a script is given, what it may reach, and how it fails."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import toolcut
from tests.scripts.tracker import SPEC, Person
from tests.support.api import reply
from tests.support.specs import obj, openapi, operation
from toolcut.cli import main


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("len(await list_issues())", 70),
        ("[i['number'] for i in await list_issues(limit=3)]", [1, 2, 3]),
        (
            "r = await list_issues()\nr['sprint'], r['total_count'], len(r['issues']), len(r.get('items'))",
            ["s1", 70, 70, 70],
        ),
        ("return len((await list_issues())[0]['body'])", 400),
        ("(await get_issue(7))['title']", "Issue 7"),
        ("{2, 1}", [1, 2]),
        ("counts = {'a': 1, 'b': 2}\nmax(counts, key=counts.get)", "b"),
        ("sorted(map(str.strip, [' b', 'C ', 'a']), key=str.lower)", ["a", "b", "C"]),
        ("list(map(json.loads, ['1']))", [1]),
        (r"re.subn(r'(\d)', r'<\1>', 'é1 2 3', count=2)", ["é<1> <2> 3", 2]),
        (r"re.sub(r'\d+', lambda m: str(int(m[0]) * 2), 'é 21, 4!')", "é 42, 8!"),
        ("re.compile('a', re.I).sub('b', 'Aa', 1), re.sub('a', 'b', 'Aa', flags=re.I)", ["ba", "bb"]),
        ("from datetime import UTC, datetime\ndatetime(2020, 1, 1, tzinfo=UTC)", "2020-01-01T00:00:00+00:00"),
        ("(await getIssue(number=7))['title']", "Issue 7"),
        ("Counter(i['state'] for i in await list_issues())", {"open": 70}),
        ('```python\ni = await get_issue(number=1)\nf"#{i["number"]}"\n```', "#1"),
        (
            "try:\n  await get_issue(number=99)\nexcept Exception as e:\n  r = [e.code, e.message]\nr",
            ["NOT_FOUND", "No such issue."],
        ),
        ("d = {'a': 1, 'b': 2}\ndel d['a']\nd", {"b": 2}),
    ],
)
def test_a_script_gets_whole_data_and_answers_with_its_last_expression(run, code, data):
    result = run(code)
    assert result.data == data, result.text


def test_a_long_answer_and_long_output_go_behind_handles(load, tracker):
    tools = load(SPEC)
    result = tools.call_sync("run_script", {"code": "issues = await list_issues()\nprint('x' * 9000)\nissues"})
    assert len(result.text) <= 4000 and "[toolcut:cut" in result.metadata["printed"]
    last = tools.call_sync("read_result", {"result_id": result.omitted["result_id"], "select": "[-1].number"})
    printed = tools.call_sync("read_result", {"result_id": result.metadata["printed_result_id"]})
    assert (last.data, printed.data) == (70, "x" * 9000)


def test_a_file_passes_from_one_tool_to_another(api, load):
    upload = operation(
        "uploadLogo", body=obj(file={"type": "string", "format": "binary"}), media_type="multipart/form-data"
    )
    logo = reply(200, body=b"\x89PNG\x00\xff", content_type="image/png")
    api.answer(lambda request: logo(request) if request.method == "GET" else {"id": 1})
    tools = load(openapi({"/logo": {"get": operation("getLogo")}, "/logos": {"post": upload}}), approve=Person())
    assert tools.call_sync("run_script", {"code": "await upload_logo(file=await get_logo())"}).status == "ok"
    assert api.writes[0].parts[0][2:] == ("image/png", b"\x89PNG\x00\xff")


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("await create_issue(title='a')\nawait fetch_issue(number=1)", "Line 2: There is no tool fetch_issue"),
        ("await create_issue(title='a')\nawait get_issue(numbr=1)", "Did you mean 'number'"),
        ("await create_issue(title='a')\nawait get_issue()", "get_issue(number:int)"),
        ("await create_issue(title='a')\nprint(totl)", "Line 2: NameError: totl"),
        ("x = (", "Line 1: SyntaxError"),
    ],
)
def test_an_unknown_name_is_found_before_anything_runs(api, run, code, told):
    result = run(code, Person())
    assert result.error["code"] == "SCRIPT_FAILED" and told in result.text and api.seen == []


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("# A comment.\n\nx = [\n  1,\n]\nx[3]", "Line 6: IndexError"),
        ("x = 1\nawait asyncio.gather(\n  get_issue(number=99))", "Line 3: get_issue: NOT_FOUND: No such issue."),
        ("issues = list_issues()\n[i for i in issues]", "Await each call"),
        ("made = create_issue(title='a')\n1", "never awaited"),
        ("import yaml", "re or str.replace"),
    ],
)
def test_an_error_gives_its_line_and_a_way_on(run, code, told):
    assert told in run(code).text


@pytest.mark.parametrize(
    "code",
    [
        "await delete_issue(number=1)",
        "await confirm_call(idempotency_key='k')",
        "await _tool('delete_issue')(number=1)",
        "await _tool('call_write_tool')(name='delete_issue', arguments={'number': 1})",
        "await eval('delete_issue')(number=1)",
        "await issues(team='other')",
        "await issues(**{'team': 'other'})",
        "open('/etc/hostname').read()",
        "import os\nos.environ['PATH']",
        "import socket",
    ],
)
def test_a_script_reaches_only_what_its_caller_may(api, run, code):
    entry = {"operation": "listIssues", "arguments": {"team": {"context": "team"}}}
    result = run(code, Person(), {"team": "mine"}, tools={"issues": entry}, scripts=True)
    assert (result.error["code"], api.seen) == ("SCRIPT_FAILED", [])


def test_a_script_has_the_masks_fields_pins_and_scope_of_a_direct_call(api, run):
    entries = {
        "issues": {"operation": "listIssues", "fields": ["number"], "arguments": {"team": {"context": "team"}}},
        "issue": {"operation": "getIssue"},
    }
    code = "r = await issues(limit=1)\n[r, r.get('sprint'), (await issue(number=1))['password']]"
    result = run(code, context={"team": "mine"}, tools=entries, scripts=True)
    assert result.data == [[{"number": 1}], None, "[toolcut:masked]"] and ("team", "mine") in api.seen[0].query
    assert run(code, tools=entries, scripts=True, scopes={"few": ["issues"]}, scope="few").is_error


@pytest.mark.parametrize(
    ("settings", "is_listed"),
    [
        ({}, True),
        ({"scripts": False}, False),
        ({"tools": {"issue": {"operation": "getIssue"}}}, False),
        ({"tools": {"issue": {"operation": "getIssue"}}, "scripts": True}, True),
    ],
)
def test_scripts_are_offered_unless_an_allow_list_leaves_them_out(load, settings, is_listed):
    tools = load(SPEC, **settings)
    assert ("run_script" in [tool.name for tool in tools.listed]) == is_listed
    assert tools.call_sync("run_script", {"code": "1"}).is_error != is_listed


def test_listing_script_shows_six_tools(load):
    names = [tool.name for tool in load(SPEC, listing="script").listed]
    assert names == ["search_tools", "describe_tool", "run_script", "confirm_call", "cancel_call", "undo_call"]


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("while True:\n  try:\n    pass\n  except BaseException:\n    pass", "may compute for 0.3 s"),
        ("x = 'a' * 10**10", "MemoryError"),
        ("def f():\n  return f()\nf()", "RecursionError"),
        ("while True:\n  print('x' * 100000)", "printed more than"),
        ("while True:\n  try:\n    await get_issue(number=1)\n  except Exception:\n    pass", "at most 30 requests"),
        ("x = [1]\nfor _ in range(40):\n  x = [x, x]\nx", "too large"),
        ("await asyncio.sleep(9)", "SCRIPT_FAILED"),
    ],
)
def test_a_runaway_script_ends_with_a_clear_error(api, load, tracker, code, told):
    tools = load(SPEC, approve=Person(), limits={"script_cpu": 0.3, "script_requests": 30, "script_seconds": 8})
    assert told in tools.call_sync("run_script", {"code": code}).text
    assert (api.writes, tools.call_sync("run_script", {"code": "1 + 1"}).data) == ([], 2)


def test_a_script_that_writes_without_end_is_stopped(api, load, tracker):
    code = "while True:\n  await create_issue(title='a')"
    assert "at most 10,000 writes" in load(SPEC, approve=Person()).call_sync("run_script", {"code": code}).text
    assert not api.seen


def test_the_host_exits_cleanly(api, tracker):
    program = """
import json, sys, toolcut
tools = toolcut.load(json.loads(sys.argv[1]), base_url=sys.argv[2])
print(tools.call_sync("run_script", {"code": "len(await list_issues())"}).data)"""
    done = subprocess.run([sys.executable, "-c", program, json.dumps(SPEC), api.url], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "70\n", "")


def test_a_script_spans_several_apis_and_every_kind_of_tool(api, other_api, tracker, tmp_path):
    schema = tmp_path / "schema.graphql"
    schema.write_text("type Note { id: ID } type Query { note: Note } type Mutation { createNote(text: String): Note }")
    other_api.answer({"data": {"createNote": {"id": "n1"}}})
    steps = [{"id": "made", "operation": "createIssue", "arguments": {"title": "args.title"}}]
    entries = {
        "issue": {"actions": {"get": "getIssue", "edit": "editIssue"}},
        "file": {"description": "File.", "steps": steps},
    }
    files = [
        {"source": SPEC, "prefix": "bugs", "base_url": api.url, "tools": entries, "scripts": True},
        {"source": str(schema), "prefix": "notes", "base_url": other_api.url},
    ]
    code = """
title = await bugs_shout(text=(await bugs_issue(action="get", number=1))["title"])
made = await bugs_file(title=title)
(await notes_create_note(text=f"Filed {made['number']}"))["id"]"""
    person = Person()
    with toolcut.load(files, approve=person) as tools:

        @tools.add(level=1)
        def shout(text: str) -> str:
            return text.upper()

        assert tools.call_sync("run_script", {"code": code}).data == "n1"
    assert (len(person.asked), tracker.issues[71]["title"]) == (1, "ISSUE 1")
    assert other_api.seen[0].json["variables"] == {"text": "Filed 71"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_command_line_runs_a_file_or_shows_its_plan(api, tracker, tmp_path, encoding):
    source, script = tmp_path / "api.json", tmp_path / "job.py"
    source.write_text(json.dumps(SPEC))
    script.write_bytes("x = 'é'\r\nawait edit_issue(number=1, title=x)\r\n".encode(encoding))

    def invoke(*arguments, **options):
        return CliRunner().invoke(main, ["run", str(source), *arguments, "--base-url", api.url], **options)

    planned = invoke(str(script), "--plan")
    assert (planned.exit_code, 'title: "Issue 1" -> "é"' in planned.stdout) == (0, True)
    assert (invoke(str(script)).exit_code, api.writes) == (3, [])
    assert json.loads(invoke("-", input="len(await list_issues())").stdout)["data"] == 70


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("mac-roman", 2), ("utf-16", 1)])
def test_a_script_file_that_is_not_utf_8_is_refused(api, tmp_path, encoding, line):
    source, script = tmp_path / "api.json", tmp_path / "job.py"
    source.write_text(json.dumps(SPEC))
    script.write_bytes("# A title\nawait create_issue(title='Müller')\n".encode(encoding))
    for name, given in ((str(script), None), ("-", script.read_bytes())):
        done = CliRunner().invoke(main, ["run", str(source), name, "--base-url", api.url], input=given)
        assert (done.exit_code, api.seen) == (2, []) and f":{line}: this is not UTF-8" in done.stderr


@pytest.mark.parametrize(("path", "is_read"), [("/runs/filter", True), ("/runs/sift", False)])
def test_a_list_by_post_is_whole_or_says_that_it_is_not(api, load, path, is_read):
    async def answer(request):
        offset = (await request.json()).get("offset", 0)
        return [{"id": number} for number in range(30)][offset:][:20]

    api.answer(answer)
    listing = operation("readRuns", body=obj(offset="integer", limit="integer"), summary="Read Runs")
    tools = load(openapi({path: {"post": listing}}))
    result = tools.call_sync("run_script", {"code": "len(await read_runs(limit=50))"}, approve=lambda _: True)
    assert (result.data, "one page" in result.text) == ((30, False) if is_read else (20, True))


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("service = {'runtime': {'replicas': 2}}\nservice['replicas']", "service has {runtime:{replicas}}"),
        ("a = {'b': {'c': 1}}\nif a['b']['d']:\n    pass", "a['b'] has {c}"),
        ("[each['titel'] for each in await list_issues()]", "The last call gave [{id,number,title,"),
        ("{}['absent']", "Mend the script"),
    ],
)
def test_a_key_error_names_the_keys_that_are_there(run, code, hint):
    assert run(code).error["remediation"].startswith(hint)


def test_a_key_error_names_no_key_outside_fields(run):
    tools = {"get_issue": {"operation": "getIssue", "fields": ["title"]}}
    result = run("(await get_issue(number=1))['salary']", tools=tools, scripts=True)
    assert result.error["remediation"] == "The last call gave {title}"


def test_an_operation_id_reaches_only_a_selected_tool_and_keeps_its_bounds(run):
    settings = {"tools": {"show": {"operation": "getIssue", "fields": ["title"]}}, "scripts": True}
    assert run("await getIssue(number=1)", **settings).data == {"title": "Issue 1"}
    assert "There is no tool listIssues" in run("await listIssues()", **settings).error["message"]
