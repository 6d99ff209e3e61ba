"""A mask never goes back to the API, in whatever encoding."""

import base64
import json
import random
from urllib.parse import quote

import pytest

from tests.support.specs import obj, openapi, operation

SPEC = openapi({"/files": {"post": operation("createFile", body=obj(content="string"))}})
ENCODINGS = {
    "base64": base64.b64encode,
    "wrapped base64": base64.encodebytes,
    "wrapped base64 in JSON": lambda content: json.dumps(base64.encodebytes(content).decode()).encode(),
    "base64 for URLs": base64.urlsafe_b64encode,
    "base64 in a URL": lambda content: quote(base64.b64encode(content), safe="").encode(),
    "base64 twice": lambda content: base64.b64encode(b"data: " + base64.b64encode(content)),
    "base64 of UTF-16": lambda content: base64.b64encode(content.decode().encode("utf-16")),
    "base32": base64.b32encode,
    "base85": base64.b85encode,
    "hex": lambda content: content.hex().encode(),
    "percent": lambda content: quote(content).encode(),
    "percent twice": lambda content: quote(quote(content)).encode(),
    "HTML": lambda content: content.replace(b"[", b"&#91;").replace(b":", b"&#58;"),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_an_encoded_mark_is_refused_wherever_it_starts(api, load, encode):
    tools = load(SPEC, approve=lambda _: True)
    for start in range(45, 60):
        for mark in ("[toolcut:masked]", "[toolcut:cut 12 more chars]"):
            result = tools.call_sync("create_file", {"content": encode(f"{'x' * start}{mark}\n".encode()).decode()})
            assert "holds a mark" in result.text, (start, mark)
    assert api.seen == []


def test_other_encoded_text_is_sent(api, load):
    api.answer({"id": 1})
    text = b"toolcut: masked words, [toolcut] and toolcut masked " + random.Random(1).randbytes(20_000).hex().encode()
    content = " ".join(encode(text).decode() for encode in ENCODINGS.values())
    assert load(SPEC, approve=lambda _: True).call_sync("create_file", {"content": content}).status == "ok"
    assert api.writes[0].json["content"] == content
