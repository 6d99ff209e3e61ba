"""A selection set as a tree, and as text that is valid whatever a union's members call their fields."""

from __future__ import annotations

from dataclasses import dataclass, field

from graphql import GraphQLField

from toolcut.model.protocol_details import ALIAS_MARK, LIST_MARK


@dataclass
class Pick:
    """One selected field. `arguments` is literal text such as `(first: 20)`, and never holds a caller's value."""

    field: GraphQLField
    inner: Selection | None = None
    arguments: str = ""
    as_list: bool = False


@dataclass
class Selection:
    picks: dict[str, Pick] = field(default_factory=dict)
    fragments: dict[str, Selection] = field(default_factory=dict)
    """By the name of the type that each applies to."""
    with_typename: bool = False

    def __bool__(self) -> bool:
        return bool(self.picks or self.fragments)

    @property
    def size(self) -> int:
        inner = (*(pick.inner for pick in self.picks.values()), *self.fragments.values())
        return len(self.picks) + sum(each.size for each in inner if each)

    def text(self) -> str:
        shapes: dict[str, list[str]] = {}
        parts = ["__typename"] if self.with_typename or not self else []
        parts += self._fields(shapes)
        parts += [f"... on {name} {{ {' '.join(each._fields(shapes))} }}" for name, each in self.fragments.items()]
        return f"{{ {' '.join(parts)} }}"

    def _fields(self, shapes: dict[str, list[str]]) -> list[str]:
        """`shapes` holds what each key already stands for in this selection set."""
        parts = []
        for name, pick in self.picks.items():
            text = name + pick.arguments + ("" if pick.inner is None else f" {pick.inner.text()}")
            known = shapes.setdefault(name, [])
            if (shape := f"{pick.field.type} {text}") not in known:
                known.append(shape)
            number = known.index(shape) + 1
            alias = f"{name}{LIST_MARK if pick.as_list else ALIAS_MARK}{number}: "
            parts.append(alias + text if number > 1 or pick.as_list else text)
        return parts
