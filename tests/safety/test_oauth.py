"""OAuth2 against a scripted provider: renewal, rotation, signing in, and where secrets may go."""

import asyncio
import base64
import hashlib
import json
import stat
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode

import pytest
from aiohttp import web
from click.testing import CliRunner

from tests.safety.notes import PATHS, agree, key_of, outcome, stored_bytes
from tests.support.api import reply
from tests.support.clock import FastClock
from tests.support.specs import openapi
from toolcut.cli import main
from toolcut.model.message import Reply

SECRET, FIRST_REFRESH = "client-secret-71c3", "refresh-token-0"
READ = ("get_note", {"id": "7"})


class Provider:
    """Issues numbered tokens, rotates refresh tokens, and makes the API take only the newest access token."""

    def __init__(self, server, api):
        self.url, self.seen = server.url, server.seen
        self.issued, self.lifetime, self.is_revoked = 0, 3600, False
        server.answer(self.issue)
        api.answer(self.serve)

    async def issue(self, request):
        form = dict(parse_qsl(await request.text()))
        await asyncio.sleep(0.05)
        if form.get("refresh_token") not in (None, f"refresh-token-{self.issued}"):
            return web.json_response({"error": "invalid_grant", "error_description": str(form)}, status=400)
        self.issued, self.is_revoked = self.issued + 1, False
        tokens = {kind: f"{kind.replace('_', '-')}-{self.issued}" for kind in ("access_token", "refresh_token")}
        return {**tokens, "expires_in": self.lifetime}

    def serve(self, request):
        sent = request.headers.get("Authorization")
        is_good = sent == f"Bearer access-token-{self.issued}" and not self.is_revoked
        return web.json_response({"echo": sent}, status=200 if is_good else 401)

    def spec(self, flow="clientCredentials"):
        urls = {"authorizationUrl": f"{self.url}/authorize"} if flow == "authorizationCode" else {}
        return described(f"{self.url}/token", flow, **urls)


def described(token_url, flow="clientCredentials", servers=(), **urls):
    flows = {flow: {"tokenUrl": token_url, "scopes": {"read": "", "write": ""}, **urls}}
    schemes, security = {"oauth": {"type": "oauth2", "flows": flows}}, [{"oauth": ["read", "write"]}]
    return openapi(PATHS, schemes=schemes, security=security, servers=[{"url": url} for url in servers])


@pytest.fixture
def provider(other_api, api):
    return Provider(other_api, api)


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_OAUTH_CLIENT_ID", "agent")
    monkeypatch.setenv("TOOLCUT_AUTH_OAUTH_CLIENT_SECRET", SECRET)


def from_many_loops(*toolsets):
    async def several(tools):
        return await asyncio.gather(*(tools.call(*READ) for _ in range(5)))

    with ThreadPoolExecutor(len(toolsets)) as threads:
        return {outcome(each) for batch in threads.map(lambda t: asyncio.run(several(t)), toolsets) for each in batch}


def test_client_credentials_get_a_token_that_is_reused_and_masked(provider, client, load, home):
    tools = load(provider.spec(), approve=lambda _: True)
    results = [tools.call_sync(*READ), tools.call_sync("create_note", {"text": "a"})]
    assert [result.data for result in results] == [{"echo": "Bearer [toolcut:masked]"}] * 2
    [asked] = provider.seen
    assert dict(asked.form) == {"grant_type": "client_credentials", "scope": "read write"}
    assert base64.b64decode(asked.headers["Authorization"][6:]).decode() == f"agent:{SECRET}"
    assert b"access-token" not in stored_bytes(home)


def test_the_settings_can_say_it_all(provider, load, monkeypatch):
    monkeypatch.setenv("MY_SECRET", SECRET)
    auth = {"type": "oauth2", "token_url": f"{provider.url}/t", "client_id": "agent", "client_secret_env": "MY_SECRET"}
    auth |= {"client_auth": "body", "scopes": ["notes"], "parameters": {"audience": "notes-api"}}
    assert load(openapi(PATHS), auth={"login": auth}).call_sync(*READ).status == "ok"
    expected = {"client_id": "agent", "client_secret": SECRET, "scope": "notes", "audience": "notes-api"}
    assert dict(provider.seen[0].form) == {"grant_type": "client_credentials", **expected}


def test_a_token_is_renewed_once_for_all_loops_at_first_on_a_401_and_on_expiry(provider, client, load, api):
    clock = FastClock()
    tools = load(provider.spec(), clock=clock)
    assert (from_many_loops(*[tools] * 3), provider.issued) == ({"ok"}, 1)
    provider.is_revoked = True
    assert (from_many_loops(*[tools] * 3), provider.issued) == ({"ok"}, 2)
    sent = len(api.seen)
    clock.skip(3600)
    assert (from_many_loops(*[tools] * 3), provider.issued, len(api.seen) - sent) == ({"ok"}, 3, 15)


def test_a_staged_call_survives_renewal(provider, client, load, api):
    tools = load(provider.spec())
    tools.call_sync(*READ)
    key = key_of(tools.call_sync("create_note", {"text": "a"}))
    provider.is_revoked = True
    assert tools.call_sync("confirm_call", key, approve=agree).status == "ok"
    assert load(provider.spec()).call_sync("confirm_call", key).status == "already_processed"


def test_an_api_that_refuses_every_token_gets_two_tries(provider, client, load, api):
    api.answer(reply(401))
    assert (outcome(load(provider.spec()).call_sync(*READ)), len(api.seen)) == ("AUTH_FAILED", 2)


async def test_a_refusal_is_shared_and_shows_no_secret(provider, other_api, client, load, api):
    refusal = reply(401, {"error": "invalid_client", "error_description": f"wrong secret {SECRET}"})
    other_api.answer(refusal)
    tools = load(provider.spec())
    results = await asyncio.gather(*(tools.call(*READ) for _ in range(10)))
    assert ({outcome(result) for result in results}, len(provider.seen), api.seen) == ({"AUTH_FAILED"}, 1, [])
    assert "invalid_client" in results[0].text and "wrong secret" not in results[0].text


def test_a_provider_that_stumbles_leaves_no_doubt_about_a_write(provider, other_api, client, load, api):
    other_api.answer(reply(503, headers={"Retry-After": "0"}), provider.issue)
    result = load(provider.spec(), approve=lambda _: True).call_sync("create_note", {"text": "a"})
    assert (result.status, len(api.seen)) == ("ok", 1)


def test_a_rotated_refresh_token_is_used_once_and_outlives_the_toolset(provider, load, monkeypatch, home):
    monkeypatch.setenv("TOOLCUT_AUTH_OAUTH_REFRESH_TOKEN", FIRST_REFRESH)
    for round_number in (1, 2):
        # Toolsets share only the state folder, as processes do.
        toolsets = [load(provider.spec("authorizationCode"), auth={"oauth": {"client_id": "agent"}}) for _ in range(3)]
        assert (from_many_loops(*toolsets), len(provider.seen)) == ({"ok"}, round_number)
        provider.is_revoked = True
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.rglob("*"))} == {0}


def test_a_callers_refresh_token_is_used_but_a_caller_without_one_is_not_the_service(provider, client, load, api):
    tools = load(provider.spec(), credentials=lambda context: {"oauth_refresh_token": context.get("token")})
    assert outcome(tools.call_sync(*READ)) == "AUTH_FAILED" and provider.seen == []
    assert tools.call_sync(*READ, context={"token": FIRST_REFRESH}).status == "ok"
    assert dict(provider.seen[0].form)["grant_type"] == "refresh_token" and "Authorization" in provider.seen[0].headers


class Elsewhere:
    """A transport that sends nothing, so that descriptions can name other hosts."""

    def __init__(self):
        self.urls = []

    async def send(self, operation, request, deadline):
        self.urls.append(request.url)
        return Reply(200, {}, b'{"access_token": "access-token-1"}')

    async def close(self):
        pass


@pytest.mark.parametrize(
    ("token_url", "base_url", "expected"),
    [
        ("https://login.test/token", None, "https://login.test/token"),
        ("https://login.test/token", "https://api.test/v2", "https://login.test/token"),
        ("/oauth/token", "https://staging.test/v1", "https://staging.test/oauth/token"),
        ("https://api.test/oauth/token", "https://staging.test/v1", "https://staging.test/oauth/token"),
        ("https://api.test/v1/token", "https://staging.test/notes", "https://staging.test/notes/token"),
        ("https://login.test/token", "https://staging.test/v1", None),
        ("http://login.test/token", None, None),
        ("https://login.test:port/token", "https://staging.test/v1", None),
    ],
)
def test_the_client_secret_goes_only_to_this_deployments_provider(client, load, token_url, base_url, expected):
    transport = Elsewhere()
    result = load(
        described(token_url, servers=["https://api.test/v1"]), base_url=base_url, transport=transport
    ).call_sync(*READ)
    assert transport.urls[:1] == ([expected] if expected else [])
    assert expected or "auth.oauth.token_url" in result.error["remediation"]


def test_the_client_secret_follows_no_redirect(provider, other_api, client, load, api):
    other_api.answer(reply(307, headers={"Location": f"{api.url}/token"}))
    assert (outcome(load(provider.spec()).call_sync(*READ)), api.seen) == ("AUTH_FAILED", [])


@pytest.fixture
def login(tmp_path, api):
    def login(spec, *options, clock=None):
        (tmp_path / "api.json").write_text(json.dumps(spec))
        arguments = ["login", str(tmp_path / "api.json"), "--base-url", api.url, "--client-id", "agent", *options]
        return CliRunner().invoke(main, arguments, obj=clock)

    return login


@pytest.fixture
def browser(monkeypatch):
    """Agrees at once, after another page has tried the return address. Holds the queries that it was sent to."""

    class Browser(list):
        answer = (("code", "the-code"),)

        def open(self, url):
            query = dict(parse_qsl(url.partition("?")[2]))
            self.append(query)
            with pytest.raises(urllib.error.HTTPError):
                urllib.request.urlopen(f"{query['redirect_uri']}?state=guess&code=planted")
            urllib.request.urlopen(
                f"{query['redirect_uri']}?{urlencode([*self.answer, ('state', query['state'])])}"
            ).close()

    monkeypatch.setattr("webbrowser.open", (browser := Browser()).open)
    return browser


def test_login_with_pkce_serves_calls_until_logout(provider, login, browser, load, api):
    spec = provider.spec("authorizationCode")
    tools = load(spec)
    assert "toolcut login" in tools.call_sync(*READ).error["remediation"]

    signed_in = login(spec)

    form = dict(provider.seen[0].form)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=").decode()
    assert (signed_in.exit_code, form["code"], browser[0]["code_challenge"]) == (0, "the-code", challenge)
    assert "-token-" not in signed_in.output
    provider.is_revoked = True
    assert (tools.call_sync(*READ).status, provider.issued) == ("ok", 2)
    assert login(spec, "--logout").exit_code == 0
    assert outcome(tools.call_sync(*READ)) == "AUTH_FAILED" and "Authorization" not in api.seen[-1].headers


def test_a_login_is_bound_to_its_api_its_issuer_and_its_account(provider, login, browser, load, api):
    spec = provider.spec("authorizationCode")
    login(spec)
    load(spec, base_url=f"{api.url}/another-tenant").call_sync(*READ)
    load(spec, credentials=lambda _: None).call_sync(*READ)
    assert ["Authorization" in seen.headers for seen in api.seen] == [False, False]

    provider.is_revoked = True
    assert load(described(f"{provider.url}/moved", "authorizationCode")).call_sync(*READ).status == "ok"
    assert provider.seen[-1].path == "/token"

    key = key_of(load(spec).call_sync("create_note", {"text": "a"}))
    login(spec)
    assert outcome(load(spec).call_sync("confirm_call", key)) == "NOT_FOUND"


def test_a_dead_login_says_to_sign_in_again(provider, login, browser, load):
    spec = provider.spec("authorizationCode")
    login(spec)
    provider.issued = 5
    result = load(spec).call_sync(*READ)
    assert "toolcut login" in result.error["remediation"] and "refresh-token-1" not in result.text


def test_a_refused_login_fails_with_the_cause(provider, login, browser):
    browser.answer = (("error", "access_denied"),)
    refused = login(provider.spec("authorizationCode"))
    assert (refused.exit_code, "access_denied" in refused.stderr, provider.seen) == (1, True, [])


@pytest.mark.parametrize("page_key", ["verification_uri", "verification_url"], ids=["RFC 8628", "GOOGLE_DEVICE_PAGE"])
def test_the_device_flow_with_discovery(provider, other_api, login, load, page_key):
    other_api.answer(
        {"token_endpoint": f"{provider.url}/token", "device_authorization_endpoint": f"{provider.url}/device"},
        {"device_code": "device-1", "user_code": "WXYZ", page_key: f"{provider.url}/enter"},
        reply(400, {"error": "authorization_pending"}),
        reply(400, {"error": "slow_down"}),
        provider.issue,
    )
    spec = openapi(PATHS, schemes={"oauth": {"type": "openIdConnect", "openIdConnectUrl": f"{provider.url}/metadata"}})
    signed_in = login(spec, clock=FastClock(speed=500))
    assert (signed_in.exit_code, f"{provider.url}/enter and enter the code WXYZ" in signed_in.stderr) == (0, True)
    assert load(spec).call_sync(*READ).status == "ok"


def test_login_needs_an_oauth_scheme(login):
    refused = login(openapi(PATHS))
    assert (refused.exit_code, "type: oauth2" in refused.stderr) == (2, True)
