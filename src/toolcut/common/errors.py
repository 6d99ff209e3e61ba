"""Exceptions for developers. A model never sees one: it gets a Result."""

from collections.abc import Iterable

KeyPath = tuple[str | int, ...]

LOGIN_HINT = "If it needs a login, set source_headers (--source-header)"


class ToolcutError(Exception):
    """A description, a setting or the environment cannot be used. The message names the place and the cause."""


class Unreachable(ToolcutError):
    """The server of a description gave no answer, or said that it cannot give one now."""


class SettingError(ToolcutError):
    """A wrong setting. `load` turns `path` into a file and a line."""

    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = path


class BrokenOperation(ToolcutError):
    """One operation's description is unusable. It becomes a Problem, and the others still load."""


class StoreError(Exception):
    """The store cannot be reached or written."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely misspells."""
    from difflib import get_close_matches

    by_folded = {option.casefold(): option for option in known}
    matches = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.55)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no name is close."""
    match = nearest(name, known)
    return f" Did you mean '{match}'?" if match else ""
