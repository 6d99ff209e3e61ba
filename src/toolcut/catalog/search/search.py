"""Finding tools by what they are for. It needs no model, and knows English but no particular API."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from toolcut.catalog.lookups import Lookups
from toolcut.catalog.search.index import Index
from toolcut.catalog.search.query import Clause, Query, read_query
from toolcut.catalog.search.shapes import gives_list
from toolcut.catalog.search.terms import generic_kind, stem
from toolcut.common.casing import split_words
from toolcut.common.errors import nearest
from toolcut.model.tool import READ, Tool

# The share of a hit's score that its lookups earn: most when the query names a thing, least when it gives ids.
_FOR_NAMES, _FOR_PLAIN, _FOR_IDS, _FOR_EACH_LATER = 0.85, 0.6, 0.3, 0.9
_LEADING = 3
"""This many matches get their lookups, and are never displaced by one."""
_CLOSE = 0.8
"""The share of the best score from which a hit may well be the one that is meant."""
_WORTH_NAMING = 0.4
"""Below this share, a hit is meant so seldom that its name costs more tokens than it saves."""
_HARDEST_TO_GUESS_FIRST = ("act", "update", "create", "delete", "list", "get")
_MOST_GUESSED = 2


class Hits(NamedTuple):
    """What a search found for a model. Each list is best first."""

    close: list[Tool]
    others: list[Tool]


class Search:
    """An index of `tools`. `is_usable` is asked only about those that are about to be returned."""

    def __init__(self, tools: Sequence[Tool], is_usable: Callable[[Tool], bool]) -> None:
        self.tools = tools
        self.is_usable = is_usable
        self._by_name = {tool.name: tool for tool in tools}
        self._index = Index(tools)
        self._lookups = {api: Lookups(t for t in tools if t.api == api) for api in {tool.api for tool in tools}}

    def find(self, query: str, limit: int, *, with_lookups: bool = True) -> list[Tool]:
        """The best tools first. The lookups that the best ones need come before weak matches."""
        parsed = read_query(query, self._index.knows)
        scores = self._matches(parsed, limit)
        if named := self._by_name.get(query.strip()):
            scores[named] = 2.0
        ranked = self._best(scores, limit)
        if not with_lookups:
            return ranked
        share = _lookup_share(parsed)
        for tool in ranked[: _LEADING + len(parsed.clauses) - 1]:
            for position, supplier in enumerate(self.suppliers(tool)):
                earned = scores[tool] * share * _FOR_EACH_LATER**position
                scores[supplier] = max(scores.get(supplier, 0.0), earned)
        return list(dict.fromkeys([*ranked[:_LEADING], *self._best(scores, limit)]))[:limit]

    def find_for_model(self, query: str, limit: int) -> Hits:
        """As `find`, with a lookup only where the query names a thing whose id the best hit needs."""
        if named := self._by_name.get(query.strip()):
            return Hits([named] if self.is_usable(named) else [], [])
        parsed = read_query(query, self._index.knows)
        scores = self._matches(parsed, limit)
        ranked = self._best(scores, limit)
        if not ranked:
            return Hits([], [])
        best, clause = ranked[0], parsed.clauses[0]
        lister = self._find_lister(best, clause)
        if lister and not clause.kinds and self._is_all_about(lister, clause):
            best = lister  # For a bare noun, its list tells the most.
        needs_lookup = parsed.gives_names and not parsed.gives_ids
        close = [best, *(self.suppliers(best)[:1] if needs_lookup else [])]
        others = _near_best(ranked, scores, _WORTH_NAMING)
        if len(parsed.clauses) > 1 or not self._is_all_about(best, clause):
            close += _near_best(ranked, scores, _CLOSE)
        elif clause.kinds:
            # Beside a sure hit, only its rivals are worth naming.
            others = [tool for tool in others if self._index.entry_of[tool].kind in clause.kinds]
        else:
            # After a bare noun, the other names are what can be done with it.
            others.sort(key=lambda tool: _HARDEST_TO_GUESS_FIRST.index(self._index.entry_of[tool].kind))
        others = [tool for tool in dict.fromkeys([lister, *others]) if tool and tool not in close]
        return Hits(list(dict.fromkeys(close)), others)

    def find_by_guess(self, name: str) -> list[Tool]:
        """The tools that a wrongly guessed name may stand for."""
        spelled = self._by_name.get(nearest(name[:100], self._by_name) or "")
        parsed = read_query(" ".join(split_words(name)), self._index.knows)
        scores = self._matches(parsed, _MOST_GUESSED)
        found = _near_best(self._best(scores, _MOST_GUESSED), scores, _CLOSE)
        return list(dict.fromkeys([*found[:1], *([spelled] if spelled and self.is_usable(spelled) else found[1:])]))

    def suppliers(self, tool: Tool) -> list[Tool]:
        return list(filter(self.is_usable, self._lookups[tool.api].suppliers(tool)))

    def finders(self, tool: Tool) -> list[list[Tool]]:
        """The suppliers of each id that `tool` takes, best first."""
        return [list(filter(self.is_usable, found)) for found in self._lookups[tool.api].finders(tool)]

    def _find_lister(self, tool: Tool, clause: Clause) -> Tool | None:
        """The tool that lists what `tool` acts on, if the clause names that."""
        if tool.level == READ and gives_list(tool):
            return None
        said = set(map(stem, clause.weights))
        for each in self._list_candidates(tool, clause):
            resource = self._index.entry_of[each].resource
            if resource and resource <= said and each is not tool and self.is_usable(each) and gives_list(each):
                return each
        return None

    def _list_candidates(self, tool: Tool, clause: Clause) -> Iterator[Tool]:
        """The reads that may list a tool's subject: its neighbours by path, and then those on a resource so named."""
        yield from self._lookups[tool.api].readers(tool)
        yield from (found[0] for found in self.finders(tool) if found)
        resource = self._index.entry_of[tool].resource
        for _, entry in self._index.rank(replace(clause, kinds=("list",), verb="list"), _LEADING):
            if entry.resource == resource and entry.tool.api == tool.api and entry.tool.level == READ:
                yield entry.tool

    def _is_all_about(self, tool: Tool, clause: Clause) -> bool:
        """Whether the clause names the tool's resource and nothing else, and asks for its kind."""
        entry = self._index.entry_of[tool]
        nouns = {stem(term) for term in clause.weights if not generic_kind(term)}
        return nouns == entry.resource and entry.kind in (clause.kinds or ("list",))

    def _matches(self, parsed: Query, limit: int) -> dict[Tool, float]:
        """Scores up to 1. Each clause's best match gets 1, so that no part of a query crowds out another."""
        scores: dict[Tool, float] = {}
        for clause in parsed.clauses:
            hits = self._index.rank(clause, 2 * limit)
            for score, entry in hits:
                scores[entry.tool] = max(scores.get(entry.tool, 0.0), score / hits[0][0])
        return scores

    def _best(self, scores: dict[Tool, float], limit: int) -> list[Tool]:
        found: list[Tool] = []
        for tool in sorted(scores, key=scores.__getitem__, reverse=True):
            if len(found) < limit and self.is_usable(tool):
                found.append(tool)
        return found


def _near_best(ranked: list[Tool], scores: dict[Tool, float], share: float) -> list[Tool]:
    return [tool for tool in ranked if scores[tool] >= scores[ranked[0]] * share]


def _lookup_share(query: Query) -> float:
    if query.gives_ids:
        return _FOR_IDS
    return _FOR_NAMES if query.gives_names else _FOR_PLAIN
