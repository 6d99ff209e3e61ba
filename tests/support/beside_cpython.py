"""Running a script both in the sandbox and in this interpreter, to compare what they give."""

import ast
import asyncio
import contextlib
import datetime
import io
import json
import warnings
from decimal import Decimal
from typing import NamedTuple

from tests.support.specs import openapi, operation

DESCRIPTION = openapi({"/ping": {"get": operation("getPing")}})
SETTINGS = {"limits": {"script_result_bytes": 5_000_000, "result_bytes": 5_000_000}}
SAME, BOTH_FAIL, FAILS, DIFFERS = "same", "fails in both", "fails aloud", "differs in silence"
_GIVEN = "import asyncio, base64, json, re\nfrom collections import Counter, defaultdict"


class Comparison(NamedTuple):
    verdict: str
    ours: object
    cpythons: object


def _spell(value):
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def run_in_cpython(code):
    """The last expression as JSON data, and what was printed."""
    tree, names, printed = ast.parse(code), {"__name__": "__main__"}, io.StringIO()
    if isinstance(tree.body[-1], ast.Expr):
        tree.body[-1] = ast.Assign([ast.Name("_answer", ast.Store())], tree.body[-1].value)
    program = compile(ast.fix_missing_locations(tree), "script", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        exec(_GIVEN, names)
        if coroutine := eval(program, names):
            asyncio.run(coroutine)
    return json.loads(json.dumps(names.get("_answer"), default=_spell)), printed.getvalue().rstrip("\n")


def compare(tools, code):
    """`tools` is a toolset with SETTINGS. A script that CPython cannot finish must fail in the sandbox too."""
    result = tools.call_sync("run_script", {"code": code})
    try:
        expected = run_in_cpython(code)
    except Exception as error:
        return Comparison(BOTH_FAIL if result.is_error else DIFFERS, result.text, repr(error))
    if result.is_error:
        return Comparison(FAILS, result.error["message"], expected)
    got = json.loads(json.dumps(result.data, default=float)), (result.metadata or {}).get("printed", "")
    return Comparison(SAME if json.dumps(got) == json.dumps(expected) else DIFFERS, got, expected)
