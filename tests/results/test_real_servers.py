"""Paging on a live Gitea, which caps its pages at 50, and handles in PostgreSQL."""

import pytest
from click.testing import CliRunner

import toolcut
from tests.servers.postgresql import running_postgresql
from toolcut.cli import main

pytestmark = pytest.mark.real


def test_all_120_issues_come_once(gitea, monkeypatch):
    for name, value in gitea.environment.items():
        monkeypatch.setenv(name, value)
    repo = {"owner": gitea.user, "repo": "paging"}
    with toolcut.load(gitea.description, base_url=gitea.base_url, levels={"*Create*": 2, "create*": 2}) as tools:
        tools.call_sync("create_current_user_repo", {"name": "paging"})
        made = [tools.call_sync("create_issue", {**repo, "title": f"Issue {n}"}).data["number"] for n in range(120)]
        for limit in (None, 7, 100):
            page, numbers = {"has_more": True}, []
            while page["has_more"]:
                page = tools.call_sync("list_issues", {**repo, "limit": limit, "cursor": page.get("next_cursor")}).data
                numbers += [item["number"] for item in page["items"]]
                assert page["total_count"] == 120
            assert sorted(numbers) == made == list(range(1, 121))
            assert numbers[0] == 120


def test_handles_cross_toolsets_and_stay_capped_in_postgresql(api, things):
    api.answer({"id": 1, "log": "l" * 20_000, "client_secret": "s"})
    with running_postgresql() as server:
        first, second = (things(store=server.url, results={"store_bytes": 100_000}) for _ in range(2))
        handles = [first.call_sync("get_thing", {"id": 1}).omitted["result_id"] for _ in range(10)]
        oldest, newest = (second.call_sync("read_result", {"result_id": handles[n], "select": "id"}) for n in (0, -1))
        key = first.call_sync("create_thing").metadata["secret"].rpartition(" ")[2]
        fetched = CliRunner().invoke(main, ["secret", key, "--store", server.url]).stdout
    assert (oldest.error["code"], newest.data, fetched) == ("EXPIRED", 1, "s\n")
