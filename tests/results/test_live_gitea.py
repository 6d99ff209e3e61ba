"""Paging on a live Gitea, which caps its pages at 50."""

import pytest

import toolcut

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
