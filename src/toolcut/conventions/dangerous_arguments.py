"""The arguments by which one operation can do more harm than its name says."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import Any, Literal

from toolcut.common.casing import singular, snake_case, split_words
from toolcut.conventions import effects, harm
from toolcut.conventions.notation import any_of, regex, words

Danger = Literal["destroys", "needs_a_person"]

_ACTION_KEY = any_of("(.+_)?(action|operation|op|command|cmd|verb|method)(_(type|name))?", "do|act|func|function|task")
"""In snake_case. Its value says what the call does."""

_KIND_KEY = any_of("(.+_)?(type|kind|mode|event|transition|status|state|disposition)")
_DELETED = words("deleted destroyed purged erased terminated absent")
_PAID = words("refunded paid charged")
_DELETIONS = (harm.ERASES - {"garbage"}) | words("deleted deletion prune")
_ONLY_A_SETTING = words(
    """allow allowed can enable enabled disable protection protect protected prevent include show with on auto at by
    policy permission reason marker retention no not skip soft date time day"""
)
_OPENS_UP = {
    "visibility": ("public",),
    "private": (False,),
    "is_private": (False,),
    "public": (True,),
    "is_public": (True,),
    **dict.fromkeys(("admin", "is_admin", "superuser", "is_superuser", "is_staff"), (True,)),
    "role": ("admin", "owner", "administrator", "superuser"),
}
_DESTROYING_TEXT = regex(
    r"""(?:^|;)\s*(?:delete\s+from|truncate\s+\w|drop\s+(?:table|database|schema|index|view|user))|^\{\s*"delete"\s*:""",
    re.IGNORECASE | re.MULTILINE,
)
STATEMENT_KEYS = words("sql query q statement statements stmt script command body")
"""Where a statement in a database's language, or lines of bulk actions, may stand."""

_LONGEST_WORD = 60


def judge_argument(key: str, value: Any, *, of_read: bool) -> Danger | None:
    """What one key and its value ask for, beyond what their tool's level says."""
    if not of_read:
        return _judge_field(key, value)
    return _judge_action_of_read(value) if _ACTION_KEY.fullmatch(snake_case(key)) else None


def is_patch_step(keys: Container[str]) -> bool:
    """Whether an object is a step of a JSON Patch. There `remove` only clears a field, as a null does elsewhere."""
    return "op" in keys and "path" in keys


def _judge_field(key: str, value: Any) -> Danger | None:
    """What one field of a write asks for, beyond an ordinary change."""
    name = snake_case(key)
    if names_deletion(name) and value not in (None, False, "", "false", "0", [], {}):
        return "destroys"
    if type(value) in (bool, str) and (value.lower() if type(value) is str else value) in _OPENS_UP.get(name, ()):
        return "needs_a_person"
    if type(value) is not str:
        return None
    if name in STATEMENT_KEYS and _DESTROYING_TEXT.search(value):
        return "destroys"
    return _judge_word(name, value) if len(value) <= _LONGEST_WORD else None


def _judge_action_of_read(value: Any) -> Danger | None:
    """For a GET such as `/api.php?action=…`, where any change at all is more than its level says."""
    said = set(map(singular, split_words(value)[:2])) if type(value) is str and len(value) <= _LONGEST_WORD else set()
    if said & harm.DESTROYS:
        return "destroys"
    return "needs_a_person" if said & (effects.ACTIONS | effects.EDITS) else None


@lru_cache(maxsize=8192)
def names_deletion(name: str) -> bool:
    """Whether a key such as `delete`, `ids_to_delete` or `_destroy` asks for one. `deletion_protection` does not."""
    said = set(map(singular, name.split("_")))
    return not _DELETIONS.isdisjoint(said) and _ONLY_A_SETTING.isdisjoint(said)


def _judge_word(name: str, value: str) -> Danger | None:
    is_action = _ACTION_KEY.fullmatch(name)
    if not is_action and not _KIND_KEY.fullmatch(name):
        return None
    said = split_words(value)
    if not is_action and " " in value:
        return None
    verbs = set(map(singular, said[:2] + said[-1:] if is_action else said[:1]))
    if verbs & (harm.DESTROYS if is_action else harm.ERASES | _DELETED):
        return "destroys"
    # A payment's `method` may well be `transfer`, and that of a contact `send`.
    is_verb = is_action and not name.endswith("_method")
    return "needs_a_person" if verbs & (harm.PAYS | harm.SENDS | harm.GRANTS if is_verb else _PAID) else None
