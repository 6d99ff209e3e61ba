"""Path keys as people write them, as plain templates."""

import re
from collections.abc import Collection

from toolcut.conventions.notation import regex

# Routers and URI templates decorate a name: `{+name}`, `{name*}`, `{name+}`, `{name=a/*}`, `{name:\d{4}}`.
_DECORATED = regex(r"\{[+*]*([\w.-]+)(?:[+*?]|\s*[:=](?:[^{}]|\{[^{}]*\})*)?\}")
_QUERY_TEMPLATE = regex(r"\{[?&][^{}]*\}")
_COLON_SEGMENT = regex(r"(?<=/):(\w+)")
_INVISIBLE = r"[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3164\ufeff]+"
# Between two letters outside ASCII such a mark may be spelling, as the joiners of Persian are.
_STRAY_MARKS = regex(rf"(?:^|(?<=[ -~])){_INVISIBLE}|{_INVISIBLE}(?=[ -~]|$)")


def template(key: str, declared: Collection[str]) -> str:
    """`declared` names the path parameters. A fragment or an invisible mark only keeps two operations apart."""

    def plain(match: re.Match[str]) -> str:
        return match[0] if match[0][1:-1] in declared else f"{{{match[1]}}}"

    key = key if key.isascii() else _STRAY_MARKS.sub("", key)
    path = _DECORATED.sub(plain, _QUERY_TEMPLATE.sub("", key.strip())).partition("#")[0]
    path = _COLON_SEGMENT.sub(lambda match: f"{{{match[1]}}}" if match[1] in declared else match[0], path)
    return path if path.startswith("/") else f"/{path}"


def is_plain(key: str) -> bool:
    """Whether `template` needs no parameter names, which spares reading them while loading."""
    return not re.search(r"[:=+*?]", key)


def fixed_query(path: str) -> dict[str, str]:
    return {
        name: value for name, _, value in (pair.partition("=") for pair in path.partition("?")[2].split("&")) if name
    }
