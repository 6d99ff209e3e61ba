"""The HTTP app: who gets in, as whom, and what of theirs reaches the API."""

import time

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from mcp.server.auth.provider import AccessToken
from starlette.applications import Starlette
from starlette.routing import Mount

from tests.mcp.support import call, confirmation, in_process, post
from toolcut import ToolcutError
from toolcut.adapters.mcp import HttpApp, serve_http

ADA, BO = "ada-0123456789abcdef", "bo-0123456789abcdef"
CALLERS = {"ada": {"token_env": "ADA_TOKEN", "context": {"language": "de"}}, "bo": {"token_env": "BO_TOKEN"}}
URL, ISSUER = "https://tools.example.test/mcp", "https://login.example.test"
KEY, OTHER_KEY = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
SCOPES = {"reader": ["get_note"], "editor": ["get_note", "update_note"]}
NOTE = {"id": "n1"}


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    given = {"ADA_TOKEN": ADA, "BO_TOKEN": BO, "ADA_KEY": "adas-own-key", "TOOLCUT_AUTH_KEY": "the-services-key"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def provider(other_api):
    """`server` settings for an OAuth provider whose keys are on loopback."""
    other_api.answer({"keys": [{**jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True), "kid": "1"}]})
    return lambda **settings: {"url": URL, "jwt": {"issuer": ISSUER, "jwks_url": f"{other_api.url}/jwks", **settings}}


def signed(key=KEY, algorithm="ES256", **changes):
    claims = {"iss": ISSUER, "aud": URL, "sub": "ada", "exp": time.time() + 600, **changes}
    return jwt.encode({name: value for name, value in claims.items() if value}, key, algorithm, {"kid": "1"})


async def names(http, token):
    return {tool["name"] for tool in (await post(http, token=token)).json()["result"]["tools"]}


async def test_an_open_server_answers_only_loopback(notes):
    async with in_process(notes()) as http:
        assert (await post(http, headers={"Origin": "http://localhost:6274"})).status_code == 200
        assert (await post(http, headers={"Origin": "https://elsewhere.example.test"})).status_code == 403
        assert (await post(http, headers={"Host": "elsewhere.example.test"})).status_code == 421
    async with in_process(notes(), peer="192.0.2.7") as http:
        assert (await post(http)).status_code == 403
        assert (await http.get("/health")).json() == {"status": "ok"}


async def test_another_address_is_refused_without_authentication(notes):
    with pytest.raises(ToolcutError, match=r"not a loopback address.*TOOLCUT_SERVER_TOKEN"):
        await serve_http(notes(), host="0.0.0.0", port=0)


async def test_one_shared_token_needs_no_file(notes, monkeypatch):
    monkeypatch.setenv("TOOLCUT_SERVER_TOKEN", ADA)
    async with in_process(notes(), peer="192.0.2.7") as http:
        replies = [await post(http, token=each, headers={"Host": "tools.example.test"}) for each in (ADA, BO, None)]

    assert [each.status_code for each in replies] == [200, 401, 401]
    assert replies[2].headers["WWW-Authenticate"].startswith("Bearer")


async def test_identity_picks_the_scope_and_the_context(notes, api):
    callers = {**CALLERS, "bo": {**CALLERS["bo"], "scope": "reader"}}
    toolset = notes(server={"callers": callers}, scopes=SCOPES, arguments={"lang": {"context": "language"}})
    async with in_process(toolset, context={"user": "root"}) as http:
        assert "delete_note" in await names(http, ADA) - await names(http, BO)
        hidden = await post(http, "tools/call", {"name": "delete_note", "arguments": NOTE}, token=BO)
        await call(http, "get_note", NOTE, token=ADA)
        unbound = await call(http, "get_note", NOTE, token=BO)
        await call(http, "pay_note", NOTE, token=ADA)

    assert hidden.json()["error"]["code"] == -32602 and unbound["status"] == "error"
    assert [seen.raw_url for seen in api.seen] == ["/notes/n1?lang=de"]
    assert [entry.caller for entry in await toolset.store.ledger.waiting()] == ["ada"]


async def test_identity_picks_the_credential_and_never_the_services(notes, api):
    credentials = {"key": {"variables": {"ada": "ADA_KEY"}, "header": "X-My-Key"}}
    async with in_process(notes(server={"callers": CALLERS, "credentials": credentials})) as http:
        await call(http, "get_note", NOTE, token=ADA)
        await call(http, "get_note", NOTE, token=BO, headers={"X-My-Key": "bos-own-key"})
        await call(http, "get_note", NOTE, token=BO)

    assert [seen.headers.get("X-Key") for seen in api.seen] == ["adas-own-key", "bos-own-key", None]
    assert not any("X-My-Key" in seen.headers for seen in api.seen)


async def test_only_allow_listed_headers_reach_the_api(notes, api):
    sent = {"X-Tenant": "acme", "X-Other": "1", "Cookie": "a=b"}
    async with in_process(notes(server={"callers": CALLERS, "forward_headers": ["X-Tenant"]})) as http:
        await call(http, "get_note", NOTE, token=ADA, headers=sent)

    [seen] = api.seen
    assert [name for name in sent if name in seen.headers] == ["X-Tenant"]
    assert ADA not in str(seen)


async def test_a_staged_call_keeps_its_tenant_but_not_its_trace(notes, api):
    async with in_process(notes(server={"forward_headers": ["X-Tenant", "X-Request-Id"]})) as http:
        key = confirmation(await call(http, "update_note", NOTE, headers={"X-Tenant": "a", "X-Request-Id": "1"}))
        elsewhere = await call(http, "confirm_call", key, headers={"X-Tenant": "b", "X-Request-Id": "1"})
        same = await call(http, "confirm_call", key, headers={"X-Tenant": "a", "X-Request-Id": "2"})

    assert (elsewhere["error"]["code"], same["status"]) == ("NOT_FOUND", "ok")


async def test_a_jwt_is_checked_as_a_resource_server_must(notes, provider, other_api):
    refused = [
        signed(OTHER_KEY),
        signed(aud="https://another.example.test/mcp"),
        signed(aud=None),
        signed(iss="https://another.example.test"),
        signed(exp=time.time() - 5),
        signed(exp=None),
        signed(sub=None),
        signed(None, "none"),
        signed("s" * 32, "HS256"),
        "not-a-jwt",
    ]
    async with in_process(notes(server=provider())) as http:
        assert (await post(http, token=signed())).status_code == 200
        assert [(await post(http, token=each)).status_code for each in refused] == [401] * len(refused)
        challenge = (await post(http)).headers["WWW-Authenticate"]
        metadata = (await http.get("/.well-known/oauth-protected-resource/mcp")).json()

    assert 'resource_metadata="https://tools.example.test/.well-known/oauth-protected-resource/mcp"' in challenge
    assert (metadata["resource"], metadata["authorization_servers"]) == (URL, [ISSUER])
    assert len(other_api.seen) == 1


async def test_claims_pick_the_scope_and_the_context(notes, provider, api):
    scopes = {"notes:write": "editor", "notes:read": "reader"}
    server = provider(scopes=scopes, required_scopes=["mcp"], context={"language": "locale"})
    toolset = notes(server=server, scopes=SCOPES, arguments={"lang": {"context": "language"}})
    async with in_process(toolset, context={"language": "en"}) as http:
        assert "update_note" in await names(http, signed(scope="mcp notes:read notes:write"))
        assert "update_note" not in await names(http, signed(scp=["mcp", "notes:read"]))
        assert (await post(http, token=signed(scope="mcp"))).status_code == 403
        assert (await post(http, token=signed(scope="notes:read"))).status_code == 403
        await call(http, "get_note", NOTE, token=signed(scope="mcp notes:read", locale="fr"))
        await call(http, "get_note", NOTE, token=signed(scope="mcp notes:read"))

    assert [seen.raw_url for seen in api.seen] == ["/notes/n1?lang=fr"]


async def test_a_jwt_key_can_come_from_the_environment(notes, monkeypatch):
    pem = KEY.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    for key, good in [(pem.decode(), signed()), ("s" * 32, signed("s" * 32, "HS256"))]:
        monkeypatch.setenv("JWT_KEY", key)
        async with in_process(notes(server={"url": URL, "jwt": {"issuer": ISSUER, "key_env": "JWT_KEY"}})) as http:
            replies = [await post(http, token=each) for each in (good, signed(OTHER_KEY), signed("x" * 32, "HS256"))]
        assert [each.status_code for each in replies] == [200, 401, 401]


async def test_limits_on_size_and_on_each_callers_rate(notes):
    async with in_process(notes(server={"callers": CALLERS, "rate": 0.01, "body_bytes": 1000})) as http:
        replies = [await post(http, token=ADA) for _ in range(12)]
        large = await post(http, "tools/call", {"name": "get_note", "arguments": {"id": "n" * 1000}}, token=BO)

    assert [each.status_code for each in replies] == [200] * 10 + [429] * 2
    assert 90 < int(replies[-1].headers["Retry-After"]) <= 100
    assert large.status_code == 413


async def test_a_listed_origin_may_call_from_a_browser(notes):
    origin = "https://chat.example.test"
    async with in_process(notes(server={"callers": CALLERS, "origins": [origin]})) as http:
        preflight = await http.options("/mcp", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})
        allowed = await post(http, token=ADA, headers={"Origin": origin})
        other = await post(http, token=ADA, headers={"Origin": "https://elsewhere.example.test"})

    assert (preflight.status_code, allowed.status_code, other.status_code) == (200, 200, 403)
    assert allowed.headers["Access-Control-Allow-Origin"] == origin


async def test_mounted_with_the_hosts_own_verifier(notes):
    class Verifier:
        async def verify_token(self, token):
            return AccessToken(token=token, client_id="app", subject="cy", scopes=[]) if token == "good" else None

    toolset = notes()
    app = HttpApp(toolset, verifier=Verifier())
    transport = httpx2.ASGITransport(Starlette(routes=[Mount("/tools", app)]))
    async with app.lifespan(), httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
        await call(http, "pay_note", NOTE, token="good", url="/tools/mcp")
        assert (await post(http, token="bad", url="/tools/mcp")).status_code == 401

    assert [entry.caller for entry in await toolset.store.ledger.waiting()] == ["cy"]


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ({"callers": {"ada": {"token_env": "UNSET_TOKEN"}}}, "set UNSET_TOKEN to a random token"),
        ({"callers": {**CALLERS, "cy": {"token_env": "ADA_TOKEN"}}}, "same token as that of 'ada'"),
        ({"callers": {"ada": {"token_env": "ADA_TOKEN", "scope": "raeder"}}}, "Did you mean 'reader'"),
        ({"callers": {"ada": {"scope": "reader"}}}, "needs a way to authenticate"),
        ({"url": URL}, "needs a way to authenticate"),
        ({"jwt": {"issuer": ISSUER, "key_env": "K"}}, "needs `url`"),
        ({"url": URL, "jwt": {"issuer": ISSUER, "key_env": "UNSET_KEY"}}, "set UNSET_KEY"),
        ({"url": URL, "jwt": {"issuer": ISSUER, "jwks_url": "http://login.example.test"}}, "must be an https URL"),
        ({"forward_headers": ["authorization"]}, "never passed to the API"),
        ({"credentials": {"key": {"header": "Authorization"}}}, "never passed to the API"),
        ({"credentials": {"kye": {"header": "X-My-Key"}}}, "no security scheme 'kye'"),
        ({"origins": ["https://*"]}, "no wildcard"),
    ],
)
def test_a_wrong_setting_stops_the_start(notes, server, cause):
    with pytest.raises(ToolcutError, match=cause):
        HttpApp(notes(server=server, scopes=SCOPES))


class Introspection:
    """A host's verifier, for which every token has these fields."""

    def __init__(self, **fields):
        self.fields = fields

    async def verify_token(self, token):
        return AccessToken(token=token, client_id="app", subject="cy", scopes=[], **self.fields)


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"resource": URL}, 200),
        ({"resource": "https://TOOLS.example.test:443/mcp/"}, 200),
        ({"claims": {"aud": ["billing", URL]}}, 200),
        ({}, 200),
        ({"resource": "https://another.example.test/mcp"}, 401),
        ({"resource": f"{URL}-staging"}, 401),
        ({"claims": {"aud": "billing"}}, 401),
        ({"claims": {"aud": ["billing", "https://another.example.test/mcp"]}}, 401),
    ],
)
async def test_a_verifiers_token_for_another_server_is_refused(notes, fields, status):
    async with in_process(notes(server={"url": URL}), verifier=Introspection(**fields)) as http:
        assert (await post(http, token="any")).status_code == status


@pytest.mark.parametrize("issuer", [ISSUER, None])
async def test_a_verifier_has_resource_metadata(notes, issuer):
    async with in_process(notes(server={"url": URL}), verifier=Introspection(), issuer=issuer) as http:
        challenge = (await post(http)).headers["WWW-Authenticate"]
        found = await http.get("/.well-known/oauth-protected-resource/mcp", headers={"Origin": "http://localhost:1"})

    assert 'resource_metadata="https://tools.example.test/.well-known/oauth-protected-resource/mcp"' in challenge
    assert (found.json()["resource"], found.json().get("authorization_servers")) == (URL, issuer and [issuer])
    assert found.headers["Access-Control-Allow-Origin"] == "*"


async def test_a_token_without_a_mapped_scope_is_told_which_to_ask_for(notes, provider):
    callers = {"bo": {"token_env": "BO_TOKEN"}, "cy": {"scope": "reader"}}
    server = provider(scopes={"notes:read": "reader"}, required_scopes=["mcp"]) | {"callers": callers}
    async with in_process(notes(server=server, scopes=SCOPES)) as http:
        refused = await post(http, token=signed(scope="mcp openid"))
        others = [await post(http, token=each) for each in (BO, signed(sub="cy", scope="mcp"))]

    assert (refused.status_code, refused.json()["error"]) == (403, "insufficient_scope")
    assert 'error="insufficient_scope", scope="mcp notes:read"' in refused.headers["WWW-Authenticate"]
    assert [each.status_code for each in others] == [200, 200]
