"""Which parts of a tool's replies a selected write could take back. A doubtful match costs only tokens."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, lru_cache
from itertools import islice

from toolcut.catalog.replies.write_inputs import (
    NEAR_THE_TOP,
    InputObject,
    Visit,
    list_bodies,
    list_input_names,
    list_input_objects,
    may_replace,
    name_words,
)
from toolcut.common.casing import singular, snake_case
from toolcut.common.placeholders import path_shape
from toolcut.conventions.ids import OWN_IDS
from toolcut.conventions.resources import HOLDS_ANY_ENTITY, resource_nouns
from toolcut.conventions.verbs import SAVING_VERBS
from toolcut.model.operation import Operation

# Reading the inputs of more writes, or more of their objects, would take longer than a call.
# Then any write is taken to fit.
_MOST_WRITES_READ = 2000
_MOST_NEAR_OBJECTS, _MOST_OBJECTS = 5000, 50_000
_SMALL_API = 30
_SURELY_ALIKE = 3
_SHAPES_REMEMBERED = 512
_ANY_ENTITY = InputObject("", frozenset(), takes_other_keys=True, depth=0, is_main=True)


class Writes:
    """The selected writes of one API. Their inputs are read when a reply first loses something."""

    def __init__(self, writes: list[Operation], reads: list[Operation]) -> None:
        self._writes = writes
        self._reads = reads

    def __bool__(self) -> bool:
        return bool(self._writes)

    def on_resource_of(self, operations: list[Operation]) -> list[Operation]:
        """The writes that are about the same thing as one of `operations`."""
        keys = [key for operation in operations for key in _resource_keys(operation)]
        return list(dict.fromkeys(write for key in keys for write in self._by_resource.get(key, ())))

    @cached_property
    def generic(self) -> list[Operation]:
        """The writes that may take any entity, such as `POST /import`. No read has their resource."""
        read = {key for operation in self._reads for key in _resource_keys(operation)}
        unread = [each for each in self._writes if read.isdisjoint(_resource_keys(each))]
        if len(self._writes) <= _SMALL_API:
            return unread
        return [each for each in unread if not resource_nouns(each) and SAVING_VERBS.intersection(name_words(each))]

    def could_take(self, name: str, keys: frozenset[str], *, is_declared: bool) -> bool:
        """Whether any write could take an object with these keys, which stands under `name`."""
        if self._objects is None:
            return True
        by_name, by_key = self._objects
        if any(each.is_free_form or each.keys & keys.difference(OWN_IDS) for each in by_name.get(name, ())):
            return True
        if not is_declared and self.has_free_form:
            return True
        return any(_is_twin(each, keys) for each in {each for key in keys for each in by_key.get(key, ())})

    @cached_property
    def has_free_form(self) -> bool:
        if self._objects is None:
            return True
        return any(each.is_free_form for objects in self._objects[0].values() for each in objects)

    @cached_property
    def _by_resource(self) -> dict[str, list[Operation]]:
        found = defaultdict(list)
        for operation in self._writes:
            for key in _resource_keys(operation):
                found[key].append(operation)
        return found

    @cached_property
    def _objects(self) -> tuple[dict[str, set[InputObject]], dict[str, set[InputObject]]] | None:
        """Every input object that could erase something: by its name, and by each of its keys. None if too many."""
        found = _collect_objects(self._writes, _MOST_OBJECTS) if len(self._writes) <= _MOST_WRITES_READ else None
        if found is None:
            return None
        by_name, by_key = defaultdict(set), defaultdict(set)
        for operation, each in found:
            if not each.is_flattened or may_replace(operation, each.keys):
                by_name[each.name].add(each)
                for key in each.keys:
                    by_key[key].add(each)
        return by_name, by_key


class WriteBackRules:
    """The answers for one tool. `model.related.WriteBack` says what each means."""

    def __init__(self, operations: list[Operation], writes: Writes) -> None:
        self._writes = writes
        self._refuses_unknown_keys = all(each.protocol in ("graphql", "grpc") for each in operations)
        near = [*writes.on_resource_of(operations), *writes.generic]
        found = _collect_objects(near, _MOST_NEAR_OBJECTS)
        self._takes_anything = found is None
        if found is None:
            found = [(write, body) for write in near for body in list_bodies(write)]
        self._near = [each for _, each in found] + ([_ANY_ENTITY] if self._takes_anything else [])
        replaced = [each for write, each in found if each.is_flattened and may_replace(write, each.keys)]
        self.replaced_fields = list_input_names(replaced)
        self._takes_extra_fields = [each for each in replaced if each.takes_other_keys]
        self._nouns = {noun for operation in operations for noun in resource_nouns(operation)}
        self._input_names = list_input_names(self._near)
        self._takes_object = lru_cache(_SHAPES_REMEMBERED)(self._judge_object)
        self._takers = lru_cache(_SHAPES_REMEMBERED)(self._find_takers)

    def takes_entity(self, keys: Collection[str], *, is_declared: bool) -> bool:
        return bool(self._takers(tuple(keys))) or (not is_declared and self._writes.has_free_form)

    def list_unrestored_keys(self, keys: Collection[str]) -> list[str]:
        takers = self._takers(tuple(keys))
        if any(each.is_free_form for each in takers):
            return list(keys)
        if self._refuses_unknown_keys:
            return []
        return [key for key in keys if any(snake_case(key) not in each.keys for each in takers)]

    def takes_field(self, key: str) -> bool:
        return self._takes_anything or snake_case(key) in self._input_names

    def takes_object(self, key: str, keys: Collection[str], *, is_declared: bool) -> bool:
        return self._takes_anything or self._takes_object(key, tuple(keys), is_declared)

    def _find_takers(self, wire_keys: tuple[str, ...]) -> list[InputObject]:
        """The inputs on the same resource that could take an entity with these keys."""
        keys = frozenset(map(snake_case, wire_keys))
        singular_keys = set(map(singular, keys))
        takers = [each for each in self._takes_extra_fields if each.keys & keys]
        for each in self._near:
            # An input such as `metadata` takes the entity's own field of that name, and not the entity.
            if each.is_flattened or each.name in singular_keys:
                continue
            is_for_entity = (
                each.is_main
                or each.name in self._nouns
                or (each.depth <= NEAR_THE_TOP and each.name in HOLDS_ANY_ENTITY)
            )
            if (is_for_entity and (each.is_free_form or _fits(each, keys))) or _is_twin(each, keys):
                takers.append(each)
        return takers

    def _judge_object(self, key: str, wire_keys: tuple[str, ...], is_declared: bool) -> bool:
        name, keys = singular(snake_case(key)), frozenset(map(snake_case, wire_keys))
        if any(each.name == name and not each.is_flattened for each in self._near):
            return True
        return self._writes.could_take(name, keys, is_declared=is_declared)


def _collect_objects(writes: list[Operation], most: int) -> list[tuple[Operation, InputObject]] | None:
    """Each input object with its write, or None if there are more than `most`."""
    seen: set[Visit] = set()
    found = list(islice(((write, each) for write in writes for each in list_input_objects(write, seen)), most + 1))
    return found if len(found) <= most else None


def _resource_keys(operation: Operation) -> list[str]:
    path = [path_shape(operation.path)] if operation.protocol == "http" else []
    return [*path, *resource_nouns(operation)]


def _fits(taken: InputObject, keys: frozenset[str]) -> bool:
    """Whether half of what the input takes is there."""
    return bool(taken.keys) and len(taken.keys & keys) * 2 >= len(taken.keys)


def _is_twin(taken: InputObject, keys: frozenset[str]) -> bool:
    """Whether the keys alone show that the input is for such an object. Many things share a name and a type."""
    shared = (taken.keys & keys).difference(OWN_IDS)
    is_telling = len(shared) >= _SURELY_ALIKE or len(shared) * 2 >= len(keys)
    return is_telling and _fits(taken, keys)
