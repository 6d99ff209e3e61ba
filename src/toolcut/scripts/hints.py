"""A way round for each error that the sandbox is known to cause."""

import re

from toolcut.model.settings import Limits
from toolcut.scripts.sandbox import Raised

_MODULES = "json, re, base64, datetime, math, statistics, decimal, itertools, functools, collections, csv, hashlib"
_LACKING = "The sandbox lacks this. Use plain functions."
_HINTS = {
    r"No module named '(requests|httpx|aiohttp|socket|subprocess|urllib\.request)": "Only the tools reach the API.",
    r"No module named 'urllib": "Split URLs with re or str.partition. Tools encode their own arguments.",
    r"No module named 'yaml": "Edit the text with re or str.replace.",
    r"No module named 'difflib": "Compare sets of words in its place.",
    r"ModuleNotFoundError|ImportError": f"Write it in plain Python. The sandbox has {_MODULES}.",
    r"subclassing '\w*(Exception|Error)": "Raise a built-in exception, such as ValueError, with a message.",
    r"subclassing": "Use a plain class, a dict or a dataclass.",
    r"isocalendar": 'Use strftime("%G-W%V").',
    r"coroutine": "Await each call of a tool.",
    r"list indices must be|'list' object has no attribute '(get|items|keys)'": "A tool that lists gives a plain list.",
    r"not JSON serializable": "Give json.dumps default=str.",
    r"is not an iterator": "Wrap it in iter().",
    r"PermissionError|environ|getenv": "There are no files and no environment. Return or print what you need.",
    r"NotImplementedError|AttributeError: (module|type object|'(module|datetime|re\.))": _LACKING,
    r"NameError: name '(callable|dir|vars|globals|locals|eval|exec)'": _LACKING,
    r"RecursionError": "Use a loop.",
    r"OverflowError: the script printed": "Print less, and return a summary.",
}


def find_hint(raised: Raised, limits: Limits) -> str | None:
    if raised.kind == "TimeoutError":
        return f"A script may compute for {limits.script_cpu:g} s, and its clock stands still. Do less."
    if raised.kind == "MemoryError":
        return f"A script may hold {limits.script_memory // 1_000_000} MB. Filter with the tools' arguments."
    text = f"{raised.kind}: {raised.message}"
    return next((hint for pattern, hint in _HINTS.items() if re.search(pattern, text)), None)
