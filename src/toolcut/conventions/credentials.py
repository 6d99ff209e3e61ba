"""Telling the parameters, headers, fields and cookies that carry an API's credential from plain ones."""

import re
from functools import lru_cache

from toolcut.common.casing import letters
from toolcut.conventions.notation import regex

_PLAIN = regex(
    r"(x|ocp|[a-z]+)?(api(key|token|secret)|(access|auth|bearer|oauth|private|session|security)token|subscriptionkey)"
    r"|x?((proxy)?authorization|app(key|secret|token)|(client|consumer)secret|(auth|secret|license)key|authentication)"
)
_AMBIGUOUS = regex(r"x?(key|token|secret|auth|password|accesskey|appid|userkey|jwt)|x[a-z]+(key|token|secret)")
_SAYS_CREDENTIAL = regex(
    r"\b(api[ _-]?(key|token|secret)|(auth\w*|access|bearer|oauth2?|developer|application) (key|token)|credentials?"
    r"|your (\w+ )?(key|token))\b",
    re.IGNORECASE,
)
_SECRET_HEADER = regex(r"token|key|secret|passw|auth|credential|signature|session")
_NAMES_A_THING = regex(r"(project|tenant|space|partition|org)key")
_SHORTEST_RANDOM_VALUE = 12
_SAYS_OPERAND = regex(r"\b(pag(e|ing|ination)|cursor|next|previous|filter|to (delete|revoke|look up))\b", re.I)

_DUMMY_PASSWORD = regex(r"x*|xoauthbasic|api(key|token)|token|none|null|unused|dummy|ignored|empty|anything")
_TOO_LONG_FOR_A_USER_NAME = 24
_SHORTEST_UNNAMED_SECRET = 16
_USER_FIELD = regex(
    r"[a-z]*(user(name|id)?|login(name|id)?|e?mail(address)?)|name|account|identifier|identity|uid|usr|log"
)
_PASSWORD_FIELD = regex(r"[a-z]*(password|passwd|passphrase|pwd)|pass|pw")
_CSRF_FIELD = regex(r"[a-z]*[cx]srf(middleware)?(token)?|authenticitytoken|requestverificationtoken|token")
_SECRET_COOKIE = regex(r"sess|sid|token|auth|[cx]srf|jwt|ticket")
_PLAIN_COOKIE = regex(r"lang|locale|theme|timezone|context|redirect")
_PLAIN_IN_SIGNING = regex(r"date|time|expire|digest|checksum|md5|sha\d+$|nonce|id$|^(content|accept|host|user-agent)")
_SIGNATURE = regex(r"sig|hmac")

TOKEN_KEYS = ("access_token", "token", "jwt", "access", "auth_token", "id_token", "data.access_token", "data.token")
"""Where a sign-in's reply usually has its token, as JMESPath."""
LIFETIME_KEYS = ("expires_in", "data.expires_in", "auth.lease_duration")
SIGN_IN_PAGE = regex(r"/(log[_-]?[io]n|sign[_-]?in)(\.\w+)?/?$", re.IGNORECASE)
SIGN_IN_ACTION = regex(r"log[_-]?[io]n|sign[_-]?[io]n|auth(?!ors?\b)|session|security_check|\bsso\b", re.IGNORECASE)
"""Part of the URL that a form to sign in with goes to."""
SIGN_IN_TITLE = regex(
    r"(^|\W\s)((please )?(log ?[io]n|sign[ -]?[io]n)( to .+| required)?"
    r"|(your )?session (has )?(expired|timed out)|authentication required)[.!]?($|\s\W)",
    re.IGNORECASE,
)
"""The title of a page that asks for a sign-in, such as `Sign in · Shop`. `Login history` is none."""
SINGLE_SIGN_ON_FIELD = "SAMLRequest"
"""A hidden field of the form that takes a browser to an identity provider."""
SAYS_TOKEN_HAS_ENDED = regex(
    r"\b(invalid|expired|revoked)( \w+)? token\b|\btoken( \w+)? (invalid|expired|revoked)\b"
    r"|\btoken included in the request is (invalid|expired)",
    re.IGNORECASE,
)
"""What Vault, Airflow and OpenSearch say with a 403, where others answer 401."""
SAYS_CSRF = regex(r"[cx]srf", re.IGNORECASE)
SAYS_FORGERY = regex(r"[cx]srf|anti-?forgery|authenticity.?token|\b(origin|referr?er)\b (header|check)", re.I)
"""What a guard against forged requests says when it stops one."""
SAYS_AWS_SIGNATURE = regex(r"\b(amazon|aws)( s3)? signature|\bsigv4\b", re.IGNORECASE)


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


def is_key_as_user(user: str, password: str) -> bool:
    """Whether the user of a Basic credential is the secret, as in `KEY:` and `KEY:X`. In `admin:pw` it is not."""
    if "@" in user:
        return False
    if len(user) >= _TOO_LONG_FOR_A_USER_NAME or (len(user) >= _SHORTEST_UNNAMED_SECRET and len(password) <= 3):
        return True
    is_filler = len(password) <= 1 or not password.strip("_-.* ")
    return is_filler or (
        password.isascii() and bool(letters(password) and _DUMMY_PASSWORD.fullmatch(letters(password)))
    )


def names_user(field: str) -> bool:
    """Whether this field of a sign-in says who signs in."""
    return bool(_USER_FIELD.fullmatch(letters(field)))


def names_password(field: str) -> bool:
    return bool(_PASSWORD_FIELD.fullmatch(letters(field)))


def names_csrf_token(field: str) -> bool:
    """Whether a page's hidden field or meta tag of this name holds a CSRF value. `csrf-param` does not."""
    return bool(_CSRF_FIELD.fullmatch(letters(field)))


def is_secret_cookie(name: str, value: str) -> bool:
    """`sessionid` is one, as is any long value. Masking `lang=en-US` or `authenticated=true` would spoil replies."""
    if _SECRET_COOKIE.search(name.lower()):
        return value.lower() not in ("", "true", "false", "deleted")
    return len(value) >= _SHORTEST_UNNAMED_SECRET and not _PLAIN_COOKIE.search(name.lower())


def may_be_signature(name: str, value: str) -> bool:
    """Whether what a signer added under this name is secret. A date and a body's digest are not."""
    if _PLAIN_IN_SIGNING.search(name.lower()) and not (_SIGNATURE.search(name.lower()) and len(value) >= 32):
        return may_be_credential(name)
    return (
        len(value) >= _SHORTEST_UNNAMED_SECRET or bool(_SIGNATURE.search(name.lower())) or is_secret_header(name, value)
    )
