"""What search knows about one tool."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

from msgspec import Struct

from toolcut.catalog.search.terms import generic_kind, is_meaningful, stem, terms_of, words_of
from toolcut.catalog.search.vocabulary import PREPOSITIONS, Kind
from toolcut.model.errors import BrokenOperation
from toolcut.model.operation import Definitions, Operation, Schema
from toolcut.model.tool import READ, Tool
from toolcut.model.words import singular
from toolcut.schema.prose import sentences
from toolcut.schema.resolve import properties_of, resolve

# How sure a word's place makes it that the tool is about that word.
_IN_TITLE, _IN_NAME, _IN_LEAD, _IN_LABEL, _IN_PROSE, _IN_PASSING = 0.8, 0.6, 0.35, 0.3, 0.12, 0.08
_LONGEST_LEAD, _LONGEST_TEXT, _LONGEST_INPUT_TEXT = 200, 1000, 160
_MOST_FIELDS, _MOST_VALUES = 60, 30
_NOT_LITERAL = re.compile(r"\{[^{}]*\}|\b(?:v\d\w*|api|rest|json)\b")


class Entry(Struct, frozen=True):
    tool: Tool
    kind: Kind
    strengths: dict[str, float]
    """From 0 to 1 for each term."""
    title: tuple[str, ...]
    """The stems of its summary, in order and without generic verbs."""
    path: tuple[str, ...]
    """Likewise for its path, or for its name where the protocol has no paths."""
    subjects: frozenset[str]
    """The stems of what it acts on: `comment` for a tool that lists an issue's comments."""
    depth: int


def headline(tool: Tool) -> str:
    """One sentence on what a tool does. It may be empty."""
    operation = tool.operation
    text = tool.settings.description or (operation and (operation.summary or operation.description[:_LONGEST_TEXT]))
    return next(iter(sentences(text or "")), "")


def entry_for(tool: Tool, *, with_schemas: bool) -> Entry:
    operation = tool.operation
    is_routed = operation is not None and operation.protocol == "http"
    name = tool.name.removeprefix(tool.api)
    title = (headline(tool) or name)[:_LONGEST_LEAD]
    path = _NOT_LITERAL.sub(" ", operation.path) if operation and is_routed else name
    fields = [(_IN_TITLE, f"{title} {tool.settings.use_when or ''}"), (_IN_NAME, tool.name), (_IN_NAME, path)]
    doubts: dict[str, float] = {}
    for strength, terms in (*((s, terms_of(text)) for s, text in fields), *_details(tool, with_schemas)):
        for term in terms:
            doubts[term] = doubts.get(term, 1.0) * (1 - strength)
    title_words, path_stems = words_of(title), _stems(terms_of(path))
    before_preposition = _stems(takewhile(lambda word: word not in PREPOSITIONS, title_words))
    return Entry(
        tool=tool,
        kind=_kind(tool, [*title_words[:1], *words_of(name)[:1]], words_of(path)[-1:]),
        strengths={term: 1 - doubt for term, doubt in doubts.items()},
        title=_stems(title_words),
        path=path_stems,
        subjects=frozenset((*before_preposition[-1:], *path_stems[-1:])),
        depth=operation.path.count("/") if operation and is_routed else 1,
    )


def _stems(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(stem(singular(w)) for w in words if is_meaningful(w) and not generic_kind(w)))


def _kind(tool: Tool, verbs: list[str], last_word: list[str]) -> Kind:
    method, path = (tool.operation.method, tool.operation.path) if tool.operation else ("", "")
    said = [kind for verb in verbs if verb not in ("post", "put") and (kind := generic_kind(verb))]
    names_one = path.rstrip("/").endswith("}")
    names_many = not names_one and any(singular(word) != word for word in last_word)
    if tool.level == READ or (tool.operation and tool.operation.read_only):
        return "list" if "list" in said or names_many else "get"
    if method == "DELETE":
        return "delete"
    if said:
        return said[0]
    if method == "PATCH" or (method in ("PUT", "POST") and names_one):
        return "update"
    return "create" if method == "POST" and names_many else "act"


def _details(tool: Tool, with_schemas: bool) -> Iterator[tuple[float, Iterable[str]]]:
    yield _IN_LABEL, terms_of(tool.settings.domain or "")
    yield _IN_LABEL, terms_of(" ".join(tool.settings.arguments))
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
