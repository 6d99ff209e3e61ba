"""A saved script that copies Gitea's open issues into Prefect, run as cron would run it."""

import json
import subprocess
import sys

import pytest

import toolcut
from tests.servers.prefect import running_prefect
from tests.support.outside import ask

pytestmark = pytest.mark.real

JOB = '''
async def main(repo: str) -> list[str]:
    """Keep a Prefect variable for each open issue of a repository."""
    known = {variable["name"] for variable in await flows_read_variables()}
    added = []
    for issue in await issueListIssues(owner="agent", repo=repo, state="open"):
        name = f"issue_{issue['number']}"
        if name not in known:
            await flows_create_variable(name=name, value=issue["title"])
            await issueCreateComment(owner="agent", repo=repo, index=issue["number"], body=f"Tracked as {name}.")
            added.append(name)
    return sorted(added)
'''


def test_it_runs_unattended_until_it_would_pass_its_budget(gitea, other_api, tmp_path, monkeypatch):
    headers, repo = {"Authorization": f"token {gitea.token}"}, f"{gitea.base_url}/repos/agent/mirrored"
    ask(f"{gitea.base_url}/user/repos", {"name": "mirrored"}, headers=headers)
    monkeypatch.chdir(tmp_path)

    def open_issues(*titles):
        for title in titles:
            ask(f"{repo}/issues", {"title": title}, headers=headers)

    def run_from_cron():
        command = [sys.executable, "-m", "toolcut", "call", *files, "git_mirror", '{"repo": "mirrored"}']
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)

    def read_both():
        values = sorted(each["value"] for each in ask(f"{prefect}/variables/filter", {}))
        return values, len(ask(f"{repo}/issues/comments", headers=headers))

    with running_prefect(tmp_path) as prefect:
        rules = [{"tools": ["mirror"], "people": 0, "per_day": 6}]
        files = {
            "git.toolcut.yaml": {
                "source": gitea.description,
                "base_url": gitea.base_url,
                "prefix": "git",
                "headers": headers,
                "tools": {"mirror": {"script": "mirror.py"}},
                "approvals": {"rules": rules, "notify": [other_api.url.replace("http", "json")]},
            },
            "flows.toolcut.yaml": {"source": f"{prefect}/openapi.json", "base_url": prefect, "prefix": "flows"},
        }
        (tmp_path / "mirror.py").write_text(JOB)
        for name, settings in files.items():
            (tmp_path / name).write_text(json.dumps(settings))

        open_issues("A", "B")
        code, result = run_from_cron()
        assert (code, result["data"]["items"]) == (0, ["issue_1", "issue_2"])
        assert result["metadata"]["approved_by"] == "a rule" and read_both() == (["A", "B"], 2)
        assert run_from_cron()[0] == 0 and not other_api.seen

        open_issues("C", "D")  # Four more steps, where two are left.
        code, result = run_from_cron()
        assert (code, result["status"]) == (3, "pending_confirmation") and read_both() == (["A", "B"], 2)
        [notice] = other_api.seen
        key = result["confirmation"]["confirmation_method"]["params"]
        assert key["idempotency_key"] in notice.json["message"]

        with toolcut.load(list(files)) as tools:
            assert tools.call_sync("confirm_call", key).error["code"] == "APPROVAL_REQUIRED"
            assert tools.call_sync("confirm_call", key, approve=lambda _: True).status == "ok"
        assert read_both() == (["A", "B", "C", "D"], 4)
