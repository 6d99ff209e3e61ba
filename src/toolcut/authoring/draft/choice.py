"""Choosing about ten operations for a goal, with the lookups that supply their ids."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from itertools import islice, zip_longest

from toolcut.authoring.draft.goal import Task, read_goal
from toolcut.authoring.draft.outline import Outline
from toolcut.catalog.search import Search
from toolcut.catalog.search.terms import generic_kind, stem, synonyms, terms_of
from toolcut.common.errors import ToolcutError
from toolcut.model.tool import IRREVERSIBLE, Tool

_EVERYDAY_PARTS = frozenset(map(stem, terms_of("comment label member item line file asset attachment status log job")))
_BASIC_KINDS = ("list", "get", "create", "update")
_CANDIDATES, _CLOSE_MATCHES, _MOST_LOOKUPS = 25, 5, 3

Resource = str | frozenset[str]
"""A kind of thing: the path of its collection, or where paths do not nest, the nouns of its operations."""


class Chooser:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._outlines = {tool: Outline(tool) for tool in search.tools if tool.operation}
        routes = (outline.route for outline in self._outlines.values())
        self._below = Counter(route[: item.start()] for route in routes for item in re.finditer("/{}", route))
        self._members: dict[Resource, list[Outline]] = {}
        for outline in self._outlines.values():
            self._members.setdefault(self._resource(outline), []).append(outline)

    def choose(self, goal: str | None, count: int) -> list[Tool]:
        """At most `count` tools, each beside its kin, and then a few lookups."""
        if not self._outlines:
            raise ToolcutError("no operation is left to draft from")
        if not goal and len(self._outlines) <= count:
            return list(self._outlines)
        plans = [self._plan(task) for task in read_goal(goal)] if goal else [(self._main_operations(), [])]
        needed, extra = ([plan[part] for plan in plans] for part in (0, 1))
        best = self._usable([*_in_turn(needed), *_in_turn(extra)], count)
        if not best:
            raise ToolcutError("no operation fits that goal; say it in the API's words, which `toolcut list` shows")
        chosen = sorted(best, key=[each.tool for first, rest in plans for each in (*first, *rest)].index)
        return [*chosen, *self._missing_lookups(chosen)]

    def strange_things(self, goal: str) -> list[str]:
        """The things in a goal that no path or method is named for, so that their tools are a guess."""
        nouns = {noun for outline in self._outlines.values() for noun in outline.nouns}
        things = dict.fromkeys(task.thing for task in read_goal(goal))
        return [thing for thing in things if nouns.isdisjoint(_alike(thing))]

    def _plan(self, task: Task) -> tuple[list[Outline], list[Outline]]:
        """The operations that a task needs, and those that would come in useful."""
        alike = _alike(task.thing)
        # A rare verb alone can win a search, as "send" does for an operation that sends something else.
        best = self._matches(f"{task.verb} a {task.thing}")[:_CLOSE_MATCHES]
        best.sort(key=lambda each: alike.isdisjoint(each.entry.title + each.entry.path))
        asked = best[:1] if task.is_specific else []
        resource = self._resource_named(task.thing)
        if resource is None:
            return asked, []
        family = self._family(resource)
        if generic_kind(task.verb):
            asked = self._step(task.verb, task.thing, resource, family) or asked
        steps = [outline for step in task.steps for outline in self._step(step, task.thing, resource, family)]
        useful = [each for each in family if each.reads or (task.is_open_ended and _is_gentle(each))]
        useful.sort(
            key=lambda each: (_EVERYDAY_PARTS.isdisjoint(each.entry.subjects) and each.kind != "act", _size(each))
        )
        return [*asked, *steps], useful

    def _resource(self, outline: Outline) -> Resource:
        return outline.collection if self._below[outline.collection] else outline.nouns

    def _importance(self, resource: Resource) -> float:
        """A main resource has many operations, on itself and below it."""
        return math.log(1 + len(self._members[resource]) + (self._below[resource] if isinstance(resource, str) else 0))

    def _resource_named(self, thing: str) -> Resource | None:
        roots = set(map(stem, terms_of(thing)))
        alike = {other for root in roots for other in synonyms(root)}
        weights: dict[Resource, float] = {}
        for rank, hit in enumerate(self._matches(f"the {thing}")):
            named = set(map(stem, terms_of(" ".join(hit.thing)))) if hit.has_path else hit.nouns
            resource = self._resource(hit)
            weight = _name_fit(named, roots, alike) * self._importance(resource) / (6 + rank)
            weights[resource] = max(weight, weights.get(resource, 0))
        return max(weights, key=weights.__getitem__, default=None)

    def _family(self, resource: Resource) -> list[Outline]:
        """The operations on a resource and on its parts."""
        if isinstance(resource, frozenset):
            return [each for each in self._outlines.values() if resource <= each.nouns]
        return [each for each in self._outlines.values() if f"{each.route}/".startswith(f"{resource}/")]

    def _step(self, step: str, thing: str, resource: Resource, family: list[Outline]) -> list[Outline]:
        """The operation for one step, if the API has it."""
        verb, _, part = step.partition(" ")
        kind, found = generic_kind(verb), self._matches(f"{verb} {thing} {part}")
        if verb == "search":
            roots = set(map(stem, terms_of(thing)))
            return [each for each in found if each.verb == verb and (each in family or roots & each.nouns)][:1]
        if part:
            root = stem(terms_of(part)[0])
            return [each for each in found if each in family and each.kind == kind and root in each.entry.subjects][:1]
        if not kind:
            return [each for each in found if each in family and each.verb == verb][:1]
        return self._basic_step(kind, resource, found)

    def _basic_step(self, kind: str, resource: Resource, found: list[Outline]) -> list[Outline]:
        """The operation that lists, gets, creates, updates or deletes the resource itself."""
        own = sorted(
            (each for each in self._members[resource] if each.kind == kind and each.verb != "search"), key=_size
        )
        # Things are often listed and created under their owner, away from their own path.
        things = {tuple(terms_of(" ".join(each.thing))) for each in self._members[resource]}
        return (own or [each for each in found if each.kind == kind and terms_of(" ".join(each.thing)) in things])[:1]

    def _matches(self, query: str) -> list[Outline]:
        found = self._search.find(query, _CANDIDATES, with_lookups=False)
        return [self._outlines[tool] for tool in found if tool in self._outlines]

    def _main_operations(self) -> list[Outline]:
        """With no goal: the basic operations of the things that the API has most to say about, then the rest."""
        basic = {
            resource: [min(found, key=_size) for kind in _BASIC_KINDS if (found := [o for o in own if o.kind == kind])]
            for resource, own in self._members.items()
        }
        ranked = sorted(basic, key=lambda resource: -len(basic[resource]) * self._importance(resource))
        rest = sorted(self._outlines.values(), key=lambda each: (not _is_gentle(each), _size(each)))
        return [*(each for resource in ranked for each in basic[resource] if _is_gentle(each)), *rest]

    def _usable(self, outlines: Iterable[Outline], count: int) -> list[Tool]:
        return list(islice(filter(self._search.is_usable, dict.fromkeys(each.tool for each in outlines)), count))

    def _missing_lookups(self, chosen: list[Tool]) -> list[Tool]:
        """For each id that no chosen tool finds, its best lookup; first those that most tools need."""
        needs = [finders for tool in chosen for finders in self._search.finders(tool)]
        wanted = Counter(finders[0] for finders in needs if finders and not set(finders) & set(chosen))
        return [tool for tool, _ in wanted.most_common(_MOST_LOOKUPS)]


def _name_fit(named: AbstractSet[str], roots: set[str], synonymous: set[str]) -> float:
    """How well the stems of a resource's name fit those of the thing that a goal asks for."""
    if named <= roots:
        return 3
    return 2 if named & roots or named <= synonymous else 0.5


def _alike(thing: str) -> set[str]:
    return {other for root in map(stem, terms_of(thing)) for other in (root, *synonyms(root))}


def _in_turn(plans: Sequence[list[Outline]]) -> list[Outline]:
    return [each for row in zip_longest(*map(dict.fromkeys, plans)) for each in row if each]


def _is_gentle(outline: Outline) -> bool:
    """What destroys is drafted only when the goal asks for it."""
    return outline.kind != "delete" and outline.tool.level < IRREVERSIBLE


def _size(outline: Outline) -> tuple[int, int, int]:
    return outline.entry.depth, len(outline.nouns), len(outline.tool.name)
