"""Plain HTTP, so that the mock is tested apart from toolcut's own client."""

import json
import urllib.error
import urllib.request
from typing import NamedTuple


class Got(NamedTuple):
    status: int
    data: object
    headers: object


def fetch(url, method=None, body=None, headers=None):
    """A `body` that is not bytes is sent as JSON."""
    is_json = body is not None and not isinstance(body, bytes)
    headers = {**({"Content-Type": "application/json"} if is_json else {}), **(headers or {})}
    request = urllib.request.Request(url, json.dumps(body).encode() if is_json else body, headers, method=method)
    try:
        response = urllib.request.urlopen(request, timeout=30)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        content = response.read()
    is_answer_json = "json" in response.headers.get("Content-Type", "")
    return Got(response.status, json.loads(content) if is_answer_json else content, response.headers)
