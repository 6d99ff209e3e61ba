"""The schema of an argument that carries a file."""

from toolcut.model.files import FILE_ALIASES
from toolcut.model.operation import Schema

_KEYS = {
    "filename": "With its extension.",
    "content": "Text content.",
    "content_base64": "Binary content, in place of content.",
    "path": "A file in the shared folder, in place of content.",
    "media_type": "Default: by extension.",
}
# A title survives merging and validation, as a keyword of our own would not.
_FILE_TITLE = "toolcut file"


def file_schema() -> Schema:
    """What is accepted. Bare text counts as the content."""
    properties: Schema = {key: {"type": "string"} for key in (*_KEYS, *FILE_ALIASES)}
    properties["encoding"] = {"enum": ["base64", "utf-8", "text"]}
    return {"title": _FILE_TITLE, "type": ["object", "string"], "properties": properties, "additionalProperties": False}


def shown_file_schema(with_path: bool) -> Schema:
    keys = [key for key in _KEYS if with_path or key != "path"]
    return {"type": "object", "properties": {key: {"type": "string", "description": _KEYS[key]} for key in keys}}


def holds_files(schema: Schema) -> bool:
    """Whether `schema` is that of a file, or of a list of files."""
    items = schema.get("items")
    return is_file(schema) or (isinstance(items, dict) and is_file(items))


def is_file(schema: Schema) -> bool:
    return schema.get("title") == _FILE_TITLE
