"""The modules that a script can import beside the sandbox's own.

The files of `inside/` are not imported here: their text runs inside the sandbox. `NAME.py` is a module that the sandbox
lacks, `_more_NAME.py` adds to one that it has, and the others serve those and the rewritten script.
"""

import ast
import collections
import datetime
import decimal
import re
from functools import cache
from importlib.resources import files

from toolcut.scripts.library import Library
from toolcut.scripts.library_process import OFFERED

_ADDITIONS = "_more_"
_PACKAGES = {module.partition(".")[0] for module in OFFERED if "." in module}
_TYPES = (
    *(str, bytes, int, bool, float, list, tuple, dict, set, frozenset, range, decimal.Decimal, re.Match, re.Pattern),
    *(collections.Counter, collections.defaultdict, collections.deque),
    *(datetime.date, datetime.datetime, datetime.time, datetime.timedelta, datetime.timezone),
)


def find_source(path: str, library: Library) -> str | None:
    """The text of a module's file, such as `/urllib/parse.py`. Raises LibraryEnded."""
    module = path.removeprefix("/").removesuffix(".py").replace("/", ".")
    if module.removesuffix(".__init__") in _PACKAGES:
        return ""
    if module in OFFERED:
        source: str = library.call("write_module", [module], {})["return_value"][0]
        return source
    return _read_sources().get(module)


def find_addition(module: str, name: str) -> str | None:
    """The module that has `module.name` in place of the sandbox's own."""
    return _ADDITIONS + module if name in _list_additions(module) else None


def list_inside() -> list[str]:
    return list(_read_sources())


def _list_additions(module: str) -> frozenset[str]:
    source = _read_sources().get(_ADDITIONS + module)
    return _read_exports(source) if source else frozenset()


@cache
def _read_exports(source: str) -> frozenset[str]:
    exports = next(each for each in ast.parse(source).body if isinstance(each, ast.Assign))
    return frozenset(str(node.value) for node in ast.walk(exports) if isinstance(node, ast.Constant))


@cache
def _read_sources() -> dict[str, str]:
    found = [each for each in files(__package__).joinpath("inside").iterdir() if each.name.endswith(".py")]
    sources = {each.name.removesuffix(".py"): each.read_text("utf-8") for each in found}
    attributes = {kind.__name__: f" {' '.join(dir(kind))} " for kind in _TYPES}
    return sources | {"_attributes": f"ATTRIBUTES = {attributes!r}"}
