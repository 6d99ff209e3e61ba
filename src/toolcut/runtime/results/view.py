"""A reply as the model may see it in full: secrets masked, units converted, fields chosen and keys respelled."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath, Terms, key_for, value_at
from toolcut.model.reply_plan import FieldTree
from toolcut.model.result import CallError
from toolcut.model.units import change_at, shown
from toolcut.runtime.call import Call
from toolcut.runtime.results.masking import Masker
from toolcut.schema.replies import schema_at
from toolcut.schema.resolve import properties_of

_WORDS_ONLY = re.compile(r"_?[a-z]+(?:[A-Z][a-z]+|[A-Z]{2,4}s?|[A-Z]$|_[a-z]+)*\d{0,3}(?:[A-Z][a-z]+)*")
_NAME_LIKE = re.compile(r"_?[A-Za-z][A-Za-z\d_-]*")
_ENTITY_SIGN = re.compile(r"(.+_)?(id|name|arn|type|status|title|key|code)")
_ON_THE_LIST = re.compile(r"\s*(\w+(?:\.\w+)*)?\[(?:\]|\*\]|\?)")
_MOST_ENTITY_KEYS, _MOST_FIELD_NAMES = 300, 5000
_MISSING: Any = object()


class View:
    """Everything that is shown or stored passes through here, which is what makes `fields` a boundary."""

    def __init__(self, call: Call, masker: Masker) -> None:
        reading = call.tool.bindings.reply_plan
        self._operation = call.tool.operation
        self._terms = call.executor.settings.terms
        self._fields, self._units = reading.fields, reading.units
        self._masker = masker

    def of_one(self, data: Any) -> Any:
        if self._fields and isinstance(data, dict) and not self.reads_from(data):
            inner = [key for key, value in data.items() if isinstance(value, dict) and self.reads_from(value)]
            if len(inner) == 1:
                return self._entities([data[inner[0]]], (inner[0],))[0]
        return self._entities([data], ())[0]

    def of_items(self, items: list[Any], path: FieldPath) -> list[Any]:
        if expression := self._on_the_list(path):
            found = self._evaluated(expression, self._prepared(items, path))
            return found if isinstance(found, list) else [found]
        return self._entities(items, path)

    def of_others(self, others: dict[str, Any]) -> dict[str, Any]:
        """What stands beside a list. `fields` speaks of the items, so it lets none of this through."""
        return {} if self._fields or not others else self._respelled(self._prepared([others], ()), ())[0]

    def reads_from(self, holder: dict[str, Any]) -> bool:
        """Whether `fields` names a key of `holder`."""
        roots = [*(path[0] for path in self._fields.paths), *self._fields.words] if self._fields else []
        return any(key_for(holder, root, self._terms) is not None for root in roots)

    def reads_items(self, items: list[Any], path: FieldPath) -> bool:
        """Whether `fields` speaks of these items."""
        first = items[0] if items else None
        return not items or bool(self._on_the_list(path)) or (isinstance(first, dict) and self.reads_from(first))

    def _on_the_list(self, path: FieldPath) -> str | None:
        """An expression such as `items[].name` is about the whole list. This gives it from its bracket on."""
        expression = self._fields.expression if self._fields else None
        start = _ON_THE_LIST.match(expression or "")
        if expression is None or start is None or (start[1] or "") not in ("", "items", ".".join(path)):
            return None
        return expression.lstrip().removeprefix(start[1] or "")

    def _entities(self, entities: list[Any], path: FieldPath) -> list[Any]:
        entities = self._prepared(entities, path)
        return self._respelled(list(map(self._chosen, entities)) if self._fields else entities, path)

    def _prepared(self, entities: list[Any], place: FieldPath) -> list[Any]:
        self._masker.mask(entities)
        for path, unit in self._units.items():
            # A path may start at the entity, or at the reply that holds it.
            inside = path[len(place) :] if path[: len(place)] == place and path != place else path
            entities = change_at(entities, inside, partial(shown, unit), self._terms)
        return entities

    def _chosen(self, entity: Any) -> Any:
        fields = self._fields
        assert fields is not None
        if fields.expression:
            return self._evaluated(fields.expression, entity)
        if not isinstance(entity, dict):
            return {}
        chosen: dict[str, Any] = _projected(entity, fields.tree, self._terms)
        for name, source in fields.renamed.items():
            is_path = isinstance(source, tuple)
            chosen[name] = value_at(entity, tuple(source), self._terms) if is_path else self._evaluated(source, entity)
        return chosen

    def _evaluated(self, expression: Any, data: Any) -> Any:
        from toolcut.common.expressions import evaluate

        try:
            return evaluate(expression, data, self._terms)
        except ValueError as error:
            message = f"The tool's field {expression} cannot be read: {error}."
            raise CallError("UPSTREAM_ERROR", message, "Tell the user that this tool's fields need a fix.") from None

    def _respelled(self, entities: list[Any], path: FieldPath) -> list[Any]:
        terms = tuple(self._terms.items())
        every_key = set[str]().union(*[each for each in entities if type(each) is dict and each])
        # So many different keys are data, and no fields.
        if len(every_key) > _MOST_FIELD_NAMES or all(_name(key, terms) == key for key in every_key):
            return entities
        known: dict[tuple[str, ...], tuple[str, ...]] = {}
        respelled = []
        for entity in entities:
            if type(entity) is dict and len(entity) <= _MOST_ENTITY_KEYS:
                keys = tuple(entity)
                if keys not in known:
                    known[keys] = _names(keys, terms, self._field_test(entity, path))
                entity = dict(zip(known[keys], entity.values(), strict=True))
            respelled.append(entity)
        return respelled

    def _field_test(self, entity: dict[str, Any], path: FieldPath) -> Callable[[str], object]:
        """Tells the name of a field from the key of a map, which is data."""
        if self._fields:
            return lambda key: self._fields and key not in self._fields.renamed and not self._fields.expression
        schema = self._operation.output.schema if self._operation else None
        declared: dict[str, Any] = {}
        if schema and self._operation:
            schema = schema_at(schema, path, self._operation.definitions)
            declared = properties_of(schema, self._operation.definitions)
            if schema.get("additionalProperties") and schema["additionalProperties"] is not True:
                return declared.__contains__
        is_entity = len(set(map(type, entity.values())) - {type(None)}) > 1 or any(
            _ENTITY_SIGN.fullmatch(snake_case(key)) for key in entity
        )
        pattern = _NAME_LIKE if is_entity else _WORDS_ONLY
        return lambda key: key in declared or pattern.fullmatch(key)


@lru_cache(maxsize=8192)
def _name(key: str, terms: tuple[tuple[str, str], ...]) -> str:
    by_term = dict(terms)
    is_plain = key.isascii() and not key.startswith(("@", "$", "__"))
    return by_term.get(snake_case(key)) or by_term.get(key) or (is_plain and snake_case(key)) or key


def _names(
    keys: tuple[str, ...], terms: tuple[tuple[str, str], ...], is_field: Callable[[str], object]
) -> tuple[str, ...]:
    """Each field's name as an argument would have it. A key keeps its spelling when that name is taken."""
    taken, names = set(keys), []
    for key in keys:
        name = _name(key, terms)
        names.append(name if name not in taken and is_field(key) else key)
        taken.add(names[-1])
    return tuple(names)


def _projected(value: Any, tree: FieldTree | None, terms: Terms) -> Any:
    if tree is None or value is None:
        return value
    if isinstance(value, list):
        return [kept for item in value if (kept := _projected(item, tree, terms)) is not _MISSING]
    if not isinstance(value, dict):
        return _MISSING
    found = ((key_for(value, name, terms), inner) for name, inner in tree.items())
    return {
        key: kept
        for key, inner in found
        if key is not None and (kept := _projected(value[key], inner, terms)) is not _MISSING
    }
