"""The host's library and the clock, as a script has them: bounded, and the same in each pass."""

import time
import uuid

import pytest

from tests.scripts.tracker import SPEC

ADD = "async def add(title):\n    await create_issue(title=title)\n"


@pytest.mark.parametrize(
    ("code", "told"),
    [
        (r"re.match(r'(a*)*b', 'a' * 60)", "may compute for"),
        ("x = 7 ** 30_000_000\n1", "may compute for"),
        ("import time\nwhile True:\n  time.time()\n  time.sleep(0)", "may compute for"),
        ("await asyncio.sleep(3)", "may sleep for 2 s"),
    ],
)
def test_the_library_and_the_clock_are_bounded(load, code, told):
    tools = load(SPEC, limits={"script_cpu": 0.3, "script_seconds": 2})
    assert told in tools.call_sync("run_script", {"code": code}).text
    assert tools.call_sync("run_script", {"code": "import html\nhtml.escape('<')"}).data == "&lt;"


def test_the_librarys_memory_is_bounded(load):
    tools, code = load(SPEC), "import textwrap\ntextwrap.indent('a\\n' * 100_000, 'b' * 100_000)"
    assert "MemoryError" in tools.call_sync("run_script", {"code": code}).text
    assert tools.call_sync("run_script", {"code": "import html\nhtml.escape('<')"}).data == "&lt;"


@pytest.mark.parametrize(
    "code",
    [
        "import urllib.request",
        "from uuid import getnode",
        "import _library\n_library.call('os.getcwd')",
        "import _library\n_library.call('uuid.os')",
        "import _library, string\n_library.call('call_method', string.Template(''), '__reduce__', [], {})",
        "import _library\n_library.call('call_method', '{0.real}', 'format', [1], {})",
        "import _library\n_library.call('operate', 'call', len, 'a')",
        "import _library, datetime\n_library.call('call_method', datetime.datetime, 'now', [], {})",
        "from zoneinfo import ZoneInfo\nZoneInfo('../UTC')",
        "open('/operator.py').read()",
    ],
)
def test_only_the_offered_names_can_be_reached(run, code):
    assert run(code).error["code"] == "SCRIPT_FAILED"


@pytest.mark.parametrize("function", ["open", "type", "getattr", "pathlib.Path"])
def test_the_library_is_given_no_function_to_call(run, function):
    code = f"import _host, pathlib\n_host.library('textwrap.indent', ('a', '>', {function}), {{}})"
    assert "NotImplementedError" in run(code).text


def test_the_library_waits_for_no_input(run):
    assert "Line 2: " in run("import shlex\nshlex.split(None)", limits={"script_cpu": 2, "script_seconds": 2}).text


def test_a_value_in_the_answer_of_the_library_counts_each_time(run):
    code = "import _library, string\nlen(_library.call('operate', 'add', [], [string.Template('a' * 100_000)] * 40))"
    assert run(code, limits={"script_memory": 64_000_000}).data == 40
    assert "the result is too large" in run(code, limits={"script_memory": 10_000_000}).text


def test_uuids_and_the_clock_are_the_same_in_each_pass(api, run):
    code = """
import time, uuid
began = time.time()
await asyncio.sleep(0.25)
await create_issue(title=f"{uuid.uuid4()} {uuid.uuid4()} {time.time() - began:.2f} {time.time()}")"""
    asked = []
    for _ in range(2):
        assert run(code, lambda staged: not asked.append(str(staged))).status == "ok"
    titles = [write.json["title"] for write in api.writes]
    assert [title in question for title, question in zip(titles, asked, strict=True)] == [True, True]
    assert len({uuid.UUID(each) for title in titles for each in title.split()[:2]}) == 4
    assert titles[0].split()[2] == "0.25"


def test_a_poll_with_a_deadline_really_waits_and_ends(api, run):
    code = (
        "import time\nend = time.time() + 0.5\nwhile time.time() < end:\n  await get_issue(number=1)\n  time.sleep(0.2)"
    )
    began = time.monotonic()
    assert (run(code).status, len(api.seen)) == ("ok", 3) and time.monotonic() - began >= 0.6


def test_an_object_of_the_library_is_sent_as_its_text(api, run):
    run("import ipaddress\nawait create_issue(title=ipaddress.ip_address('10.0.0.1') + 1)", lambda _: True)
    assert api.writes[0].json["title"] == "10.0.0.2"


@pytest.mark.parametrize(
    "code",
    [
        ADD + "for title in 'ab':\n    add(title)\n'added 2'",
        ADD + "await add('a')\nwork = [add(title) for title in 'bc']\nawait work[0]",
        ADD + "add('a')",
        "class Job:\n  async def add(self):\n    await create_issue(title='a')\nJob().add()\n1",
    ],
)
def test_a_helper_that_is_not_awaited_fails_before_any_write(api, run, code):
    assert "A call of add was never awaited" in run(code, lambda _: True).text and api.writes == []


def test_a_helper_that_is_awaited_later_writes(api, run):
    result = run(ADD + "work = [add(title) for title in 'ab']\nawait asyncio.gather(*work)", lambda _: True)
    assert (result.status, len(api.writes)) == ("ok", 2)


def test_a_script_may_take_the_name_of_a_built_in(run):
    assert run("for id in [1]:\n  isinstance = await list_issues(limit=id)\nlen(isinstance)").data == 1


def test_a_generator_that_looks_at_a_planned_result_waits_for_it(api, run):
    code = """
made = await create_issue(title="a")
if any(each["number"] > 70 for each in [made]):
    await create_issue(title="b")"""
    assert run(code, lambda _: True).status == "ok" and [each.json["title"] for each in api.writes] == ["a", "b"]
