"""Telling which inputs of an operation page its list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import asdict

from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.common.jsontext import as_list
from toolcut.conventions import vendors
from toolcut.conventions.notation import regex
from toolcut.conventions.paging import (
    BACKWARD_INPUT,
    DOUBTFUL_INPUTS,
    INPUT_HOLDERS,
    INPUT_PAIRS,
    INPUTS,
    SOUNDS_LIKE_A_POSITION,
    InputRole,
    input_role,
)
from toolcut.model.operation import Operation, Schema, Target
from toolcut.model.settings.results import PagingSettings
from toolcut.schema.resolve import properties_of, resolve, types_of

_SAYS_PAGING = regex(r"cursor|paginat|paging|next page|page of|per page|offset|to skip", re.IGNORECASE)
_SAYS_TOKEN = regex(r"cursor|token|opaque|previous (response|request|call)", re.IGNORECASE)
_SAYS_TIME = regex(r"\b(date|time|timestamp|epoch|unix|utc)\b", re.IGNORECASE)
_SAYS_OFFSET = regex(r"\b(offset|to skip|index of|(zero|0)[- ]based)\b", re.IGNORECASE)
_COUNT = regex(r"0|[1-9]\d{0,3}")
_SHORT_IN_A_HOLDER = ("number", "size", "token", "after", "before", "index")


class PagingInput(NamedTuple):
    """An input that may page the list. `name` is in snake_case."""

    name: str
    target: Target
    schema: Schema
    description: str
    required: bool

    @property
    def is_number(self) -> bool:
        return not {"integer", "number"}.isdisjoint(types_of(self.schema))

    @property
    def is_number_as_text(self) -> bool:
        """Whether it is declared as text, and its default, its example or its description shows a count."""
        if self.is_number or _SAYS_TOKEN.search(self.description) or _SAYS_TIME.search(self.description):
            return False
        shown = [self.schema.get("default"), *as_list(self.schema.get("examples", []))]
        return any(_COUNT.fullmatch(str(each)) for each in shown) or bool(_SAYS_OFFSET.search(self.description))

    @property
    def may_page(self) -> bool:
        """Whether its schema allows a position or a size."""
        if "enum" in self.schema or self.schema.get("format") in ("date", "date-time"):
            return False
        is_scalar = {"boolean", "array", "object"}.isdisjoint(types_of(self.schema))
        return is_scalar or self.name == vendors.DYNAMODB_START_KEY


Roles = dict[str, PagingInput]
"""The paging inputs of an operation, by what each does."""


def list_inputs(operation: Operation) -> Iterator[PagingInput]:
    """The inputs in the query, the headers and the body, with each key of an object such as `page` on its own."""
    signature, definitions = operation.signature, operation.definitions
    found: list[tuple[Target, Schema, str, bool]] = [
        ((each.location, each.name), each.schema, each.description, each.required)
        for each in signature.parameters
        if each.location in ("query", "header")
    ]
    if signature.body and signature.body.kind in ("json", "form"):
        required = resolve(signature.body.schema, definitions).get("required", ())
        properties = properties_of(signature.body.schema, definitions)
        found += [(("body", name), schema, "", name in required) for name, schema in properties.items()]
    for target, schema, description, is_required in found:
        name, schema = snake_case(target[1]), resolve(schema, definitions)
        if name not in INPUT_HOLDERS or "properties" not in schema:
            yield PagingInput(name, target, schema, description or schema.get("description", ""), is_required)
            continue
        for key, child in schema["properties"].items():
            child = resolve(child, definitions)
            inner = snake_case(key)
            # A required object that needs none of its keys says nothing when it is empty, so it is never needed.
            needs_key = is_required and (key in schema.get("required", ()) or target[0] == "body")
            if inner in _SHORT_IN_A_HOLDER:
                inner = f"page_{inner}"
            yield PagingInput(inner, (*target, key), child, child.get("description", ""), needs_key)


def detect_roles(inputs: list[PagingInput]) -> Roles:
    """The inputs whose names say that they page, and then the doubtful ones that something vouches for."""
    roles: Roles = {}
    candidates = [each for each in inputs if each.may_page]
    for each in candidates:
        if role := _evident_role(each):
            roles.setdefault(role, each)

    is_paired = any(pair <= {each.name for each in candidates} for pair in INPUT_PAIRS)
    has_range = any(each.name == "to" for each in inputs)
    for role, names in DOUBTFUL_INPUTS.items():
        for each in candidates:
            if role in roles or each.name not in names or not _can_take(each, role, roles):
                continue
            if each.name == "from" and has_range:
                continue  # One end of a range cannot be taken away from the other.
            if is_paired or _is_vouched_for(each, role, roles):
                roles[role] = each
    return roles


def sounds_like_paging(each: PagingInput) -> bool:
    """Whether an input that was given no role might page the list all the same."""
    if not each.may_page:
        return False
    is_doubtful = any(each.name in names for names in DOUBTFUL_INPUTS.values())
    return bool(is_doubtful or SOUNDS_LIKE_A_POSITION.search(each.name) or _SAYS_PAGING.search(each.description))


def _evident_role(each: PagingInput) -> InputRole | None:
    role = input_role(each.name)
    if role in ("page", "offset") and not each.is_number and _SAYS_TOKEN.search(each.description):
        role = "token"
    # The first request has no token to send, so a required one is something else.
    return None if role in ("token", "last_id") and each.required else role


def _can_take(each: PagingInput, role: InputRole, roles: Roles) -> bool:
    is_count = each.is_number or each.is_number_as_text
    if role == "token":
        is_offset = each.is_number_as_text and each.name in DOUBTFUL_INPUTS["offset"]
        return not each.is_number and not is_offset and not each.required
    if role == "offset":
        return is_count and not each.required
    # Where even the page number is declared as text, a type says nothing.
    return is_count or ("page" in roles and not roles["page"].is_number)


def _is_vouched_for(each: PagingInput, role: InputRole, roles: Roles) -> bool:
    if _SAYS_PAGING.search(each.description):
        return True
    return bool(roles) and role != "token" and not _SAYS_TIME.search(each.description)


def stated_roles(stated: PagingSettings, inputs: list[PagingInput], place: KeyPath | None) -> Roles:
    """The inputs that `stated` names. An unknown one is an error only in the settings, which have a `place`."""
    known = {name: each for each in inputs for name in (each.name, ".".join(each.target[1:]))}
    roles: Roles = {}
    for role, name in asdict(stated).items():
        if role not in INPUTS or name is None:
            continue
        outer, _, inner = name.partition(".")
        if name in known:
            roles[role] = known[name]
        elif inner and outer in known:
            roles[role] = PagingInput(name, (*known[outer].target, *inner.split(".")), {}, "", False)
        elif place is not None:
            raise SettingError((*place, role), f"the operation has no input '{name}'.{did_you_mean(name, known)}")
    return roles


def replaced_inputs(roles: Roles, inputs: list[PagingInput]) -> list[PagingInput]:
    """The paging inputs and those that page backward. An object stays if it holds anything else."""
    is_relay = "size" in roles and roles["size"].name == "first" and "token" in roles
    backward = [e for e in inputs if BACKWARD_INPUT.fullmatch(e.name) or (is_relay and e.name in ("last", "before"))]
    names = {each.name for each in roles.values()}
    # Some descriptions offer the same input in the query and in the body.
    duplicates = [each for each in inputs if each.name in names and not each.required]
    paging = [*roles.values(), *duplicates]
    if roles.keys() - {"size"}:
        paging += backward
    shared = {each.target[:2] for each in inputs if each not in paging}
    return [each for each in paging if each.target[:2] not in shared]
