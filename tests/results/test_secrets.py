"""Secrets in replies."""

import pytest
from click.testing import CliRunner

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation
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


OPAQUE = "Zq7xK9fT2mQ7vB4nL8pZ1cR5"


@pytest.mark.parametrize(
    "fields",
    [
        {"deployToken": OPAQUE},
        {"join_token": f"abcdef.{OPAQUE}"},
        {"REGISTRATION_TOKEN": OPAQUE},
        {"webhooktoken": OPAQUE},
        {"git-sync-agent-token": OPAQUE},
        {"tokenValue": OPAQUE},
        {"enrollmentTokens": [OPAQUE]},
        {"inviteToken": {"value": OPAQUE}},
        {"token": OPAQUE},
        {"userJwt": OPAQUE},
        {"presharedKey": OPAQUE},
        {"env": [{"name": "DEPLOY_TOKEN", "value": OPAQUE}]},
    ],
)
def test_a_token_for_any_purpose_is_neither_shown_nor_logged(api, load, fields):
    api.answer({"id": 1, **fields})
    body = obj(**{name: {} for name in fields})
    paths = {"/host": {"get": operation("getHost"), "patch": operation("updateHost", body=body)}}
    asked = []
    tools = load(openapi(paths), levels={"updateHost": 4}, approve=lambda request: not asked.append(request))
    read, written = tools.call_sync("get_host"), tools.call_sync("update_host", fields)
    assert MASK in read.text and api.seen[-1].json == fields
    log = CliRunner().invoke(main, ["log", "--json"]).output
    assert "update_host" in log and OPAQUE not in read.text + written.text + log + str(asked[0])


@pytest.mark.parametrize("text", ["deployToken={}", '{{"join_token": "{}"}}', "<JoinToken>{}</JoinToken>"])
def test_a_token_is_masked_inside_a_text(api, things, text):
    api.answer({"id": 1, "config": text.format(OPAQUE)})
    assert things().call_sync("get_thing", {"id": 1}).data["config"] == text.format(MASK)


def test_tokens_that_open_nothing_are_shown(api, things):
    places = ("next_page_token", "prev_token", "continuation_token", "sync_token", "next_forward_token")
    plain = {
        **dict.fromkeys((*places, "idempotency_token", "lock_token", "token_id", "cache_key"), OPAQUE),
        "total_tokens": 12,
        "max_tokens": "4096",
        "price_for_token": "0.0000025",
        "from_token": "USDC",
        "to_token": "0x" + "a1" * 20,
        "eos_token": "<|endoftext|>",
        "matched_tokens": ["international", "tea"],
        "listing": {"token": OPAQUE, "size": 2},
        "link": f"https://shop.test/a?pageToken={OPAQUE}",
    }
    api.answer({"id": 1, **plain})
    assert things().call_sync("get_thing", {"id": 1}).data == {"id": 1, **plain}


def test_the_person_who_approves_sees_which_currency_a_token_is(api, load):
    asked = []
    paths = {"/swaps": {"post": operation("createSwap", body=obj(token="string", to_token="string"))}}
    tools = load(openapi(paths), levels={"*": 4}, approve=asked.append)
    tools.call_sync("create_swap", {"token": "USDC", "to_token": "ethereum"})
    assert "USDC" in str(asked[0]) and "ethereum" in str(asked[0])


@pytest.mark.parametrize(("path", "shown"), [("/runners/registration-token", MASK), ("/changes", OPAQUE)])
def test_a_lone_token_is_judged_by_its_route(api, load, path, shown):
    api.answer({"token": OPAQUE})
    assert load(openapi({path: {"get": operation("getIt")}})).call_sync("get_it").data == {"token": shown}
