"""A password that is a plain word leaves the names of fields alone."""

import pytest

from tests.support.api import reply
from tests.support.specs import openapi, operation

MASK = "[toolcut:masked]"
SPEC = openapi({"/me": {"get": operation("getMe")}}, schemes={"basic": {"type": "http", "scheme": "basic"}})


@pytest.fixture
def read(api, load):
    def read(password, answer):
        api.answer(answer)
        return load(SPEC, credentials=lambda _: {"basic": f"ops:{password}"}).call_sync("get_me").data

    return read


@pytest.mark.parametrize("word", ["password", "admin", "Postgres"])
def test_keys_stay_and_values_are_masked(read, word):
    data = {f"{word}_age": 3, "roles": {word: True}, "note": f"signed in with {word}"}
    assert read(word, data) == {**data, "note": f"signed in with {MASK}"}


@pytest.mark.parametrize(
    ("password", "key", "shown"),
    [("k8Jq2xLm9", "k8Jq2xLm9", MASK), ("k8Jq2xLm9", "a_k8Jq2xLm9", f"a_{MASK}"), ("admin", "ops:admin", MASK)],
)
def test_a_key_that_echoes_a_credential_is_masked(read, password, key, shown):
    assert read(password, {"seen": {key: 1}}) == {"seen": {shown: 1}}


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("text/plain", "admin=1&who={}"),
        ("text/yaml", "admin: true\nwho: {}"),
        ("text/plain", "{}: not valid"),
        ("text/plain", "wrong password <{}>"),
        ("text/plain", 'said {{"admin": "{}"}}'),
        ("text/xml", "<admin>{}</admin>"),
        ("text/csv", "id,admin\n1,{}\n"),
    ],
)
def test_names_in_other_formats_stay(read, kind, text):
    shown = str(read("admin", reply(body=text.format("admin"), content_type=kind)))
    assert shown.count(MASK) == 1
    assert shown == str(read("other", reply(body=text.format(MASK), content_type=kind)))
