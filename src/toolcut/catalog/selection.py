"""Which operations the settings select. A name that matches nothing is an error, since it is a typo or drift."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from toolcut.catalog.names import name_operations
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.model.operation import Operation
from toolcut.model.settings import Filter


@lru_cache(maxsize=1024)
def glob(pattern: str) -> Callable[[str], object]:
    """Only `*` and `?` are special, because routes hold brackets."""
    return re.compile(re.escape(" ".join(pattern.split())).replace(r"\*", ".*").replace(r"\?", ".")).fullmatch


def is_retired(operation: Operation) -> bool:
    return operation.deprecated or operation.extensions.get("x-internal") is True


class Operations:
    """An API's operations, found the ways that toolcut.yaml names them."""

    def __init__(self, operations: Sequence[Operation]) -> None:
        self.all = operations

    def named(self, name: str, path: KeyPath) -> Operation:
        """The one operation with this id or route."""
        method, _, rest = " ".join(name.split()).partition(" ")
        found = self._by_name.get(f"{method} {rest}".strip()) or self._by_name.get(f"{method.upper()} {rest}", [])
        if not found:
            raise SettingError(path, f"unknown operation '{name}'.{self._hint(name)}")
        if len(found) > 1:
            routes = ", ".join(operation.route for operation in found)
            raise SettingError(path, f"'{name}' is the id of several operations; name one by its route: {routes}")
        return found[0]

    def matching(self, pattern: str, path: KeyPath) -> list[Operation]:
        matches = glob(pattern)
        found = [each for each in self.all if matches(each.route) or (each.id and matches(each.id))]
        if not found:
            raise SettingError(path, f"'{pattern}' matches no operation.{self._hint(pattern)}")
        return found

    def by_globs(self, chosen: Filter, key: str) -> set[Operation]:
        return {
            operation
            for index, pattern in enumerate(chosen.operations)
            for operation in self.matching(pattern, (key, "operations", index))
        }

    def tagged(self, tags: list[str], path: KeyPath) -> set[Operation]:
        return self._having(tags, lambda operation: operation.tags, path, "tag")

    def included(self, chosen: Filter) -> set[Operation]:
        """Those that meet every key given. A filter with no key selects nothing."""
        groups = self._groups(chosen, "include")
        return set.intersection(*groups) if groups else set()

    def excluded(self, chosen: Filter) -> set[Operation]:
        """Those that meet any key given."""
        return set().union(*self._groups(chosen, "exclude"))

    def _hint(self, name: str) -> str:
        """People write the tool's name, which `toolcut list` showed them, where its operation belongs."""
        names = name_operations(self.all)
        meant = next((each.id or each.route for each in self.all if names[each.route] == name), None)
        return f" That is a tool's name; its operation is '{meant}'." if meant else did_you_mean(name, self._by_name)

    def _groups(self, chosen: Filter, key: str) -> list[set[Operation]]:
        groups = [self.by_globs(chosen, key)] if chosen.operations else []
        if chosen.tags:
            groups.append(self.tagged(chosen.tags, (key, "tags")))
        if chosen.methods:
            groups.append(self._having(chosen.methods, lambda each: [each.method], (key, "methods"), "method"))
        if chosen.read_only:
            # For `include` the catalog decides, because a level in the settings can make a POST a read.
            groups.append({operation for operation in self.all if operation.read_only or key == "include"})
        return groups

    def _having(
        self, wanted: list[str], values_of: Callable[[Operation], Iterable[str]], path: KeyPath, kind: str
    ) -> set[Operation]:
        known = {value for operation in self.all for value in values_of(operation)}
        known |= {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"} if kind == "method" else set()
        folded = [value.strip().casefold() for value in wanted]
        for index, value in enumerate(folded):
            if value not in map(str.casefold, known):
                raise SettingError((*path, index), f"unknown {kind} '{wanted[index]}'.{did_you_mean(value, known)}")
        return {each for each in self.all if any(value.casefold() in folded for value in values_of(each))}

    @cached_property
    def _by_name(self) -> dict[str, list[Operation]]:
        found: dict[str, list[Operation]] = {}
        for operation in self.all:
            # gRPC users know a method by its path too: `package.Service/Method`.
            by_path = operation.path.lstrip("/") if operation.protocol == "grpc" else None
            for name in {operation.route, operation.id or operation.route, by_path or operation.route}:
                found.setdefault(name, []).append(operation)
        return found
