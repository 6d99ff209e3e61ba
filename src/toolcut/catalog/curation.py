"""Applying the `arguments` settings: rename, describe, retype, narrow, default, pin, hide, and lift a nested field."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.catalog.flatten import has_inputs, lift
from toolcut.catalog.narrowing import NARROWING_KEYS, applicable_schema, checked_value, declared_schema
from toolcut.catalog.replacement import unchecked_at, with_schema
from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.model.operation import Definitions, Target
from toolcut.model.settings import ArgumentSettings
from toolcut.model.tool import Argument, Bindings, Fixed
from toolcut.schema.portable import PORTABLE_KEY
from toolcut.schema.resolve import allows_null, both, properties_of
from toolcut.schema.simplify import description_of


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
    entries = _entries(bindings, own, shared, path)
    untouched = dict(bindings.arguments)
    curated, hidden, fixed = _apply(entries, untouched, bindings.definitions)
    if only_listed:
        unlisted = [name for name, each in untouched.items() if not (_is_needed(each) or each.is_option)]
        hidden += [untouched.pop(name) for name in unlisted]
    for name in curated:
        if name in untouched:
            raise SettingError((*path, name), f"the tool has another argument named '{name}'; rename or hide that one")
    fixed = [*bindings.fixed, *fixed, *(_fix(each, each.default) for each in hidden if each.default is not UNSET)]
    required = {name: each for name, each in untouched.items() if each.required}
    arguments = {**required, **curated, **untouched}
    if _restricts_a_field(entries, bindings):
        # The whole body would be a way around a field that is pinned, hidden or narrowed.
        arguments = {name: each for name, each in arguments.items() if each.spread or each.target != ("body",)}
    fixed.sort(key=lambda each: len(each.target))
    return _without_old_schemas(replace(bindings, arguments=arguments, fixed=tuple(fixed)), entries)


def _without_old_schemas(bindings: Bindings, entries: list[_Entry]) -> Bindings:
    """An argument with a `schema` is checked against that alone. So is the value that the host gives for it."""
    values_schema = bindings.values_schema
    replaced = {entry.target for entry in entries if entry.chosen.schema is not None}
    for target in replaced:
        values_schema = unchecked_at(values_schema, target, bindings.definitions)
    for fixed in bindings.fixed:
        if fixed.target in replaced:
            schema = fixed.schema
            for key in reversed(fixed.target):
                schema = {"properties": {key: schema}}
            values_schema = both(values_schema, schema)
    return replace(bindings, values_schema=values_schema)


def _apply(
    entries: list[_Entry], untouched: dict[str, Argument], definitions: Definitions
) -> tuple[dict[str, Argument], list[Argument], list[Fixed]]:
    """Take each entry's argument out of `untouched`. Gives those that are shown, hidden and fixed."""
    # Inner fields first: once its object is renamed or described, a field could no longer be pinned.
    taken = {
        entry.name: take(entry.source, untouched, definitions)
        for entry in sorted(entries, key=lambda entry: -len(entry.target))
    }
    shown: dict[str, Argument] = {}
    hidden: list[Argument] = []
    fixed: list[Fixed] = []
    for name, source, _, chosen, place in entries:
        argument = taken[name]
        if argument is None:
            raise SettingError(place, f"the argument '{source}' is used twice")
        argument = _changed(argument, name, chosen, definitions, place)
        if _is_bound(chosen):
            fixed.append(_fix(argument, checked_value(chosen.value, argument, definitions, place), chosen.context))
        elif not chosen.hidden:
            shown[name] = argument
        elif _is_needed(argument):
            raise SettingError(place, "a required argument cannot be hidden; give it a `value` or a `context`")
        else:
            hidden.append(argument)
    return shown, hidden, fixed


def _is_needed(argument: Argument) -> bool:
    return argument.required or argument.same_as is not None


def _fix(argument: Argument, value: Any, context: str | None = None) -> Fixed:
    return Fixed(argument.target, argument.schema, value, context, argument.is_option)


def _restricts_a_field(entries: list[_Entry], bindings: Bindings) -> bool:
    fields = {each.target for each in bindings.arguments.values() if each.target[0] == "body" and each.target[1:]}
    return any(entry.target[:2] in fields and _restricts(entry.chosen) for entry in entries)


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
            same = next((index for index, other in enumerate(entries) if other.target == each.target), None)
            if same is not None:
                entries[same] = _combined(entries[same], each)
            elif any(other.name == each.name for other in entries):
                raise SettingError((*path, each.name), "an entry under the file's `arguments` has this name too")
            else:
                entries.append(each)
    return entries


def _namesakes(entry: _Entry, bindings: Bindings) -> list[_Entry]:
    """An operation may take its tenant in the path and again in the body. The host's value holds for both."""
    return [
        entry._replace(name=each.name, source=each.name, target=each.target)
        for each in bindings.arguments.values()
        if entry.chosen.context is not None and "." not in entry.source and each.target != entry.target
        if not each.is_option and snake_case(each.target[-1]) == snake_case(entry.target[-1])
    ]


def _combined(own: _Entry, shared: _Entry) -> _Entry:
    """Renaming or describing an argument in one tool must not undo what the file says for all of them."""
    schema = shared.chosen.schema if own.chosen.schema is None else own.chosen.schema
    own = own._replace(chosen=replace(own.chosen, schema=schema))
    if _is_bound(own.chosen):
        return own
    if _is_bound(shared.chosen):
        return shared._replace(name=own.name, chosen=replace(shared.chosen, schema=schema))
    unset = [key for key in (*NARROWING_KEYS, "description", "required") if getattr(own.chosen, key) is None]
    if own.chosen.default is UNSET and not own.chosen.hidden:
        unset.append("default")
    return own._replace(chosen=replace(own.chosen, **{key: getattr(shared.chosen, key) for key in unset}))


def _is_bound(chosen: ArgumentSettings) -> bool:
    return chosen.context is not None or chosen.value is not UNSET


def _restricts(chosen: ArgumentSettings) -> bool:
    has_rules = any(getattr(chosen, key) is not None for key in (*NARROWING_KEYS, "schema"))
    return _is_bound(chosen) or chosen.hidden or has_rules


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


def _changed(
    argument: Argument, name: str, chosen: ArgumentSettings, definitions: Definitions, place: KeyPath
) -> Argument:
    is_shown = chosen.value is UNSET and chosen.context is None and not chosen.hidden
    if is_shown and not PORTABLE_KEY.fullmatch(name):
        raise SettingError(
            place, f"an argument's name is letters, digits and underscores; write NAME: {{from: {name}}}"
        )
    if chosen.schema is not None:
        argument = with_schema(argument, chosen.schema, definitions, (*place, "schema"))
    if narrower := declared_schema(chosen, place):
        narrower = applicable_schema(narrower, argument, definitions, place)
        argument = replace(argument, schema={"allOf": [argument.schema, narrower]}, narrowed=True)
    if chosen.default is not UNSET:
        argument = replace(
            argument, required=False, same_as=None, default=checked_value(chosen.default, argument, definitions, place)
        )
    required = argument.required if chosen.required is None else chosen.required
    if not required and argument.default is UNSET and argument.target[0] == "path":
        raise SettingError(place, "a path value cannot be optional without a `default`")
    description, narrowed = chosen.description or argument.description, argument.narrowed or bool(chosen.required)
    return replace(argument, name=name, description=description, required=required, narrowed=narrowed)


def _unknown(source: str, bindings: Bindings) -> str:
    known = list(bindings.arguments)
    outer = find_argument(source.partition(".")[0], bindings.arguments)
    known += [f"{outer.name}.{key}" for key in properties_of(outer.schema, bindings.definitions)] if outer else []
    return f"unknown argument '{source}'.{did_you_mean(source, known) or ' The tool has: ' + ', '.join(known[:40])}"
