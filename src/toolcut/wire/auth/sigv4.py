"""AWS Signature Version 4, on botocore and its credential chain."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from importlib.util import find_spec
from typing import Any, Literal
from urllib.parse import quote, unquote_to_bytes, urlsplit, urlunsplit

from msgspec import Struct

from toolcut.common.errors import SettingError
from toolcut.model.message import Request
from toolcut.model.result import CallError
from toolcut.model.settings.auth import AuthSettings
from toolcut.wire.auth.issuer import CALLERS_REMEMBERED, Issuer, Parts

_S3_SERVICES = ("s3", "s3-outposts", "s3-object-lambda", "s3express")
_SIGNATURE_HEADERS = ("Authorization", "X-Amz-Date", "X-Amz-Security-Token", "X-Amz-Content-SHA256")
_KEYS_MASKED = 8
_SET_KEYS = (
    "Ask the user to set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or to run `aws sso login`."
)
# At DEBUG, these log signatures, session tokens and the replies that hold new keys.
_TELLTALE_LOGGERS = ("botocore.auth", "botocore.endpoint", "botocore.hooks", "botocore.parsers")
_is_ours = ContextVar("is_ours", default=False)


class Keys(Struct, frozen=True):
    """An access key, under the names that botocore's signers read. A temporary one has a `token`."""

    access_key: str
    secret_key: str
    token: str | None = None


class AwsSigner(Struct, frozen=True):
    """Signs requests with the keys of one moment."""

    keys: Keys
    service: str
    region: str

    def __call__(self, request: Request) -> Request:
        from botocore.auth import S3SigV4Auth, SigV4Auth
        from botocore.awsrequest import AWSRequest

        is_s3 = self.service in _S3_SERVICES
        # Given a Date, botocore would sign another in its place. X-Amz-Date overrides it.
        headers = {name.lower(): value for name, value in request.headers.items() if name.lower() != "date"}
        # Some services refuse a request without the hash, and botocore adds it for S3 alone.
        if not is_s3:
            headers.setdefault("x-amz-content-sha256", hashlib.sha256(request.body or b"").hexdigest())
        signed = AWSRequest(request.method, _canonical_url(request.url, is_s3), headers, request.body)
        with _quiet_botocore():
            (S3SigV4Auth if is_s3 else SigV4Auth)(self.keys, self.service, self.region).add_auth(signed)
        added = {name: signed.headers[name] for name in _SIGNATURE_HEADERS if name in signed.headers}
        return request.with_headers(added)


class AwsKeys:
    """One caller's keys; or with none, whatever botocore's chain finds and renews."""

    kind: Literal["keys"] = "keys"

    def __init__(self, scheme: str, auth: AuthSettings, keys: Keys | None, account: tuple[str, ...]) -> None:
        self.identity = (auth.service, auth.region, account)
        self._scheme = scheme
        self._auth = auth
        self._given = keys
        self._used = deque([keys] if keys else [], _KEYS_MASKED)
        self._refused: Keys | None = None
        self._session: Any = None
        self._lock = threading.Lock()

    @property
    def secrets(self) -> list[str]:
        return [secret for keys in list(self._used) for secret in (keys.secret_key, keys.token or "")]

    def discard(self, keys: Keys) -> bool:
        """Give up keys that the API refused. True if the chain may have others by now."""
        self._refused = keys
        return self._given is None

    async def signer(self) -> AwsSigner:
        """Raises CallError."""
        # The chain may read files, run a program or ask a server.
        return await asyncio.to_thread(self._resolve)

    def _open_session(self) -> None:
        """A session reads a file of keys only once, so it takes a new one to find the keys that replaced them."""
        from botocore.session import Session

        refused, self._refused = self._refused, None
        if self._session is None or (self._given is None and self._used and refused == self._used[-1]):
            self._session = Session()

    def _resolve(self) -> AwsSigner:
        try:
            with self._lock, _quiet_botocore():
                self._open_session()
                region = self._auth.region or os.environ.get("AWS_REGION")
                region = region or self._session.get_config_variable("region")
                keys = self._given or self._ask_chain()
                if keys and not (self._used and keys == self._used[-1]):
                    self._used.append(keys)
        except Exception as error:
            # Not its message, which may quote a program's output or a server's reply.
            message = f"AWS's credential chain failed ({type(error).__name__})."
            raise CallError("AUTH_FAILED", message, _SET_KEYS) from None
        if keys is None:
            raise CallError("AUTH_FAILED", "No AWS credentials were found.", _SET_KEYS)
        if not region:
            raise CallError(
                "AUTH_FAILED", "No AWS region is known.", f"Set auth.{self._scheme}.region in toolcut.yaml."
            )
        return AwsSigner(keys, self._auth.service or "", region)

    def _ask_chain(self) -> Keys | None:
        found = self._session.get_credentials()
        if found is None:
            return None
        frozen = found.get_frozen_credentials()
        return Keys(frozen.access_key, frozen.secret_key, frozen.token)


class AwsIssuer(Issuer[AwsKeys]):
    parts = ("access_key_id", "secret_access_key", "session_token")
    public_parts = ("access_key_id",)
    takes_ready_token = False

    def __init__(self, scheme: str, auth: AuthSettings) -> None:
        if find_spec("botocore") is None:
            raise SettingError(("auth", scheme, "type"), "needs an extra: pip install 'toolcut[aws]'")
        self._remembered = lru_cache(CALLERS_REMEMBERED)(lambda keys, account, _: AwsKeys(scheme, auth, keys, account))

    @property
    def needed_parts(self) -> tuple[str, ...]:
        return self.parts[:2]

    def find(self, given: Parts, *, is_service: bool) -> AwsKeys | None:
        key_id, secret, token = map(given.get, self.parts)
        if not secret:
            key_id, _, secret = given.whole.partition(":")
        if key_id and secret:
            return self._remembered(Keys(key_id, secret, token or None), (), ())
        if not is_service:
            return None
        chosen = tuple(os.environ.get(name, "") for name in ("AWS_PROFILE", "AWS_ROLE_ARN"))
        keys = tuple(os.environ.get(f"AWS_{part.upper()}", "") for part in self.parts)
        # Temporary keys change at each renewal, so only lasting ones can say whose they are.
        is_temporary = bool(keys[-1])
        return self._remembered(None, chosen if is_temporary else chosen + keys, keys)


@contextmanager
def _quiet_botocore() -> Iterator[None]:
    """Keep botocore's work for us out of the log. The host's own use of it is logged as before."""
    for name in _TELLTALE_LOGGERS:
        logging.getLogger(name).addFilter(_is_hosts_record)  # A logger keeps each filter once.
    reset = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(reset)


def _is_hosts_record(_: logging.LogRecord) -> bool:
    return not _is_ours.get()


def _canonical_url(url: str, is_s3: bool) -> str:
    """The URL as the server will spell it again to check the signature. botocore signs what it is given."""
    parts = urlsplit(url)
    path = quote(unquote_to_bytes(parts.path), safe="/") if is_s3 else parts.path
    pairs = (pair.replace("+", " ").partition("=") for pair in parts.query.split("&") if pair)
    query = "&".join(f"{_escape_fully(name)}={_escape_fully(value)}" for name, _, value in pairs)
    return urlunsplit((parts.scheme, parts.netloc, path or "/", query, ""))


def _escape_fully(text: str) -> str:
    return quote(unquote_to_bytes(text), safe="")
