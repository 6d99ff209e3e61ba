"""Telling a credential or another secret from plain data, by its name or its look."""

import re
from functools import lru_cache

from toolcut.common.casing import snake_case

LIVE_CREDENTIAL = re.compile(
    r"\b(?:[sr]k[-_](?:live|test|proj|ant)[-_][\w-]{16,}|sk-[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{30,}"
    r"|github_pat_\w{30,}"
    r"|xox[abprs]-[\w-]{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|Bearer (?=[\w.~+/-]*\d)[\w.~+/-]{24,})"
)
"""The forms in which well-known issuers hand out credentials."""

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
_SECRET = re.compile(
    r"[a-z\d]*(pass(word|wd|phrase|code)(hash|digest|plain)?|secret(key|value|string|accesskey)?|privatekey(data|pem)?"
    r"|apikey|(access|refresh|auth|api|bearer|session|private|bot|secret)token|cv[cv]|cardsecuritycode)(confirm\w*|\d)?"
    r"|idtoken|pwd"
)
_ABOUT_A_SECRET = re.compile(
    r"(has|is|use|requires?|needs?|allow|masked|redacted|partial|public|publishable|next|forgot)_.*"
)
_PERSONAL = re.compile(r"[a-z]*cardnumber(confirm\w*|\d)?|ssn")
_SECRET_HEADER = re.compile(r"token|key|secret|passw|auth|credential|signature|session")
_NAMES_A_THING = re.compile(r"(project|tenant|space|partition|org)key")
_SHORTEST_RANDOM_VALUE = 12
_SAYS_OPERAND = re.compile(r"\b(pag(e|ing|ination)|cursor|next|previous|filter|to (delete|revoke|look up))\b", re.I)


@lru_cache(maxsize=8192)
def letters(name: str) -> str:
    """A name without its casing and separators, so that `X-Api-Key` and `x_api_key` compare equal."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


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


def names_secret(name: str) -> bool:
    """Whether a field of this name plainly holds a secret. `has_password` and `next_token` do not."""
    return bool(_SECRET.fullmatch(letters(name))) and not _ABOUT_A_SECRET.fullmatch(snake_case(name))


@lru_cache(maxsize=8192)
def is_secret_argument(name: str) -> bool:
    """Whether a value that a model passes under this name is kept out of prompts and logs."""
    bare = letters(name)
    return bool(_PLAIN.fullmatch(bare) or _PERSONAL.fullmatch(bare)) or names_secret(name)


def is_secret_header(name: str, value: str) -> bool:
    """`Circle-Token` with a long value is one, and `X-Project-Key: WEB` is not."""
    if len(value) >= _SHORTEST_RANDOM_VALUE and _SECRET_HEADER.search(name.lower()):
        return True
    return may_be_credential(name) and not _NAMES_A_THING.search(letters(name))
