"""The selection set that an operation gets when its author names no fields."""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from graphql import GraphQLField, GraphQLObjectType, GraphQLSchema, get_named_type, is_leaf_type
from graphql.utilities import get_default_value_ast

from toolcut.common.casing import singular, snake_case, split_words
from toolcut.conventions.failures import STACK_TRACE_KEYS
from toolcut.conventions.outcomes import SUCCESS_FLAGS
from toolcut.conventions.paging import GRAPHQL_PAGE_SIZES
from toolcut.sources.graphql import kinds
from toolcut.sources.graphql.ranking import CONTENT, LABEL, MINOR, OTHER, STATE, by_need
from toolcut.sources.graphql.selection import Pick, Selection
from toolcut.sources.graphql.written import WrittenFields


class Room(NamedTuple):
    """How many scalar fields and object fields one object may select, and how many levels may follow it."""

    leaves: int
    objects: int
    depth: int


ENTITY, ITEM, PART, REFERENCE = Room(32, 10, 3), Room(18, 6, 2), Room(10, 2, 1), Room(4, 0, 0)

_MOST_FIELDS = 120
_MOST_WRAPPERS = 3
_DEEPEST_WRITTEN = 6
_MOST_SUBJECTS = 2
_PLAIN_FIELDS = 3
_FEW_MEMBERS, _MOST_MEMBERS, _SHARED_INTERFACES = 6, 24, 3
_NEVER = (STACK_TRACE_KEYS - {"trace"}) | {"clientMutationId"}
_PAGE_INFO = ("hasNextPage", "endCursor")


class Selector:
    def __init__(self, schema: GraphQLSchema, skipped: Sequence[str]) -> None:
        self.schema = schema
        self._skipped = skipped
        self._offers: dict[str, tuple[list[tuple[int, str]], list[tuple[int, str]]]] = {}

    def for_value(self, name: str, field: GraphQLField, is_mutation: bool) -> Selection:
        """What an operation selects: as much as fits in about `_MOST_FIELDS` fields."""
        subject = frozenset(map(singular, split_words(name)))
        rooms = (ITEM, PART, REFERENCE) if is_mutation or kinds.is_list(field.type) else (ENTITY, ITEM, PART)
        for room in rooms:
            selection = self.select(field.type, room, subject)
            if selection.size <= _MOST_FIELDS:
                break
        self._add_written(selection, name, field.type, _DEEPEST_WRITTEN)
        return self.with_errors(selection, field.type, is_mutation)

    @cached_property
    def _written(self) -> WrittenFields:
        return WrittenFields(self.schema)

    def _add_written(self, selection: Selection, name: str, kind: Any, depth: int) -> None:
        """Complete each selected object with the fields that a mutation would take back from it."""
        fields, owner = kinds.fields_of(kind), get_named_type(kind)
        written = self._written.of(name, kind) if depth else set()
        for key, field in fields.items():
            if key in written and key not in selection.picks and self._is_free(owner, key, field):
                is_leaf = is_leaf_type(get_named_type(field.type))
                if is_leaf or depth > 1:
                    selection.picks[key] = Pick(field, None if is_leaf else self.select(field.type, REFERENCE))
        for key, pick in selection.picks.items():
            if pick.inner is not None and depth:
                self._add_written(pick.inner, key, pick.field.type, depth - 1)

    def with_errors(self, selection: Selection, kind: Any, is_mutation: bool) -> Selection:
        """`selection`, and whatever tells that the operation failed."""
        for member in kinds.error_members(kind, self.schema):
            selection.with_typename = True
            explanation = self._object(member, Room(8, 0, 0), None, 0)
            self._add_error_fields(explanation, member)
            selection.fragments.pop(member.name, None)
            self._add_fragment(selection, member.name, explanation)
        if is_mutation:
            self._add_error_fields(selection, kind)
        return selection

    def select(self, kind: Any, room: Room, subject: frozenset[str] | None = None, wrappers: int = 0) -> Selection:
        """`subject` holds the words of the operation's name, for as long as only wrappers lie above `kind`."""
        named = get_named_type(kind)
        if kinds.is_connection(named):
            return self.connection(named, self.select(node_type(named), min(room, ITEM), subject, wrappers + 1))
        selection = self._object(named, room, subject, wrappers)
        members = kinds.members_of(named, self.schema)
        selection.with_typename = bool(members)
        if room == REFERENCE and selection:
            return selection
        errors = kinds.error_members(kind, self.schema) if subject is not None and not wrappers else []
        members = [member for member in members if member not in errors]
        if len(members) > _FEW_MEMBERS:
            members = self._add_shared(selection, named, members, min(room, PART))
            room, subject = REFERENCE, None
        for member in members:
            self._add_fragment(selection, member.name, self.select(member, room, subject, wrappers), member)
        return selection

    def connection(self, kind: Any, node: Selection, wanted: Sequence[str] = _PAGE_INFO) -> Selection:
        """A connection's items with `node` selected from each, its counts, and what paging needs."""
        fields = kinds.fields_of(kind)
        info = kinds.fields_of(fields["pageInfo"].type)
        inner = None if is_leaf_type(get_named_type(node_type(kind))) else node
        selection = self._object(get_named_type(kind), Room(4, 0, 0), None, 0, as_reference=False)
        if "nodes" in fields:
            selection.picks["nodes"] = Pick(fields["nodes"], inner)
        else:
            edge = self._object(get_named_type(fields["edges"].type), Room(4, 0, 0), None, 0, as_reference=False)
            if "endCursor" in info:
                edge.picks.pop("cursor", None)
            edge.picks["node"] = Pick(kinds.fields_of(fields["edges"].type)["node"], inner)
            selection.picks["edges"] = Pick(fields["edges"], edge)
        selection.picks["pageInfo"] = page_info(kind, wanted)
        return selection

    def _object(
        self, kind: Any, room: Room, subject: frozenset[str] | None, wrappers: int, as_reference: bool = True
    ) -> Selection:
        fields = kinds.fields_of(kind)
        selection = Selection(
            {name: self._whole(fields[name]) for name in self._choose_leaves(kind, room, as_reference)}
        )
        is_wrapper = subject is not None and wrappers < _MOST_WRAPPERS and not kinds.has_id(kind)
        subjects = self._subjects(kind, subject or frozenset()) if is_wrapper else []
        for name in subjects:
            inner_room = min(room, ITEM) if kinds.is_list(fields[name].type) else room
            selection.picks[name] = Pick(
                fields[name], self.select(fields[name].type, inner_room, subject, wrappers + 1)
            )
        for name in self._choose_objects(kind, room, subjects):
            if inner := self._nested(fields[name].type, room):
                selection.picks[name] = Pick(fields[name], inner)
        return selection

    def _choose_leaves(self, kind: Any, room: Room, as_reference: bool) -> list[str]:
        leaves = self._offered(kind)[0]
        if room == REFERENCE and as_reference:
            leaves = [(rank, name) for rank, name in leaves if rank <= STATE] or leaves
        elif len(leaves) > room.leaves:
            leaves = [(rank, name) for rank, name in leaves if rank < MINOR] or leaves
        return [name for _, name in leaves[: room.leaves]]

    def _choose_objects(self, kind: Any, room: Room, taken: list[str]) -> list[str]:
        objects, fields = self._offered(kind)[1], kinds.fields_of(kind)
        if len(objects) > room.objects:
            # An object field with arguments is a query of its own, and costs the server as much.
            plain = [(rank, name) for rank, name in objects if rank <= OTHER and not fields[name].args]
            needed = sum(rank <= CONTENT for rank, _ in plain)
            objects = plain if room == ENTITY else plain[: max(needed, room.objects // 2)]
        return [name for _, name in objects if name not in taken][: room.objects]

    def _nested(self, kind: Any, room: Room) -> Selection:
        """Another entity is only referred to. An object with no id can be had in no other way, so it is spelled out."""
        members = kinds.members_of(kind, self.schema)
        if any(map(kinds.has_id, (kind, *members))) or len(members) > _FEW_MEMBERS:
            is_small = not members and len(self._offered(get_named_type(kind))[0]) <= PART.leaves // 2 + 1
            return self.select(kind, Room(PART.leaves, 0, 0) if is_small else REFERENCE)
        return self.select(kind, Room(PART.leaves, PART.objects if room.depth > 1 else 0, room.depth - 1))

    def _subjects(self, kind: Any, subject: frozenset[str]) -> list[str]:
        """The fields that a payload or a page exists to carry: those named like the operation, or else the first."""
        fields = kinds.fields_of(kind)
        leaves, objects = self._offered(kind)
        if any(found == LABEL and name not in ("message", "code") for found, name in leaves):
            return []
        names = [name for _, name in objects if name not in kinds.error_fields(kind)]

        def likeness(name: str) -> tuple[float, bool]:
            words = set(map(singular, split_words(f"{name} {get_named_type(fields[name].type).name}")))
            return len(words & subject) / len(words | subject), kinds.is_list(fields[name].type)

        names.sort(key=likeness, reverse=True)
        return names[:1] if len(names) > _MOST_SUBJECTS and likeness(names[0])[0] else names[:_MOST_SUBJECTS]

    def _add_shared(self, selection: Selection, kind: Any, members: list[GraphQLObjectType], room: Room) -> list[Any]:
        """Select the interfaces that many of `members` share. Gives the members that still get a fragment."""
        counts = Counter(each for member in members for each in member.interfaces if each is not kind)
        for interface, count in counts.most_common(_SHARED_INTERFACES):
            if count * 4 >= len(members):
                self._add_fragment(
                    selection, interface.name, self._object(interface, room._replace(objects=0), None, 0)
                )
        return members if len(members) <= _MOST_MEMBERS and room != REFERENCE else []

    def _add_fragment(self, selection: Selection, name: str, fragment: Selection, member: Any = None) -> None:
        """Without the fields that the selection already has for this type."""
        interfaces = member.interfaces if member else ()
        shared = [selection.fragments.get(each.name) for each in interfaces]
        known = {key for each in (selection, *shared) if each for key in each.picks}
        if picks := {key: pick for key, pick in fragment.picks.items() if key not in known}:
            selection.fragments[name] = Selection(picks)

    def _add_error_fields(self, selection: Selection, kind: Any) -> None:
        fields = {} if kinds.has_id(kind) else kinds.fields_of(kind)
        flags = [name for name in fields if snake_case(name) in SUCCESS_FLAGS]
        messages = [name for name in fields if flags and name == "message"]
        for name in (*kinds.error_fields(kind), *flags, *messages):
            field = kinds.fields_of(kind)[name]
            if not kinds.needs_arguments(field) and not field.deprecation_reason:
                is_leaf = is_leaf_type(get_named_type(field.type))
                selection.picks[name] = Pick(field, None if is_leaf else self.select(field.type, Room(6, 0, 0)))

    def _offered(self, kind: Any) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
        """The scalar fields and the object fields that may be selected unasked, ranked."""
        if kind.name not in self._offers:
            fields = {name: field for name, field in kinds.fields_of(kind).items() if self._is_free(kind, name, field)}
            ranked = by_need(fields)
            leaves = [each for each in ranked if self._is_plain(fields[each[1]])]
            self._offers[kind.name] = leaves, [each for each in ranked if each not in leaves]
        return self._offers[kind.name]

    def _is_plain(self, field: GraphQLField) -> bool:
        """A scalar, or an object as small as one, such as an amount with its currency."""
        kind = get_named_type(field.type)
        if not isinstance(kind, GraphQLObjectType):
            return is_leaf_type(kind)
        is_small = len(kind.fields) <= _PLAIN_FIELDS and not (kinds.is_list(field.type) or kinds.has_id(kind))
        return is_small and all(is_leaf_type(get_named_type(each.type)) for each in kind.fields.values())

    def _whole(self, field: GraphQLField) -> Pick:
        return Pick(field, self.select(field.type, PART) if kinds.fields_of(field.type) else None)

    def _is_free(self, owner: Any, name: str, field: GraphQLField) -> bool:
        is_paged = kinds.is_connection(field.type) or not GRAPHQL_PAGE_SIZES.isdisjoint(field.args)
        # One object that arguments pick out is a lookup, even where the schema marks them optional.
        is_lookup = kinds.fields_of(field.type) and not kinds.is_list(field.type)
        return not (
            field.deprecation_reason is not None
            or name in _NEVER
            or (is_paged and field.args)
            or (is_lookup and not all(map(get_default_value_ast, field.args.values())))
            or kinds.needs_arguments(field)
            or kinds.is_root(field.type, self.schema)
            or any(fnmatchcase(f"{owner.name}.{name}", pattern) for pattern in self._skipped)
        )


def page_info(connection: Any, wanted: Sequence[str] = _PAGE_INFO) -> Pick:
    field = kinds.fields_of(connection)["pageInfo"]
    offered = kinds.fields_of(field.type)
    return Pick(field, Selection({name: Pick(offered[name]) for name in wanted if name in offered}))


def node_type(connection: Any) -> Any:
    fields = kinds.fields_of(connection)
    return get_named_type((fields.get("nodes") or kinds.fields_of(fields["edges"].type)["node"]).type)
