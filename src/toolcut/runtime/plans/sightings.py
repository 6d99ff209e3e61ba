"""What a driver has read, as the API gave it, so that a step's subject need not be read a second time."""

from typing import Any
from urllib.parse import unquote

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.model.message import Payload
from toolcut.runtime.call import Call
from toolcut.runtime.paging.page import Page
from toolcut.runtime.plans.subjects import Subject, list_item_ids, read_data, strip_query


class Sightings:
    """The replies of one pass, by address. They are kept as JSON, since masking changes the originals."""

    def __init__(self) -> None:
        self._things: dict[str, bytes] = {}
        self._lists: dict[str, list[bytes]] = {}
        self._items: dict[str, dict[str, list[Any]]] = {}
        """For the lists that were looked into: the items that each id or name could stand for."""
        self.latest = ""

    def note(self, read: Call, payload: Payload, page: Page | None) -> None:
        self.note_data(read, page.items if page else read_data(payload), is_list=page is not None)

    def note_data(self, read: Call, data: Any, *, is_list: bool) -> None:
        operation = read.tool.operation
        if read.request is None or operation is None or (operation.protocol, operation.method) != ("http", "GET"):
            return
        if is_list:
            self.latest = read.request.url
            self._lists.setdefault(strip_query(read.request.url), []).append(jsontext.encode(data))
            self._items.pop(strip_query(read.request.url), None)
        else:
            self.note_thing(read.request.url, data)

    def note_thing(self, address: str, data: Any) -> None:
        self.latest, self._things[address] = address, jsontext.encode(data)

    def find(self, subject: Subject) -> Any:
        """The subject as its own read gave it, or UNSET."""
        found = None if subject.known_by else self._things.get(subject.address)
        return UNSET if found is None else jsontext.decode(found)

    def find_in_list(self, subject: Subject) -> Any:
        """The one item of its collection that the subject's address could mean, or UNSET. It may have fewer fields."""
        collection, _, name = strip_query(subject.address).rpartition("/")
        if collection not in self._lists:
            return UNSET
        if collection not in self._items:
            self._items[collection] = _index_items(self._lists[collection])
        fitting = self._items[collection].get(unquote(name), [])
        return fitting[0] if len(fitting) == 1 and isinstance(fitting[0], dict) else UNSET


def _index_items(lists: list[bytes]) -> dict[str, list[Any]]:
    index: dict[str, list[Any]] = {}
    for items in map(jsontext.decode, lists):
        for item in items:
            for name in list_item_ids(item):
                fitting = index.setdefault(name, [])
                if len(fitting) < 2 and item not in fitting:  # Two are enough to tell that a name is ambiguous.
                    fitting.append(item)
    return index
