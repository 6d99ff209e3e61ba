"""`json`, with Python's own words for what is wrong with a text."""

import json

from _library import call

__all__ = ["loads"]


def loads(text, **options):
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        try:
            call("check_json", text)
        except NotImplementedError:  # The host cannot be called from here.
            raise error from None
        raise NotImplementedError(f"the sandbox does not support this JSON: {error}") from None
