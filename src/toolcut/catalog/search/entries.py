"""What search knows about one tool."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile

from toolcut.catalog.search.terms import generic_kind, is_meaningful, specific_kinds, stem, terms_of, words_of
from toolcut.common.casing import singular, split_words
from toolcut.common.errors import BrokenOperation
from toolcut.common.placeholders import BRACED
from toolcut.conventions.english import PATH_NOISE, PREPOSITIONS
from toolcut.conventions.search_words import ALSO_NOUNS, ME, SEARCHING, Kind
from toolcut.conventions.verbs import verb_index
from toolcut.model.operation import Definitions, Operation, Schema
from toolcut.model.tool import READ, Tool
from toolcut.schema.prose import sentences
from toolcut.schema.resolve import properties_of, resolve

# How sure a word's place makes it that the tool is about that word.
_IN_TITLE, _IN_NAME, _IN_LEAD, _IN_LABEL, _IN_PROSE, _IN_PASSING = 0.8, 0.6, 0.35, 0.3, 0.12, 0.08
_LONGEST_LEAD, _LONGEST_TEXT, _LONGEST_INPUT_TEXT = 200, 1000, 160
_MOST_FIELDS, _MOST_VALUES = 60, 30
_PEOPLE = re.compile(r"\w{2,}(?:er|or|ee|ant)s|people")
_NOT_LITERAL = re.compile(rf"{BRACED.pattern}|\b(?:{PATH_NOISE.pattern})\b")


class Entry:
    """Only `kind` and `strengths` are needed for every tool; the rest is worked out for the best candidates."""

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self._name = tool.name.removeprefix(tool.api)
        self._title = (headline(tool) or self._name)[:_LONGEST_LEAD]
        route = tool.operation.path if tool.operation and tool.operation.protocol == "http" else ""
        self._route = (route or self._name).rstrip("/").removesuffix(".json")
        self._path_words = [word for segment in self._route.split("/") for word in _literal_words(segment)]
        self.depth = route.count("/")
        self.kind = _kind(tool, [self._title.partition(" ")[0].lower(), self._name.partition("_")[0]], route)

    def strengths(self, *, with_schemas: bool) -> dict[str, float]:
        """From 0 to 1 for each term. Each further place that has a term removes part of the doubt."""
        found = dict.fromkeys(terms_of(f"{self._title} {self.tool.settings.use_when or ''}"), _IN_TITLE)
        named = (_IN_NAME, terms_of(self.tool.name)), (_IN_NAME, dict.fromkeys(map(singular, self._path_words)))
        for strength, terms in (*named, *_details(self.tool, with_schemas)):
            for term in terms:
                found[term] = strength + found.get(term, 0.0) * (1 - strength)
        return found

    @cached_property
    def title(self) -> tuple[str, ...]:
        """The stems of its summary, in order and without generic verbs."""
        return _stems(words_of(self._title))

    @cached_property
    def path(self) -> tuple[str, ...]:
        """Likewise for its path, or for its name where the protocol has no paths."""
        # In a path, `lists` and `posts` are things.
        nouns = [word for word in self._path_words if singular(word) != word or not generic_kind(word)]
        return tuple(dict.fromkeys(stem(singular(word)) for word in nouns))

    @cached_property
    def resource(self) -> frozenset[str]:
        """The stems of the last part of its path that names something."""
        parts = (_stems(_literal_words(segment)) for segment in reversed(self._route.split("/")))
        return frozenset(next(filter(None, parts), ()))

    @cached_property
    def verb(self) -> str:
        """The first word of its summary, in its plain form."""
        return singular(next(iter(words_of(self._title)), ""))

    @cached_property
    def is_search(self) -> bool:
        return self.verb == "search" or not SEARCHING.isdisjoint(self._path_words)

    @cached_property
    def is_about_caller(self) -> bool:
        return ME in self.title

    @cached_property
    def ends_in_id(self) -> bool:
        return self._route.endswith("}")

    @cached_property
    def ends_in_plural(self) -> bool:
        return not self.ends_in_id and any(singular(word) != word for word in self._path_words[-1:])

    @cached_property
    def lists_people(self) -> bool:
        """Going by the endings that English gives to people: `followers`, `contributors`, `assignees`."""
        return any(map(_PEOPLE.fullmatch, self._object_words[-1:]))

    @cached_property
    def _object_words(self) -> list[str]:
        return list(takewhile(lambda word: word not in PREPOSITIONS, words_of(self._title)))

    @cached_property
    def subjects(self) -> tuple[str, ...]:
        """The stems of what it acts on: `comment` for a tool that lists an issue's comments."""
        return (*_stems(self._object_words)[-1:], *self.path[-1:])


def headline(tool: Tool) -> str:
    """One sentence on what a tool does. It may be empty."""
    operation = tool.operation
    text = tool.settings.description or (operation and (operation.summary or operation.description[:_LONGEST_TEXT]))
    return next(iter(sentences(text or "")), "")


@lru_cache(maxsize=16384)
def _literal_words(segment: str) -> tuple[str, ...]:
    return tuple(filter(is_meaningful, words_of(_NOT_LITERAL.sub(" ", segment))))


def _stems(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(stem(singular(w)) for w in words if is_meaningful(w) and not generic_kind(w)))


def _kind(tool: Tool, verbs: list[str], route: str) -> Kind:
    said = [kind for verb in verbs if verb not in ("post", "put") and (kind := generic_kind(verb))]
    ending = (route or tool.name).rstrip("/").removesuffix(".json")
    names_many = singular(ending[-8:]) != ending[-8:]
    # A GET that purges is no read, but one whose level was merely raised in the settings still is.
    if tool.level == READ or (tool.operation and tool.operation.read_only and not {"get", "list"}.isdisjoint(said)):
        return "list" if "list" in said or names_many else "get"
    return _write_kind(tool, said, ending, names_many)


def _write_kind(tool: Tool, said: list[Kind], ending: str, names_many: bool) -> Kind:
    """`said` are the kinds that its verbs stand for, and `ending` is its path or its name."""
    method = tool.operation.method if tool.operation else ""
    if method == "DELETE":
        return "delete"
    # A method that signs or sends may well be summarized by what it returns.
    if said and not (said[0] in ("get", "list") and _is_named_for_a_write(tool)):
        return "list" if said[0] == "get" and names_many else said[0]
    if method == "PATCH" or (method in ("PUT", "POST") and ending.endswith("}")):
        return "update"
    return "create" if method == "POST" and names_many else "act"


def _is_named_for_a_write(tool: Tool) -> bool:
    words = split_words(tool.operation.id or tool.name if tool.operation else tool.name)
    index = verb_index(words)
    verb = "" if index is None else words[index]
    return verb not in ALSO_NOUNS and bool(set(specific_kinds(verb)) - {"get"})


def _details(tool: Tool, with_schemas: bool) -> Iterator[tuple[float, Iterable[str]]]:
    yield _IN_LABEL, terms_of(" ".join([tool.settings.domain or "", *tool.settings.arguments]))
    for action, member in tool.members.items():
        yield _IN_NAME, terms_of(f"{action} {headline(member)}")
    operation = tool.operation
    if operation is None:
        return
    yield _IN_LABEL, terms_of(" ".join(operation.tags))
    yield _IN_LEAD, terms_of(operation.description[:_LONGEST_LEAD])
    yield _IN_PROSE, terms_of(operation.description[_LONGEST_LEAD:_LONGEST_TEXT])
    if with_schemas:
        # A broken operation is reported when it is first used; here its words alone will do.
        with suppress(BrokenOperation, RecursionError):
            yield from _schema_details(operation)


def _schema_details(operation: Operation) -> Iterator[tuple[float, Iterable[str]]]:
    signature, definitions = operation.signature, operation.definitions
    inputs = [(each.name, each.schema, each.description) for each in signature.parameters if each.location != "header"]
    if signature.body:
        inputs += [(name, schema, "") for name, schema in _fields(signature.body.schema, definitions).items()]
    names, values, told = set[str](), set[str](), set[str]()
    for name, schema, description in inputs[:_MOST_FIELDS]:
        schema = resolve(schema, definitions)
        choices = schema.get("enum") or resolve(schema.get("items", {}), definitions).get("enum", [])
        names.update(terms_of(name))
        values.update(terms_of(" ".join(map(str, choices[:_MOST_VALUES]))))
        told.update(terms_of((description or schema.get("description", ""))[:_LONGEST_INPUT_TEXT]))
    yield from ((_IN_LABEL, names), (_IN_LABEL, values), (_IN_PASSING, told))
    if operation.read_only and operation.output.schema:
        yield _IN_PASSING, terms_of(" ".join(list(_fields(operation.output.schema, definitions))[:_MOST_FIELDS]))


def _fields(schema: Schema, definitions: Definitions) -> dict[str, Schema]:
    """The properties of an object or of a list's items, and those inside a lone wrapper such as `data`."""
    found = properties_of(resolve(schema, definitions).get("items", schema), definitions)
    return found | properties_of(next(iter(found.values())), definitions) if len(found) == 1 else found
