"""What to tell a model whose script has raised: a way round the sandbox's gaps, or the keys that are there."""

import ast
import re

from toolcut.common.printable import printable, shorten
from toolcut.model.result import CallError, Code
from toolcut.model.settings import Limits
from toolcut.runtime.shaping.mask import Masker
from toolcut.scripts.library_process import OFFERED
from toolcut.scripts.parse import parse_script
from toolcut.scripts.sandbox import Raised, Sandbox

_LONGEST_OUTLINE = 500
_OWN_MODULES = "json, re, base64, datetime, math, statistics, decimal, itertools, functools, collections, csv, hashlib"
_MODULES = ", ".join([_OWN_MODULES, *OFFERED])
_LACKING = "The sandbox lacks this. Use plain functions."
_NOT_THE_SCRIPTS_FAULT: tuple[Code, ...] = ("AUTH_FAILED", "PERMISSION_DENIED", "RATE_LIMITED", "TIMEOUT")
_HINTS = {
    r"No module named '(requests|httpx|aiohttp|socket|subprocess|urllib\.request)": "Only the tools reach the API.",
    r"No module named 'yaml": "Edit the text with re or str.replace.",
    r"No module named '(dateutil|pytz)": "Use datetime.fromisoformat and zoneinfo.",
    r"ModuleNotFoundError": f"Write it in plain Python. The sandbox has {_MODULES}.",
    r"ImportError": _LACKING,
    r"subclassing '\w*(Exception|Error)": "Raise a built-in exception, such as ValueError, with a message.",
    r"exceptions can only be called with": "Give the exception one string.",
    r"subclassing": "Use a plain class, a dict or a dataclass.",
    r"cannot suspend": "The sandbox cannot make this call from a callback or a special method. Compute it beforehand.",
    r"'datetime.datetime' and 'datetime.datetime'": "One has a time zone and one has none. Give both one.",
    r"coroutine": "Await each call of an async function.",
    r"list indices must be|'list' object has no attribute '(get|items|keys)'": "A tool that lists gives a plain list.",
    r"not JSON serializable": "Give json.dumps default=str.",
    r"is not an iterator": "Wrap it in iter().",
    r"PermissionError|environ|getenv": "There are no files and no environment. Return or print what you need.",
    r"NotImplementedError|AttributeError: (module|type object|'(module|datetime|re\.))": _LACKING,
    r"NameError: name '(super|dir|vars|globals|locals|eval|exec)'": _LACKING,
    r"SleepError": "Sleep less, or run another script later.",
    r"RecursionError": "Use a loop.",
    r"OverflowError: the script printed": "Print less, and return a summary.",
}


def advise_on_failed_call(error: str) -> str | None:
    """For a tool's error that no change to the script would mend. `error` starts with its code."""
    code = error.partition(":")[0]
    if code == "UPSTREAM_ERROR":
        return "The API is the cause, and not the script. Narrow the request, try later, or tell the user."
    return next((CallError(each, "").remediation for each in _NOT_THE_SCRIPTS_FAULT if each == code), None)


def find_hint(raised: Raised, limits: Limits) -> str | None:
    if raised.kind == "TimeoutError" and raised.message:
        return f"A script may compute for {limits.script_cpu:g} s. Do less."
    if raised.kind == "MemoryError":
        return f"A script may hold {limits.script_memory // 1_000_000} MB. Filter with the tools' arguments."
    text = f"{raised.kind}: {raised.message}"
    return next((hint for pattern, hint in _HINTS.items() if re.search(pattern, text)), None)


async def outline_holder(raised: Raised, code: str, line: int | None, sandbox: Sandbox) -> str | None:
    """For the object that lacks the key, if a variable still has it, and otherwise for the last tool's result."""
    holders = [(source, f"{source} has") for source in _list_holders(parse_script(code), line, raised.message)]
    for source, start in [*holders, ("_last_result[0]", "The last call gave")]:
        outline = await sandbox.try_evaluate(f"_outline({source})")
        if outline and isinstance(outline, str):
            return Masker().mask_text(printable(shorten(f"{start} {outline}", _LONGEST_OUTLINE)))
    return None


def _list_holders(tree: ast.Module, line: int | None, key: str) -> list[str]:
    """What is asked for `key`, which is given as its repr, in the statement that starts at `line`."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and node.lineno == line]
    return [
        ast.unparse(node.value)
        for statement in statements[-1:]
        for node in ast.walk(statement)
        if isinstance(node, ast.Subscript) and ast.unparse(node.slice) == key and _only_looks_up(node.value)
    ]


def _only_looks_up(node: ast.expr) -> bool:
    if isinstance(node, ast.Subscript):
        return _only_looks_up(node.value) and _only_looks_up(node.slice)
    return isinstance(node, ast.Name | ast.Constant)
