"""When to use a drafted tool, and when to use one of its siblings. What would only repeat its name is left unsaid."""

from collections.abc import Mapping, Sequence

from toolcut.authoring.draft.goal import Task
from toolcut.authoring.draft.outline import Outline
from toolcut.catalog.search.terms import generic_kind
from toolcut.common.casing import singular

_MOST_FIELDS = 6


def use_when(outline: Outline, siblings: Mapping[str, Outline], tasks: Sequence[Task] = ()) -> str | None:
    """`tasks` are the parts of the goal that it was chosen for."""
    thing = " ".join(outline.thing)
    # That `update_dag` is how to pause one is the most that a model can be told.
    in_other_words = [f"{task.verb} {_with_article(task.thing)}" for task in tasks if _is_news(task, outline)]
    if in_other_words:
        return f"Someone asks to {' or '.join(dict.fromkeys(in_other_words))}."
    if outline.is_bulk and not outline.reads:
        return f"Many {thing} should change in one call."
    if outline.reads:
        return _use_of_read(outline, siblings)
    return _use_of_write(outline, thing)


def _use_of_write(outline: Outline, thing: str) -> str | None:
    body = [each for each in outline.tool.bindings.arguments.values() if each.target[0] == "body" and each.target[1:]]
    needed = [each.name for each in body if each.required][:_MOST_FIELDS]
    if outline.kind == "update" and len(body) > 1 and generic_kind(outline.verb):
        changes = [each.name for each in body if each.name != "id"][:_MOST_FIELDS]
        return f"An existing {singular(thing)} should change, such as its {', '.join(changes)}."
    if outline.kind == "create" and needed and generic_kind(outline.verb) == "create":
        return f"A new {singular(thing)} is wanted, and you have its {', '.join(needed)}."
    if outline.kind == "delete" and outline.route.endswith("{}"):
        return f"One {singular(thing)} should no longer exist, and you are sure which."
    return None


def _is_news(task: Task, outline: Outline) -> bool:
    return not outline.reads and task.verb != outline.verb and not generic_kind(task.verb)


def _with_article(thing: str) -> str:
    return f"an {thing}" if thing[0] in "aeio" else f"a {thing}"


def _use_of_read(outline: Outline, siblings: Mapping[str, Outline]) -> str | None:
    thing = " ".join(outline.thing)
    owner = _owner(outline, siblings)
    if outline.route.endswith("{}") and outline.kind == "get":
        return f"You know the {outline.key_word} of one {singular(thing)} and need its details."
    if owner and not _sibling(outline, siblings, "get"):
        parts = [word for word in outline.thing[:-1] if word not in owner.thing] + outline.thing[-1:]
        whose = singular(" ".join(owner.thing))
        return f"You know the {outline.key_word} of one {whose} and need its {' '.join(parts)}."
    if outline.kind == "list" and singular(thing) != thing:
        return f"Someone asks which {thing} there are, or describes one without saying which."
    return None


def not_for(outline: Outline, siblings: Mapping[str, Outline]) -> dict[str, str]:
    """The sibling that it is most easily taken for, and when that one is right."""
    thing = singular(" ".join(outline.thing))
    counterparts = {
        "create": ("update", f"the {thing} already exists"),
        "update": ("create", f"the {thing} does not exist yet"),
        "delete": ("update", f"the {thing} should change but stay"),
    }
    if outline.kind == "list" and (name := _sibling(outline, siblings, "get")):
        return {name: f"you already know the {singular(' '.join(siblings[name].thing))}'s {siblings[name].key_word}"}
    is_plain = generic_kind(outline.verb) == outline.kind
    if (
        is_plain
        and outline.kind in counterparts
        and (name := _sibling(outline, siblings, counterparts[outline.kind][0]))
    ):
        return {name: counterparts[outline.kind][1]}
    # The list of the last thing that its path picks.
    collection = outline.route.rpartition("/{}")[0]
    for name, each in siblings.items():
        if each.kind == "list" and each is not outline and collection and each.route == collection:
            whose = "" if same_thing(each, outline) else f"{singular(' '.join(each.thing))}'s "
            return {name: f"you do not know the {whose}{outline.key_word} yet"}
    if outline.kind == "get" and (name := _sibling(outline, siblings, "list")):
        return {name: f"you do not know the {outline.key_word} yet"}
    if is_plain and outline.kind == "create" and (name := _sibling(outline, siblings, "list")):
        return {name: f"such a {thing} may exist already"}
    return {}


def same_thing(first: Outline, second: Outline) -> bool:
    if first.has_path and "{" in first.route + second.route:
        return first.collection == second.collection
    return first.nouns == second.nouns


def _sibling(outline: Outline, siblings: Mapping[str, Outline], kind: str) -> str | None:
    """The name of the tool of this kind for the same thing."""
    others = ((name, each) for name, each in siblings.items() if each is not outline and each.kind == kind)
    return next((name for name, each in others if same_thing(each, outline)), None)


def _owner(outline: Outline, siblings: Mapping[str, Outline]) -> Outline | None:
    """A tool for the thing that it hangs below."""
    owners = [each for each in siblings.values() if outline.parent and each.collection == outline.parent]
    return max(owners, key=lambda each: each.kind == "get", default=None)
