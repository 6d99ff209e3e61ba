"""Telling the parameters and headers that carry an API's credential from plain inputs."""

import re
from functools import lru_cache

from toolcut.common.casing import letters

_PLAIN = re.compile(
    r"(x|ocp|[a-z]+)?(api(key|token|secret)|(access|auth|bearer|oauth|private|session|security)token|subscriptionkey)"
    r"|x?((proxy)?authorization|app(key|secret|token)|(client|consumer)secret|(auth|secret|license)key|authentication)"
)
_AMBIGUOUS = re.compile(r"x?(key|token|secret|auth|password|accesskey|appid|userkey|jwt)|x[a-z]+(key|token|secret)")
_SAYS_CREDENTIAL = re.compile(
    r"\b(api[ _-]?(key|token|secret)|(auth\w*|access|bearer|oauth2?|developer|application) (key|token)|credentials?"
    r"|your (\w+ )?(key|token))\b",
    re.IGNORECASE,
)
_SECRET_HEADER = re.compile(r"token|key|secret|passw|auth|credential|signature|session")
_NAMES_A_THING = re.compile(r"(project|tenant|space|partition|org)key")
_SHORTEST_RANDOM_VALUE = 12
_SAYS_OPERAND = re.compile(r"\b(pag(e|ing|ination)|cursor|next|previous|filter|to (delete|revoke|look up))\b", re.I)


def may_be_credential(name: str) -> bool:
    bare = letters(name)
    return bool(_PLAIN.fullmatch(bare) or _AMBIGUOUS.fullmatch(bare)) or bare == "cookie"


@lru_cache(maxsize=8192)
def is_credential(name: str, description: str) -> bool:
    """`api_key` is one and `pageToken` is not. For `key` or `token`, the description decides."""
    bare = letters(name)
    if _PLAIN.fullmatch(bare):
        return True
    return bool(
        _AMBIGUOUS.fullmatch(bare) and _SAYS_CREDENTIAL.search(description) and not _SAYS_OPERAND.search(description)
    )


def is_secret_header(name: str, value: str) -> bool:
    """`Circle-Token` with a long value is one, and `X-Project-Key: WEB` is not."""
    if len(value) >= _SHORTEST_RANDOM_VALUE and _SECRET_HEADER.search(name.lower()):
        return True
    return may_be_credential(name) and not _NAMES_A_THING.search(letters(name))


def names_credential(name: str) -> bool:
    """Whether the name alone says that this is a credential, as `api_key` does and `key` does not."""
    return bool(_PLAIN.fullmatch(letters(name)))
