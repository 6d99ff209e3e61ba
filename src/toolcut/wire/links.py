"""Links that a reply gives for its next page or its job."""

from urllib.parse import unquote, urljoin, urlsplit

from toolcut.common.marks import holds_mark
from toolcut.wire.urls import escaped, same_origin


def same_origin_url(home: str, link: str) -> str | None:
    """A link from a reply as a URL to request, or None when it leads to another origin than `home`."""
    try:
        url = urljoin(home, link)
        home_path = urlsplit(home).path
    except ValueError:
        return None
    start, _, query = url.partition("#")[0].partition("?")
    if not same_origin(home, url) or holds_mark(unquote(start)) or "@" in start.split("/")[2]:
        return None
    link_path = "/" + link.partition("?")[0].lstrip("/")
    if len(link_path) > 1 and home_path.endswith(link_path):
        start = home.partition("?")[0]  # The link is relative to the API's base, and not to its host or its page.
    # A credential that the link echoed has been masked. It is attached again at sending.
    query = "&".join(pair for pair in query.split("&") if not holds_mark(unquote(pair)))
    return escaped(f"{start}?{query}" if query else start)
