"""What a sign-in needs from an HTML page: its form's hidden fields, and a CSRF value."""

from html.parser import HTMLParser

from toolcut.conventions.credentials import names_csrf_token
from toolcut.model.message import Reply


class Page(HTMLParser):
    """A reply that is not HTML gives an empty page."""

    def __init__(self, reply: Reply) -> None:
        super().__init__()
        self.csrf_token = ""
        self.asks_for_password = False
        self.hidden_fields: dict[str, str] = {}
        """Those of the form that asks for a password."""
        self._form: dict[str, str] = {}
        if "html" in reply.media_type:
            self.feed(reply.body.decode(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        name, kind = given.get("name", ""), given.get("type", "").lower()
        if tag == "form":
            self._form = {}
        elif tag == "input" and kind == "hidden" and name:
            self._form[name] = given.get("value", "")
        elif tag == "input" and kind == "password" and not self.asks_for_password:
            self.asks_for_password, self.hidden_fields = True, self._form
        if tag in ("input", "meta") and names_csrf_token(name):
            self.csrf_token = self.csrf_token or given.get("value") or given.get("content", "")
