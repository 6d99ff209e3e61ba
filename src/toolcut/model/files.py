"""The keys of an argument that carries a file."""

CONTENT_KEYS = ("content", "content_base64", "path")
FILE_ALIASES = {"name": "filename", "file_name": "filename", "content_type": "media_type", "mime_type": "media_type"}
"""What models write for the keys that they are shown."""
