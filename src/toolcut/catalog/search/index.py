"""Ranking tools for one clause of a request."""

import heapq
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise

from toolcut.catalog.search.entries import Entry
from toolcut.catalog.search.fit import rate_kinds, rate_variant
from toolcut.catalog.search.query import Clause
from toolcut.catalog.search.terms import stem, synonyms
from toolcut.common.casing import singular
from toolcut.model.tool import Tool

# What a match counts for, beside 1 for the same word.
_SAME_STEM, _SYNONYM, _GUESS = 0.85, 0.65, 0.6
_UNCOVERED, _SUBJECT_BONUS, _ORDER_BONUS, _PEOPLE_BONUS, _DEPTH_COST = 0.4, 0.2, 0.15, 0.5, 0.02
_ONE_SLIP, _NEAR_SPELLING = 0.88, 0.8
_CANDIDATES = 120
_MOST_READ_IN_FULL = 5000
"""In a larger catalog, arguments and replies are not indexed: reading them all would take too long."""


class Index:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._entries = entries = list(map(Entry, tools))
        self.entry_of = {entry.tool: entry for entry in entries}
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        for number, entry in enumerate(entries):
            for term, strength in entry.strengths(with_schemas=len(entries) <= _MOST_READ_IN_FULL).items():
                self._postings[term][number] = strength
        self._forms: dict[str, list[str]] = {}
        for term in self._postings:
            self._forms.setdefault(stem(term), []).append(term)
        self._sorted_roots = sorted(self._forms)
        # A passing mention counts for little, so a word in every description can still tell titles apart.
        self._rarity = {
            root: math.log(1 + len(entries) / (1 + sum(sum(self._postings[term].values()) for term in forms)))
            for root, forms in self._forms.items()
        }

    def knows(self, word: str) -> bool:
        return stem(singular(word)) in self._forms

    def rank(self, clause: Clause, most: int) -> list[tuple[float, Entry]]:
        """The entries that share a word with the clause, best first."""
        totals: dict[int, float] = {}
        said: dict[str, float] = {}
        focus: dict[str, float] = {}
        for term, weight in clause.weights.items():
            meanings = self._meanings(term)
            for number, score in self._scores(term, meanings).items():
                totals[number] = totals.get(number, 0.0) + weight * score
            for root, likeness in meanings.items():
                said[root] = max(said.get(root, 0.0), likeness)
                if term in clause.focus:
                    focus[root] = max(focus.get(root, 0.0), likeness)
        fits = rate_kinds(clause)
        totals = {number: total * fits[self._entries[number].kind] for number, total in totals.items()}
        pairs = set(pairwise(map(stem, clause.weights)))
        scored = []
        for number in heapq.nlargest(max(most, _CANDIDATES), totals, key=totals.__getitem__):
            entry = self._entries[number]
            closeness = self._closeness(entry, said, focus, pairs) * rate_variant(clause, entry, said)
            if clause.verb == "who" and entry.lists_people:
                closeness *= 1 + _PEOPLE_BONUS
            scored.append((totals[number] * closeness, entry))
        return sorted(scored, key=lambda hit: (-hit[0], hit[1].tool.name))[:most]

    def _meanings(self, term: str) -> dict[str, float]:
        """The indexed stems that a term may stand for, and how surely."""
        root = stem(term)
        found = {other: _SYNONYM for other in synonyms(root) if other in self._forms}
        found = dict.fromkeys(self._extensions(root), _GUESS) | found
        if root in self._forms:
            return found | {root: 1.0}
        return found or dict.fromkeys(self._guesses(term), _GUESS)

    def _extensions(self, root: str) -> list[str]:
        """Stems that begin with this one, as `contributor` does with that of `contributed`."""
        start = bisect_right(self._sorted_roots, root)
        following = self._sorted_roots[start : start + 4] if len(root) > 3 else []
        return [each for each in following if each.startswith(root) and 1 < len(each) - len(root) <= 3]

    def _guesses(self, term: str) -> list[str]:
        """For a word that the API never uses: the two words that it joins, or the word that it misspells."""
        if len(term) < 4:
            return []
        alike = [each for each in self._postings if each[0] == term[0] and abs(len(each) - len(term)) < 2]
        # One slip is likelier than a join: many long words can be cut into two short ones.
        if slips := get_close_matches(term, alike, 1, _ONE_SLIP):
            return [stem(slips[0])]
        for cut in range(3, len(term) - 2):
            if term[:cut] in self._postings and term[cut:] in self._postings:
                return [stem(term[:cut]), stem(term[cut:])]
        if term.startswith("re") and stem(term[2:]) in self._forms:
            return [stem(term[2:])]
        if len(term) < 5:
            return []
        shuffled = [each for each in alike if sorted(stem(each)) == sorted(stem(term))]
        return [stem(each) for each in shuffled[:1] or get_close_matches(term, alike, 1, _NEAR_SPELLING)]

    def _scores(self, term: str, meanings: dict[str, float]) -> dict[int, float]:
        """Each entry's best match for one term. A rare synonym is worth no more than the word itself."""
        scores: dict[int, float] = {}
        ceiling = self._rarity.get(stem(term), math.inf)
        for root, likeness in meanings.items():
            for form in self._forms[root]:
                worth = min(self._rarity[root], ceiling) * (1.0 if form == term else min(likeness, _SAME_STEM))
                for number, strength in self._postings[form].items():
                    if worth * strength > scores.get(number, 0.0):
                        scores[number] = worth * strength
        return scores

    def _closeness(
        self, entry: Entry, said: dict[str, float], focus: dict[str, float], pairs: set[tuple[str, str]]
    ) -> float:
        """Favours the tool that is about what was said and nothing else."""
        covered = (self._covered(entry.path, said) + self._covered(entry.title, said)) / 2
        subject = max((focus.get(root, 0.0) for root in entry.subjects), default=0.0)
        order_bonus = 0.0 if pairs.isdisjoint(pairwise(entry.title)) else _ORDER_BONUS
        return (_UNCOVERED + covered) * (1 + _SUBJECT_BONUS * subject + order_bonus) / (1 + _DEPTH_COST * entry.depth)

    def _covered(self, roots: tuple[str, ...], said: dict[str, float]) -> float:
        whole = sum(self._rarity.get(root, 0.0) for root in roots)
        return sum(self._rarity.get(root, 0.0) * said.get(root, 0.0) for root in roots) / whole if whole else 0.0
