"""Telling a secret among the data of a reply or of a call, by its name or its form."""

import re
from enum import Enum
from functools import lru_cache
from typing import Any

from toolcut.common.casing import letters, snake_case
from toolcut.common.placeholders import BRACED
from toolcut.conventions import vendors
from toolcut.conventions.credentials import names_credential
from toolcut.conventions.notation import regex, words
from toolcut.conventions.secret_tokens import SECRET_KEY_KINDS, is_secret_token, names_token

LIVE_CREDENTIAL = regex(
    r"\b(?:[sr]k[-_](?:live|test|proj|ant)[-_][\w-]{16,}|sk-[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{30,}"
    r"|github_pat_\w{30,}"
    r"|xox[abprs]-[\w-]{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|Bearer (?=[\w.~+/-]*\d)[\w.~+/-]{24,})"
)
"""The forms in which well-known issuers hand out credentials."""
_SECRET = regex(
    r"[a-z\d]*(pass(word|wd|phrase|code)(hash|digest|plain)?|secret(key|value|string|accesskey)?|privatekey(data|pem)?"
    r"|apikey|(access|refresh|auth|api|bearer|session|private|bot|secret|personal|runners?)token|cv[cv]|cardsecuritycode)(confirm\w*|\d)?"
    r"|idtoken|pwd|[a-z\d]*(signing|encryption)key|[th]otpseed|(recovery|backup)codes"
)
_ABOUT_A_SECRET = regex(
    r"(has|is|use|requires?|needs?|allow|masked|redacted|partial|public|publishable|next|forgot|min(imum)?|max(imum)?)_.*"
)
_ONLY_ENDS_IN_PASS = regex(r"(by|com|over|under|sur|tres)pass_?(code|word|phrase)")
_PERSONAL = regex(r"[a-z]*cardnumber(confirm\w*|\d)?|ssn")

PRIVATE_KEY_MARK = "PRIVATE KEY-----"

SECRET_SIGNS = (
    "pass",
    "pwd",
    "secret",
    "token",
    "private",
    "apikey",
    "api_key",
    "api-key",
    "cvv",
    "cvc",
    "card",
    "cc_n",
    "signing",
    "encryption",
    "seed",
    "codes",
    "jwt",
    *SECRET_KEY_KINDS,
)
SECRET_SIGN = regex("|".join(SECRET_SIGNS))
PLAIN_SUSPECTS = words("key value number pan authorization")
"""A key that is sensitive holds one of the signs, or is one of these. That is a quick first test for a large map."""

NUMERIC_SECRETS = ("password", "passcode", "cvv", "cvc")
"""The endings of the names whose value is a secret even as a number."""

PAIR_LABELS = ("name", "key", "Name", "Key")
"""What names the `value` of a pair such as `{name: DB_PASSWORD, value: ...}`."""

CAPTION_HOLDERS = regex(r"translation|i18n|l10n|locale|lang|label|caption|message|string|placeholder")
"""Under or beside such a key, "Password" is what a form says, and no password."""

WORDS_FOR_PASSWORD = words(
    "password passwort kennwort contraseña wachtwoord senha lösenord hasło пароль 密码 パスワード"
)

NEVER_ISSUED = regex(r".*(public|page|next|idempotency).*")
"""A token or a key under such a name opens nothing."""

_CARD_FIELD = regex(r"(.+_)?(card_?(number|no|num)|cc_?number|pan|primary_account_number)|number")
_CARD_DIGITS = regex(r"[2-6](?:[ -]?\d){12,18}")
_ISSUED_FIELD = regex(r"(.+_)?(tokens?|keys?|pem|key_material)|authorization|value|plain_?text|raw|sha1")
_ISSUING_ROUTE = regex(r"token|credential|(api|access|secret).?key", re.IGNORECASE)


class Sensitivity(Enum):
    """Why a field of a reply may have to be masked."""

    SECRET = "Its name says so."
    TOKEN = "It may hold a token that grants access."
    CARD = "It may hold a card's number."
    ISSUED = "It may hold a credential under a name as plain as `value`."


@lru_cache(maxsize=8192)
def sensitivity_of(key: str) -> Sensitivity | None:
    """What a field's name alone says. For all but SECRET, its value decides."""
    if names_secret(key):
        return Sensitivity.SECRET
    if names_token(key):
        return Sensitivity.TOKEN
    if _CARD_FIELD.fullmatch(snake_case(key)):
        return Sensitivity.CARD
    if _ISSUED_FIELD.fullmatch(snake_case(key)):
        return Sensitivity.ISSUED
    return None


def names_secret(name: str) -> bool:
    """Whether a field of this name plainly holds a secret. `has_password` and `next_token` do not."""
    words = snake_case(name)
    if _ABOUT_A_SECRET.fullmatch(words) or _ONLY_ENDS_IN_PASS.search(words):
        return False
    return bool(_SECRET.fullmatch(letters(name)))


@lru_cache(maxsize=8192)
def is_secret_argument(name: str) -> bool:
    """Whether a value that a model passes under this name is kept out of prompts and logs."""
    return names_credential(name) or bool(_PERSONAL.fullmatch(letters(name))) or names_secret(name)


def is_secret_value(name: str, value: Any) -> bool:
    """As `is_secret_argument`, where the value is known and can decide for a token."""
    return is_secret_argument(name) or is_secret_token(name, value)


def is_secret_argument_key(holder: dict[str, Any], key: str, is_holder_secret: bool) -> bool:
    """As `is_secret_value`, for a key inside an argument. The holder of `{password: {value: ...}}` is secret."""
    if key == "number" and not vendors.STRIPE_CARD_KEYS.isdisjoint(holder):
        return True
    if key.lower() == "value":
        return is_holder_secret or is_labelled_secret(holder, holder[key])
    return is_secret_value(key, holder[key])


def is_labelled_secret(holder: dict[str, Any], value: Any) -> bool:
    """Whether `value` is the secret of a pair such as `{name: DB_PASSWORD, value: ...}`."""
    for key in PAIR_LABELS:
        label = holder.get(key)
        if type(label) is not str or not SECRET_SIGN.search(label.lower()):
            continue
        if names_secret(label[:100]) or is_secret_token(label[:100], value):
            return True
    return False


def issues_credentials(route: str) -> bool:
    """Whether a write to this route makes a credential."""
    return bool(_ISSUING_ROUTE.search(BRACED.sub("", route)))


def is_card_number(text: str) -> bool:
    """Whether `text` has the form of a card's number, and passes the Luhn check."""
    if not _CARD_DIGITS.fullmatch(text):
        return False
    digits = [int(char) for char in reversed(text) if char.isdigit()]
    doubled = (sum(divmod(digit * 2, 10)) for digit in digits[1::2])
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0
