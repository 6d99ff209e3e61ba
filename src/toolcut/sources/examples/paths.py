"""Finding the ids in an example's path, which become its parameters."""

import re
from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import unquote

from toolcut.common.casing import singular, snake_case
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.conventions.examples import BEFORE_A_VERSION, IDENTIFYING_FIELDS, VERSION, looks_like_id
from toolcut.conventions.secret_forms import find_secrets
from toolcut.conventions.verbs import PLAIN_VERBS
from toolcut.sources.examples.example import Example

_WRITTEN_AS_VALUE = re.compile(
    r"(?<=[/=]):(\w+)|\$?\{\{?\s*\$?([^{}/]+?)\s*\}\}?|<([\w -]+)>|\$([A-Za-z_]\w*[A-Z_]\w*)"
)
# What follows an id and is no part of it: a format, or a custom method as in `7:cancel`.
_ENDING = re.compile(r"(\.(json|xml|csv|ya?ml|txt|pdf|png|jpe?g|zip)|:[a-z][A-Za-z]+)$")
_KEY_IN_BRACKETS = re.compile(r"(?<=\w\()('?)([^(){}=']+)\1(?=\))")
_DEEPEST_VERSION = 4
_SESSION_IN_PATH = re.compile(r";\w*(sess|token|sid)\w*=[^/;]*", re.IGNORECASE)


def with_placeholders(path: str) -> str:
    """`/:id`, `/{{id}}`, `/<id>` and `/$RUN_ID` as `/{id}`."""

    def plain(match: re.Match[str]) -> str:
        name = next(filter(None, match.groups()))
        return "{" + (re.sub(r"[^\w-]+", "_", name).strip("_") or "id") + "}"

    return _WRITTEN_AS_VALUE.sub(plain, path)


def template(path: str, known_ids: Collection[str] = (), secrets: Collection[str] = ()) -> str:
    """`path` with a placeholder for each id. `known_ids` are values that a reply gave as the id of something."""
    segments = _SESSION_IN_PATH.sub("", path).split("/")
    for index, segment in enumerate(segments):
        before = segments[index - 1] if index else ""
        if not segment or "{" in segment or _is_version(segment, segments[:index]):
            continue
        ending = found[0] if (found := _ENDING.search(segment)) else ""
        value = unquote(segment.removesuffix(ending))
        is_known = value in known_ids and singular(before) != before and value not in PLAIN_VERBS
        if _KEY_IN_BRACKETS.search(segment):
            segments[index] = _KEY_IN_BRACKETS.sub(rf"\1{{{_name_after(segment.partition('(')[0])}}}\1", segment)
        elif is_known or value in secrets or looks_like_id(value) or find_secrets(value):
            segments[index] = f"{{{_name_after(before)}}}{ending}"
    return _with_unique_names("/".join(segments))


def ids_in_replies(examples: Iterable[Example]) -> set[str]:
    """The texts that identify something in a reply, such as the `ada` of `{"login": "ada"}`."""
    found = set()
    pending: list[Any] = [content.data for each in examples for _, content in each.replies if content]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            for key, child in value.items():
                if not isinstance(child, str):
                    pending.append(child)
                elif snake_case(key).rpartition("_")[2] in IDENTIFYING_FIELDS:
                    found.add(child)
    return found


def _is_version(segment: str, before: list[str]) -> bool:
    """`/v2`, `/api/2.0` and a leading `/2010-04-01` are versions, and `/orders/2` is not."""
    if not VERSION.fullmatch(segment):
        return False
    if segment[0] in "vV" or not any(before) or before[-1].lower() in BEFORE_A_VERSION:
        return True
    is_after_collection = singular(before[-1]) != before[-1]
    return bool(re.fullmatch(r"\d\.\d+", segment)) and len(before) <= _DEEPEST_VERSION and not is_after_collection


def _name_after(collection: str) -> str:
    if "{" in collection or VERSION.fullmatch(collection) or not snake_case(collection):
        return "id"
    return f"{singular(snake_case(collection))}_id"


def _with_unique_names(path: str) -> str:
    names: list[str] = []

    def unique(match: re.Match[str]) -> str:
        names.append(match[1])
        count = names.count(match[1])
        return match[0] if count == 1 else f"{{{match[1]}_{count}}}"

    return PLACEHOLDER.sub(unique, path)
