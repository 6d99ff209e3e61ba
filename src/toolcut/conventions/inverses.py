"""What names say about taking a write back: which verbs are opposites, and which fields a server keeps for itself."""

from functools import lru_cache
from typing import Any, NamedTuple

from toolcut.common.casing import singular, snake_case, split_words
from toolcut.conventions.fields import STATES, is_volatile
from toolcut.conventions.notation import any_of, regex, words


class Switch(NamedTuple):
    """Verbs that mean the same, with the states that they lead to."""

    verbs: frozenset[str]
    states: frozenset[str]


_SWITCHES = (
    ("lock", "locked", "unlock", "unlocked"),
    ("archive", "archived", "unarchive", "unarchived active"),
    ("enable", "enabled active", "disable", "disabled inactive"),
    ("activate reactivate", "active activated enabled", "deactivate", "inactive deactivated disabled"),
    ("pause", "paused", "unpause resume", "active running"),
    ("suspend", "suspended", "unsuspend resume", "active"),
    ("close", "closed", "reopen open", "open opened"),
    ("publish", "published", "unpublish", "unpublished draft"),
    ("block", "blocked", "unblock", "active"),
    ("freeze", "frozen", "unfreeze", "active"),
    ("hide", "hidden", "unhide", "visible"),
    ("mute", "muted", "unmute", "unmuted"),
    ("pin", "pinned", "unpin", "unpinned"),
    ("star", "starred", "unstar", "unstarred"),
    ("follow", "following followed", "unfollow", "unfollowed"),
    ("watch", "watching watched", "unwatch", "unwatched"),
    ("subscribe subscription", "subscribed", "unsubscribe", "unsubscribed"),
    ("resolve", "resolved", "unresolve", "unresolved open"),
    ("start", "running started", "stop", "stopped"),
)

LEAVES_TRACES = words("block ban suspend stop start publish")
"""What these ended or set off elsewhere is not brought back by their opposite."""

HISTORY_NOTES = words("message commit_message comment reason changelog change_summary")
"""An input by one of these names that no read shows goes into a history."""

_VERSION = any_of("(.+_)?(version|revision|rev|generation|sha|checksum|hash|e_?tag)", "seq(uence)?(_no)?")
_STAMP = any_of(
    "(updated|modified|edited|changed)_?(by|date)(_.+)?", "(date_)?(created|updated|modified|edited)", "mtime"
)
_CREATION_TIME = any_of("(created|inserted|creation|create)(_(at|on|time|date))?", "date_(created|added)")
_COUNT = any_of(".+_count", "num_.+")
_MASKED = regex(r"\S{0,12}[*•]{3,}\S{0,12}|\W?(?i:redacted|hidden|masked|filtered)\W?")

_RIGHTS = words("permission perm role access scope privilege grant acl right policy visibility capability level")
_OPENING = words("admin superuser staff public active enabled write writable visible allow allowed can")
_RESTRICTING = words(
    """private restricted readonly read disabled inactive locked suspended blocked protected hidden revoked expire
    expiry expiration expired until pending banned confidential secret internal"""
)


def find_switches(verb: str) -> tuple[Switch, Switch] | None:
    """The verb's own side of a pair of opposites, and the other side."""
    for verbs, states, other_verbs, other_states in _SWITCHES:
        one, other = Switch(words(verbs), words(states)), Switch(words(other_verbs), words(other_states))
        if verb in one.verbs:
            return one, other
        if verb in other.verbs:
            return other, one
    return None


def is_version(key: str) -> bool:
    return bool(_VERSION.fullmatch(snake_case(key)))


def is_creation_time(key: str) -> bool:
    return bool(_CREATION_TIME.fullmatch(snake_case(key)))


def is_count(key: str) -> bool:
    return bool(_COUNT.fullmatch(snake_case(key)))


@lru_cache(maxsize=8192)
def is_stamp(key: str) -> bool:
    """Whether a field may move with any write, so that no undo can bring it back."""
    return is_volatile(key) or is_version(key) or bool(_STAMP.fullmatch(snake_case(key)))


def looks_masked(text: str) -> bool:
    """Whether an API may have put this in place of a secret."""
    return bool(_MASKED.fullmatch(text))


def names_rights(key: str) -> bool:
    return not _list_words(key).isdisjoint(_RIGHTS - {"visibility"})


def bears_on_rights(key: str) -> bool:
    return not _list_words(key).isdisjoint(_RIGHTS | _OPENING | _RESTRICTING)


def limits_rights(key: str, value: Any) -> bool:
    """Whether a thing may allow more if this field takes a default in place of `value`."""
    said = _list_words(key)
    if said & STATES and isinstance(value, str):
        return not _RESTRICTING.isdisjoint(split_words(value))
    if isinstance(value, bool) and not said & _RIGHTS:
        return bool(said & (_RESTRICTING if value else _OPENING))
    return value not in (None, "") and bears_on_rights(key)


def _list_words(key: str) -> set[str]:
    return {form for word in split_words(key) for form in (word, singular(word))}
