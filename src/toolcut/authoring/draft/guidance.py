"""When to use a drafted tool, and when to use one of its siblings."""

from collections.abc import Mapping
from itertools import takewhile

from toolcut.authoring.draft.outline import Outline
from toolcut.common.casing import singular

_COUNTERPARTS = {"list": "get", "get": "list", "create": "update", "update": "create", "delete": "update"}
_MOST_CHANGES = 6


def use_when(outline: Outline, siblings: Mapping[str, Outline]) -> str:
    thing = " ".join(outline.thing)
    if outline.kind == "list" and singular(thing) != thing:
        owner = next((each.thing for each in siblings.values() if each.route == f"{outline.parent}/{{}}"), None)
        if owner and not any(each.kind == "get" and same_thing(each, outline) for each in siblings.values()):
            parts = [word for word in outline.thing[:-1] if word not in owner] + outline.thing[-1:]
            return f"Someone asks for the {' '.join(parts)} of one {' '.join(owner)}."
        return f"Someone asks which {thing} there are, or describes one without saying which."
    if outline.kind == "get" and outline.route.endswith("{}"):
        return f"You know the {outline.key_word} of one {singular(thing)} and need its details."
    arguments = outline.tool.bindings.arguments.values()
    changes = [each.name for each in arguments if each.target[0] == "body" and len(each.target) > 1]
    if outline.verb == "update" and 1 < len(changes) <= 2 * _MOST_CHANGES:
        return f"An existing {singular(thing)} should change, such as its {', '.join(changes[:_MOST_CHANGES])}."
    return f"You need to {outline.task}." if outline.reads else f"Someone asks to {outline.task}."


def not_for(outline: Outline, siblings: Mapping[str, Outline]) -> dict[str, str]:
    """The sibling that it is most easily taken for, and when that one is right."""
    others = {name: each for name, each in siblings.items() if each is not outline}
    if not others:
        return {}
    name = max(others, key=lambda name: _likeness(outline, others[name]))
    return {name: _reason(outline, others[name])}


def same_thing(first: Outline, second: Outline) -> bool:
    if first.has_path and "{" in first.route + second.route:
        return first.collection == second.collection
    return first.nouns == second.nouns


def _likeness(outline: Outline, other: Outline) -> tuple[bool, bool, int, bool, int]:
    is_same = same_thing(outline, other)
    shared = set(map(singular, outline.thing)) & set(map(singular, other.thing))
    path = list(
        takewhile(lambda pair: pair[0] == pair[1], zip(outline.route.split("/"), other.route.split("/"), strict=False))
    )
    return (
        is_same and _COUNTERPARTS.get(outline.kind) == other.kind,
        is_same,
        len(path) + len(shared),
        outline.reads == other.reads,
        -len(other.route),
    )


def _reason(outline: Outline, other: Outline) -> str:
    thing = singular(" ".join(other.thing))
    if same_thing(outline, other):
        reasons = {
            ("list", "get"): f"you already know the {thing}'s {other.key_word}",
            ("get", "list"): f"you do not know the {outline.key_word} yet",
            ("create", "update"): f"the {thing} already exists",
            ("update", "create"): f"the {thing} does not exist yet",
            ("delete", "update"): f"the {thing} should change but stay",
        }
        if reason := reasons.get((outline.kind, other.kind)):
            return reason
    need = "only need" if other.reads and not outline.reads else "need"
    return f"you {need} to {other.task}"
