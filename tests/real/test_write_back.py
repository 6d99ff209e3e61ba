"""Reading, changing one value and writing back, on live servers that keep documents of their users' own."""

import pytest

import toolcut
from tests.servers.drf import running_django
from tests.servers.meilisearch import running_meilisearch
from tests.servers.vault import running_vault
from tests.support.outside import data_file

pytestmark = pytest.mark.real
RULE = {"name": "edge", "action": "deny", "cidr": "10.0.0.0/8", "port": 22, "enabled": True, "note": None}
DOCUMENT = {
    "viewCount": 7,
    "DATABASE_HOST": "db",
    "iPhone": True,
    "etag": "W/9",
    "ratio": 2.0,
    "tags": [],
    "owner": {"id": 4, **RULE, "avatar_url": "https://pictures.example/4.png"},
    "rules": [{"id": number, **RULE} for number in range(12)],
}
APPROVING = {"approve": lambda _: True, "limits": {"cancel_window": 0}}


def named(tools, route):
    return next(tool.name for tool in tools.tools if tool.operations == (route,))


def test_a_meilisearch_document_survives(tmp_path):
    description = data_file("specs/meilisearch/open-api.yaml")
    with running_meilisearch(tmp_path) as server:
        server.ask("/indexes/books/documents", [{"id": number, **DOCUMENT} for number in range(8)])
        server.ask("/indexes")
        headers = {"Authorization": f"Bearer {server.key}"}
        with toolcut.load(description, base_url=server.url, headers=headers, **APPROVING) as tools:
            index, route = {"index_uid": "books"}, "/indexes/{indexUid}/documents"
            read = [
                tools.call_sync(named(tools, f"GET {route}/{{documentId}}"), {**index, "document_id": 5}).data,
                tools.call_sync(named(tools, f"GET {route}"), index).data["items"][0],
                tools.call_sync(named(tools, "POST /indexes/{indexUid}/search"), index).data["items"][1],
            ]
            changed = [{**document, "viewCount": 8} for document in read]
            assert tools.call_sync(named(tools, f"POST {route}"), {**index, "body": changed}).status == "ok"
        for number in (5, 0, 1):
            assert server.ask(f"/indexes/books/documents/{number}") == {"id": number, **DOCUMENT, "viewCount": 8}


@pytest.mark.parametrize("method", ["PUT", "PATCH"])
def test_a_django_json_field_survives(tmp_path, method):
    with running_django(tmp_path) as site:
        for _ in range(6):
            site.ask("/devices/", {"name": "router", "config": DOCUMENT})
        credentials = {"basicAuth": f"ops:{site.password}"}
        wanted = {"methods": ["GET", method]}
        with toolcut.load(
            site.description, base_url=site.url, credentials=lambda _: credentials, include=wanted, **APPROVING
        ) as tools:
            page = tools.call_sync(named(tools, "GET /api/devices/")).data
            alone = tools.call_sync(named(tools, "GET /api/devices/{id}/"), {"id": 2}).data
            for device in (alone, {**page.get("common", {}), **page["items"][0]}):
                changed = {**device, "config": {**device["config"], "viewCount": 8}}
                result = tools.call_sync(named(tools, f"{method} /api/devices/{{id}}/"), changed)
                is_refused = result.is_error and device is not alone and "mark" in result.error["message"]
                stored = site.ask(f"/devices/{device['id']}/")["config"]
                assert stored == (DOCUMENT if is_refused else {**DOCUMENT, "viewCount": 8})


def test_one_key_of_a_vault_secret_is_changed_and_the_others_stay(tmp_path):
    with running_vault(tmp_path) as vault:
        vault.ask("/secret/data/app", {"data": DOCUMENT})
        vault.ask("/secret/data/db", {"data": {"host": "db", "password": "hunter22"}})
        settings = {"base_url": vault.url, "headers": vault.headers, "source_headers": vault.headers}
        with toolcut.load(vault.description, **settings, **APPROVING) as tools:
            read, write = (named(tools, f"{method} /secret/data/{{path}}") for method in ("GET", "POST"))
            for path, change in (("app", {"viewCount": 8}), ("db", {"host": "replica"})):
                secret = tools.call_sync(read, {"path": path}).data["data"]["data"]
                result = tools.call_sync(write, {"path": path, "data": {**secret, **change}})
                assert result.is_error == (path == "db")  # Its password was masked, and must not be overwritten.
        assert vault.ask("/secret/data/app")["data"]["data"] == {**DOCUMENT, "viewCount": 8}
        assert vault.ask("/secret/data/db")["data"]["data"] == {"host": "db", "password": "hunter22"}
