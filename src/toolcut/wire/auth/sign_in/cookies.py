"""Reading `Set-Cookie`. A session's cookies go to one origin, so their domains and paths do not matter."""

import time

from toolcut.conventions.notation import regex
from toolcut.model.message import Reply

# Repeated headers were joined with commas. The comma in a date is not followed by `name=`.
_NEXT_COOKIE = regex(r", (?=[^\s;,=]+=)")


def read_cookies(reply: Reply) -> dict[str, str]:
    """The cookies that a reply sets, by name. One that it deletes is blank."""
    from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]

    cookies = {}
    for (name, value), *attributes in parse_ns_headers(_NEXT_COOKIE.split(reply.headers.get("set-cookie", ""))):
        stated = dict(attributes)
        if (max_age := stated.get("max-age")) is not None:
            is_deleted = max_age == "0" or max_age.startswith("-")
        else:
            is_deleted = stated.get("expires") is not None and stated["expires"] < time.time()
        cookies[name] = "" if is_deleted else value or ""
    return cookies
