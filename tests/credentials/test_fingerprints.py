"""Stored calls are sealed with the fingerprint of their credentials, so it must stay what it has been."""

import pytest

from tests.safety.notes import PATHS
from tests.support.specs import openapi

SCHEMES = {
    "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "basic": {"type": "http", "scheme": "basic"},
    "o": {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/t", "scopes": {}}}},
}


@pytest.mark.parametrize(
    ("variables", "settings", "expected"),
    [
        ({}, {}, "063f6c36be70"),
        ({"KEY": "k"}, {}, "85e4fe04701a"),
        ({"BASIC": "a:b"}, {"headers": {"X-T": "1"}}, "2b622d69457d"),
        ({"O": "ready"}, {}, "867c08d18e7e"),
        ({"O_CLIENT_ID": "i", "O_CLIENT_SECRET": "s"}, {}, "1842829c0526"),
        ({"O_CLIENT_ID": "i", "O_REFRESH_TOKEN": "r"}, {}, "c53b37df26ec"),
        ({}, {"credentials": lambda _: {"key": "k", "o_refresh_token": "r"}}, "6609c9f30ddb"),
        ({"O_CLIENT_ID": "i"}, {"credentials": lambda _: {"o_refresh_token": "r"}}, "fb7c4532d458"),
    ],
)
async def test_a_fingerprint_is_unchanged(load, monkeypatch, variables, settings, expected):
    for name, value in variables.items():
        monkeypatch.setenv(f"TOOLCUT_AUTH_{name}", value)
    credentials = load(openapi(PATHS, schemes=SCHEMES), **settings).apis[0].credentials
    assert (await credentials.for_caller({})).fingerprint.startswith(expected)
