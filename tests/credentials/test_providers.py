"""OAuth2 as providers really answer, the scopes that are asked for, and the password grant."""

import json

import pytest

from tests.safety.notes import agree, key_of, outcome
from tests.support.api import reply
from tests.support.specs import obj, openapi, operation

ACCESS = "issued-access-token"
SCOPES = dict.fromkeys(("read", "write", "admin", "audit", "offline_access"), "")
PATHS = {
    "/notes": {
        "get": operation("getNotes", security=[{"oauth": ["admin"]}, {"oauth": ["read"]}]),
        "post": operation("createNote", body=obj(text="string"), security=[{"oauth": ["read", "write"]}]),
    },
    "/log": {"get": operation("getLog")},
    "/health": {"get": operation("getHealth", security=[])},
}


@pytest.fixture
def connect(load, other_api, monkeypatch):
    other_api.answer({"access_token": ACCESS})

    def connect(flow="clientCredentials", variables=None, auth=None, **settings):
        for name, value in (variables or {"CLIENT_ID": "agent", "CLIENT_SECRET": "client-secret"}).items():
            monkeypatch.setenv(f"TOOLCUT_AUTH_OAUTH_{name}", value)
        scheme = {"type": "oauth2", "flows": {flow: {"tokenUrl": f"{other_api.url}/token", "scopes": SCOPES}}}
        spec = openapi(PATHS, schemes={"oauth": scheme}, security=[{"oauth": ["audit"]}])
        return load(spec, auth={"oauth": auth or {}}, **settings)

    return connect


@pytest.mark.parametrize(
    ("body", "label"),
    [
        (f"access_token={ACCESS}&token_type=bearer&scope=", "application/x-www-form-urlencoded"),
        (f"access_token={ACCESS}\n", "text/plain"),
        (json.dumps({"access_token": ACCESS}), "text/html"),
        (json.dumps({"access_token": ACCESS, "error": None, "expires_in": None}), "application/json"),
    ],
)
def test_a_token_is_read_whatever_its_label(connect, api, other_api, body, label):
    other_api.answer(reply(body=body, content_type=label))
    assert connect().call_sync("get_log").status == "ok"
    assert api.seen[0].headers["Authorization"] == f"Bearer {ACCESS}"


@pytest.mark.parametrize("status", [200, 400, 503])
@pytest.mark.parametrize(
    "body",
    [f"<token>{ACCESS}</token>", f"error=no&access_token={ACCESS}", json.dumps({"error": ACCESS, "message": ACCESS})],
)
def test_a_token_endpoints_reply_is_never_quoted(connect, api, other_api, caplog, status, body):
    caplog.set_level("DEBUG")
    other_api.answer(reply(status, body=body))
    result = connect(limits={"attempts": 1}).call_sync("get_log")
    assert f"HTTP {status}" in result.error["message"] and ACCESS not in result.text + caplog.text and api.seen == []


def test_a_standard_code_names_the_setting(connect, other_api):
    other_api.answer(reply(400, {"error": "invalid_scope"}))
    assert "auth.oauth.scopes" in connect().call_sync("get_log").error["remediation"]


@pytest.mark.parametrize(
    ("methods", "stated", "is_in_body"),
    [
        (["client_secret_post", "private_key_jwt"], None, True),
        (["client_secret_post", "client_secret_basic"], None, False),
        (None, None, False),
        (["client_secret_post"], "basic", False),
    ],
)
def test_the_client_authenticates_as_the_metadata_says(connect, other_api, methods, stated, is_in_body):
    metadata = {"token_endpoint": f"{other_api.url}/token", "token_endpoint_auth_methods_supported": methods}
    other_api.answer(metadata, {"access_token": ACCESS})
    connect(auth={"discovery_url": f"{other_api.url}/metadata", "client_auth": stated}).call_sync("get_log")
    _, asked = other_api.seen
    assert ("client_secret" in dict(asked.form), "Authorization" in asked.headers) == (is_in_body, not is_in_body)


def test_only_the_resource_goes_along_with_a_refresh(connect, other_api):
    parameters = {"resource": "urn:notes", "prompt": "consent"}
    connect(variables={"REFRESH_TOKEN": "refresh-token"}, auth={"parameters": parameters}).call_sync("get_log")
    assert set(dict(other_api.seen[0].form)) == {"grant_type", "refresh_token", "resource"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"read", "write", "audit"}),
        ({"include": {"operations": ["getLog", "getHealth"]}}, {"audit"}),
        ({"tools": {"get_log": {"description": "Notes.", "steps": [{"id": "a", "operation": "getLog"}]}}}, {"audit"}),
        ({"auth": {"scopes": ["other"]}}, {"other"}),
    ],
)
def test_only_the_scopes_of_the_selected_operations_are_asked_for(connect, other_api, settings, expected):
    connect(**settings).call_sync("get_log")
    assert set(dict(other_api.seen[0].form)["scope"].split()) == expected


ACCOUNT = {"USERNAME": "ada-lovelace", "PASSWORD": "her-password"}


def test_the_password_grant_renews_and_voids_nothing(connect, api, other_api):
    tools = connect("password", ACCOUNT)
    key = key_of(tools.call_sync("create_note", {"text": "a"}))
    api.answer(reply(401), {"echo": f"ada-lovelace her-password {ACCESS}"})
    assert tools.call_sync("confirm_call", key, approve=agree).data == {
        "echo": "ada-lovelace [toolcut:masked] [toolcut:masked]"
    }
    asked = {"grant_type": "password", "username": "ada-lovelace", "password": "her-password"}
    assert [asked.items() <= dict(seen.form).items() for seen in other_api.seen] == [True, True]


def test_the_password_grant_tries_a_wrong_password_once(connect, other_api, monkeypatch):
    other_api.answer(reply(400, {"error": "invalid_grant"}), {"access_token": ACCESS})
    monkeypatch.setenv("OPS_PASSWORD", "wrong")
    tools = connect("password", {"CLIENT_ID": "agent"}, {"username": "ops", "password_env": "OPS_PASSWORD"})
    assert ({outcome(tools.call_sync("get_log")) for _ in range(3)}, len(other_api.seen)) == ({"AUTH_FAILED"}, 1)
    monkeypatch.setenv("OPS_PASSWORD", "right")
    assert tools.call_sync("get_log").status == "ok"


@pytest.mark.parametrize("answer", [reply(503), reply(400, {"error": "temporarily_unavailable"})])
def test_the_password_grant_outlasts_an_outage(connect, other_api, answer):
    other_api.answer(answer, {"access_token": ACCESS})
    assert connect("password", ACCOUNT).call_sync("get_log").status == "ok"


@pytest.mark.parametrize(
    ("flow", "fix"),
    [("password", "OAUTH_PASSWORD"), ("clientCredentials", "OAUTH_CLIENT_SECRET"), ("implicit", "OAUTH. Do not")],
)
def test_the_fix_for_a_missing_credential_suits_the_flow(connect, api, flow, fix):
    api.answer(reply(401))
    remediation = connect(flow, {"CLIENT_ID": "agent"}).call_sync("get_log").error["remediation"]
    assert fix in remediation and "toolcut login" not in remediation
