"""A collection that writes add to: reaching one item by its id, and knowing which items were there before."""

from typing import Any, NamedTuple

from toolcut.common.casing import singular, snake_case
from toolcut.common.jsontext import as_list
from toolcut.common.paths import key_for
from toolcut.common.placeholders import BRACED
from toolcut.conventions.fields import HANDLES, is_id, is_own_id
from toolcut.conventions.ids import IDS, NATURAL_KEYS, NUMBERS
from toolcut.conventions.records import choose_name
from toolcut.conventions.resources import last_word
from toolcut.model.result import CallError
from toolcut.model.tool import Argument, Tool
from toolcut.runtime.call import Call, start_deadline
from toolcut.runtime.plans.inverses.inputs import bind_first, bind_inputs, share_inputs
from toolcut.runtime.plans.inverses.written import NoInverse, Written
from toolcut.runtime.plans.subjects import Subject, list_item_ids


class Listed(NamedTuple):
    """The items of a list, as far as it was read."""

    items: list[Any]
    is_whole: bool

    @property
    def ids(self) -> set[str]:
        """Their names count too."""
        names = {choose_name(item) for item in self.items if isinstance(item, dict)} - {""}
        return names.union(*map(list_item_ids, self.items))


class Lookout:
    """The ids and names in the collections that one run adds to. Each is read once."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[set[str], bool]] = {}

    async def list_taken(self, written: Written, path: str, most_pages: int) -> tuple[set[str], bool]:
        """The ids in the list at `path`, and whether they are all. There are none if it cannot be read."""
        try:
            read = bind_list(written, written.call, path)
            assert read.request
            if read.request.url not in self._known:
                listed = await read_list(written, read, most_pages)
                self._known[read.request.url] = listed.ids, listed.is_whole
        except (NoInverse, CallError):
            return set(), False
        return self._known[read.request.url]


def bind_list(written: Written, source: Call, path: str) -> Call:
    """The read of the list at `path`, with the values of the path of `source`. Raises NoInverse."""
    reader = written.executor.related.find_reader(path, source.caller.scope, written.within)
    if reader is None:
        raise NoInverse(f"no selected tool lists its {path.rstrip('/').rpartition('/')[2]}")
    return bind_inputs(written, reader, share_inputs(source, reader))


async def read_list(written: Written, read: Call, most_pages: int) -> Listed:
    """Raises CallError."""
    executor = written.executor
    try:
        payload, page = await executor.whole.read_pages(start_deadline(executor.settings, read), most_pages)
    except CallError as error:
        if error.code != "NOT_FOUND":
            raise
        return Listed([], is_whole=True)
    if page:
        return Listed(page.items, is_whole=not (page.next_page.has_more or page.next_page.request))
    is_list = isinstance(payload.data, list)
    return Listed(payload.data if is_list else [], is_whole=is_list or payload.data is None)


class Items:
    """The items that a POST adds to its collection. Raises NoInverse if no selected tool deletes one."""

    def __init__(self, written: Written) -> None:
        self._written = written
        self._removers = written.find_writers("DELETE", f"{written.operation.path.rstrip('/')}/{{}}")
        shallow = None if self._removers else written.executor.related.find_shallow_collection(written.operation.path)
        self.are_kept_elsewhere = shallow is not None and find_link_input(written.call.tool) is None
        if self.are_kept_elsewhere:
            self._removers = written.find_writers("DELETE", f"{shallow}/{{}}")
        operation = self._removers[0].operation if self._removers else None
        if operation is None:
            raise NoInverse("no selected tool deletes what it makes")
        self.placeholder: str = BRACED.findall(operation.path)[-1]

    def bind_removal(self, item_id: Any) -> Call:
        """Raises NoInverse."""
        source = self._written.call
        return bind_first(self._written, self._removers, lambda tool: share_inputs(source, tool, item_id))

    def locate(self, item_id: Any) -> Subject:
        """Raises NoInverse."""
        return self._written.require_subject(self.bind_removal(item_id))

    def list_linked(self) -> list[Any]:
        """The things that it links, if it takes nothing but their ids."""
        link = find_link_input(self._written.call.tool)
        if link is None:
            return []
        ids = as_list(self._written.call.arguments.get(link.name))
        # Names are no use where the path takes an id.
        takes_text = is_id(link.name) or not is_id(self.placeholder)
        return ids if all(type(each) is int or (type(each) is str and takes_text) for each in ids) else []

    def list_candidates(self, record: dict[str, Any]) -> list[Any]:
        """The values of a record that may be its id in a path, the likeliest first."""
        keys = self.list_id_keys(list(record))
        return list(dict.fromkeys(record[key] for key in keys if type(record[key]) in (str, int) and record[key] != ""))

    def list_id_keys(self, keys: list[str]) -> list[str]:
        name = snake_case(self.placeholder)
        last = name.rpartition("_")[2]
        others = (
            (*NUMBERS, "iid") if last in (*NUMBERS, "iid") else IDS if is_id(name) else (*NATURAL_KEYS, *HANDLES, *IDS)
        )
        found = (key_for(keys, each) for each in (self.placeholder, last, *others))
        return list(dict.fromkeys(filter(None, found)))


def find_link_input(tool: Tool) -> Argument | None:
    """The only input of a write such as `POST /issues/7/labels`, if that takes the ids of things that exist."""
    inputs = [each for each in tool.bindings.arguments.values() if each.target[0] == "body"]
    if len(inputs) != 1 or tool.operation is None or not BRACED.search(tool.operation.path):
        return None
    name, word = snake_case(inputs[0].target[-1]), last_word(tool.operation)
    is_reference = is_id(name) and not is_own_id(name)
    return inputs[0] if is_reference or name in (word, singular(word), "ids") else None
