"""The attachments of a result that a model can look at."""

import io
from base64 import b64encode

from toolcut.model.result import Attachment, Result

# What every provider takes. Any other type, or a larger image, would fail the whole next request.
_TYPES = frozenset({"image/png", "image/jpeg", "image/webp"})
_MOST_BYTES = 3_750_000
_MOST_PIXELS_A_SIDE = 8000


def images_of(result: Result, *, of_any_size: bool = False) -> list[Attachment]:
    """`of_any_size` is for a provider that scales a picture down itself."""
    return [
        each
        for each in result.attachments
        if each.media_type in _TYPES and 0 < len(each.content) <= _MOST_BYTES and (of_any_size or has_usual_size(each))
    ]


def has_usual_size(image: Attachment) -> bool:
    import imagesize

    return bool(max(imagesize.get(io.BytesIO(image.content))) <= _MOST_PIXELS_A_SIDE)


def as_base64(image: Attachment) -> str:
    return b64encode(image.content).decode()


def as_data_url(image: Attachment) -> str:
    return f"data:{image.media_type};base64,{as_base64(image)}"
