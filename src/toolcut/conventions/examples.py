"""What the parts of a saved request mean: which headers are the client's own, and which path segments are ids."""

import re

from toolcut.conventions.ids import IDS, NATURAL_KEYS
from toolcut.conventions.notation import any_of, regex, words

CLIENT_HEADER = any_of(
    ":.*|sec-.*|accept(-encoding|-language|-charset)?|content-(type|length|encoding|md5)|host|connection|keep-alive",
    "user-agent|origin|referer|dnt|te|priority|pragma|cache-control|upgrade(-insecure-requests)?|expect|date|via",
    "transfer-encoding|proxy-.*|if-(none-match|modified-since|range)|x-forwarded-.*|forwarded|authority|alt-used",
    "postman-token|traceparent|tracestate|baggage|sentry-trace|newrelic|x-(b3|datadog)-.*|x-client-data",
    "x-(request|correlation|trace)-id|x-amz-(date|content-sha256)",
)
"""In lower case. A browser, a proxy or a tracer adds these, and they say nothing of the operation."""

CONSTANT_HEADER = any_of("([a-z]+-)*(api)?version", "x-requested-with")
"""In lower case. The API wants the same value from everyone."""

METHOD_PARAMETER = "_method"
METHOD_OVERRIDE = any_of("x-(http-)?method(-override)?", METHOD_PARAMETER)
"""In lower case. The headers, and the one query parameter, that name the real method of a POST."""

SELECTORS = words("action method _method op operation cmd command act do task function wsfunction rest_route")
"""In lower case. An input of such a name may pick what a request does, as in `/api.php?action=delete`."""

SELECTOR_HEADERS = words("soapaction x-amz-target")

VERSION_QUERY = any_of("(api[-_]?)?version", "v")
VERSION = regex(r"v?\d{1,3}(\.\d+){0,2}((alpha|beta|p)\d*)*|\d{4}-\d\d(-\d\d)?([-.][a-z]+)?", re.IGNORECASE)
BEFORE_A_VERSION = words("api apis rest services service webservice version ws")

SIGNING_QUERY = any_of(
    "sig|signature|hmac|jsessionid|[a-z]*sessid|[a-z]*(csrf|xsrf)[a-z]*", "xamz(signature|credential)"
)
"""The letters of query names that prove who is calling, beside those that `credentials` knows."""

CSRF_HEADER = regex(r"csrf|xsrf|nonce|requestverification", re.IGNORECASE)

IDENTIFYING_FIELDS = frozenset({*IDS, *NATURAL_KEYS, "login", "username", "handle", "sku"})
"""The last word of a reply's field whose value may stand in a path."""

_ID_FORMS = any_of(
    r"-?\d+([,.:_-]\d+)*",
    r"(?i:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})",
    r"(?i:(?=.*\d)[\da-f]{7,})",
    r"[A-Z][A-Z\d]*-\d+",
    r"[A-Za-z]+[_-]\d+",
    r"[a-z]{2,8}_(?=[A-Za-z\d]*\d)(?=.*[A-Z]|.*\d[a-z]|.*\d{3})\w{4,}",
    r".+@.+|.*/.*",
    r".*\d{4}.*",
    r"(?=(.*\d[A-Za-z]){2})[\w.~=+%:-]{8,}",
    r"(?=(.*[a-z][A-Z]){3})(?=(.*[A-Z]{2}){2}|.*\d)[\w=-]{16,}",
    r"(?=.*\d)[A-Z\d-]{8,}",
    r"[A-Z]{20,}|[a-z]{32,}|[Xx]{6,}|eyJ.{20,}",
)
_LONGEST_WORD = 80


def looks_like_id(text: str) -> bool:
    """Whether a path segment or a key was made by a machine or for one thing, and is no word of the API."""
    return len(text) > _LONGEST_WORD or bool(_ID_FORMS.fullmatch(text))
