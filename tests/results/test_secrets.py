"""Secrets in replies."""

from click.testing import CliRunner

from tests.support.api import reply
from tests.support.specs import openapi, operation
from toolcut.cli import main
from toolcut.common.marks import MASK

SECRETS = {
    "password": "SECRET-1",
    "clientSecret": "SECRET-2",
    "auth": [{"private_key": "SECRET-3", "refresh_token": "SECRET-4"}],
    "key": "-----BEGIN RSA PRIVATE KEY-----\nSECRET-5",
    "env": [{"name": "DB_PASSWORD", "value": "SECRET-7"}],
    "secret_token": {"value": "SECRET-8"},
    "tokens": ["sk_live_SECRET" + "9" * 20],
    "card": {"number": "4242 4242 4242 4242", "cvc": 987},
}
PLAIN = {
    "has_password": True,
    "secret_name": "db",
    "next_token": "n" * 30,
    "token_count": 12,
    "password_changed_at": "2030-01-01",
    "pwd": "/srv",
    "page_token": "abc",
    "number": "4242424242424242",
    "token": "t" * 30,
}


def test_secrets_are_masked_before_anything_is_stored(api, things, stored_bytes):
    api.answer({"id": 1, **SECRETS, **PLAIN, "log": "l" * 30_000})
    tools = things()
    result = tools.call_sync("get_thing", {"id": 1, "include_details": True})
    reread = tools.call_sync("read_result", {"result_id": result.omitted["result_id"]})
    assert PLAIN.items() <= result.data.items()
    assert result.data["card"] == reread.data["card"] == {"number": MASK, "cvc": MASK}
    assert "SECRET" not in result.text + reread.text and b"SECRET" not in stored_bytes()
    assert result.metadata is None


def test_a_secret_among_thousands_of_keys_is_masked(api, things, stored_bytes):
    api.answer({"id": 1, "settings": {**{f"option{n}": n for n in range(3000)}, "smtpPassword": "SECRET"}})
    assert things().call_sync("get_thing", {"id": 1}).omitted and b"SECRET" not in stored_bytes()


def test_a_secret_in_an_error_is_masked(api, things):
    api.answer(reply(422, {"message": "No.", "errors": [{"field": "x", "password": "SECRET"}]}))
    assert "SECRET" not in things().call_sync("list_things").text


def test_fields_shows_only_the_secrets_that_it_names(api, things):
    api.answer({**SECRETS, "inner": {"password": "SECRET-6"}})
    data = things({"get_thing": {"fields": ["password", "inner"]}}).call_sync("get_thing", {"id": 1}).data
    assert data == {"password": "SECRET-1", "inner": {"password": MASK}}


def test_a_person_fetches_a_new_secret_once(api, things, stored_bytes):
    api.answer({"id": 1, "password": "chosen-by-the-caller", "client_secret": "SECRET-2"})
    tools = things()
    result = tools.call_sync("create_thing", {"password": "chosen-by-the-caller"})
    handle = result.metadata["secret"].rpartition(" ")[2]
    assert "SECRET" not in result.text + tools.call_sync("read_result", {"result_id": handle}).text
    first, second = (CliRunner().invoke(main, ["secret", handle]) for _ in range(2))
    assert (first.stdout, first.stderr) == ("SECRET-2\n", "client_secret:\n")
    assert second.exit_code == 1 and "SECRET" not in second.output


def test_a_new_token_is_a_secret_under_any_plain_name(api, load):
    api.answer({"id": 1, "name": "deploy-bot-for-staging", "value": "a1" * 20})
    tools = load(openapi({"/tokens": {"post": operation("createToken")}}), levels={"*": 2})
    assert tools.call_sync("create_token").data == {"id": 1, "name": "deploy-bot-for-staging", "value": MASK}
