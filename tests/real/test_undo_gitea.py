"""Writes of every kind on a real Gitea. What is promised comes back, and nothing else is called restored."""

import base64
from itertools import count
from urllib.error import HTTPError

import pytest

import toolcut
from tests.support.outside import ask
from tests.support.undo_trial import drop_keys, try_write

pytestmark = pytest.mark.real

MOVING = {"updated_at", "updated", "last_edit", "size", "last_login", "content_version", "units"}
_NUMBERS = count(1)


def encode(text):
    return base64.b64encode(text.encode()).decode()


class Site:
    """An organisation with one repository, and something of each kind in it."""

    def __init__(self, gitea):
        self._gitea, self.org = gitea, f"undo{next(_NUMBERS)}"
        self.user, self.repo = f"{self.org}-user", f"/repos/{self.org}/shop"
        account = {"username": self.user, "email": f"{self.user}@example.test", "password": "a long password 1"}
        self.ask("/admin/users", account | {"must_change_password": False})
        self.ask("/orgs", {"username": self.org, "website": "http://127.0.0.1/", "description": "Ours"})
        self.ask(f"/orgs/{self.org}/repos", {"name": "shop", "auto_init": True, "description": "A shop"})
        self.ask(f"{self.repo}/collaborators/{self.user}", {"permission": "read"}, "PUT")
        self.label, self.other_label = (
            self.ask(f"{self.repo}/labels", {"name": name, "color": "ee0701"})["id"] for name in ("bug", "idea")
        )
        self.milestone = self.ask(f"{self.repo}/milestones", {"title": "One"})["id"]
        self.ask(f"{self.repo}/issues", {"title": "First", "body": "Text", "labels": [self.label]})
        self.comment = self.ask(f"{self.repo}/issues/1/comments", {"body": "Hello"})["id"]
        self.team = self.ask(f"/orgs/{self.org}/teams", {"name": "crew", "permission": "read", "units": ["repo.code"]})[
            "id"
        ]
        self.ask(f"{self.repo}/topics", {"topics": ["tea"]}, "PUT")

    def ask(self, path, body=None, method=None):
        return ask(self._gitea.base_url + path, body, method, {"Authorization": f"token {self._gitea.token}"})

    def take_snapshot(self):
        parts = "labels milestones?state=all issues?state=all issues/comments topics releases tags branches"
        paths = [
            f"{self.repo}/{part}"
            for part in (*parts.split(), "collaborators", f"collaborators/{self.user}/permission", "branch_protections")
        ]
        paths += [self.repo, f"/orgs/{self.org}", f"/orgs/{self.org}/teams", f"/teams/{self.team}/members"]
        paths += [
            f"/orgs/{self.org}/repos",
            "/user/starred",
            "/user/following",
            f"/users/{self.user}",
            f"{self.repo}/issues/1/reactions",
        ]
        return {path: drop_keys(self._read(path), MOVING) for path in paths}

    def _read(self, path):
        try:
            return self.ask(path)
        except HTTPError as error:
            error.close()
            return error.code


# An operation, its arguments beside the repository's, and the forecast. A text with a dot names a part of the site.
CASES = [
    ("issueEditIssue", {"index": 1, "title": "New", "body": "Other"}, "exact"),
    ("issueEditIssue", {"index": 1, "state": "closed"}, "exact"),
    ("issueEditIssue", {"index": 1, "assignees": ["agent"]}, "exact"),
    ("issueEditIssue", {"index": 1, "milestone": ".milestone"}, "none"),
    ("issueEditIssue", {"index": 1, "due_date": "2030-01-01T00:00:00Z"}, "none"),
    ("issueCreateIssue", {"title": "Second"}, "exact"),
    ("issueCreateComment", {"index": 1, "body": "More"}, "exact"),
    ("issueEditComment", {"id": ".comment", "body": "Changed"}, "exact"),
    ("issueDeleteComment", {"id": ".comment"}, "none"),
    ("issueAddLabel", {"index": 1, "labels": [".other_label"]}, "exact"),
    ("issueReplaceLabels", {"index": 1, "labels": [".other_label"]}, "none"),
    ("issueRemoveLabel", {"index": 1, "id": ".label"}, "partial"),
    ("issueCreateLabel", {"name": "new", "color": "00aabb"}, "exact"),
    ("issueEditLabel", {"id": ".label", "name": "fault", "color": "00aabb"}, "exact"),
    ("issueDeleteLabel", {"id": ".label"}, "partial"),
    ("issueCreateMilestone", {"title": "Two"}, "exact"),
    ("issueEditMilestone", {"id": ".milestone", "title": "Uno", "state": "closed"}, "exact"),
    ("issueLockIssue", {"index": 1, "lock_reason": "Spam"}, "exact"),
    ("pinIssue", {"index": 1}, "none"),
    ("repoEdit", {"description": "New", "has_wiki": False}, "exact"),
    ("repoEdit", {"name": "store"}, "exact"),
    ("repoEdit", {"private": True}, "exact"),
    ("repoUpdateTopics", {"topics": ["coffee"]}, "none"),
    ("repoAddTopic", {"topic": "coffee"}, "exact"),
    ("repoCreateBranch", {"new_branch_name": "work"}, "exact"),
    ("repoCreateTag", {"tag_name": "v1"}, "exact"),
    ("repoCreateRelease", {"tag_name": "v1"}, "partial"),
    ("repoCreateFile", {"filepath": "a.txt", "content": encode("a")}, "none"),
    ("repoAddCollaborator", {"collaborator": ".user", "permission": "write"}, "none"),
    ("repoDeleteCollaborator", {"collaborator": ".user"}, "none"),
    ("repoCreateBranchProtection", {"rule_name": "main"}, "none"),
    ("userCurrentPutStar", {}, "exact"),
    ("userCurrentPutFollow", {"username": ".user"}, "exact"),
    ("orgEdit", {"description": "New"}, "exact"),
    ("orgCreateTeam", {"name": "other", "units": ["repo.code"]}, "none"),
    ("orgEditTeam", {"id": ".team", "name": "crew", "description": "New"}, "exact"),
    ("orgAddTeamMember", {"id": ".team", "username": ".user"}, "exact"),
    ("createOrgRepo", {"name": "other"}, "none"),
    ("adminEditUser", {"username": ".user", "login_name": ".user", "source_id": 0, "full_name": "Name"}, "partial"),
]


@pytest.fixture(scope="module")
def tools(gitea, tmp_path_factory):
    settings = {"base_url": gitea.base_url, "headers": {"Authorization": f"token {gitea.token}"}}
    store = str(tmp_path_factory.mktemp("store") / "runs.db")
    with toolcut.load(gitea.description, store=store, limits={"cancel_window": 0}, **settings) as toolset:
        yield toolset


@pytest.fixture(scope="module")
def unchanged_sites():
    return []


def fill(value, site):
    if isinstance(value, list):
        return [fill(each, site) for each in value]
    return getattr(site, value[1:]) if isinstance(value, str) and value.startswith(".") else value


@pytest.mark.parametrize(("operation", "given", "forecast"), CASES)
def test_a_write_comes_back_as_far_as_was_promised(gitea, tools, unchanged_sites, operation, given, forecast):
    site, tool = unchanged_sites.pop() if unchanged_sites else Site(gitea), tools.find_for_script(operation)
    place = {"owner": site.org, "repo": "shop", "org": site.org}
    arguments = {name: value for name, value in place.items() if name in tool.bindings.arguments}
    arguments |= {name: fill(value, site) for name, value in given.items()}
    trial = try_write(tools, site.take_snapshot, tool.name, arguments)
    assert trial.changed and trial.forecast == forecast
    assert not trial.remaining or (forecast != "exact" and not trial.is_called_restored), trial.remaining
    unchanged_sites += [] if trial.remaining else [site]
