"""Applying the `arguments` settings: rename, describe, narrow, default, pin, hide, and lift out of a nested body."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.catalog.flatten import has_inputs, lift
from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.model.operation import Definitions, Schema, Target
from toolcut.model.settings import ArgumentSettings
from toolcut.model.tool import OPTIONS, Argument, Bindings, Fixed
from toolcut.schema.portable import PORTABLE_KEY
from toolcut.schema.repair import repair
from toolcut.schema.resolve import allows, allows_null, properties_of, types_of, variants
from toolcut.schema.simplify import description_of
from toolcut.schema.validate import compiles, is_valid_schema, leaf_errors, validator

_KEYWORDS = {
    **{key: key for key in ("type", "items", "enum", "format", "pattern", "minimum", "maximum")},
    "min_length": "minLength",
    "max_length": "maxLength",
    "min_items": "minItems",
    "max_items": "maxItems",
}
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_KIND_NEEDED = {
    **dict.fromkeys(("minimum", "maximum"), "number"),
    **dict.fromkeys(("pattern", "format", "minLength", "maxLength"), "string"),
    **dict.fromkeys(("items", "minItems", "maxItems"), "array"),
}


class _Entry(NamedTuple):
    name: str
    source: str
    target: Target
    chosen: ArgumentSettings
    place: KeyPath


def curate(
    bindings: Bindings,
    own: Mapping[str, ArgumentSettings],
    shared: Mapping[str, ArgumentSettings],
    path: KeyPath,
    only_listed: bool = False,
) -> Bindings:
    """`own` are one tool's settings, found at `path`; `shared` apply wherever a tool has such an argument."""
    if not own and not shared and not only_listed:
        return bindings
    definitions = bindings.definitions
    entries = _entries(bindings, own, shared, path)
    untouched = dict(bindings.arguments)
    # Inner fields first: once its object is renamed or described, a field could no longer be pinned.
    taken = {
        entry.name: take(entry.source, untouched, definitions)
        for entry in sorted(entries, key=lambda entry: -len(entry.target))
    }
    curated: dict[str, Argument] = {}
    unseen: list[Argument] = []
    fixed = list(bindings.fixed)
    for name, source, _, chosen, place in entries:
        if (argument := taken[name]) is None:
            raise SettingError(place, f"the argument '{source}' is used twice")
        argument = _changed(argument, name, chosen, definitions, place)
        if _is_bound(chosen):
            value = _fitting(chosen.value, argument, definitions, place)
            fixed.append(Fixed(argument.target, argument.schema, value, chosen.context))
        elif not chosen.hidden:
            curated[name] = argument
        elif argument.required:
            raise SettingError(place, "a required argument cannot be hidden; give it a `value` or a `context`")
        else:
            unseen.append(argument)
    if only_listed:
        unseen += [untouched.pop(n) for n, a in list(untouched.items()) if not a.required and a.target[0] != OPTIONS]
    if clash := next((name for name in curated if name in untouched), None):
        raise SettingError((*path, clash), f"the tool has another argument named '{clash}'; rename or hide that one")
    fixed += [Fixed(each.target, each.schema, each.default) for each in unseen if each.default is not UNSET]
    arguments = {**{n: a for n, a in untouched.items() if a.required}, **curated, **untouched}
    fields = {each.target for each in bindings.arguments.values() if each.target[0] == "body" and each.target[1:]}
    if any(entry.target[:2] in fields and _restricts(entry.chosen) for entry in entries):
        # The whole body would be a way around a field that is pinned, hidden or narrowed.
        arguments = {name: each for name, each in arguments.items() if each.spread or each.target != ("body",)}
    return replace(bindings, arguments=arguments, fixed=tuple(sorted(fixed, key=lambda each: len(each.target))))


def _entries(
    bindings: Bindings, own: Mapping[str, ArgumentSettings], shared: Mapping[str, ArgumentSettings], path: KeyPath
) -> list[_Entry]:
    """The settings that concern this tool, one for each input."""

    def located(name: str, chosen: ArgumentSettings, place: KeyPath) -> _Entry | None:
        argument = take(chosen.source or name, dict(bindings.arguments), bindings.definitions)
        return _Entry(name, chosen.source or name, argument.target, chosen, place) if argument else None

    entries = []
    for name, chosen in own.items():
        if (entry := located(name, chosen, (*path, name))) is None:
            raise SettingError((*path, name), _unknown(chosen.source or name, bindings))
        if chosen.slashes and entry.target[0] != "path":
            raise SettingError((*path, name, "slashes"), "applies to a path value only")
        entries.append(entry)
    for name, chosen in shared.items():
        if (entry := located(name, chosen, ("arguments", name))) is None:
            continue
        for each in (entry, *_namesakes(entry, bindings)):
            twin = next((index for index, other in enumerate(entries) if other.target == each.target), None)
            if twin is not None:
                entries[twin] = _combined(entries[twin], each)
            elif any(other.name == each.name for other in entries):
                raise SettingError((*path, each.name), "an entry under the file's `arguments` has this name too")
            else:
                entries.append(each)
    return entries


def _namesakes(entry: _Entry, bindings: Bindings) -> list[_Entry]:
    """An operation may take its tenant in the path and again in the body. The host's word holds for both."""
    return [
        entry._replace(name=each.name, source=each.name, target=each.target)
        for each in bindings.arguments.values()
        if entry.chosen.context is not None and "." not in entry.source and each.target != entry.target
        if each.target[0] != OPTIONS and snake_case(each.target[-1]) == snake_case(entry.target[-1])
    ]


def _combined(own: _Entry, shared: _Entry) -> _Entry:
    """Renaming or describing an argument in one tool must not undo what the file says for all of them."""
    if _is_bound(own.chosen):
        return own
    if _is_bound(shared.chosen):
        return shared._replace(name=own.name)
    unset = [key for key in (*_KEYWORDS, "description", "required") if getattr(own.chosen, key) is None]
    if own.chosen.default is UNSET and not own.chosen.hidden:
        unset.append("default")
    return own._replace(chosen=replace(own.chosen, **{key: getattr(shared.chosen, key) for key in unset}))


def _is_bound(chosen: ArgumentSettings) -> bool:
    return chosen.context is not None or chosen.value is not UNSET


def _restricts(chosen: ArgumentSettings) -> bool:
    return _is_bound(chosen) or chosen.hidden or any(getattr(chosen, key) is not None for key in _KEYWORDS)


def find_argument(name: str, arguments: Mapping[str, Argument]) -> Argument | None:
    """By the name that the model sees, or else by wire name."""
    by_wire_name = (each for each in arguments.values() if name in (each.target[-1], snake_case(each.target[-1])))
    return arguments.get(name) or next(by_wire_name, None)


def take(source: str, arguments: dict[str, Argument], definitions: Definitions) -> Argument | None:
    """Remove the argument that `source` names from `arguments`, or lift it out of the one that holds it."""
    if argument := find_argument(source, arguments):
        return arguments.pop(argument.name)
    outer_name, *keys = source.split(".")
    outer = find_argument(outer_name, arguments) if keys else None
    lifted = lift(outer.schema, keys, definitions) if outer else None
    if outer is None or lifted is None:
        return None
    rest, schema, is_required = lifted
    if has_inputs(rest, definitions):
        arguments[outer.name] = replace(
            outer, schema=rest, narrowed=True, required=outer.required and bool(rest["required"])
        )
    else:
        del arguments[outer.name]
    target = (*outer.target, *keys)
    needed = is_required and outer.required
    return Argument(
        keys[-1], target, schema, description_of(schema, definitions), needed, allows_null(schema, definitions)
    )


def declared_schema(chosen: ArgumentSettings, place: KeyPath) -> Schema:
    if chosen.type not in (None, *_TYPES):
        raise SettingError((*place, "type"), f"must be one of: {', '.join(_TYPES)}")
    if chosen.pattern is not None and not compiles(chosen.pattern):
        raise SettingError((*place, "pattern"), "not a valid regular expression")
    if chosen.items is not None and ("$ref" in repr(chosen.items) or not is_valid_schema(chosen.items)):
        raise SettingError((*place, "items"), "must be a JSON Schema with no $ref, such as {type: string}")
    if chosen.enum == []:
        raise SettingError((*place, "enum"), "must list at least one value")
    return {keyword: getattr(chosen, key) for key, keyword in _KEYWORDS.items() if getattr(chosen, key) is not None}


def _changed(
    argument: Argument, name: str, chosen: ArgumentSettings, definitions: Definitions, place: KeyPath
) -> Argument:
    is_shown = chosen.value is UNSET and chosen.context is None and not chosen.hidden
    if is_shown and not PORTABLE_KEY.fullmatch(name):
        raise SettingError(
            place, f"an argument's name is letters, digits and underscores; write NAME: {{from: {name}}}"
        )
    if narrower := declared_schema(chosen, place):
        narrower = _applicable(narrower, argument, definitions, place)
        argument = replace(argument, schema={"allOf": [argument.schema, narrower]}, narrowed=True)
    if chosen.default is not UNSET:
        argument = replace(argument, required=False, default=_fitting(chosen.default, argument, definitions, place))
    required = argument.required if chosen.required is None else chosen.required
    if not required and argument.default is UNSET and argument.target[0] == "path":
        raise SettingError(place, "a path value cannot be optional without a `default`")
    description, narrowed = chosen.description or argument.description, argument.narrowed or bool(chosen.required)
    return replace(argument, name=name, description=description, required=required, narrowed=narrowed)


def _applicable(narrower: Schema, argument: Argument, definitions: Definitions, place: KeyPath) -> Schema:
    """JSON Schema passes over a bound on a value of another type, so a bound also demands its type."""
    forms = [form for form in variants(argument.schema, definitions) if types_of(form) != ["null"]]
    own = {key: value for key, value in narrower.items() if key == "type" or _KIND_NEEDED.get(key) == "array"}
    is_list = all(set(types_of(form)) - {"null"} == {"array"} for form in forms)
    if is_list and own != narrower and not any(isinstance(value, list) for value in narrower.get("enum", ())):
        item = replace(argument, schema={"anyOf": [form.get("items", {}) for form in forms]})
        inner = {**own.get("items", {}), **{key: narrower[key] for key in narrower if key not in own}}
        return {**own, "items": _applicable(inner, item, definitions, place)}
    for key in narrower.keys() & _KIND_NEEDED.keys():
        kind = _KIND_NEEDED[key]
        fits = any(allows(types_of(form), "integer" if kind == "number" else kind) for form in forms)
        if not fits:
            raise SettingError(place, f"{snake_case(key)} applies to a value of type {kind}, which this is not")
        narrower = {"type": [kind, "null"] if argument.nullable else kind, **narrower}
    if "enum" in narrower:
        narrower["enum"] = [_fitting(value, argument, definitions, (*place, "enum")) for value in narrower["enum"]]
    return narrower


def _fitting(value: Any, argument: Argument, definitions: Definitions, place: KeyPath) -> Any:
    """A value from the settings, checked now so that it cannot fail every call later."""
    if value is UNSET:
        return value
    check = validator(argument.schema, definitions)
    spellings = [value, repair(value, argument.schema, definitions), *([str(value)] if type(value) is int else [])]
    for spelling in spellings:
        if check.is_valid(spelling):
            return spelling
    raise SettingError(place, f"the API does not accept this value: {next(leaf_errors(check, value)).message}")


def _unknown(source: str, bindings: Bindings) -> str:
    known = list(bindings.arguments)
    outer = find_argument(source.partition(".")[0], bindings.arguments)
    known += [f"{outer.name}.{key}" for key in properties_of(outer.schema, bindings.definitions)] if outer else []
    return f"unknown argument '{source}'.{did_you_mean(source, known) or ' The tool has: ' + ', '.join(known[:40])}"
