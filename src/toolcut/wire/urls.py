"""Origins and query strings. URLs stay text, because URL libraries re-encode and collapse them."""

from functools import lru_cache
from urllib.parse import quote, unquote_plus, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin(url: str) -> tuple[str, str, int | None]:
    return _origin("/".join(url.partition("?")[0].split("/", 3)[:3]))


@lru_cache(maxsize=256)
def _origin(start: str) -> tuple[str, str, int | None]:
    parts = urlsplit(start)
    return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS.get(parts.scheme)


def spell_origin(url: str) -> str:
    """A URL's origin as a browser writes it, with no default port."""
    scheme, host, port = origin(url)
    start = f"{scheme}://[{host}]" if ":" in host else f"{scheme}://{host}"
    return start if port == _DEFAULT_PORTS.get(scheme) else f"{start}:{port}"


def same_origin(first: str, second: str) -> bool:
    try:
        return origin(first) == origin(second)
    except ValueError:
        return False


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def escaped(url: str) -> str:
    """A URL as a person or a server wrote it, with only what may not go on the wire percent-encoded."""
    return quote(url.partition("#")[0], safe="%/:?@!$&'()*+,;=[]~")


def without_query(url: str, name: str) -> str:
    start, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name)
    return f"{start}?{kept}" if kept else start


def with_query(url: str, name: str, value: str) -> str:
    """`url` with this one value for `name`."""
    url = without_query(url, name)
    return f"{url}{'&' if '?' in url else '?'}{quote(name, safe='')}={quote(value, safe='')}"


def for_display(url: str) -> str:
    """A URL without the parts where credentials hide: user information and the query."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
