"""Telling a secret by its form, wherever in a text it stands."""

import re
from collections.abc import Iterator

from toolcut.common.casing import snake_case
from toolcut.conventions import vendors
from toolcut.conventions.notation import Scanner, regex
from toolcut.conventions.secret_tokens import is_bare_token, is_secret_token
from toolcut.conventions.secrets import names_secret

_TOKEN_PREFIXES = (
    r"[sr]k[-_](?:live|test|proj|ant)[-_]|sk-(?=[A-Za-z0-9]{20})|whsec_|gh[pousr]_|github_pat_|xox[abeprs]-|xapp-"
    r"|gl(?:pat|ptt|rt|dt|ft|cbt|oas|soat|imt|agent)-|glsa_|GR1348941|AIza|ya29\.|hv[sbr]\.|SG\.(?=[\w-]{22}\.)"
    r"|(?:npm|hf|shpat|shpss|dop_v1|lin_api|dckr_pat)_(?=[A-Za-z0-9_-]{24})|pypi-(?=AgE)|ATATT|dapi(?=[a-f0-9]{32})"
)
# A run of plain words after such a prefix is a name, as in `npm_package_config_registry_url`.
_TOKEN = regex(
    rf"(?<![A-Za-z0-9])(?P<secret>(?:{_TOKEN_PREFIXES})(?=[\w.-]{{0,200}}?[A-Z\d])[\w-]{{16,}}(?:\.[\w-]{{8,}})*)"
)
_BEARER = regex(r"\bBearer (?P<secret>(?=[\w.~+/-]{0,200}?\d)[\w.~+/-]{24,}=*)")
_IN_URL = regex(r"://[^\s/:@\"'<>]{0,200}:(?P<secret>[^\s/\"'<>?#]{1,200})@")
_PRIVATE_KEY = regex(r"PRIVATE KEY-----(?:\s|\\n)+(?P<secret>[\w+/=:,\s\\-]{20,}?)(?:\s|\\n)*(?:-----END|$)")
_ASSIGNED_WORDS = "pass(?:word|wd|phrase)?|pwd|secret|token|key"
_ASSIGNMENT_SIGN = r"""=|\\?["']?[ \t]{0,3}[:=][ \t]{0,3}"""
_ASSIGNMENT = regex(
    rf"(?<![\w.-])(?P<name>[\w.-]{{0,60}}?(?:{_ASSIGNED_WORDS}))(?P<sign>{_ASSIGNMENT_SIGN})"
    r"(?:\\?(?P<quote>[\"'])(?P<quoted>[^\"'\\\n]{1,500})|(?P<bare>[^\s;&,\"'\\]{1,500}))",
    re.IGNORECASE,
)
_IN_ELEMENT = regex(r"<(?P<name>[\w:-]{3,60})>(?P<secret>[^<>\n]{1,500})</")
_VARIABLE = regex(r"([A-Z\d]+_)+(TOKEN|PASS|PWD|(SECRET|PRIVATE|SIGNING|ENCRYPTION|MASTER|APP|LICENSE)_KEY)")
_CONNECTION_KEYS = ("account_key", "shared_access_key", "pwd")
_STANDS_FOR_A_SECRET = regex(r"[$<{%(\[*=].*|[\w.]+[(\[].*|x+|true|false|none|null|str(ing)?", re.IGNORECASE)
_LOOKS_RANDOM = regex(r"(?=.*\d)(?=.*[A-Za-z])\S{8,}")

# A part that each form above must have. In one scanner, they would have too many beginnings to skip ahead to.
_CUES = Scanner(_TOKEN_PREFIXES.replace("(?=", "(?:"), "Bearer ", "://[^ /:]*:[^ /]+@", "PRIVATE KEY-----", "</")
_ASSIGNMENT_CUE = Scanner(rf"(?i:{_ASSIGNED_WORDS})(?:{_ASSIGNMENT_SIGN})")


def may_hold_secret(text: str) -> bool:
    """A quick test that spares most text the search."""
    return _CUES.finds(text) or _ASSIGNMENT_CUE.finds(text)


def find_secrets(text: str) -> list[tuple[int, int]]:
    """Where each secret starts and ends, in order. They may overlap."""
    spans = [match.span("secret") for form in (_TOKEN, _BEARER, _PRIVATE_KEY) for match in form.finditer(text)]
    spans += [match.span("secret") for match in _IN_URL.finditer(text) if _is_real(match["secret"])]
    for match in _IN_ELEMENT.finditer(text):
        if _is_named_as_secret(match["name"], match["secret"]) and _is_real(match["secret"]):
            spans.append(match.span("secret"))
    return sorted([*spans, *_find_assignments(text)])


def _find_assignments(text: str) -> Iterator[tuple[int, int]]:
    """`DB_PASSWORD=…` among variables, `Password=…;` in a connection string, `"api_key": "…"` in JSON as text."""
    for match in _ASSIGNMENT.finditer(text):
        name, group = match["name"], "quoted" if match["quote"] else "bare"
        value = match[group]
        if not (_is_named_as_secret(name, value) or _VARIABLE.fullmatch(name) or snake_case(name) in _CONNECTION_KEYS):
            continue
        is_folder = name.lower() == "pwd" and value.startswith("/")
        # In prose and in source code, what follows "password:" or "password = " is seldom one.
        is_plain_value = match["sign"] == "=" or match["quote"] or _LOOKS_RANDOM.fullmatch(value)
        is_same_word = snake_case(value.rstrip(")").rpartition(".")[2]) == snake_case(name)
        if is_plain_value and _is_real(value) and not is_folder and not is_same_word:
            yield match.span(group)


def _is_named_as_secret(name: str, value: str) -> bool:
    if names_secret(name):
        return True
    # A link that is handed out to be opened does not work without its token.
    is_part_of_link = is_bare_token(name) or name.lower() == vendors.AWS_SIGNED_LINK_TOKEN
    return not is_part_of_link and is_secret_token(name, value)


def _is_real(value: str) -> bool:
    return not _STANDS_FOR_A_SECRET.fullmatch(value)
