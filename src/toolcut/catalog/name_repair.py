"""Better names for the few operations whose usual one misleads or cannot be guessed."""

import re
from itertools import pairwise

from msgspec.structs import replace

from toolcut.catalog.name_candidates import handler_of, name_from_handler, name_from_route, shortened, verb_first
from toolcut.common.casing import singular, split_words
from toolcut.common.placeholders import BRACED
from toolcut.conventions.english import (
    ARTICLES,
    BULK_WORDS,
    CALLER_WORDS,
    HANDLER_WORDS,
    PLURALS_OF_ONE,
)
from toolcut.conventions.harm import WRITE_METHODS
from toolcut.conventions.ids import IDENTITY_SIGNS, IDS
from toolcut.conventions.notation import regex
from toolcut.conventions.verbs import (
    CREATING_VERBS,
    CRUD_VERBS,
    MAKING_VERBS,
    METHOD_VERBS,
    NOUN_VERBS,
    PLAIN_VERBS,
    SETTING_VERBS,
    SIGN_IN_VERBS,
    verb_index,
)
from toolcut.model.operation import Operation
from toolcut.schema.resolve import properties_of, resolve, types_of

_KEY = regex(r"\((\w+=)?\w*'?\{[^/]*\)")
"""OData's `({id})`, `('{name}')` or `(OrderID={order},Line={line})`."""


def better_names(name: str, operation: Operation) -> list[list[str]]:
    """What to call an operation whose name misleads or cannot be guessed. Nothing for any other."""
    if operation.protocol != "http" or "x-toolcut-name" in operation.extensions:
        return []
    if handler := handler_of(operation):
        is_raw = name != "_".join(name_from_handler(handler, operation))
        if is_raw or HANDLER_WORDS.issuperset(handler):
            return _names_for_handler(handler, operation)
        return _names_with_object(handler, operation)
    is_named_by_method = name.startswith("create_") and operation.method == "POST" and not operation.id
    if is_named_by_method and (found := _names_for_other_post(name, operation)):
        return found
    if not name.startswith("list_") and not name.endswith("_by"):
        return []
    if words := split_words(operation.id or ""):
        return _names_with_list_as_noun(words, operation) if name.startswith("list_") else []
    # A key in parentheses picks one thing, as a segment of its own would.
    plain = name_from_route(replace(operation, path=_KEY.sub("/{key}", operation.path)))
    if _ends_in_key(operation):
        return _told_apart(plain, operation)
    if plain[0] == "list" and _reads_one_thing(operation):
        return _told_apart(["get", *plain[1:]], operation)
    if name.endswith("_by") and plain[-1] != "by":
        is_listing = plain[0] == "get" and _may_list(operation)
        return _told_apart(["list", *plain[1:]] if is_listing else plain, operation)
    return []


def _names_for_handler(handler: list[str], operation: Operation) -> list[list[str]]:
    """A function's name that says too little, such as `get_all`, completed from the path."""
    from_route = name_from_route(operation)
    if HANDLER_WORDS.issuperset(handler):
        if from_route[0] == "get" and not {"all", "many", "list"}.isdisjoint(handler):
            return _told_apart(["list", *from_route[1:]], operation)
        if "many" in handler or "all" in handler:
            amount = [] if operation.read_only else [word for word in handler if word in ("many", "all")]
            return _told_apart([from_route[0], *amount, *from_route[1:]], operation)
        # A POST may well update, and then only its function says so.
        verb = handler[0] if handler[0] in CRUD_VERBS and not operation.read_only else from_route[0]
        return _told_apart([verb, *from_route[1:]], operation)
    verb, *things = [word for word in name_from_handler(handler, operation) if word not in ("one", *ARTICLES)]
    said = set(map(singular, (verb, *things)))
    qualifiers = [word for word in from_route[1:] if singular(word) not in said]
    return _told_apart([verb, *qualifiers, *things], operation)


def _names_with_object(handler: list[str], operation: Operation) -> list[list[str]]:
    """`import_one`, `bulk_delete` and `get_by_slug` do not say what they act on, and their path does."""
    end = handler.index("by") if "by" in handler else len(handler)
    action, key = handler[:end], handler[end:]
    telling = [word for word in action if word != "one" and word not in BULK_WORDS]
    if len(telling) != 1 or telling[0] in SIGN_IN_VERBS:
        return []
    verb = telling[0]
    if verb not in PLAIN_VERBS | NOUN_VERBS and action[1:] not in (["one"], ["many"]):
        return []
    things = [word for word in name_from_route(replace(operation, method="PUT"))[1:] if word not in (*handler, "root")]
    has_collection = "{" in operation.path or any(singular(word) != word for word in things)
    if not things or (handler == [verb] and not has_collection):
        return []
    if "one" in action:
        things[-1] = singular(things[-1])
    amount = [word for word in action if word in BULK_WORDS]
    return _told_apart([verb, *amount, *things, *key], operation)


def _names_for_other_post(name: str, operation: Operation) -> list[list[str]]:
    """A POST is taken to create. Its summary, or the id of an existing thing that ends its path, may say otherwise."""
    things = name_from_route(replace(operation, method="PUT", path=_KEY.sub("/{key}", operation.path)))[1:]
    own_words = set(map(singular, split_words(BRACED.sub("", operation.path))))
    if "create" in own_words:
        return []
    said = [singular(word) for word in split_words(operation.summary)]
    verbs = [word for word in said if word in PLAIN_VERBS | NOUN_VERBS | CREATING_VERBS and word not in own_words]
    if _says_it_creates(said, own_words):
        return []
    if said and said[0] in SETTING_VERBS - own_words:
        return _told_apart(["update", *things], operation)
    # In "Likes a track" at `/likes/tracks/{id}`, the path names what is made.
    is_told_by_path = bool(said) and said[0] in own_words - {singular(things[-1])} if things else True
    if is_told_by_path or not _ends_in_own_id(name, operation, things):
        return []
    has_own_verb = len(verbs) == 1 and verbs[0] in PLAIN_VERBS - SETTING_VERBS - CREATING_VERBS
    return _told_apart([verbs[0] if has_own_verb else "update", *things], operation)


def _says_it_creates(summary: list[str], things: set[str]) -> bool:
    """To add a customer creates the path's thing, and to add an address changes it."""
    told = [word for word in summary if word not in ARTICLES]
    if "upsert" in told or not MAKING_VERBS.isdisjoint(told[:1]):
        return True
    return any(word in CREATING_VERBS and after in things for word, after in pairwise(told))


def _ends_in_own_id(name: str, operation: Operation, things: list[str]) -> bool:
    """`/customers/{customer_id}` does, and `/comments/{post_id}` does not."""
    if _ends_in_key(operation):
        return True
    collection, _, last = operation.path.partition("?")[0].rstrip("/").rpartition("/")
    if not BRACED.fullmatch(last) or collection.endswith("}"):
        return False
    key = [word for word in split_words(last) if word not in things]
    # A name with `by` had to be told apart from the POST on the collection, which is the one that creates.
    return not key or (len(key) == 1 and key[0] in IDS) or "_by_" in name


def _names_with_list_as_noun(words: list[str], operation: Operation) -> list[list[str]]:
    """`GroceryList_AddRecipe` adds to a list, and `GroceryList_Get` reads one."""
    if words.count("list") != 1 or words[0] == "list":
        return []
    after = words[words.index("list") + 1 :]
    is_write = operation.method in WRITE_METHODS
    # In `groups.ListSettings` or `POST_ListImports`, what follows `list` is its object.
    last_part = split_words(re.split("[./_-]", operation.id or "")[-1])
    stands_apart = "list" not in last_part and last_part[:1] and last_part[0] in PLAIN_VERBS | METHOD_VERBS
    if stands_apart and after and (is_write or last_part[0] != operation.method.lower() or operation.path[-1] == "}"):
        return _told_apart(verb_first(words, len(words) - len(last_part)), operation)
    if not is_write:
        return []
    index = verb_index([word if word != "list" else "" for word in words])
    reordered = [name_from_route(operation)[0], *words] if index is None else verb_first(words, index)
    return _told_apart(reordered, operation)


def _ends_in_key(operation: Operation) -> bool:
    return bool(_KEY.search(operation.path.rstrip("/").rpartition("/")[2]))


def _reads_one_thing(operation: Operation) -> bool:
    """Whether its plural is one object, of settings or the like."""
    if PLURALS_OF_ONE.isdisjoint(split_words(operation.path)[-1:]):
        return False
    fields = _reply_fields(operation)
    return bool(fields) and not any("array" in types for types in fields.values())


def _may_list(operation: Operation) -> bool:
    """For a path that has items below it. `/user` beside `/users/{id}` is the caller, unless it gives a list."""
    fields = _reply_fields(operation)
    holds_list = any("array" in types for types in fields.values()) and IDENTITY_SIGNS.isdisjoint(fields)
    if holds_list or "array" in operation.output.read_types():
        return True
    return not fields and CALLER_WORDS.isdisjoint(split_words(operation.path)[-1:])


def _reply_fields(operation: Operation) -> dict[str, list[str]]:
    """The types of each field."""
    fields = properties_of(operation.output.schema or {}, operation.definitions)
    return {name: types_of(resolve(field, operation.definitions)) for name, field in fields.items()}


def _told_apart(words: list[str], operation: Operation) -> list[list[str]]:
    """`words`, and then with each thing in turn that may set this operation apart from another."""
    words = words if len(words) > 1 else [*words, "root"]
    verb, *things = words
    path = operation.path.partition("?")[0]
    versions = [word for word in split_words(BRACED.sub("", path)) if re.fullmatch(r"v\d\w*", word)]
    key = split_words(" ".join(BRACED.findall(path)[-1:]))
    by_key = [*words, "by", *key] if key else words
    own_verb = {"PUT": "replace", "PATCH": "patch"}.get(operation.method, verb) if verb == "update" else verb
    whole_path = [word for word in split_words(path) if word != verb]
    return [
        shortened(words, range(1, len(words))),
        [own_verb, *things],
        by_key,
        [*words, *versions],
        [verb, *whole_path],
        [operation.method.lower(), *things],
    ]
