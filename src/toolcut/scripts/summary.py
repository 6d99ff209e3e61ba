"""What a script's result says in place of a write's whole reply, and beside an empty answer."""

import ast
import re
from collections import Counter
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.runtime.plans.records import Journal
from toolcut.runtime.shaping.acknowledge import acknowledge
from toolcut.runtime.shaping.budget import json_size
from toolcut.scripts.parse import parse_script

# A smaller reply costs less than the handle to it would.
_LONGEST_WHOLE_REPLY = 200
_LONGEST_ECHO = 400
_MOST_COUNTED = 8
_PRINTED_NOTHING = re.compile(r"(?<!\S)(0|\[\]|\{\}|set\(\)|Counter\(\)|None)(?!\S)")


def shorten_replies(value: Any, code: str, journal: Journal) -> Any:
    """For a script that ends on a write or a list of writes, the short form of their replies. Otherwise `value`."""
    replies = [answer.data for answer in journal.values() if answer.wrote and isinstance(answer.data, dict)]
    items = value if isinstance(value, list) else [value]
    if not all(item in replies for item in items) or json_size(value) <= _LONGEST_WHOLE_REPLY:
        return value
    tree = parse_script(code)
    # A script that names the reply, as `made = await create(); made` does, has asked for all of it.
    if not any(isinstance(node, ast.Await | ast.Call) for node in ast.walk(tree.body[-1])):
        return value
    sent = _list_set_names(tree)
    short = [acknowledge(item, None, sent, longest_echo=_LONGEST_ECHO)[0] for item in items]
    return short if isinstance(value, list) else short[0]


def count_listed(value: Any, printed: str, journal: Journal) -> dict[str, int]:
    """The items that each list tool gave, when an empty answer or an empty list leaves doubt. Otherwise nothing."""
    counts, is_record = Counter[str](), False
    for answer in journal.values():
        if answer.beside and "tool" in answer.beside and not answer.wrote:
            counts[answer.beside["tool"]] += len(answer.data)
            is_record |= isinstance(value, dict) and bool(value) and value in answer.data
    # A record's own empty field raises no doubt.
    if is_record or any(answer.wrote for answer in journal.values()):
        is_empty = False
    elif value is None and printed:
        is_empty = bool(_PRINTED_NOTHING.search(printed))
    else:
        is_empty = _has_empty_part(value)
    return dict(list(counts.items())[:_MOST_COUNTED]) if is_empty or 0 in counts.values() else {}


def _has_empty_part(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return not value or any(part in (0, [], {}) and part is not False for part in parts)


def _list_set_names(tree: ast.Module) -> set[str]:
    """The fields that the last write may have set: its keywords, and the keys that the script gives a value."""
    names = [node.arg for node in ast.walk(tree.body[-1]) if isinstance(node, ast.keyword) and node.arg]
    keys: list[ast.expr | None] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict):
            keys += node.keys
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            keys.append(node.slice)
    names += [key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
    return set(map(snake_case, names))
