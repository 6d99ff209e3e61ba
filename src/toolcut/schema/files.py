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
FILE_TITLE = "toolcut file"


def file_schema() -> Schema:
    """What is accepted. Bare text counts as the content."""
    properties: Schema = {key: {"type": "string"} for key in (*_KEYS, *FILE_ALIASES)}
    properties["encoding"] = {"enum": ["base64", "utf-8", "text"]}
    return {"title": FILE_TITLE, "type": ["object", "string"], "properties": properties, "additionalProperties": False}


def shown_file_schema(with_path: bool) -> Schema:
    keys = [key for key in _KEYS if with_path or key != "path"]
    return {"type": "object", "properties": {key: {"type": "string", "description": _KEYS[key]} for key in keys}}
