"""Updates that take a mask of the fields to change.

Their body reuses the resource's schema, whose `required` speaks of creating one. A model that is asked for those fields
invents them, so here none is demanded. The server still refuses an update that lacks what it needs.
"""

from collections.abc import Collection

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.conventions.fields import MASK_OF_ANY_KIND, UPDATE_MASK
from toolcut.conventions.ids import OWN_IDS
from toolcut.model.operation import Definitions, Schema, Signature
from toolcut.schema.resolve import properties_of, resolve

_DEEPEST = 3
# These say which resource, or which version of it, is meant.
_ADDRESSING_FIELDS = ("id", "etag")


def relax_masked_body(signature: Signature, definitions: Definitions, *, is_update: bool) -> Signature:
    """`signature`, with the resource's fields optional if it has an update mask.

    `is_update` says that the method itself updates, so that a plain `fieldMask` does not pick the reply's fields.
    """
    body = signature.body
    if body is None or body.kind != "json":
        return signature

    def is_mask(name: str, schema: Schema) -> bool:
        words = snake_case(name)
        if "mask" not in words and "format" not in schema:
            return False
        with_format = f"{words}_{snake_case(str(schema.get('format', '')))}"
        is_some_mask = MASK_OF_ANY_KIND.fullmatch(words) or MASK_OF_ANY_KIND.fullmatch(with_format)
        return bool(UPDATE_MASK.fullmatch(words) or (is_update and is_some_mask))

    fields = resolve(body.schema, definitions).get("properties", {})
    masks = {name for name, schema in fields.items() if is_mask(name, schema)}
    # A mask in a header, such as X-Fields or X-Goog-FieldMask, picks the reply's fields.
    if not masks and not any(
        is_mask(each.name, each.schema) for each in signature.parameters if each.location != "header"
    ):
        return signature
    in_path = {snake_case(each.name) for each in signature.parameters if each.location == "path"}
    kept = {name for name in fields if snake_case(name) in (*_ADDRESSING_FIELDS, *in_path)}
    if masks:
        # The body is then a request, which holds the mask, the resource and what names it.
        kept |= masks | {name for name, schema in fields.items() if _is_part_of_request(name, schema, definitions)}
    return replace(signature, body=replace(body, schema=_drop_required(body.schema, definitions, kept, 0)))


def _is_part_of_request(name: str, schema: Schema, definitions: Definitions) -> bool:
    words = snake_case(name)
    is_address = words in ("name", "parent") or words.rpartition("_")[2] in OWN_IDS
    return is_address or bool(properties_of(schema, definitions))


def _drop_required(schema: Schema, definitions: Definitions, kept: Collection[str], depth: int) -> Schema:
    """A copy that requires only `kept`, or `schema` itself if it does. A mask replaces a list whole, so items stay."""
    if depth > _DEEPEST:
        return schema
    resolved = resolve(schema, definitions)
    changes: Schema = {}
    if any(name not in kept for name in resolved.get("required", ())):
        changes["required"] = [name for name in resolved["required"] if name in kept]
    properties = resolved.get("properties", {})
    relaxed = {name: _drop_required(child, definitions, (), depth + 1) for name, child in properties.items()}
    if any(relaxed[name] is not child for name, child in properties.items()):
        changes["properties"] = relaxed
    # The variants of a `oneOf` are told apart by what they require. An `anyOf` mostly makes an object nullable.
    variants = resolved.get("anyOf", ())
    relaxed_variants = [_drop_required(each, definitions, kept, depth + 1) for each in variants]
    if any(new is not old for new, old in zip(relaxed_variants, variants, strict=True)):
        changes["anyOf"] = relaxed_variants
    return {**resolved, **changes} if changes else schema
