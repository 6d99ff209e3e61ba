"""Comparing two sides' schemas to any depth.

Each pair of schemas is compared once, as a node of a graph, so recursion ends and shared schemas cost nothing more.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from toolcut.authoring.diff.constraints import Difference, enum_differences, input_differences
from toolcut.authoring.diff.shapes import Shapes
from toolcut.common import jsontext
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.resolve import allows, is_marked, resolve

_RULES = ("not", "if", "then", "else", "allOf", "contains", "propertyNames", "dependentRequired", "dependentSchemas")
_PRINT_DEPTH = 6


@dataclass(eq=False)
class _Pair:
    old: Schema
    new: Schema
    differences: list[Difference] = field(default_factory=list)
    children: list[tuple[str, "_Pair"]] = field(default_factory=list)
    parents: list["_Pair"] = field(default_factory=list)
    is_changed: bool = False
    """Whether this pair or any below it differs."""


class Comparison:
    """Compares inputs, which break when they narrow, or replies, which break when they lose or retype a field."""

    def __init__(self, old: Definitions, new: Definitions, *, of_inputs: bool) -> None:
        self._old, self._new = Shapes(old), Shapes(new)
        self._of_inputs = of_inputs
        self._pairs: dict[tuple[bytes, bytes], _Pair] = {}
        self._pending: list[_Pair] = []

    def differences(self, old: Schema, new: Schema) -> Iterator[Difference]:
        """Nearest first, each with its whole path as `step`. A shared object's change is told at its nearest use."""
        root = self._pair(old, new)
        self._explore()
        queue, seen = deque([("", root)] if root.is_changed else []), {root}
        while queue:
            path, pair = queue.popleft()
            yield from (each._replace(step=path + each.step) for each in dict.fromkeys(pair.differences))
            for step, child in pair.children:
                # Two fields that changed alike share a pair, and each is worth telling.
                if child.is_changed and (child not in seen or not child.children):
                    seen.add(child)
                    queue.append((path + step, child))

    def _pair(self, old: Schema, new: Schema) -> _Pair:
        key = jsontext.encode(old), jsontext.encode(new)
        if key not in self._pairs:
            self._pairs[key] = _Pair(old, new)
            if key[0] != key[1] or b'"$ref"' in key[0]:
                self._pending.append(self._pairs[key])
        return self._pairs[key]

    def _explore(self) -> None:
        changed = []
        while self._pending:
            pair = self._pending.pop()
            pair.differences += self._compare(pair)
            if pair.differences or any(child.is_changed for _, child in pair.children):
                changed.append(pair)
        for pair in changed:
            if not pair.is_changed:
                pair.is_changed = True
                changed += pair.parents

    def _link(self, pair: _Pair, step: str, old: Schema, new: Schema) -> None:
        child = self._pair(old, new)
        pair.children.append((step, child))
        child.parents.append(pair)

    def _compare(self, pair: _Pair) -> Iterator[Difference]:
        before, after = self._old.forms(pair.old), self._new.forms(pair.new)
        yield from self._type_differences(before, after)
        matched: list[Schema] = []
        for old in before:
            fitting = [new for new in after if _overlap(old.get("type"), new.get("type"))]
            if not fitting:
                continue
            new = self._likest(old, fitting)
            if (len(before) > 1 or len(after) > 1) and (tag := self._lost_tag(old, new, before, after)):
                yield Difference("variant-removed", f"the variant with {tag} is gone", self._of_inputs)
                continue
            matched.append(new)
            yield from self._form_differences(pair, old, new)
        if self._has_new_variant(after, matched):
            yield Difference("variant-added", "it has a new variant", False)
        texts = [
            resolve(s, side.definitions).get("description")
            for s, side in ((pair.old, self._old), (pair.new, self._new))
        ]
        if self._of_inputs and texts[0] != texts[1]:
            yield Difference("description-changed", "its description changed", False)

    def _has_new_variant(self, after: list[Schema], matched: list[Schema]) -> bool:
        """A new type is told as such, and a union may repeat a variant."""
        taken, types = set(map(id, matched)), {form.get("type") for form in matched}
        others = [form for form in after if id(form) not in taken and form.get("type") in types]
        known = {self._new.fingerprint(form, _PRINT_DEPTH) for form in matched} if others else set()
        return any(self._new.fingerprint(form, _PRINT_DEPTH) not in known for form in others)

    def _type_differences(self, before: list[Schema], after: list[Schema]) -> Iterator[Difference]:
        old, new = _types(before), _types(after)
        if old == new:
            return
        message = f"its type was {' or '.join(old) or 'any'} and is {' or '.join(new) or 'any'}"
        if self._of_inputs:
            is_breaking = not _within(old, new)
            yield Difference("type-narrowed" if is_breaking else "type-widened", message, is_breaking)
        else:
            # A model reads a null as it reads a missing field.
            is_breaking = not _within([kind for kind in new if kind != "null"] or new, old)
            yield Difference("field-retyped" if is_breaking else "field-changed", message, is_breaking)

    def _likest(self, old: Schema, fitting: list[Schema]) -> Schema:
        if len(fitting) == 1:
            return fitting[0]
        if old in fitting:
            return fitting[fitting.index(old)]
        tags, names = self._old.tags(old).items(), old.get("properties", {}).keys()

        def likeness(new: Schema) -> tuple[object, ...]:
            others = new.get("properties", {}).keys()
            shared = len(names & others) / max(len(names | others), 1)
            return len(tags & self._new.tags(new).items()), shared, old.get("type") == new.get("type")

        scores = list(map(likeness, fitting))
        highest = max(scores)
        best = [new for new, score in zip(fitting, scores, strict=True) if score == highest]
        for depth in range(1, _PRINT_DEPTH + 1):
            if len(best) > 1:
                wanted = self._old.fingerprint(old, depth)
                best = [new for new in best if self._new.fingerprint(new, depth) == wanted] or best
        # Of scalars, a wider variant may have taken this one's place.
        return next((new for new in best if not any(d.breaking for d in input_differences(old, new))), best[0])

    def _lost_tag(self, old: Schema, new: Schema, before: list[Schema], after: list[Schema]) -> str | None:
        if max(sum("properties" in form for form in forms) for forms in (before, after)) < 2:
            return None
        others = self._new.tags(new)
        return next((f"{n} {value}" for n, value in self._old.tags(old).items() if others.get(n, value) != value), None)

    def _form_differences(self, pair: _Pair, old: Schema, new: Schema) -> Iterator[Difference]:
        if self._of_inputs:
            yield from input_differences(old, new)
            yield from self._rule_differences(old, new)
        else:
            yield from enum_differences(old, new, narrowing_breaks=False)
        if old.get("type") in ("array", None) and ("items" in old or "items" in new):
            self._link(pair, "[]", old.get("items", {}), new.get("items", {}))
        positions = [form.get("prefixItems", []) for form in (old, new)]
        for index in range(max(map(len, positions))):
            self._link(pair, f"[{index}]", *(each[index] if index < len(each) else {} for each in positions))
        if old.get("type") in ("object", None):
            yield from self._property_differences(pair, old, new)
            yield from self._extra_differences(pair, old, new)

    def _rule_differences(self, old: Schema, new: Schema) -> Iterator[Difference]:
        """Whether one condition implies another cannot be told in general, so any new or changed one breaks."""
        for key in _RULES:
            if key in old and key not in new:
                yield Difference("constraint-loosened", f"its `{key}` rule is gone", False)
            elif key in new and (
                key not in old or self._rule_print(self._old, old, key) != self._rule_print(self._new, new, key)
            ):
                yield Difference("constraint-tightened", f"its `{key}` rule is new or changed", True)

    @staticmethod
    def _rule_print(side: Shapes, form: Schema, key: str) -> object:
        if key == "dependentRequired":
            return {name: set(needed) for name, needed in form[key].items()}
        if key == "allOf":
            return {side.fingerprint(member, _PRINT_DEPTH) for member in form[key]}
        return side.fingerprint({key: form[key]}, _PRINT_DEPTH)

    def _property_differences(self, pair: _Pair, old: Schema, new: Schema) -> Iterator[Difference]:
        before, after = self._properties(old, self._old), self._properties(new, self._new)
        noun = "argument" if self._of_inputs else "field"
        for name in sorted(before.keys() | after.keys()):
            step = f".{name}"
            was_required, is_required = name in old.get("required", ()), name in new.get("required", ())
            if name not in after:
                yield Difference(f"{noun}-removed", "it is gone", True, step)
            elif name not in before:
                yield added(noun, is_required and self._of_inputs, step)
            else:
                self._link(pair, step, before[name], after[name])
                if self._of_inputs and was_required != is_required:
                    yield requirement(is_required, step)
                elif was_required and not is_required:
                    yield Difference("field-changed", "it may now be missing", False, step)

    def _properties(self, form: Schema, side: Shapes) -> dict[str, Schema]:
        unsent = "readOnly" if self._of_inputs else "writeOnly"
        declared = {name: {} for name in form.get("required", ()) if self._of_inputs} | form.get("properties", {})
        return {name: child for name, child in declared.items() if not is_marked(child, unsent, side.definitions)}

    def _extra_differences(self, pair: _Pair, old: Schema, new: Schema) -> Iterator[Difference]:
        before, after = old.get("additionalProperties", {}), new.get("additionalProperties", {})
        if before is not False and after is not False:
            self._link(pair, ".*", before, after)
        elif self._of_inputs and before is not after:
            kind, now = ("constraint-tightened", "refuses") if after is False else ("constraint-loosened", "takes")
            yield Difference(kind, f"it now {now} undeclared keys", after is False)
        patterns = [form.get("patternProperties", {}) for form in (old, new)]
        for pattern in sorted(patterns[0].keys() | patterns[1].keys()):
            self._link(pair, f"./{pattern}/", patterns[0].get(pattern, {}), patterns[1].get(pattern, {}))


def added(noun: str, is_required: bool, step: str = "") -> Difference:
    if is_required:
        return Difference("required-argument", "it is new and required", True, step)
    return Difference(f"{noun}-added", "it is new", False, step)


def requirement(is_required: bool, step: str = "") -> Difference:
    if is_required:
        return Difference("required-argument", "it is now required", True, step)
    return Difference("optional-argument", "it is now optional", False, step)


def _types(forms: list[Schema]) -> list[str]:
    """Empty means any."""
    return sorted({form["type"] for form in forms}) if all("type" in form for form in forms) else []


def _within(narrow: list[str], wide: list[str]) -> bool:
    return not wide or (bool(narrow) and all(allows(wide, kind) for kind in narrow))


def _overlap(old: str | None, new: str | None) -> bool:
    return old is None or new is None or old == new or {old, new} == {"integer", "number"}
