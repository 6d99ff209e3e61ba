"""Issued tokens, and the files that keep them between runs."""

import asyncio
import base64
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.jsontext import decode, digest
from toolcut.common.state_folder import state_path
from toolcut.model.result import CallError

_LONGEST_MARGIN = 60
_POLL_SECONDS = 0.05


class Token(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    access: str = ""
    refresh: str = ""
    renew_at: float | None = None
    """None when the provider gave no lifetime. Then only a 401 ends it."""
    refresh_url: str = ""
    """Where it was issued. A refresh token goes nowhere else, whatever the description says later."""
    client_id: str = ""
    login: str = ""
    """Random for each sign-in, so that what one account staged is void for the next."""

    @classmethod
    def issued(cls, access: str, lifetime: Any, now: float) -> "Token":
        """A token that is not OAuth2's. With no stated lifetime, a JWT's own counts."""
        return cls(access=access, renew_at=_renewal_time(lifetime or _read_jwt_lifetime(access, now), now))

    def renewed(self, answer: dict[str, Any], now: float) -> "Token":
        """This token after a provider's answer, which replaces the refresh token only if it rotates them."""
        access = answer.get("access_token")
        if not access or not isinstance(access, str):
            fix = "Ask the user to check that the token URL is the provider's token endpoint."
            raise CallError("AUTH_FAILED", "The provider's answer holds no access_token.", fix)
        refresh = str(answer.get("refresh_token") or self.refresh)
        return replace(self, access=access, refresh=refresh, renew_at=_renewal_time(answer.get("expires_in"), now))


def _renewal_time(lifetime: Any, now: float) -> float | None:
    with suppress(TypeError, ValueError):
        seconds = float(lifetime)
        return now + seconds - min(seconds / 10, _LONGEST_MARGIN) if seconds > 0 else None
    return None


def _read_jwt_lifetime(token: str, now: float) -> float | None:
    """Seconds until `exp`. Nothing is verified: a wrong figure costs one 401, or one renewal too many."""
    with suppress(IndexError, KeyError, TypeError, ValueError):
        return float(decode(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["exp"]) - now
    return None


class TokenFile:
    """One token in the state folder, found by all that it is bound to."""

    def __init__(self, *bound_to: object) -> None:
        self.path = state_path() / "tokens" / f"{digest(*bound_to)}.json"

    def read(self) -> Token | None:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=Token)
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, token: Token) -> None:
        """Call it while `locked`. The file is replaced in one step, and only its owner can read it."""
        with tempfile.NamedTemporaryFile(dir=self.path.parent, delete=False) as file:
            file.write(msgspec.json.encode(token))
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self.path)

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Keeps other processes out. A provider may revoke everything when it sees one refresh token twice."""
        from filelock import FileLock

        try:
            for folder in (self.path.parents[1], self.path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self.path.with_suffix(".lock"), mode=0o600, blocking=False)
            while not lock.is_locked:
                try:
                    lock.acquire()
                except TimeoutError:
                    await asyncio.sleep(_POLL_SECONDS)
            try:
                yield
            finally:
                lock.release()
        except OSError as error:
            message = f"Tokens cannot be kept in the state folder: {error.strerror}."
            raise CallError("AUTH_FAILED", message, "Set TOOLCUT_HOME to a folder that can be written.") from None
