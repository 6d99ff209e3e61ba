"""Secrets that their form gives away, and what only looks like one."""

import pytest

from tests.support.api import reply

VALUE = "Zq8vT3kLm9Xw2RbN7cYd4HsF"
SECRETS = [
    "postgres://app:{}@db/app",
    "redis://:{}@cache:6379",
    "Server=db;User Id=app;Password={};Timeout=3",
    "DefaultEndpointsProtocol=https;AccountKey={};",
    "DB_PASSWORD={}",
    "export GITLAB_TOKEN='{}'",
    "client_secret: {}",
    'extra: {{"api_key": "{}"}}',
    "<password>{}</password>",
    "https://api.example/cb?access_token={}&page=2",
    "Use glpat-{} to push.",
    "ghp_{}",
    "hvs.{}",
    "Authorization: Bearer {}",
    "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
]
PLAIN = [
    "https://example.com:8443/@ada/posts",
    "mailto:ada@example.com",
    "ssh://git@example.com/shop.git",
    "postgres://app:${PASSWORD}@db/app",
    "DB_PASSWORD=${DB_PASSWORD}",
    "password = getpass()",
    "connect(user=user, password=password)",
    "Forgot your password: click the link",
    "PWD=/home/ada",
    "https://api.example/rows?page_token=" + VALUE,
    "npm_package_config_registry_url",
    "a risk-based-approach-to-testing-2024",
    "sort_key=created_at",
]


@pytest.mark.parametrize("form", SECRETS)
def test_a_secret_is_masked_wherever_it_stands(api, things, stored_bytes, form):
    text = form.format(VALUE)
    api.answer(
        {"id": 1, "note": text, "env": [text], "pad": "x" * 20_000}, reply(200, body=text, content_type="text/plain")
    )
    tools = things()
    for _ in range(2):
        result = tools.call_sync("get_thing", {"id": 1})
        assert VALUE not in result.text and "[toolcut:masked]" in result.text
    assert VALUE.encode() not in stored_bytes()


def test_only_the_secret_goes(api, things):
    api.answer({"id": 1, "dsn": f"postgres://app:{VALUE}@db/app"})
    assert things().call_sync("get_thing", {"id": 1}).data["dsn"] == "postgres://app:[toolcut:masked]@db/app"


@pytest.mark.parametrize("text", PLAIN)
def test_what_only_looks_like_a_secret_stays(api, things, text):
    api.answer({"id": 1, "note": text})
    assert things().call_sync("get_thing", {"id": 1}).data["note"] == text


@pytest.mark.parametrize(
    ("plain", "secret"),
    [
        ({"bypass_code": "B-12"}, {"pass_code": "B-12"}),
        ({"key": "login.password", "value": "Passwort"}, {"key": "db.password", "value": "Tr0ub4dor"}),
        ({"labels": {"api_key": "API key"}}, {"labels": {"api_key": VALUE}}),
        ({"name": "minimum_password", "value": "12"}, {"name": "admin_password", "value": "12"}),
    ],
)
def test_a_name_alone_does_not_make_a_secret(api, things, plain, secret):
    api.answer({"id": 1, "one": plain}, {"id": 1, "one": secret})
    tools = things()
    assert tools.call_sync("get_thing", {"id": 1}).data["one"] == plain
    assert "[toolcut:masked]" in tools.call_sync("get_thing", {"id": 1}).text
