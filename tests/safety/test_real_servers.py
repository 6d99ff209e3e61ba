"""Approval on a real Gitea, and OAuth2 with a real provider."""

import json
import re
import time
import urllib.error
import urllib.request

import jwt
import pytest
from aiohttp import web

import toolcut
from tests.safety.notes import PATHS, at_terminal, key_of, outcome
from tests.servers.glewlwyd import running_glewlwyd
from tests.support.specs import openapi

pytestmark = pytest.mark.real


def test_a_repository_is_deleted_only_after_approval(gitea, monkeypatch):
    for name, value in gitea.environment.items():
        monkeypatch.setenv(name, value)
    repo = {"owner": gitea.user, "repo": "doomed"}

    def exists():
        try:
            urllib.request.urlopen(f"{gitea.base_url}/repos/{gitea.user}/doomed").close()
        except urllib.error.HTTPError as error:
            assert error.code == 404
            return False
        return True

    with toolcut.load(gitea.description, limits={"cancel_window": 0}) as tools:
        assert tools.call_sync("create_current_user_repo", {"name": "doomed"}, approve=lambda _: True).status == "ok"
        assert outcome(tools.call_sync("delete_repo", repo, approve=lambda _: False)) == "DECLINED"
        key = key_of(tools.call_sync("delete_repo", repo))
        assert outcome(tools.call_sync("confirm_call", key)) == "APPROVAL_REQUIRED"
        with at_terminal("approve", *key.values()) as terminal:
            terminal.wait_for("type doomed:")
            terminal.type("doomed\n")
            assert terminal.finish() == 0
        assert exists()

        assert [outcome(tools.call_sync("confirm_call", key)) for _ in range(2)] == ["ok", "already_processed"]
        assert not exists()


@pytest.fixture(scope="module")
def glewlwyd(tmp_path_factory):
    with running_glewlwyd(tmp_path_factory.mktemp("glewlwyd")) as server:
        yield server


@pytest.fixture
def source(glewlwyd, api, tmp_path, monkeypatch):
    """A toolcut.yaml for an API that checks each token's signature and expiry."""

    def check(request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            claims = jwt.decode(token, glewlwyd.signing_key, ["HS256"], options={"verify_aud": False})
        except jwt.InvalidTokenError:
            return web.Response(status=401)
        return {"for": "client" if claims.get("sub") in (None, "agent") else "person"}

    api.answer(check)
    monkeypatch.setenv("TOOLCUT_AUTH_OIDC_CLIENT_SECRET", glewlwyd.client_secret)
    spec = openapi(PATHS, schemes={"oidc": {"type": "openIdConnect", "openIdConnectUrl": glewlwyd.discovery_url}})
    (tmp_path / "api.json").write_text(json.dumps(spec))
    auth = "{oidc: {client_id: agent, scopes: [api]}}"
    (tmp_path / "toolcut.yaml").write_text(f"source: ./api.json\nbase_url: {api.url}\nauth: {auth}\n")
    return tmp_path / "toolcut.yaml"


def holders_across_two_expiries(source, api):
    """Every call must succeed, until the API has seen a third token."""
    holders = set()
    with toolcut.load(source) as tools:
        while len({seen.headers["Authorization"] for seen in api.seen}) < 3:
            result = tools.call_sync("get_note", {"id": "7"})
            assert result.status == "ok" and len(api.seen) < 100, result.text
            holders.add(result.data["for"])
            time.sleep(0.1)
    return holders


def test_client_credentials_keep_working_across_expiry(source, api):
    assert holders_across_two_expiries(source, api) == {"client"}


@pytest.mark.parametrize("options", [[], ["--device"]])
def test_a_login_keeps_working_across_expiry_with_one_use_refresh_tokens(glewlwyd, source, api, options):
    with at_terminal("login", source, "--no-browser", "--port", glewlwyd.return_port, *options) as terminal:
        terminal.wait_for("\n")
        url = re.search(r"Open (\S+)", terminal.shown)
        assert url, terminal.shown
        try:
            glewlwyd.browser.open(f"{url[1]}&g_continue").close()
        except urllib.error.HTTPError as error:
            assert "deviceComplete" in error.url  # The last page belongs to the web interface, which is not served.
        assert terminal.finish() == 0, terminal.shown
    assert holders_across_two_expiries(source, api) == {"person"}
