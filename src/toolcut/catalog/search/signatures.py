"""A tool as one line to call it from: `edit_issue(repo, number:int, state?:open|closed) -> {id title …}`."""

import re

from toolcut.catalog.search.entries import headline
from toolcut.catalog.search.shapes import write_result_shape, write_type
from toolcut.catalog.search.terms import generic_kind, stem, terms_of
from toolcut.common.printable import printable
from toolcut.conventions.fields import COMMON_FILTERS, RARE_FILTER
from toolcut.model.related import Related
from toolcut.model.tool import READ, Argument, Tool
from toolcut.schema.prose import fit

# Beyond this many, an optional argument is only named.
_MOST_TYPED, _MOST_TYPED_IN_BRIEF = 9, 4
_FEW = 3
_LONGEST_UNASKED_OBJECT = 20
_SMALLEST_FAMILY = 6
_LONGEST_SUMMARY = 70
_SAYS_ALL = re.compile(r"[`'\"]?~[`'\"]?.{0,80}\ball\b")
_EFFECTS = {2: "writes", 3: "changes", 4: "needs approval", 5: "destructive"}


def write_signature(tool: Tool, related: Related, query: str = "", *, is_brief: bool = False) -> str:
    """Every argument is named, and first those that `query` speaks of. An argument with no type is a string."""
    asked = _stems_of(query)
    arguments = [each for each in tool.bindings.arguments.values() if not each.is_option]
    required = [each for each in arguments if each.required]
    optional = sorted((each for each in arguments if not each.required), key=lambda each: _rank(tool, each, asked))
    typed = _choose_typed(tool, optional, asked)[: _MOST_TYPED_IN_BRIEF if is_brief else _MOST_TYPED]
    parts = [_write_argument(tool, each, is_brief) for each in (*required, *typed)]
    if "limit" in tool.bindings.reply_plan.options:
        parts.append("limit?:int")
    if named := [each.name for each in optional if each not in typed]:
        parts.append(f"+{_name_together(named)}")
    shape = write_result_shape(tool, related, asked - _stems_of(tool.name), is_brief=is_brief)
    shape = _drop_repeated_choices(shape, parts)
    notes = [_summarize(tool), _EFFECTS.get(tool.level, ""), *_list_notes(tool)]
    remark = "; ".join(filter(None, notes))
    line = f"{tool.name}({', '.join(parts)})"
    if shape:
        line += f" -> {shape}"
    if remark:
        line += f"  # {remark}"
    return printable(line)


def _drop_repeated_choices(shape: str, arguments: list[str]) -> str:
    """The result without the values of a field, where an argument of that name has just listed the same ones."""
    for field in (each.replace("?", "") for each in arguments if "|" in each):
        shape = re.sub(rf"(?<=[{{ ]){re.escape(field)}(?=[}} ])", lambda found: found[0].partition(":")[0], shape)
    return shape


def _stems_of(text: str) -> set[str]:
    return set(map(stem, terms_of(text)))


def _rank(tool: Tool, argument: Argument, asked: set[str]) -> tuple[bool, ...]:
    """An order for optional arguments. One that is filled in from another comes last."""
    words = _stems_of(f"{argument.name} {write_type(argument.schema, tool.bindings.definitions)}")
    is_asked = bool(words & asked - _stems_of(tool.name))
    is_rare = bool(RARE_FILTER.fullmatch(argument.name))
    return argument.same_as is not None, not is_asked, argument.name not in COMMON_FILTERS, is_rare


def _choose_typed(tool: Tool, optional: list[Argument], asked: set[str]) -> list[Argument]:
    """Those that are worth a type. An object's keys cost as much as several arguments, so it has to be asked for."""
    chosen = []
    for each in optional:
        kind = write_type(each.schema, tool.bindings.definitions)
        is_costly = each.target[0] == "header" or ("{" in kind and len(kind) > _LONGEST_UNASKED_OBJECT)
        if not is_costly or len(optional) <= _FEW or _stems_of(each.name) <= asked:
            chosen.append(each)
    return chosen


def _write_argument(tool: Tool, argument: Argument, is_brief: bool) -> str:
    kind = write_type(argument.schema, tool.bindings.definitions, names_every_key=argument.required and not is_brief)
    if kind == "str" and "base64" in argument.description.lower()[:200]:
        kind = "base64"
    is_update = tool.operation is not None and tool.operation.method in ("PATCH", "PUT")
    text = argument.name if argument.required else f"{argument.name}?"
    if kind != "str":
        text += f":{kind}"
    if is_update and kind.startswith("[") and argument.target[0] == "body" and not argument.required:
        text += " replaces"
    return text


def _name_together(names: list[str]) -> str:
    """The names in full, but a large family as `{start,end,due}_{gte,lte}`."""
    endings: dict[str, list[str]] = {}
    for name in names:
        start, _, ending = name.rpartition("_")
        if start and ending:
            endings.setdefault(start, []).append(ending)
    families: dict[tuple[str, ...], list[str]] = {}
    for start, own in endings.items():
        families.setdefault(tuple(own), []).append(start)
    parts = dict.fromkeys(names)
    for shared, starts in families.items():
        members = [f"{start}_{ending}" for start in starts for ending in shared]
        if len(starts) > 1 and len(shared) > 1 and len(members) >= _SMALLEST_FAMILY:
            for member in members:
                del parts[member]
            parts[f"{{{','.join(starts)}}}_{{{','.join(shared)}}}"] = None
    return " ".join(parts)


def _summarize(tool: Tool) -> str:
    """Its summary, unless its name and its arguments say as much."""
    summary = fit([headline(tool)], _LONGEST_SUMMARY, _LONGEST_SUMMARY).rstrip(".")
    known = _stems_of(" ".join([tool.name, *tool.bindings.arguments]))
    # `repo` says as much as `repository`.
    new = [word for word in _stems_of(summary) if not word.startswith(tuple(known))]
    # A write's own verb is worth telling alone: nobody can tell that `wave_off_order` dispatches.
    verb = summary.partition(" ")[0].lower()
    has_own_verb = tool.level != READ and not generic_kind(verb) and not _stems_of(verb).isdisjoint(new)
    return summary if len(new) > 1 or has_own_verb else ""


def _list_notes(tool: Tool) -> list[str]:
    about = tool.operation.description if tool.operation else ""
    notes = ["~ as an id means all"] if _SAYS_ALL.search(about) else []
    if tool.operation and tool.operation.method == "PUT" and tool.level != READ and tool.bindings.has_json_body:
        notes.append("PUT")
    if tool.operation and tool.operation.method == "PATCH" and _takes_object(tool):
        # Only a merge patch promises to merge. A whole object is right whether the server merges or replaces.
        notes.append("objects merge" if tool.bindings.is_merge_patch else "send objects whole")
    return notes


def _takes_object(tool: Tool) -> bool:
    fields = [each for each in tool.bindings.arguments.values() if each.target[0] == "body" and each.target[1:]]
    return any(write_type(each.schema, tool.bindings.definitions).startswith("{") for each in fields)
