"""Scripts of the kind that models write. Each gives what CPython gives, or an error that names a way round."""

import ast
import asyncio
import base64
import json
from pathlib import Path

import pytest

import toolcut
from tests.support.specs import openapi, operation

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.txt"))
WAYS_ROUND = {"24": "built-in exception"}
ISSUES = [
    {
        "number": n,
        "title": f"Crash {n}" if n % 4 else f"Idea {n}",
        "state": "open" if n % 3 else "closed",
        "body": f"Fixes #{n + 1} <!-- closes #9 -->",
        "labels": [{"name": name} for name in ("bug", "docs", "ui")[n % 3 :]],
        "user": {"login": f"user{n % 5}"},
        "assignee": {"login": f"user{n % 2}"} if n % 6 else None,
        "comments": n % 7,
        "created_at": f"2026-0{n % 4 + 1}-1{n % 9}T10:00:00Z",
        "html_url": f"https://tracker.example/issues/{n}?tab=files",
    }
    for n in range(1, 61)
]
ORDERS = [
    {"id": n, "customer": f"c{n % 4}", "total_cents": n * 3170, "status": ("paid", "refunded", "new")[n % 3]}
    for n in range(30)
]


async def list_issues(limit: int | None = None, state: str | None = None) -> list:
    return [issue for issue in ISSUES if state in (None, issue["state"])][:limit]


async def list_orders() -> list:
    return ORDERS


async def list_comments(number: int) -> list:
    return ["text"] * (number % 3)


async def get_issue(number: int) -> dict:
    if number > len(ISSUES):
        raise toolcut.CallError("NOT_FOUND", "No such issue.")
    return ISSUES[number - 1]


async def get_user(login: str) -> dict:
    return {"team": f"team{login[-1]}"}


async def get_file(path: str) -> dict:
    return {"content": base64.b64encode(b'{"dependencies": {"a": "1"}}').decode()}


async def add_labels(number: int, labels: list[str]) -> dict:
    return {}


TOOLS = [list_issues, list_orders, list_comments, get_issue, get_user, get_file, add_labels]


def run_in_cpython(code):
    body = ast.parse(code.replace("asyncio.run(main())", "await main()")).body
    if isinstance(body[-1], ast.Expr):
        body[-1] = ast.Return(body[-1].value)
    function = ast.parse("async def script(): pass")
    function.body[0].body = body
    names = {"__name__": "__main__", **{tool.__name__: tool for tool in TOOLS}}
    exec(compile(ast.fix_missing_locations(function), "script", "exec"), names)
    return json.loads(json.dumps(asyncio.run(names["script"]())))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_sample_runs_or_is_told_a_way_round(load, capsys, path):
    tools = load(openapi({"/ping": {"get": operation("getPing")}}), approve=lambda _: True)
    for tool in TOOLS:
        tools.add(tool, level=3 if tool is add_labels else 1)
    result = tools.call_sync("run_script", {"code": path.read_text()})
    if way_round := WAYS_ROUND.get(path.stem[:2]):
        assert way_round in result.error["remediation"], result.text
        return
    assert result.status == "ok", result.text
    expected = run_in_cpython(path.read_text())
    if "failed" in str(expected):  # A tool's error has another class and text there.
        expected["failed"][0]["error"] = "RuntimeError: NOT_FOUND: No such issue."
    assert (result.data, (result.metadata or {}).get("printed", "")) == (expected, capsys.readouterr().out.strip())
