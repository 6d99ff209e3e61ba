"""An operation's request body: the media type that suits a model best, and its schema."""

from typing import Any, Literal

from toolcut.common.errors import BrokenOperation
from toolcut.model.operation import Body, Definitions, Part, Schema
from toolcut.schema.files import file_schema
from toolcut.schema.resolve import as_one_object, properties_of, resolve, types_of, variants
from toolcut.sources.openapi.shapes import mapping, text
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas

Kind = Literal["json", "form", "multipart", "text", "binary"]
_BY_PREFERENCE: tuple[Kind, ...] = ("json", "form", "multipart", "text", "binary")
_TEXTUAL = ("xml", "yaml", "ndjson", "jsonl", "json-seq", "graphql", "sql", "javascript", "jwt", "csv", "sparql")


def is_json(media_type: str) -> bool:
    return media_type.partition(";")[0].strip().lower().endswith(("/json", "+json", "-json"))


def read_body(raw: Any, base: str, references: References, schemas: Schemas, *, untyped_is_file: bool) -> Body | None:
    """`untyped_is_file` holds since OpenAPI 3.1, where a multipart property with no type is raw bytes."""
    if raw is not None and not (isinstance(raw, dict) and isinstance(raw.get("content") or {}, dict)):
        raise BrokenOperation("`requestBody` is not a mapping with `content`")
    candidates = []
    for media_type, entry in mapping(mapping(raw).get("content")).items():
        if not (media_type.isascii() and media_type.isprintable()):
            raise BrokenOperation(f"{media_type!r} is not a media type")
        media, media_base = references.follow(entry, base)
        schema = schemas.convert(mapping(media).get("schema"), media_base)
        parts = {name: _part(mapping(each)) for name, each in mapping(mapping(media).get("encoding")).items()}
        if untyped_is_file and media_type.strip().lower().startswith("multipart/"):
            parts = {**_untyped_parts(schema, schemas), **parts}
        candidates.append(_body(media_type.strip(), schema, parts, mapping(raw), schemas))
    return min(candidates, key=lambda body: _preference(body, schemas), default=None)


def _preference(body: Body, definitions: Definitions) -> tuple[bool, bool, int, bool, bool]:
    is_described = bool(body.schema) or body.kind not in ("json", "form")
    # A file can travel only as multipart, even where JSON is offered with the same schema.
    return (
        not body.files,
        not is_described,
        _BY_PREFERENCE.index(body.kind),
        _is_wrong_patch_format(body, definitions),
        body.media_type != "application/json",
    )


def _is_wrong_patch_format(body: Body, definitions: Definitions) -> bool:
    """Several formats often share one schema, though a JSON Patch is a list and a merge patch an object."""
    if "patch" not in body.media_type:
        return False
    is_list = any("array" in types_of(form) for form in variants(body.schema, definitions))
    return is_list != ("json-patch" in body.media_type)


def _untyped_parts(schema: Schema, definitions: Definitions) -> dict[str, Part]:
    """Not one with a default or an example, which show that its author only forgot the type."""
    return {
        name: Part(media_type="application/octet-stream")
        for name, child in properties_of(schema, definitions).items()
        if resolve(child, definitions).keys() <= {"description", "title"}
    }


def _body(media_type: str, schema: Schema, parts: dict[str, Part], raw: dict[str, Any], schemas: Schemas) -> Body:
    kind = _kind(media_type.lower(), resolve(schema, schemas))
    files: frozenset[str] = frozenset()
    description = text(raw.get("description"))
    if kind == "json" and "*" in media_type:
        media_type = "application/json"
    elif kind == "form":
        # Every field is listed, so that an exploded object can be kept from setting a hidden one.
        parts = {**dict.fromkeys(properties_of(schema, schemas), Part()), **parts} if parts else parts
    elif kind == "multipart":
        schema, files = _with_files(schema, parts, schemas)
    elif kind == "binary":
        schema = file_schema()
    elif kind == "text":
        media_type = "text/plain" if "*" in media_type else media_type
        keys = list(properties_of(schema, schemas))[:30]
        note = f"The whole body as {media_type} text" + (f", with: {', '.join(keys)}." if keys else ".")
        description = f"{description}\n\n{note}"
        is_scalar = types_of(resolve(schema, schemas)) in (["string"], ["integer"], ["number"], ["boolean"])
        schema = schema if is_scalar else {"type": "string"}
    required = raw["required"] if isinstance(raw.get("required"), bool) else None
    return Body(schema, kind, media_type, required, description, parts, files)


def _kind(media_type: str, schema: Schema) -> Kind:
    if "x-www-form-urlencoded" in media_type:
        return "form"
    if media_type.startswith("multipart/") and not _is_file(schema):
        return "text" if types_of(schema) == ["string"] and "form-data" not in media_type else "multipart"
    if media_type.startswith("text/") and not is_json(media_type):
        return "text"
    if is_json(media_type):
        return "json"
    if any(name in media_type for name in _TEXTUAL) and not _is_file(schema) and "officedocument" not in media_type:
        return "text"
    return "json" if media_type in ("*/*", "application/*", "") and schema and not _is_file(schema) else "binary"


def _part(raw: dict[str, Any]) -> Part:
    style = text(raw.get("style")) or ("form" if "explode" in raw else None)
    explode = raw["explode"] if isinstance(raw.get("explode"), bool) else style in (None, "form", "deepObject")
    return Part(style, explode, text(raw.get("contentType")) or None)


def _is_file(schema: Schema) -> bool:
    is_raw_media = "contentMediaType" in schema and schema.get("contentEncoding", "binary") == "binary"
    return schema.get("format") in ("binary", "file") or schema.get("contentEncoding") == "binary" or is_raw_media


def _with_files(schema: Schema, parts: dict[str, Part], definitions: Definitions) -> tuple[Schema, frozenset[str]]:
    """A multipart schema whose binary properties take a file argument, and the names of those."""
    forms = [form for form in variants(schema, definitions) if types_of(form) in (["object"], [])]
    if not forms:
        return {"type": "object"}, frozenset()
    replaced = {}
    for name, child in as_one_object(forms, definitions).get("properties", {}).items():
        about = {key: value for key, value in resolve(child, definitions).items() if key in ("description", "readOnly")}
        # OpenAPI 3.1 describes raw bytes by no type at all, and names their media type under `encoding`.
        is_raw = _kind((parts.get(name, Part()).media_type or "text/plain").lower(), {}) == "binary"
        for form in variants(child, definitions):
            if _is_file(form) or (is_raw and not types_of(form)):
                replaced[name] = {**file_schema(), **about}
            elif any(map(_is_file, variants(form.get("items", {}), definitions))) or (
                is_raw and form.get("items") == {}
            ):
                replaced[name] = {"type": "array", "items": file_schema(), **about}
    if not replaced:
        return ({"type": "object"} if forms == [{}] else schema), frozenset()
    forms = [
        {**form, "properties": {name: replaced.get(name, child) for name, child in form.get("properties", {}).items()}}
        for form in forms
    ]
    return (forms[0] if len(forms) == 1 else {"anyOf": forms}), frozenset(replaced)
