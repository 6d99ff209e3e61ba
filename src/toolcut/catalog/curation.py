"""Applying the `arguments` settings: rename, describe, narrow, default, pin, hide, and lift out of a nested body."""

from collections.abc import Mapping
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.model.errors import KeyPath, SettingError, did_you_mean
from toolcut.model.operation import Definitions, Schema
from toolcut.model.settings import ArgumentSettings
from toolcut.model.tool import OPTIONS, Argument, Bindings, Fixed
from toolcut.model.words import snake_case
from toolcut.schema.portable import PORTABLE_KEY
from toolcut.schema.repair import repair
from toolcut.schema.resolve import allows_null, as_one_object, is_marked, properties_of, types_of, variants
from toolcut.schema.simplify import description_of
from toolcut.schema.validate import compiles, leaf_errors, validator

_KEYWORDS = {
    **{key: key for key in ("type", "items", "enum", "format", "pattern", "minimum", "maximum")},
    "min_length": "minLength",
    "max_length": "maxLength",
    "min_items": "minItems",
    "max_items": "maxItems",
}
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
# What stays in an object for a property that was lifted out of it: not shown, not required, and not accepted.
_LIFTED = {"readOnly": True, "not": {}}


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
    untouched = dict(bindings.arguments)
    curated: dict[str, Argument] = {}
    fixed = list(bindings.fixed)
    for name, chosen in (*own.items(), *shared.items()):
        is_own = own.get(name) is chosen
        place = (*path, name) if is_own else ("arguments", name)
        source = chosen.source or name
        argument = _take(source, untouched, definitions)
        if argument is None and not is_own:
            # The tool's own entry renamed or described it, which must not undo a value that the host supplies.
            is_bound = chosen.context is not None or chosen.value is not UNSET
            original = find_argument(source, bindings.arguments) if is_bound else None
            twin = next((each for each in curated.values() if original and each.target == original.target), None)
            argument = curated.pop(twin.name) if twin else None
        if argument is None:
            if is_own:
                raise SettingError(place, _unknown(source, bindings))
            continue
        argument = _changed(argument, name, chosen, definitions, place)
        if chosen.context is not None or chosen.value is not UNSET:
            fixed.append(
                Fixed(
                    argument.target,
                    argument.schema,
                    _fitting(chosen.value, argument, definitions, place),
                    chosen.context,
                )
            )
        elif not chosen.hidden:
            curated[name] = argument
        elif argument.required:
            raise SettingError(place, "a required argument cannot be hidden; give it a `value` or a `context`")
        elif argument.default is not UNSET:
            fixed.append(Fixed(argument.target, argument.schema, argument.default))
    if clash := next((name for name in curated if name in untouched), None):
        raise SettingError((*path, clash), f"the tool has another argument named '{clash}'; rename or hide that one")
    offered = {each.target for each in (*curated.values(), *untouched.values())}
    if any(each.target[0] == "body" and each.target not in offered for each in bindings.arguments.values()):
        # The whole body would be a way around a field that is pinned or hidden.
        untouched = {name: each for name, each in untouched.items() if each.spread or each.target != ("body",)}
    if only_listed:
        untouched = {
            n: a for n, a in untouched.items() if a.required or a.default is not UNSET or a.target[0] == OPTIONS
        }
    arguments = {**{n: a for n, a in untouched.items() if a.required}, **curated, **untouched}
    return replace(bindings, arguments=arguments, fixed=tuple(fixed))


def find_argument(name: str, arguments: Mapping[str, Argument]) -> Argument | None:
    """By the name that the model sees, or else by wire name."""
    by_wire_name = (each for each in arguments.values() if name in (each.target[-1], snake_case(each.target[-1])))
    return arguments.get(name) or next(by_wire_name, None)


def declared_schema(chosen: ArgumentSettings, place: KeyPath) -> Schema:
    if chosen.type not in (None, *_TYPES):
        raise SettingError((*place, "type"), f"must be one of: {', '.join(_TYPES)}")
    if chosen.pattern is not None and not compiles(chosen.pattern):
        raise SettingError((*place, "pattern"), "not a valid regular expression")
    return {keyword: getattr(chosen, key) for key, keyword in _KEYWORDS.items() if getattr(chosen, key) is not None}


def _take(source: str, arguments: dict[str, Argument], definitions: Definitions) -> Argument | None:
    """Remove the argument that `source` names from `arguments`, or lift it out of the one that holds it."""
    if argument := find_argument(source, arguments):
        return arguments.pop(argument.name)
    outer_name, *keys = source.split(".")
    outer = find_argument(outer_name, arguments) if keys else None
    lifted = _lift(outer.schema, keys, definitions) if outer else None
    if outer is None or lifted is None:
        return None
    rest, schema, is_required = lifted
    if _has_inputs(rest, definitions):
        arguments[outer.name] = replace(
            outer, schema=rest, narrowed=True, required=outer.required and bool(rest["required"])
        )
    else:
        del arguments[outer.name]
    target = (*outer.target, *keys)
    needed = is_required and (outer.required or outer.narrowed)
    return Argument(
        keys[-1], target, schema, description_of(schema, definitions), needed, allows_null(schema, definitions)
    )


def _lift(schema: Schema, keys: list[str], definitions: Definitions) -> tuple[Schema, Schema, bool] | None:
    """The object without the property at `keys`, that property's schema, and whether it was required all the way."""
    objects = [form for form in variants(schema, definitions) if "object" in types_of(form)]
    holder = as_one_object(objects, definitions) if objects else {}
    key, properties, required = keys[0], holder.get("properties", {}), holder.get("required", [])
    child = properties.get(key, holder.get("additionalProperties") or None)
    if child is None or child is _LIFTED:
        return None
    lifted = (_LIFTED, child, True) if len(keys) == 1 else _lift(child, keys[1:], definitions)
    if lifted is None:
        return None
    rest, inner, is_required = lifted
    still_required = [name for name in required if name != key or rest.get("required")]
    rest = rest if _has_inputs(rest, definitions) else _LIFTED
    remaining = {**holder, "properties": {**properties, key: rest}, "required": still_required}
    return remaining, inner, is_required and key in required


def _has_inputs(schema: Schema, definitions: Definitions) -> bool:
    children = properties_of(schema, definitions).values()
    return bool(schema.get("additionalProperties")) or any(not is_marked(c, "readOnly", definitions) for c in children)


def _changed(
    argument: Argument, name: str, chosen: ArgumentSettings, definitions: Definitions, place: KeyPath
) -> Argument:
    is_shown = chosen.value is UNSET and chosen.context is None and not chosen.hidden
    if is_shown and not PORTABLE_KEY.fullmatch(name):
        raise SettingError(
            place, f"an argument's name is letters, digits and underscores; write NAME: {{from: {name}}}"
        )
    if narrower := declared_schema(chosen, place):
        if "enum" in narrower:
            narrower["enum"] = [_fitting(value, argument, definitions, (*place, "enum")) for value in narrower["enum"]]
        argument = replace(argument, schema={"allOf": [argument.schema, narrower]}, narrowed=True)
    if chosen.default is not UNSET:
        argument = replace(argument, required=False, default=_fitting(chosen.default, argument, definitions, place))
    required = argument.required if chosen.required is None else chosen.required
    if not required and argument.default is UNSET and argument.target[0] == "path":
        raise SettingError(place, "a path value cannot be optional without a `default`")
    return replace(argument, name=name, description=chosen.description or argument.description, required=required)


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
    if source in known:
        return f"the argument '{source}' is used twice"
    return f"unknown argument '{source}'.{did_you_mean(source, known) or ' The tool has: ' + ', '.join(known[:40])}"
