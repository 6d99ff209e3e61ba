"""Cutting an operation whose body is a union into one operation for each variant."""

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError
from toolcut.model.operation import Operation, Schema
from toolcut.schema.resolve import conjuncts, merge, only_value, ref_key, resolve, types_of


def split(operation: Operation, path: KeyPath) -> dict[str, Operation]:
    """By label: the variant's tag value, or else its schema's name or title, or else its position."""
    body, definitions = operation.signature.body, operation.definitions
    union = resolve(body.schema, definitions) if body else {}
    members = [
        m for m in union.get("oneOf") or union.get("anyOf") or () if types_of(resolve(m, definitions)) != ["null"]
    ]
    if body is None or len(members) < 2:
        raise SettingError(path, f"the body of {operation.route} is not a union of variants")
    shared = {key: value for key, value in union.items() if key not in ("oneOf", "anyOf")}
    forms = [merge(shared, resolve(member, definitions)) for member in members]
    labellings = (
        [snake_case(str(next(iter(tags_of(form, operation).values()), ""))) for form in forms],
        [snake_case(_own_name(member, form)) for member, form in zip(members, forms, strict=True)],
        [str(position) for position in range(1, len(forms) + 1)],
    )
    labels = next(each for each in labellings if all(each) and len(set(each)) == len(each))
    signatures = [replace(operation.signature, body=replace(body, schema=form, required=True)) for form in forms]
    return {
        label: replace(operation, read_signature=lambda signature=signature: signature)
        for label, signature in zip(labels, signatures, strict=True)
    }


def tags_of(form: Schema, operation: Operation) -> dict[str, object]:
    """The properties that have one value in this variant."""
    found = {name: only_value(child, operation.definitions) for name, child in form.get("properties", {}).items()}
    return {name: only[0] for name, only in found.items() if only}


def _own_name(member: Schema, form: Schema) -> str:
    first = conjuncts(member)[0]
    return ref_key(first) if "$ref" in first else str(form.get("title", ""))
