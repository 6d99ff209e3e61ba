"""Applying a tool's `fields`: keeping only what they name of each entity."""

from typing import Any

from toolcut.common.paths import FieldPath, Terms, key_for, value_at
from toolcut.conventions.notation import regex
from toolcut.model.reply_plan import Fields, FieldTree
from toolcut.model.result import CallError

_ON_THE_LIST = regex(r"\s*(\w+(?:\.\w+)*)?\[(?:\]|\*\]|\?)")
_MISSING: Any = object()


class FieldFilter:
    """One tool's `fields`, with the API's `terms`."""

    def __init__(self, fields: Fields, terms: Terms) -> None:
        self._fields = fields
        self._terms = terms

    def select(self, entity: Any) -> Any:
        """What `fields` lets through of one entity."""
        fields = self._fields
        if fields.expression:
            return self.evaluate(fields.expression, entity)
        if not isinstance(entity, dict):
            return {}
        selected: dict[str, Any] = self._select_tree(entity, fields.tree)
        for name, source in fields.renamed.items():
            if isinstance(source, tuple):
                selected[name] = value_at(entity, source, self._terms)
            else:
                selected[name] = self.evaluate(source, entity)
        return selected

    def evaluate(self, expression: str, data: Any) -> Any:
        from toolcut.common.expressions import evaluate

        try:
            return evaluate(expression, data, self._terms)
        except ValueError as error:
            message = f"The tool's field {expression} cannot be read: {error}."
            raise CallError("UPSTREAM_ERROR", message, "Tell the user that this tool's fields need a fix.") from None

    def names_key_of(self, holder: Any) -> bool:
        """Whether `holder` is an object with a key that `fields` names."""
        roots = [*(path[0] for path in self._fields.paths), *self._fields.words]
        return isinstance(holder, dict) and any(key_for(holder, root, self._terms) is not None for root in roots)

    def speaks_of_items(self, items: list[Any], path: FieldPath) -> bool:
        return not items or self.list_expression(path) is not None or self.names_key_of(items[0])

    def find_wrapped(self, data: Any) -> str | None:
        """The key of the one object in `data` that `fields` speaks of, where it does not speak of `data` itself."""
        if not isinstance(data, dict) or self.names_key_of(data):
            return None
        keys = [key for key, value in data.items() if self.names_key_of(value)]
        return keys[0] if len(keys) == 1 else None

    def list_expression(self, path: FieldPath) -> str | None:
        """An expression such as `items[].name` is about the whole list. This gives it from its bracket on."""
        expression = self._fields.expression or ""
        start = _ON_THE_LIST.match(expression)
        if start is None:
            return None
        list_name = start[1] or ""
        return expression.lstrip().removeprefix(list_name) if list_name in ("", "items", ".".join(path)) else None

    def _select_tree(self, value: Any, tree: FieldTree | None) -> Any:
        if tree is None or value is None:
            return value
        if isinstance(value, list):
            items = (self._select_tree(item, tree) for item in value)
            return [item for item in items if item is not _MISSING]
        if not isinstance(value, dict):
            return _MISSING
        selected = {}
        for name, inner in tree.items():
            key = key_for(value, name, self._terms)
            if key is not None and (kept := self._select_tree(value[key], inner)) is not _MISSING:
                selected[key] = kept
        return selected
