"""The selection set for the dotted paths that a tool's `fields` names."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from graphql import GraphQLField, get_named_type, is_leaf_type

from toolcut.common.casing import snake_case
from toolcut.common.errors import SettingError, did_you_mean
from toolcut.common.paths import key_for
from toolcut.sources.graphql import kinds
from toolcut.sources.graphql.reader import Reader
from toolcut.sources.graphql.selection import Pick, Selection
from toolcut.sources.graphql.selector import PART, Room, node_type

Tree = dict[str, "Tree"]

_FIELDS = ("fields",)


class Narrower:
    """Raises SettingError, whose path starts at the tool's entry, for a field that cannot be selected."""

    def __init__(self, reader: Reader) -> None:
        self._selector = reader.selector
        self._page_size = reader.settings.page_size
        self._terms = reader.terms

    def for_value(self, field: GraphQLField, paths: Sequence[str], is_mutation: bool) -> Selection:
        """For a connection, a page or a payload, `paths` may start at the item that it carries."""
        tree: Tree = {}
        for path in paths:
            branch = tree
            for name in filterfalse(str.isdecimal, path.split(".")):
                branch = branch.setdefault(name, {})
        return self._selector.with_errors(self._top(field.type, tree), field.type, is_mutation)

    def _top(self, kind: Any, tree: Tree) -> Selection:
        if kinds.is_connection(kind):
            return self._selector.connection(kind, self._select(node_type(kind), _from_node(tree)))
        if kinds.is_list(kind) or self._has_all(kind, tree):
            return self._select(kind, tree)
        if wrapper := self._through(get_named_type(kind), tree):
            return wrapper
        for member in kinds.members_of(kind, self._selector.schema):
            if wrapper := self._top(member, tree) if kinds.is_connection(member) else self._through(member, tree):
                return Selection({}, {member.name: wrapper}, with_typename=True)
        return self._select(kind, tree)

    def _through(self, wrapper: Any, tree: Tree) -> Selection | None:
        """The wrapper's own fields stay, because they say whether it worked and where a list goes on."""
        fields = {} if kinds.has_id(wrapper) else kinds.fields_of(wrapper)
        for name, field in sorted(fields.items(), key=lambda entry: not kinds.is_list(entry[1].type)):
            if not kinds.needs_arguments(field) and self._has_all(field.type, tree):
                selection = self._selector.select(wrapper, Room(8, int(kinds.is_list(field.type)), 1))
                selection.picks[name] = Pick(field, self._select(field.type, tree))
                return selection
        return None

    def _select(self, kind: Any, tree: Tree) -> Selection:
        named = get_named_type(kind)
        members = kinds.members_of(named, self._selector.schema)
        selection = Selection(with_typename=bool(members))
        for wanted, branch in tree.items():
            if snake_case(wanted) == "typename" and not self._find(named, wanted):
                selection.with_typename = True
            elif name := self._find(named, wanted):
                selection.picks[name] = self._pick(named, name, branch)
            else:
                self._from_members(selection, named, members, wanted, branch)
        return selection

    def _from_members(self, selection: Selection, kind: Any, members: list[Any], wanted: str, branch: Tree) -> None:
        known = [name for each in (kind, *members) for name in kinds.fields_of(each)]
        fault = SettingError(_FIELDS, f"{kind.name} has no field '{wanted}'.{did_you_mean(wanted, known)}")
        is_found = False
        for member in members:
            try:
                if name := self._find(member, wanted):
                    pick = self._pick(member, name, branch)
                    selection.fragments.setdefault(member.name, Selection()).picks[name] = pick
                    is_found = True
            except SettingError as error:
                fault = error
        if not is_found:
            raise fault

    def _pick(self, owner: Any, name: str, branch: Tree) -> Pick:
        field = kinds.fields_of(owner)[name]
        is_paged = kinds.is_connection(field.type) and "first" in field.args
        others = {key: each for key, each in field.args.items() if not (is_paged and key == "first")}
        if kinds.needs_arguments(GraphQLField(field.type, others)):
            raise SettingError(
                _FIELDS, f"{owner.name}.{name} needs arguments; write the operation under `graphql_operations`"
            )
        if is_leaf_type(get_named_type(field.type)):
            return Pick(field)  # What a longer path names is inside a JSON scalar.
        arguments = f"(first: {self._page_size})" if is_paged else ""
        own_fields = all(self._find(field.type, key) for key in branch) and not branch.keys() & {"nodes", "edges"}
        if kinds.is_connection(field.type) and not (branch and own_fields):
            item = node_type(field.type)
            node = self._select(item, inner) if (inner := _from_node(branch)) else self._selector.select(item, PART)
            as_list = inner == branch
            return Pick(field, self._selector.connection(field.type, node, ["hasNextPage"]), arguments, as_list)
        inner_selection = self._select(field.type, branch) if branch else self._selector.select(field.type, PART)
        return Pick(field, inner_selection, arguments)

    def _has_all(self, kind: Any, tree: Tree) -> bool:
        holders = (kind, *kinds.members_of(kind, self._selector.schema))
        return all(snake_case(name) == "typename" or any(self._find(each, name) for each in holders) for name in tree)

    def _find(self, kind: Any, wanted: str) -> str | None:
        return key_for(kinds.fields_of(kind), wanted, self._terms)


def _from_node(tree: Tree) -> Tree:
    """Paths from a connection's item, whether or not they spell out `nodes` or `edges.node`."""
    own = ("nodes", "edges", "page_info", "total_count")
    bare = {name: branch for name, branch in tree.items() if snake_case(name) not in own}
    return {**bare, **tree.get("nodes", {}), **tree.get("edges", {}).get("node", {})}
