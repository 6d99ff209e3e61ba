"""An operation's inputs as flat, snake_case arguments."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.catalog.entity_tags import quote_entity_tag, takes_entity_tag
from toolcut.catalog.repeated_ids import filled_from_path
from toolcut.common.casing import singular, snake_case
from toolcut.common.jsontext import digest
from toolcut.conventions.ids import BARE_PATH_IDS
from toolcut.conventions.notation import regex
from toolcut.model.operation import Body, Definitions, Operation, Parameter, Schema
from toolcut.model.reply_plan import ReplyPlan
from toolcut.model.settings import Settings
from toolcut.model.tool import Argument, Bindings
from toolcut.schema.resolve import (
    ANNOTATIONS,
    allows_null,
    as_one_object,
    is_marked,
    only_value,
    resolve,
    types_of,
    variants,
)
from toolcut.schema.simplify import description_of
from toolcut.schema.validate import validator

OWN_RULE = "toolcut"
"""The `$comment` of a rule that toolcut adds to a schema, and that says nothing about the API."""

_PRECEDENCE = ("path", "query", "querystring", "header", "cookie", "body")
# A default here would make a request conditional, or make it someone else's.
_NEVER_DEFAULTED = regex(
    r"^if_|^range$|sudo|imperson|behalf|(^|_)(as_user|user|actor|account|tenant|org|organization|customer)(_|$)"
    r"|(request|correlation|trace|client|session)_id"
)
# Written for people who build URLs. A model that obeyed would have its value encoded twice.
_ASKS_FOR_ENCODING = regex(r"(URL|url|Url|URI|percent)[ -]?[eE](ncod|scap)")
_LONGEST_KEY = 64
_PLAIN_NAME = regex(rf"[a-z_]\w{{0,{_LONGEST_KEY - 1}}}")
_MOST_NOTED_VARIANTS = 6


def bind_operation(operation: Operation, reply_plan: ReplyPlan, settings: Settings) -> Bindings:
    signature, definitions = operation.signature, operation.definitions
    pinned = {name.lower() for name in settings.headers}
    parameters = [p for p in signature.parameters if p.location != "header" or p.name.lower() not in pinned]
    found = [_parameter_argument(parameter, operation, settings.qualify_ids) for parameter in parameters]
    body, note, is_object = signature.body, "", False
    if body:
        objects = _objects(body, definitions)
        is_object = bool(objects) or _is_bare_object(body, definitions)
        found += _body_arguments(body, objects, operation)
        found = filled_from_path(found, operation)
        note = _variants_note(objects, definitions)
    found += [
        Argument(name, (name,), schema, schema.get("description", ""), is_option=True)
        for name, schema in reply_plan.options.items()
    ]
    return Bindings(
        arguments=_uniquely_named([each for each in found if each.target not in reply_plan.hidden], settings.terms),
        values_schema=_values_schema(parameters, body),
        definitions=definitions,
        empty_body=bool(body and body.required and is_object),
        has_json_body=bool(body and body.kind == "json"),
        is_merge_patch=bool(body and body.is_merge_patch),
        reply_plan=reply_plan,
        note=note,
    )


def own_bindings(arguments: list[Argument], definitions: Definitions | None = None) -> Bindings:
    """Bindings for a tool that sends no operation of its own. Its arguments are one JSON object, as an RPC's are."""
    properties = {argument.target[-1]: argument.schema for argument in arguments}
    schema = {"properties": {"body": {"properties": properties}}}
    return Bindings(
        {argument.name: argument for argument in arguments},
        schema,
        definitions or {},
        empty_body=True,
        has_json_body=True,
    )


def other_names(declared: list[str]) -> Schema:
    """Keys that no server reads as one of `declared`. Some ignore case, and forms read `a[b]` as part of `a`."""
    choices = "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", name) for name in declared)
    return {"$comment": OWN_RULE, "not": {"pattern": rf"(?i)^({choices})(\[|\]|$)"}}


def _parameter_argument(parameter: Parameter, operation: Operation, qualify_ids: bool) -> Argument:
    name = snake_case(parameter.name)
    description = parameter.description or description_of(parameter.schema, operation.definitions)
    if parameter.location == "path":
        collection = operation.path.partition(f"/{{{parameter.name}}}")[0].rpartition("/")[2]
        entity = "" if "{" in collection else singular(snake_case(collection))
        if entity and not description and name in (*BARE_PATH_IDS, entity):
            description = f"The {entity.replace('_', ' ')}'s {name if name != entity else 'identifier'}."
        if entity and qualify_ids and name in BARE_PATH_IDS:
            name = f"{entity}_{name}"
    if _ASKS_FOR_ENCODING.search(description) and parameter.location in ("path", "query"):
        description = f"{description}\n\nThe value must be given unencoded here."
    default = UNSET
    if parameter.required and (only := only_value(parameter.schema, operation.definitions)):
        default = only[0]
    elif parameter.location == "header" and not _NEVER_DEFAULTED.search(name):
        default = _usable_default(parameter.schema, operation.definitions)
    return Argument(
        name=name,
        target=(parameter.location, parameter.name),
        schema=parameter.schema,
        description=description,
        required=parameter.required and default is UNSET and not _may_be_empty(parameter, operation.definitions),
        default=default,
        to_wire=quote_entity_tag if takes_entity_tag(parameter, operation) else None,
    )


def _may_be_empty(parameter: Parameter, definitions: Definitions) -> bool:
    """Whether it is an object that needs no key. Empty, it adds nothing to a query."""
    if parameter.location != "query" or parameter.media_type or parameter.schema.get("type", "object") != "object":
        return False
    schema = resolve(parameter.schema, definitions)
    return "properties" in schema and not schema.get("required") and not schema.get("minProperties")


def _usable_default(schema: Schema, definitions: Definitions) -> Any:
    """A default that breaks its own schema would fail every call."""
    default = resolve(schema, definitions).get("default")
    return default if default not in (None, "") and validator(schema, definitions).is_valid(default) else UNSET


def _objects(body: Body, definitions: Definitions) -> list[Schema]:
    """The body's variants that are objects with named properties, or with none allowed."""
    if body.kind in ("text", "binary"):
        return []
    return [
        form
        for form in variants(body.schema, definitions)
        if "object" in (types_of(form) or ["object"])
        and (as_one_object([form], definitions).get("properties") or form.get("additionalProperties") is False)
        and "patternProperties" not in form
    ]


def _is_bare_object(body: Body, definitions: Definitions) -> bool:
    """Whether the body is an object of which nothing more is said, so that `{}` will do."""
    schema = resolve(body.schema, definitions)
    return schema.get("type") == "object" and schema.keys() - ANNOTATIONS <= {"type", "properties"}


def _body_arguments(body: Body, objects: list[Schema], operation: Operation) -> Iterator[Argument]:
    definitions = operation.definitions
    about = body.description or description_of(body.schema, definitions)
    if not objects:
        yield Argument(
            "body", ("body",), body.schema, about, bool(body.required) and not _is_bare_object(body, definitions)
        )
        return
    others = [form for form in variants(body.schema, definitions) if form not in objects and types_of(form) != ["null"]]
    merged = as_one_object(objects, definitions)
    # Generators leave `required` off a body whose fields they do mark, and servers then insist on those fields.
    is_needed = not others and (body.required or (body.required is None and operation.method in ("POST", "PUT")))
    properties = dict(merged.get("properties", {}))
    # Sloppy descriptions require keys that they never declare.
    properties |= {name: {} for form in objects for name in form.get("required", ()) if name not in properties}
    required = merged.get("required", ()) if is_needed else ()
    for name, schema in properties.items():
        if not is_marked(schema, "readOnly", definitions):
            yield _field_argument(body, name, schema, name in required, definitions)
    if merged.get("additionalProperties", False) is not False:
        # Declared fields stay out, or this would be a way around pinning and hiding them.
        undeclared = other_names(list(properties))
        schema = {"type": "object", "additionalProperties": merged["additionalProperties"], "propertyNames": undeclared}
        yield Argument(
            "extra_fields", ("body",), schema, "More body fields, by their own names.", narrowed=True, spread=True
        )
    if others:
        text = "The whole body, in place of the other body arguments."
        yield Argument("body", ("body",), {"anyOf": others}, text)


def _field_argument(body: Body, name: str, schema: Schema, required: bool, definitions: Definitions) -> Argument:
    # A form writes null as an empty value, which clears a field, so there the schema must ask for it.
    can_write_null = body.kind == "json" or any("null" in types_of(each) for each in variants(schema, definitions))
    nullable = body.is_merge_patch or (can_write_null and allows_null(schema, definitions))
    return Argument(snake_case(name), ("body", name), schema, description_of(schema, definitions), required, nullable)


def _variants_note(objects: list[Schema], definitions: Definitions) -> str:
    """What each variant of a union needs, which one flat schema cannot say."""
    if not 1 < len(objects) <= _MOST_NOTED_VARIANTS:
        return ""
    shared = set(as_one_object(objects, definitions).get("required", ()))
    needs = []
    for form in objects:
        properties = form.get("properties", {})
        tags = {name: only[0] for name, child in properties.items() if (only := only_value(child, definitions))}
        own = [name for name in form.get("required", ()) if name not in shared and name not in tags]
        needs.append(" + ".join([*(f"{snake_case(n)}={v}" for n, v in tags.items()), *map(snake_case, own)]))
    return f"Needs one of: {'; '.join(dict.fromkeys(needs))}." if all(needs) and len(set(needs)) > 1 else ""


def _uniquely_named(arguments: list[Argument], terms: dict[str, str]) -> dict[str, Argument]:
    """On a clash, an option or else the earlier location keeps the name, then the wire name that needs no change."""
    as_they_are = {each.name: each for each in arguments if _PLAIN_NAME.fullmatch(each.name)}
    if len(as_they_are) == len(arguments) and not terms:
        return as_they_are
    names: dict[int, str] = {}
    taken: set[str] = set()

    def rank(index: int) -> tuple[int, bool, bool, str]:
        argument = arguments[index]
        wire_name = argument.target[-1]
        precedence = -1 if argument.is_option else _PRECEDENCE.index(argument.target[0])
        return precedence, len(argument.target) == 1, argument.name != wire_name, wire_name

    for index in sorted(range(len(arguments)), key=rank):
        argument = arguments[index]
        location, wire_name = argument.target[0], argument.target[-1]
        name = terms.get(argument.name) or terms.get(wire_name) or argument.name
        if not name or name[0].isdigit() or name in taken:
            name = f"{location}_{name}".rstrip("_")
        if name in taken or len(name) > _LONGEST_KEY or not argument.name:
            name = f"{name[: _LONGEST_KEY - 5].rstrip('_')}_{digest(argument.target)[:4]}"
        names[index] = name
        taken.add(name)
    return {
        names[index]: argument if argument.name == names[index] else replace(argument, name=names[index])
        for index, argument in enumerate(arguments)
    }


def _values_schema(parameters: list[Parameter], body: Body | None) -> Schema:
    locations: dict[str, Schema] = {}
    for parameter in parameters:
        locations.setdefault(parameter.location, {"properties": {}})["properties"][parameter.name] = parameter.schema
    return {"properties": {**locations, **({"body": body.schema} if body else {})}}
