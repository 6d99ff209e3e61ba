"""A tool's arguments as the one portable object schema that a model fills."""

from msgspec import UNSET

from toolcut.common.jsontext import dumps, encode
from toolcut.model.operation import Schema
from toolcut.model.tool import Argument, Bindings, Definition
from toolcut.schema.files import holds_files, is_file, shown_file_schema
from toolcut.schema.prose import brief
from toolcut.schema.simplify import described, simplify

# In characters: how much nested structure one tool spells out before the rest is summarized.
_REQUIRED_BUDGET, _OPTIONAL_BUDGET, _TOOL_BUDGET = 2500, 750, 2200
_SMALLEST_BUDGET = 200
_TEXT_BUDGET = 4600
_AIMED_TEXT, _LONGEST_TEXT = 200, 480


def define(description: str, bindings: Bindings, *, with_paths: bool = False, roomy: bool = False) -> Definition:
    """`with_paths` offers local paths for files. `roomy` spells out far more, for a tool that its author chose."""
    arguments = bindings.arguments.values()
    share = max(_TEXT_BUDGET // max(len(arguments), 1), 50)
    aim, most = (_LONGEST_TEXT, 700) if roomy else (min(_AIMED_TEXT, share), min(_LONGEST_TEXT, share * 2))
    properties, summarized = {}, False
    for argument, budget in _budgets(bindings, roomy):
        view, was_cut = _file_view(argument.schema, with_paths), False
        if view is None:
            view, was_cut = simplify(argument.schema, bindings.definitions, budget)
        if not argument.nullable:
            view = _without_null(view)
        if argument.default is not UNSET:
            view = {**view, "default": argument.default}
        text = brief(argument.description, aim, most) or _made_up(argument, view)
        if argument.schema.get("deprecated") and "deprecated" not in text.lower():
            text = f"Deprecated. {text}"
        properties[argument.name] = described(view, text)
        summarized |= was_cut
    return Definition(description, _object_schema(bindings, properties), summarized)


def full_input_schema(bindings: Bindings, budget: int) -> Schema:
    """The arguments in as much detail as about `budget` characters hold. The plainest go first, and leave more."""
    views, left = {}, budget
    ordered = sorted(bindings.arguments.values(), key=_is_nested)
    for index, argument in enumerate(ordered):
        share = max(left // (len(ordered) - index if _is_nested(argument) else 2), _SMALLEST_BUDGET)
        view = _file_view(argument.schema, True) or simplify(argument.schema, bindings.definitions, share, True)[0]
        text = brief(argument.description, 1000, 1000)
        views[argument.name] = described(
            view if argument.nullable else _without_null(view), text or _made_up(argument, view)
        )
        left -= len(encode(views[argument.name]))
    return _object_schema(bindings, {name: views[name] for name in bindings.arguments})


def _object_schema(bindings: Bindings, properties: dict[str, Schema]) -> Schema:
    required = [argument.name for argument in bindings.arguments.values() if argument.required]
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def _is_nested(argument: Argument) -> bool:
    return argument.schema.get("type") not in ("string", "integer", "number", "boolean")


def _budgets(bindings: Bindings, roomy: bool) -> list[tuple[Argument, int]]:
    arguments = bindings.arguments.values()
    nested = list(filter(_is_nested, arguments))
    required = sum(each.required for each in nested)
    scale = 3 if roomy else 1
    if len(nested) == 1:
        return [(each, _REQUIRED_BUDGET * scale) for each in arguments]
    optional_share = min(_OPTIONAL_BUDGET, max(_TOOL_BUDGET // max(len(nested) - required, 1), _SMALLEST_BUDGET))
    return [
        (each, scale * (_REQUIRED_BUDGET // max(required, 1) if each.required else optional_share))
        for each in arguments
    ]


def _file_view(schema: Schema, with_paths: bool) -> Schema | None:
    if is_file(schema):
        return shown_file_schema(with_paths)
    if holds_files(schema):
        return {"type": "array", "items": shown_file_schema(with_paths)}
    return None


def _without_null(view: Schema) -> Schema:
    """Null means omitted here, so offering it would only cost tokens."""
    if isinstance(view.get("type"), list):
        view = {**view, "type": view["type"][0]}
    if None in view.get("enum", ()):
        view = {**view, "enum": [value for value in view["enum"] if value is not None]}
    if {"type": "null"} in view.get("anyOf", ()):
        view = {**view, "anyOf": [form for form in view["anyOf"] if form != {"type": "null"}]}
    return view


def _made_up(argument: Argument, view: Schema) -> str:
    """A description for an argument that the API does not describe."""
    words = argument.name.replace("_", " ").capitalize()
    kind = view.get("format") or (view["type"] if isinstance(view.get("type"), str) else None)
    text = f"{words} ({kind})." if kind and kind != "object" else f"{words}."
    example = next(iter(argument.schema.get("examples", ())), None)
    is_telling = isinstance(example, str) and 0 < len(example) <= 60 and example != "string" and "enum" not in view
    return f"{text} For example: {dumps(example)}." if is_telling else text
