"""What an HTML page says of signing in: whether it asks for that, its form's hidden fields, and a CSRF value."""

import re
from html import unescape
from html.parser import HTMLParser

from toolcut.conventions.credentials import SIGN_IN_ACTION, SIGN_IN_TITLE, SINGLE_SIGN_ON_FIELD, names_csrf_token
from toolcut.conventions.notation import regex
from toolcut.model.message import Reply

_PASSWORD_INPUT = regex(r"""type\s*=\s*["']?password""", re.IGNORECASE)
_TITLE = regex(r"<title\b[^<>]*>([^<]{1,200})</title>", re.IGNORECASE)
_SINGLE_SIGN_ON = regex(rf"""<input\b[^<>]*\bname=["']?{SINGLE_SIGN_ON_FIELD}\b""", re.IGNORECASE)
_LARGEST_SIGN_IN_PAGE = 1_000_000


class Page(HTMLParser):
    """A reply that is not HTML gives an empty page."""

    def __init__(self, reply: Reply) -> None:
        super().__init__()
        self.csrf_token = ""
        self.asks_for_password = False
        self.hidden_fields: dict[str, str] = {}
        """Those of the form that asks for a password."""
        self.action = ""
        """Where that form goes."""
        self.sets_password = False
        """Whether that form is for choosing a password."""
        self._form: dict[str, str] = {}
        self._form_action = ""
        if "html" in reply.media_type:
            self.feed(reply.body.decode(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        name, kind = given.get("name", ""), given.get("type", "").lower()
        if tag == "form":
            self._form, self._form_action = {}, given.get("action", "")
        elif tag == "input" and kind == "hidden" and name:
            self._form[name] = given.get("value", "")
        elif tag == "input" and kind == "password" and not self.asks_for_password:
            self.asks_for_password, self.hidden_fields, self.action = True, self._form, self._form_action
            self.sets_password = given.get("autocomplete") == "new-password"
        elif tag == "input" and kind == "password" and self._form is self.hidden_fields:
            self.sets_password = True
        if tag in ("input", "meta") and names_csrf_token(name):
            self.csrf_token = self.csrf_token or given.get("value") or given.get("content", "")


def is_sign_in_page(reply: Reply, known_path: str = "") -> bool:
    """Whether a reply is a page that asks for a sign-in. `known_path` is where its form is known to go."""
    if "html" not in reply.media_type or len(reply.body) > _LARGEST_SIGN_IN_PAGE:
        return False
    html = reply.body.decode(errors="replace")
    # Single sign-on asks for no password here, and a script may draw the form.
    title = _TITLE.search(html)
    if (title and SIGN_IN_TITLE.search(unescape(title[1]).strip())) or _SINGLE_SIGN_ON.search(html):
        return True
    if not _PASSWORD_INPUT.search(html):
        return False
    page = Page(reply)
    if not page.asks_for_password or page.sets_password:
        return False
    target = re.split("[?#]", page.action)[0].strip("./")
    is_known = bool(known_path.strip("/")) and f"/{target}".endswith(known_path.rstrip("/"))
    return not target or is_known or bool(SIGN_IN_ACTION.search(target))
