import json

import pytest

import toolcut
from tests.support.specs import obj, openapi, operation
from toolcut.authoring.example import SETTINGS
from toolcut.authoring.mock import mocked, with_mocks


def test_tools_are_answered_by_the_mock():
    with mocked(SETTINGS, approve=lambda _: True) as tools:
        assert tools.call_sync("get_order", {"order_id": 7}).data["id"] == 7
        assert tools.call_sync("update_order", {"order_id": 7, "note": "Ring twice"}).data["note"] == "Ring twice"
        assert tools.call_sync("find_orders").data["items"]


def test_no_credential_server_or_store_of_the_real_api_is_used(api, monkeypatch, home):
    monkeypatch.setenv("TEASHOP_KEY", "real-key-123")
    settings = {"base_url": api.url, "headers": {"X-Api-Key": "real-key-456"}, "approve": lambda _: True}
    with with_mocks(SETTINGS, **settings) as (tools, [mock]):
        seen = []
        mock.on_exchange = lambda request, _: seen.append(request.headers)
        assert tools.call_sync("refund_order", {"order_id": 7, "amount_cents": 5}).status == "ok"
    assert seen and "real-key" not in json.dumps(seen)
    assert api.seen == [] and not home.exists()


def test_no_oauth_endpoint_is_asked(api, monkeypatch):
    flows = {"clientCredentials": {"tokenUrl": f"{api.url}/token", "scopes": {}}}
    paths = {"/me": {"get": operation("getMe")}}
    description = openapi(paths, schemes={"login": {"type": "oauth2", "flows": flows}}, security=[{"login": []}])
    monkeypatch.setenv("CLIENT_SECRET", "real-secret")
    auth = {"login": {"client_id": "real-client", "client_secret_env": "CLIENT_SECRET"}}
    with mocked(description, auth=auth, faults=["401,times=1"]) as tools:
        assert [tools.call_sync("get_me").status for _ in range(2)] == ["error", "ok"]
    assert api.seen == []
    with toolcut.load(description, auth=auth, base_url=api.url) as unmocked:
        unmocked.call_sync("get_me")
    assert api.seen[0].path == "/token"


def test_a_link_to_the_real_api_is_not_followed(api):
    async def follow(tools):
        from toolcut.model.message import Request

        await tools.apis[0].options.transport.send(None, Request("GET", f"{api.url}/orders?page=2"), 0)

    with mocked(SETTINGS) as tools, pytest.raises(toolcut.CallError, match="away from the mock"):
        tools.run_sync(follow(tools))
    assert api.seen == []


def test_the_seed_fixes_the_data():
    description = openapi({"/me": {"get": operation("getMe", returns=obj(name="string", email="string"))}})

    def me(seed):
        with mocked(description, seed=seed) as tools:
            return tools.call_sync("get_me").data

    assert me(1) == me(1) != me(2)
    assert me(1)["email"].endswith("@example.com")
