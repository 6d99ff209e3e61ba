"""Tokens that a sign-in or a command gives, and credentials whose owner the host names."""

import asyncio
import base64
import json
import sys

import jwt
import pytest
from aiohttp import web

import toolcut
from tests.safety.notes import PATHS, SPEC, agree, key_of, outcome
from tests.support.api import reply
from tests.support.clock import FastClock
from tests.support.leaks import find_leaks
from tests.support.specs import openapi

PASSWORDS = {"ops": "correct horse", "ada": "adas-password", "bob": "bobs-password"}
SIGN_IN = {"url": "/auth/token", "json": {"username": "ops", "password": PASSWORDS["ops"]}}
BEARER = openapi(PATHS, schemes={"login": {"type": "http", "scheme": "bearer"}}, security=[{"login": []}])
READ = ("get_note", {"id": "7"})
WRITE = ("create_note", {"text": "a"})


class Server:
    """Trades a password for a numbered token, and echoes both."""

    def __init__(self, api):
        self.users, self.attempts = {}, 0
        self.wrap = lambda token: {"access_token": token}
        api.answer(self.serve)

    async def serve(self, request):
        if request.path == "/auth/token":
            return await self.sign_in(await request.json())
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if user := self.users.get(token):
            return {"user": user, "echo": f"{token} {PASSWORDS[user]}", "pet": "horse"}
        return web.json_response({}, status=401)

    async def sign_in(self, given):
        self.attempts += 1
        await asyncio.sleep(0.02)
        if PASSWORDS.get(given["username"]) != given["password"]:
            return web.json_response({"detail": str(given)}, status=401)
        token = f"issued-token-number-{self.attempts}"
        self.users[token] = given["username"]
        return self.wrap(token)


@pytest.fixture
def server(api):
    return Server(api)


@pytest.fixture
def connect(load):
    return lambda sign_in=None, **more: load(BEARER, auth={"login": {"sign_in": SIGN_IN | (sign_in or {})}}, **more)


async def read_at_once(tools):
    return {outcome(each) for each in await asyncio.gather(*(tools.call(*READ) for _ in range(10)))}


async def test_one_sign_in_serves_all_waiting_calls_at_first_and_after_a_401(server, connect):
    tools = connect()
    assert (await read_at_once(tools), server.attempts) == ({"ok"}, 1)
    server.users.clear()
    assert (await read_at_once(tools), server.attempts) == ({"ok"}, 2)


def test_the_password_and_the_token_are_masked_and_nothing_else_is(server, connect, caplog, home):
    caplog.set_level("DEBUG")
    result = connect(approve=lambda _: True).call_sync(*WRITE)
    assert result.data == {"user": "ops", "echo": "[toolcut:masked] [toolcut:masked]", "pet": "horse"}
    assert find_leaks([PASSWORDS["ops"], *server.users], [result], caplog, home) == []


@pytest.mark.parametrize(
    ("sign_in", "wrap"),
    [
        ({"token": "auth.client_token"}, lambda token: {"auth": {"client_token": token}}),
        ({}, lambda token: {"accessToken": token}),
        ({}, lambda token: token),
        ({}, lambda token: web.Response(text=f"{token}\n")),
        ({}, lambda token: web.Response(text=json.dumps({"token": token}), content_type="text/html")),
        ({"token_header": "X-Subject-Token"}, lambda token: web.Response(headers={"X-Subject-Token": token})),
    ],
)
def test_the_token_is_found(server, connect, sign_in, wrap):
    server.wrap = wrap
    assert connect(sign_in).call_sync(*READ).data["user"] == "ops"


@pytest.mark.parametrize("is_jwt", [False, True])
def test_a_token_is_renewed_before_it_expires_and_not_sooner(api, connect, is_jwt):
    clock = FastClock()
    token = jwt.encode({"exp": clock.time() + 600}, "k" * 32)
    api.answer({"token": token} if is_jwt else {"token": "opaque-token", "expires_in": "600"})
    tools = connect(clock=clock)
    for seconds in (0, 500, 90):
        clock.skip(seconds)
        tools.call_sync(*READ)
    assert [seen.method for seen in api.seen] == ["POST", "GET", "GET", "POST", "GET"]


@pytest.mark.parametrize(
    "refusal", [reply(401, {"detail": "quoted"}), reply(400, body="quoted"), reply(200, {"message": "quoted"})]
)
async def test_a_wrong_password_is_tried_once_and_the_reply_is_not_quoted(api, connect, refusal):
    api.answer(refusal)
    tools = connect()
    assert (await read_at_once(tools), await read_at_once(tools), len(api.seen)) == ({"AUTH_FAILED"},) * 2 + (1,)
    result = await tools.call(*READ)
    assert "auth.login" in result.error["remediation"] and "quoted" not in result.text


def test_an_outage_is_no_wrong_password_and_leaves_no_doubt_about_a_write(server, api, connect):
    api.answer(reply(503, headers={"Retry-After": "0"}), server.serve)
    assert outcome(connect(approve=lambda _: True).call_sync(*WRITE)) == "ok"
    assert [seen.path for seen in api.seen] == ["/auth/token", "/auth/token", "/notes"]


@pytest.mark.parametrize(("message", "attempts"), [("Invalid JWT token", 2), ("This token may not read notes", 1)])
def test_a_403_renews_the_token_only_if_it_says_that_it_has_ended(server, api, connect, message, attempts):
    api.answer(server.serve, reply(403, {"detail": message}), server.serve)
    connect().call_sync(*READ)
    assert server.attempts == attempts


def test_a_password_follows_no_redirect(api, other_api, connect):
    api.answer(reply(307, headers={"Location": f"{other_api.url}/auth/token"}))
    assert "sign_in.url" in connect().call_sync(*READ).error["remediation"] and other_api.seen == []


@pytest.mark.parametrize(("url", "path"), [("/auth/token", "/auth/token"), ("token", "/v2/token")])
def test_the_url_is_resolved_against_the_base_url(api, connect, url, path):
    connect({"url": url}, base_url=f"{api.url}/v2", headers={"X-Tenant": "acme"}).call_sync(*READ)
    assert (api.seen[0].path, api.seen[0].headers["X-Tenant"]) == (path, "acme")


def test_a_sign_in_elsewhere_gets_none_of_the_apis_headers(api, other_api, load):
    other_api.answer({"token": "issued-token"})
    sign_in = {"url": other_api.url, "basic": {"username": "ops", "password": "secret"}}
    load(openapi(PATHS), auth={"any": {"sign_in": sign_in}}, headers={"X-Api-Key": "k" * 20}).call_sync(*READ)
    [asked] = other_api.seen
    assert "X-Api-Key" not in asked.headers and base64.b64decode(asked.headers["Authorization"][6:]) == b"ops:secret"
    assert api.seen[0].headers["Authorization"] == "Bearer issued-token"


def test_each_caller_signs_in_as_themselves_or_not_at_all(server, connect):
    given = {
        "ada": {"login_username": "ada", "login_password": PASSWORDS["ada"]},
        "bob": {"login": f"bob:{PASSWORDS['bob']}"},
        "half": {"login_username": "ops"},
    }
    tools = connect(credentials=lambda context: given.get(context["user"]))
    results = [tools.call_sync(*READ, context={"user": user}) for user in ("ada", "bob", "ada", "half", "eve")]
    assert [each.data and each.data["user"] for each in results] == ["ada", "bob", "ada", None, None]
    assert server.attempts == 2 and "login_password" in results[-1].error["remediation"]


def test_a_blank_password_is_not_tried_and_names_its_variable(server, connect, monkeypatch):
    tools = connect({"json": {"username": "ops", "password": ""}})
    assert "TOOLCUT_AUTH_LOGIN_PASSWORD" in tools.call_sync(*READ).error["remediation"] and server.attempts == 0
    monkeypatch.setenv("TOOLCUT_AUTH_LOGIN_PASSWORD", PASSWORDS["ops"])
    assert tools.call_sync(*READ).status == "ok"


def test_a_staged_call_survives_a_new_token_but_not_another_account(server, connect):
    key = key_of(connect().call_sync(*WRITE))
    other = connect({"json": {"username": "ada", "password": PASSWORDS["ada"]}})
    assert [outcome(tools.call_sync("confirm_call", key, approve=agree)) for tools in (other, connect())] == [
        "NOT_FOUND",
        "ok",
    ]


@pytest.fixture
def run(load):
    def run(code, *arguments, **settings):
        auth = {"cloud": {"type": "bearer", "command": [sys.executable, "-c", code, *map(str, arguments)]}}
        return load(openapi(PATHS), auth=auth, **settings)

    return run


async def test_a_command_runs_once_for_each_token_and_voids_nothing(api, run, tmp_path):
    code = "import sys; runs = open(sys.argv[1], 'a'); runs.write('x'); print(f'printed-token-{runs.tell()}')"
    tools = run(code, tmp_path / "$(runs); *")
    key = key_of(await tools.call(*WRITE))
    assert await read_at_once(tools) == {"ok"}
    api.answer(reply(401), lambda request: {"echo": request.headers["Authorization"]})
    assert (await tools.call("confirm_call", key, approve=agree)).data == {"echo": "Bearer [toolcut:masked]"}
    assert [seen.headers["Authorization"][-1] for seen in api.seen] == ["1"] * 11 + ["2"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [("print('SECRET'); exit('SECRET')", "status 1"), ("print('Note\\nSECRET')", "one line"), ("", "no token")],
)
def test_a_failing_command_is_named_and_not_quoted(api, run, code, cause):
    result = run(code).call_sync(*READ)
    assert (cause in result.error["message"], "SECRET" in result.text, api.seen) == (True, False, [])


def test_a_command_does_not_stand_in_for_a_caller(api, run):
    run("print('printed-token')", credentials=lambda _: None).call_sync(*READ)
    assert "Authorization" not in api.seen[0].headers


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"key_owner": "ada-lovelace"}, {"key_owner": "ada-lovelace"}, "ok"),
        ({"key_owner": "ada-lovelace"}, {"key_owner": "bob"}, "NOT_FOUND"),
        ({"key_owner": "ada-lovelace"}, {"key_owner": "ada-lovelace", "key": None}, "NOT_FOUND"),
        ({}, {}, "NOT_FOUND"),
    ],
)
def test_a_new_token_of_the_same_owner_voids_nothing(api, load, first, second, expected):
    api.answer({"by": "ada-lovelace"})
    tools = load(SPEC, credentials=lambda context: context["given"])
    key = key_of(tools.call_sync(*WRITE, context={"given": {"key": "first-token", **first}}))
    result = tools.call_sync("confirm_call", key, context={"given": {"key": "second-token", **second}}, approve=agree)
    assert outcome(result) == expected
    assert [seen.headers["X-Key"] for seen in api.seen] == ["second-token"] * (expected == "ok")
    assert result.data in (None, {"by": "ada-lovelace"})


@pytest.mark.parametrize(
    ("pair", "is_masked"),
    [
        ("admin:pw", False),
        ("admin:123", False),
        ("service-account-ci:long-password", False),
        ("shortkey:", True),
        ("shortkey:X", True),
        ("0a1b2c3d4e5f:api_token", True),
        ("0a1b2c3d4e5f6a7b8c9d0e1f:password", True),
    ],
)
def test_a_basic_user_is_masked_only_when_it_is_the_key(api, load, monkeypatch, pair, is_masked):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", pair)
    user = pair.partition(":")[0]
    api.answer({"author": user})
    shown = load(SPEC, auth={"key": {"type": "basic"}}).call_sync(*READ).data["author"]
    assert shown == ("[toolcut:masked]" if is_masked else user)


@pytest.mark.parametrize(
    ("auth", "cause"),
    [
        ({"sign_in": {**SIGN_IN, "form": {}}}, "one of `json` and `form`"),
        ({"sign_in": {**SIGN_IN, "token": "a..b"}}, "sign_in.token: not valid JMESPath"),
        ({"type": "session"}, "needs `sign_in`"),
        ({"type": "basic", "csrf": {"header": "X-CSRF-Token"}}, "`type: session`"),
        ({"type": "aws_sigv4"}, "needs a `service`"),
        ({"command": []}, "must name a program"),
    ],
)
def test_a_wrong_setting_stops_loading(load, auth, cause):
    with pytest.raises(toolcut.ToolcutError, match=cause):
        load(BEARER, auth={"login": auth})


@pytest.mark.parametrize("keyword", [{"source_headers": {"X-Key": "k"}}, {"signer": lambda request: request}])
def test_what_is_for_one_api_is_refused_for_several(keyword):
    with pytest.raises(toolcut.ToolcutError, match=f"{next(iter(keyword))} would .* every API"):
        toolcut.load([SPEC, BEARER], **keyword)
    toolcut.load([SPEC], **keyword).close()
