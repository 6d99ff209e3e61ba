"""Rules that compare tools with each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from toolcut.authoring.lint.subject import Input, Subject
from toolcut.authoring.lint.verdict import Finding
from toolcut.authoring.lint.wording import content_words
from toolcut.common.casing import singular, split_words
from toolcut.conventions.english import FULL_WORDS
from toolcut.conventions.ids import IDS
from toolcut.conventions.paging import SAME_INPUTS
from toolcut.conventions.verbs import SAME_VERBS, SEARCH_VERBS
from toolcut.model.tool import READ

_FINDING_VERBS = SEARCH_VERBS | {"list", "browse"}
_PADDING = frozenset({"info", "details", "data", "all"})
_COMES_WITH_A_REPLY = re.compile(r"(?i)\b(returned|obtained|received|given) (by|from|after|when|in)\b")
_ALIKE = 0.85
# Each tool is compared with those that share its rarest words, so that the work grows with the number of tools.
_RARE_WORDS, _MOST_COMPARED = 2, 30


def findable_entities(subjects: Sequence[Subject]) -> set[str]:
    """The nouns of the tools that list or search."""
    found: set[str] = set()
    for subject in subjects:
        actions = subject.tool.members if subject.tool and subject.tool.is_group else ()
        words = [*subject.words, *(word for action in actions for word in split_words(action))]
        reads = words[0] == "get" or (subject.tool is not None and subject.tool.level == READ)
        gets_many = reads and (singular(words[-1]) != words[-1] or "by" in words[:-1]) and words[-1] != "id"
        if gets_many or _FINDING_VERBS.intersection(words):
            named = [each.operation.id or each.operation.path for each in subject.senders if each.operation]
            own = words if subject.key is None else [*words, *split_words(" ".join(named))]
            found.update(FULL_WORDS.get(noun, noun) for noun in map(singular, own))
    return found


def check_siblings(subjects: Sequence[Subject], findable: set[str]) -> Iterator[Finding]:
    seen: set[str] = set()
    for subject in subjects:
        if subject.name in seen:
            yield subject.found("duplicate-name", f"Another tool is named '{subject.name}'.", "Rename or remove one.")
        seen.add(subject.name)
        yield from _check_findable(subject, findable)
    yield from _check_terms(subjects)
    yield from _check_bare_ids(subjects)
    yield from _check_duplicates(subjects)


def _entity(subject: Subject, each: Input) -> str:
    """What an identifier identifies."""
    if len(each.words) > 1:
        return FULL_WORDS.get(each.words[-2], singular(each.words[-2]))
    before = subject.operation.path.partition(f"/{{{each.name}}}") if subject.operation else ("", "", "")
    collection = split_words(before[0].rpartition("/")[2]) if before[1] else []
    noun = singular((collection or [word for word in subject.words if word not in ("by", "id")] or [""])[-1])
    return FULL_WORDS.get(noun, noun)


def _check_findable(subject: Subject, findable: set[str]) -> Iterator[Finding]:
    for each in subject.inputs:
        if (
            not each.required
            or each.words[-1] not in IDS
            or each.has("enum")
            or _COMES_WITH_A_REPLY.search(each.description)
        ):
            continue
        entity = _entity(subject, each)
        if entity in findable or _has_supplier(subject, each) or findable & content_words(each.description[:80]):
            continue
        fix = f"Add a tool that finds a {entity} by name" + (
            f", or bind arguments.{each.name}." if subject.tool else "."
        )
        yield subject.found("no-search-tool", f"It needs '{each.name}', and no tool lists or searches those.", fix)


def _has_supplier(subject: Subject, each: Input) -> bool:
    if not subject.tool or not subject.loaded or not subject.operation or each.location != "path":
        return False
    wire_name = subject.tool.bindings.arguments[each.name].target[-1]
    collection = subject.operation.path.partition(f"/{{{wire_name}}}")[0]
    return any(
        tool.operation and tool.operation.path.removesuffix(".json").rstrip("/") == collection
        for tool in subject.loaded.catalog.lookups.suppliers(subject.tool)
    )


def _check_terms(subjects: Sequence[Subject]) -> Iterator[Finding]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    uses = [(subject, each, _concept(each)) for subject in subjects for each in subject.inputs]
    for _, each, concept in uses:
        spellings[concept][each.name] += 1
    usual = {concept: max(counts, key=lambda n: (counts[n], len(n), n)) for concept, counts in spellings.items()}
    for subject, each, concept in uses:
        if each.name != usual[concept] and all(other.name != usual[concept] for other in subject.inputs):
            fix = (
                f"Add `terms: {{{each.name}: {usual[concept]}}}`."
                if subject.tool
                else f"Rename it to {usual[concept]}."
            )
            yield subject.found("inconsistent-term", f"'{each.name}' is '{usual[concept]}' in other tools.", fix)


def _concept(each: Input) -> str:
    spelled = "".join(FULL_WORDS.get(word, word) for word in each.words) or each.name
    if each.has("enum") or each.types & {"object", "boolean"}:  # No search text, cursor or page size is one of these.
        return f"{spelled} {sorted(each.types)}"
    return SAME_INPUTS.get(spelled, spelled)


def _check_bare_ids(subjects: Sequence[Subject]) -> Iterator[Finding]:
    uses = [(subject, _entity(subject, each)) for subject in subjects for each in subject.inputs if each.name == "id"]
    if len({entity for _, entity in uses}) > 1:
        for subject, entity in uses:
            fix = subject.advice(f"add to arguments `{entity}_id: {{from: id}}`.", f"Rename it to {entity}_id.")
            yield subject.found("bare-identifier", "'id' identifies other things in other tools.", fix)


def _check_duplicates(subjects: Sequence[Subject]) -> Iterator[Finding]:
    names = [tuple(SAME_VERBS.get(w, w) for w in subject.words if w not in _PADDING) for subject in subjects]
    texts = [{SAME_VERBS.get(word, word) for word in content_words(subject.text)} for subject in subjects]
    reported: set[int] = set()
    for bucket in _group_comparable(names, texts):
        for first, second in combinations(bucket[:_MOST_COMPARED], 2):
            one, other = subjects[first], subjects[second]
            overlap = len(texts[first] & texts[second]) / max(len(texts[first] | texts[second]), 1)
            is_alike = overlap >= _ALIKE and not _texts_explain_names(one, other)
            is_synonym = names[first] == names[second]
            are_linked = other.name in one.text or one.name in other.text or one.name == other.name
            if (is_alike or is_synonym) and second not in reported and not are_linked:
                reported.add(second)
                fix = other.advice(
                    f"set not_for.{one.name}, or drop one.", f"Say when to use {one.name}, or merge them."
                )
                yield other.found("near-duplicate", f"It reads like {one.name}.", fix)


def _group_comparable(names: Sequence[tuple[str, ...]], texts: Sequence[set[str]]) -> Iterable[list[int]]:
    """The indexes of tools that have the same name, the same text or a rare word in common."""
    frequency = Counter(word for text in texts for word in text)
    buckets: dict[object, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        shared = sorted((word for word in text if frequency[word] > 1), key=lambda word: (frequency[word], word))
        for key in (names[index], frozenset(text), *shared[:_RARE_WORDS]):
            buckets[key].append(index)
    return buckets.values()


def _texts_explain_names(one: Subject, other: Subject) -> bool:
    """Whether a word that only one name has is also in only one text, as `comment` is beside `issue`."""
    if one.nouns == other.nouns:  # One and many, or a word that is both verb and noun.
        return one.text != other.text
    told = [set(map(singular, split_words(subject.text))) for subject in (one, other)]
    return bool((one.nouns ^ other.nouns) & (told[0] ^ told[1]) - SAME_VERBS.keys() - set(SAME_VERBS.values()))
