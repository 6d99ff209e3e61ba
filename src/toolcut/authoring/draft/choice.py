"""Choosing about ten operations for a goal, with the lookups that supply their ids."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolcut.authoring.draft.goal import Task, read_goal
from toolcut.authoring.draft.matching import Matcher
from toolcut.authoring.draft.outline import Outline
from toolcut.catalog.search import Search
from toolcut.catalog.search.terms import generic_kind, stem, synonyms, terms_of
from toolcut.common.casing import singular, split_words
from toolcut.common.errors import ToolcutError
from toolcut.conventions.verbs import SEARCH_VERBS
from toolcut.model.tool import IRREVERSIBLE, Tool

_EVERYDAY_PARTS = frozenset(map(stem, terms_of("comment label member item line file asset attachment status log job")))
_BASIC_KINDS = ("list", "get", "create", "update")
_CANDIDATES, _MOST_LOOKUPS = 25, 3

Resource = str | frozenset[str]
"""A kind of thing: the path of its collection, or where paths do not nest, the nouns of its operations."""


class Choice(Struct, frozen=True):
    tools: list[Tool]
    tasks: dict[str, list[Task]] = {}
    """By route, the tasks of the goal that an operation was chosen for."""
    gaps: list[str] = []
    """A sentence for each part of the goal that the tools do not cover."""


class _Plan(NamedTuple):
    """The operations for one task, in the order in which they get a place."""

    asked: list[Outline]
    helping: list[Outline]
    useful: list[Outline]


class Chooser:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._outlines = {tool: Outline(tool) for tool in search.tools if tool.operation}
        routes = (outline.route for outline in self._outlines.values())
        self._below = Counter(route[: item.start()] for route in routes for item in re.finditer("/{}", route))
        self._members: dict[Resource, list[Outline]] = {}
        for outline in self._outlines.values():
            self._members.setdefault(self._resource(outline), []).append(outline)

    def choose(self, goal: str | None, count: int) -> Choice:
        """At most `count` tools, each beside its kin, and then a few lookups."""
        if not self._outlines:
            raise ToolcutError("no operation is left to draft from")
        if not goal:
            fits = len(self._outlines) <= count
            chosen = list(self._outlines) if fits else self._usable(self._main_operations(), count)
            return Choice([*chosen, *self._missing_lookups(chosen)])
        tasks = read_goal(goal, self._matcher.vocabulary)
        plans = [self._plan(task, tasks) for task in tasks]
        ranked = [_in_turn([getattr(plan, part) for plan in plans]) for part in _Plan._fields]
        best = self._usable(chain(*ranked), count)
        gaps = [gap for task, plan in zip(tasks, plans, strict=True) if (gap := self._gap(task, tasks, plan, best))]
        if not best:
            advice = "say it in the API's words, which `toolcut list` shows"
            raise ToolcutError(" ".join([f"no operation fits that goal; {advice}.", *gaps]))
        chosen = sorted(best, key=[each.tool for plan in plans for each in chain(*plan)].index)
        asked: dict[str, list[Task]] = {}
        for task, plan in zip(tasks, plans, strict=True):
            if task.is_specific and plan.asked and not self._matcher.is_guess(task, plan.asked[0]):
                asked.setdefault(plan.asked[0].operation.route, []).append(task)
        return Choice([*chosen, *self._missing_lookups(chosen)], asked, list(dict.fromkeys(gaps)))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._outlines.values())

    def _gap(self, task: Task, goal: list[Task], plan: _Plan, drafted: list[Tool]) -> str | None:
        """A sentence, if the draft does not do what this part of the goal says."""
        # In `list and close issues`, each task has only one of the verbs.
        said = task.text if task.text.startswith(task.verb[:3]) or not task.is_specific else f"{task.verb} {task.thing}"
        if plan.asked and not any(each.tool in drafted for each in plan.asked):
            return f"No room was left for '{said}'; raise --count."
        if plan.asked and task.is_specific and self._matcher.is_guess(task, plan.asked[0]):
            return f"No operation says that it can '{said}'. Check the nearest, {plan.asked[0].operation.route}."
        if plan.asked:
            return None
        if task.is_specific and (bulk := self._matcher.best(task, goal, allows_bulk=True)):
            route = bulk[0].operation.route
            return f"Only a bulk write fits '{said}'. To have it, run: toolcut add {shlex.quote(route)}"
        return f"Nothing was found for '{said}'. Look for it with `toolcut search`, and add it with `toolcut add`."

    def _plan(self, task: Task, goal: list[Task]) -> _Plan:
        if task.is_specific:
            return self._specific_plan(task, goal)
        steps = self._matcher.named_for(task, goal) if task.is_watching else []
        # `declined transactions` may be a list of their own.
        steps += self._matcher.best(replace(task, verb="list"), goal)[:1] if task.states else []
        resource = self._resource_named(task.thing)
        if resource is None:
            return _Plan(steps, [], [])
        family = self._family(resource)
        for step in task.steps:
            found = self._step(step, task.thing, resource, family)
            # A thing's operations may lie on several paths, such as those of two versions.
            steps += found or (self._elsewhere(replace(task, verb=step), goal) if step in _BASIC_KINDS else [])
        useful = [each for each in family if (each.reads or task.is_open_ended) and _is_gentle(each)]
        return _Plan([each for each in steps if _is_gentle(each)], [], sorted(useful, key=_usefulness))

    def _elsewhere(self, task: Task, goal: list[Task]) -> list[Outline]:
        found = self._matcher.best(task, goal)[:1]
        return [each for each in found if each.kind == task.verb and singular(each.thing[-1]) in task.thing.split()]

    def _specific_plan(self, task: Task, goal: list[Task]) -> _Plan:
        task, found = self._best_reading(task, goal)
        # The reads that belong to the chosen operation, since other things may go by the same word.
        around = [*goal, *(Task("", " ".join(split_words(each.route))) for each in found[:1])]
        reads = [each for verb in ("list", "get") for each in self._matcher.best(replace(task, verb=verb), around)[:1]]
        if not task.only_reads:
            return _Plan(found[:1], [*found[1:], *filter(_is_gentle, reads)], [])
        searches = self._matcher.best_search(task, goal) if task.verb in SEARCH_VERBS else []
        family = [each for first in (*reads, *found)[:1] for each in self._family(self._resource(first)) if each.reads]
        helping, useful = [*searches, *reads, *found[1:]], sorted(family, key=_usefulness)
        return _Plan(found[:1], list(filter(_is_gentle, helping)), list(filter(_is_gentle, useful)))

    def _best_reading(self, task: Task, goal: list[Task]) -> tuple[Task, list[Outline]]:
        """The task with the first of its possible things that an operation surely fits, and what fits it."""
        readings = [replace(task, thing=thing) for thing in (task.thing, *task.other_things)]
        fitting = [(each, found) for each in readings if (found := self._matcher.best(each, goal))]
        sure = [(each, found) for each, found in fitting if not self._matcher.is_guess(each, found[0])]
        return (sure or fitting or [(task, [])])[0]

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
        is_named = any(not _alike(thing).isdisjoint(each.nouns) for each in self._outlines.values())
        return max(weights, key=weights.__getitem__, default=None) if is_named else None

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
        rest = sorted(self._outlines.values(), key=_size)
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
    """What destroys, or changes many things at once, is drafted only when the goal asks for it."""
    is_wide = outline.is_bulk or outline.changes_a_collection
    return not outline.deletes and not is_wide and outline.tool.level < IRREVERSIBLE


def _usefulness(outline: Outline) -> tuple[bool, tuple[bool, int, int, int]]:
    return _EVERYDAY_PARTS.isdisjoint(outline.entry.subjects) and outline.kind != "act", _size(outline)


def _size(outline: Outline) -> tuple[bool, int, int, int]:
    """Smallest is the plainest operation on one thing."""
    return not _is_gentle(outline), outline.entry.depth, len(outline.nouns), len(outline.tool.name)
