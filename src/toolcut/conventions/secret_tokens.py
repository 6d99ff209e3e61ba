"""Telling the tokens and keys that grant access from the many that do not, by name and value together.

APIs name tokens after whatever they are for, so a token is a secret unless its name says what else it is. Keys are the
other way around: most name a thing, and only some kinds are secrets.
"""

from functools import lru_cache
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.conventions.notation import any_of, regex

SECRET_KEY_KINDS = ("master", "admin", "license", "stream", "shared", "auth", "hmac", "webhook", "ingest", "unseal")

_TOKEN = regex(r"(?P<purpose>.*?)_?(tokens?|jwt)(_?(value|string|\d))?")
_SECRET_KEY = regex(rf"(.+_)?(pre)?({'|'.join(SECRET_KEY_KINDS)})_?key")
_OPENS_NOTHING = any_of(
    # A place in a list or in a stream of changes.
    "(next|prev)(page)?(_.+)?|(.+_)?(page|pagination|paging|continuation|continue|cursor|marker|bookmark|skip|scroll)",
    "(.+_)?(previous|start|starting|end|after|before|since|first|last|forward|backward|more|offset|sync|delta|resume)",
    # A guard against repeated or conflicting writes.
    "(.+_)?(idempotency|idempotence|dedup|deduplication|request|concurrency|consistency|lock|change|version|revision)",
    # What is meant to be handed out, or stands for a means of payment.
    "(.+_)?(public|publishable|card|payment|payment_method|transaction)",
    # A piece of a language model's text.
    "(.+_)?(per|input|output|prompt|completion|stop|special|bos|eos|pad|unk)",
)
_OPAQUE = regex(r"(Bearer |Token )?[^\s<\[{$]\S{7,}")
_PLAIN_VALUE = any_of(
    r"[A-Z]?[a-z]{1,15}|[A-Z]{1,15}",
    r"\d*\.\d+(e-?\d+)?|\d{4}-\d\d-\d\d([T:.+Z\d-]*)",
    r"(https?://|arn:).*",
    r"0x[\da-fA-F]{40}",  # A currency on a blockchain is a token too, and this is its address.
)
_RANDOM = regex(r"(?=.*\d|.*[a-z][A-Z])(?=.*[A-Za-z]).{16,}")


@lru_cache(maxsize=8192)
def names_token(name: str) -> bool:
    """Whether a field of this name may hold a token that grants access. `page_token` and `token_count` do not."""
    words = snake_case(name)
    if token := _TOKEN.fullmatch(words):
        return not _OPENS_NOTHING.fullmatch(token["purpose"])
    return bool(_SECRET_KEY.fullmatch(words))


def is_bare_token(name: str) -> bool:
    """Whether the name leaves open what the token is for. It may then page a list, or be a thing's id."""
    return name.lower() in ("token", "tokens")


def is_secret_token(name: str, value: Any) -> bool:
    """`deployToken` with an opaque value is one. `fromToken: USDC` and `usedTokens: 12` are not."""
    if isinstance(value, dict):
        value = value.get("value", value.get("Value"))
    if isinstance(value, list):
        return any(is_secret_token(name, each) for each in value if isinstance(each, str))
    if not isinstance(value, str) or not names_token(name):
        return False
    if not _OPAQUE.fullmatch(value.strip()) or _PLAIN_VALUE.fullmatch(value):
        return False
    return not is_bare_token(name) or bool(_RANDOM.match(value))
