"""What a job's scripts send by reads: a tally for the audit trail, and a bound on what passes between APIs."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from toolcut.common.jsontext import dumps
from toolcut.model.message import Request
from toolcut.runtime.call import Call
from toolcut.runtime.plans.records import Carried
from toolcut.runtime.plans.views import secret_arguments
from toolcut.wire.auth.credentials import CallerCredentials

# A value that an API has seen or given tells it only which one was chosen.
_BYTES_OF_A_CHOICE = 2


class Tally:
    """The requests that scripts have made to read, and the secrets among their arguments."""

    def __init__(self) -> None:
        self.has_run = False
        self.reads: Counter[str] = Counter()
        self.sent: Counter[str] = Counter()
        """Bytes, by API."""
        self.secrets: set[str] = set()
        self.credentials: dict[str, CallerCredentials] = {}

    def note_secrets(self, call: Call) -> None:
        self.secrets.update(secret_arguments(call))
        self.credentials[call.tool.api] = call.credentials

    def add(self, tool: str, api: str, request: Request) -> None:
        self.reads[tool] += 1
        headers = sum(len(name) + len(value) for name, value in request.headers.items())
        self.sent[api] += len(request.url) + headers + len(request.body or b"")


class Outflow:
    """The meter of one pass, for what may pass from one API to another with nobody asked."""

    def __init__(self, carried: Carried) -> None:
        self.sources: set[str] = set()
        """The APIs whose data the script has had."""
        self.permitted: set[str] = set()
        """The APIs to which a person has let it send any amount."""
        self.held_back: dict[str, Any] | None = None
        """For a person: the call that would have passed the bound."""
        self._carried = carried
        self._known: dict[str, set[str]] = {}
        self._replies: dict[str, list[Any]] = {}
        self._last_arguments: dict[str, dict[str, Any]] = {}

    def note_reply(self, api: str, data: Any) -> None:
        """Its values are only listed if the API turns out to be sent another's data."""
        self._replies.setdefault(api, []).append(data)

    def admit(self, api: str, key: str, tool: str, arguments: dict[str, Any], most: int) -> bool:
        """Count the arguments that a call sends to `api`. False, and nothing is counted, if they would pass `most`."""
        if api in self.permitted or self.sources <= {api}:
            return True
        last = self._last_arguments.get(tool, {})
        changed = {name: value for name, value in arguments.items() if name not in last or last[name] != value}
        texts = [text for value in changed.values() for text in _list_texts(value)]
        known = self._list_known(api)
        if (counted := f"{api} {key}") not in self._carried.keys:
            # A call with nothing new in it still says something by being made.
            size = self._carried.size.get(api, 0) + max(sum(_measure(text, known) for text in texts), 1)
            if size > most:
                return False
            self._carried.size[api] = size
            self._carried.keys.add(counted)
        known.update(texts)
        self._last_arguments[tool] = arguments
        return True

    def _list_known(self, api: str) -> set[str]:
        known = self._known.setdefault(api, set())
        for data in self._replies.pop(api, ()):
            known.update(_list_texts(data))
        return known


def _measure(text: str, known: set[str]) -> int:
    size = max(len(text.encode(errors="replace")), 1)
    return min(size, _BYTES_OF_A_CHOICE) if text in known else size


def _list_texts(value: Any) -> Iterator[str]:
    """Every key and plain value, at any depth. An empty list or object counts too, since nesting can spell a text."""
    pending = [value]
    for each in pending:
        if isinstance(each, dict | list):
            pending += [*each, *each.values()] if isinstance(each, dict) else each
            yield ""
        else:
            yield each if isinstance(each, str) else dumps(each)
