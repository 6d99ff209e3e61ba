"""The attachments of a result that a model can look at."""

from base64 import b64encode

from toolcut.model.result import Attachment, Result

# What every provider takes. Any other type, or a larger image, would fail the whole next request.
_TYPES = frozenset({"image/png", "image/jpeg", "image/webp"})
_MOST_BYTES = 3_750_000


def images_of(result: Result) -> list[Attachment]:
    return [each for each in result.attachments if each.media_type in _TYPES and 0 < len(each.content) <= _MOST_BYTES]


def as_base64(image: Attachment) -> str:
    return b64encode(image.content).decode()


def as_data_url(image: Attachment) -> str:
    return f"data:{image.media_type};base64,{as_base64(image)}"
