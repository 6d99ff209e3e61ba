"""How well what a tool does serves a request, apart from the words that they share."""

from collections.abc import Container
from typing import get_args

from toolcut.catalog.search.entries import Entry
from toolcut.catalog.search.query import Clause
from toolcut.catalog.search.terms import generic_kind, specific_kinds, stem
from toolcut.conventions.search_words import ME, SEARCHING, Kind
from toolcut.model.tool import READ

# What a kind of tool counts for, beside 1 for the kind asked for.
_NEAR_KIND, _OTHER_KIND, _OPPOSITE_KIND, _UNASKED_WRITE, _READ_OF_A_NAME = 0.8, 0.6, 0.35, 0.85, 0.7
# What a variant counts for, and what the very thing that was asked for does.
_UNASKED_SEARCH, _UNASKED_CALLER, _UNASKED_VERB, _ONE_FOR_MANY, _MANY_FOR_ONE = 0.65, 0.7, 0.8, 0.7, 0.85
_GATED_READ, _MAKES_THE_HOLDER = 0.8, 0.5
_SAME_VERB, _SAME_RESOURCE = 1.25, 1.2
_READS = frozenset({"get", "list"})
_NEAR = {("get", "list"), ("list", "get"), ("create", "act"), ("act", "create"), ("update", "act"), ("act", "update")}


def rate_kinds(clause: Clause) -> dict[Kind, float]:
    """From 0 to 1 for each kind of tool."""
    return {kind: _rate_kind(clause, kind) for kind in get_args(Kind)}


def rate_variant(clause: Clause, entry: Entry, said: Container[str]) -> float:
    """A factor that lifts the plain operation above those that differ from it unasked. `said` has stems."""
    rate = 1.0
    if entry.is_search and clause.verb == "list" and SEARCHING.isdisjoint(clause.weights):
        rate *= _UNASKED_SEARCH
    # Of a GET and a POST that read the same, only the GET runs unasked.
    if entry.kind in _READS and entry.tool.level != READ and _READS.issuperset(clause.kinds):
        rate *= _GATED_READ
    if entry.is_about_caller and ME not in clause.weights:
        rate *= _UNASKED_CALLER
    if clause.kinds == ("list",) and entry.kind == "get" and entry.ends_in_id:
        rate *= _ONE_FOR_MANY
    if clause.is_about_one and clause.kinds in (("get",), ("update",), ("delete",)) and entry.ends_in_plural:
        rate *= _MANY_FOR_ONE
    if entry.kind in clause.kinds and entry.resource == set(map(stem, clause.focus)):
        rate *= _SAME_RESOURCE
    if _makes_the_holder(clause, entry):
        rate *= _MAKES_THE_HOLDER
    return rate * _rate_own_verb(clause, entry, said)


def _makes_the_holder(clause: Clause, entry: Entry) -> bool:
    """Whether it creates what the request adds something to: "add a tag to a host" asks for no new host."""
    if clause.verb != "add" or entry.kind != "create" or entry.verb == "add" or not entry.resource:
        return False
    return entry.resource <= set(map(stem, clause.weights)) - set(map(stem, clause.focus))


def _rate_own_verb(clause: Clause, entry: Entry, said: Container[str]) -> float:
    """A factor for a write that has a verb of its own, such as `archive`."""
    if entry.kind in _READS or generic_kind(entry.verb):
        return 1.0
    if entry.verb == clause.verb and clause.is_about_one:
        return _SAME_VERB
    if generic_kind(clause.verb) and specific_kinds(entry.verb) and stem(entry.verb) not in said:
        return _UNASKED_VERB
    return 1.0


def _rate_kind(clause: Clause, kind: Kind) -> float:
    """With no verb to go by, a read is the safer guess."""
    wanted = clause.kinds
    if not wanted:
        return 1.0 if kind in _READS else _UNASKED_WRITE
    if kind in wanted:
        return 1.0
    if clause.may_be_a_name and kind in _READS:
        return _READ_OF_A_NAME
    if any((each, kind) in _NEAR for each in wanted):
        return _NEAR_KIND
    is_opposite = kind == "delete" or all((each in _READS) != (kind in _READS) for each in wanted)
    return _OPPOSITE_KIND if is_opposite else _OTHER_KIND
