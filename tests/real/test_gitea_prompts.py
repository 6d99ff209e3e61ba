"""What a person is shown of a change on a live Gitea, and the check that it still holds."""

from base64 import b64encode

import pytest

import toolcut
from tests.scripts.tracker import Person

pytestmark = pytest.mark.real
SETTINGS = "".join(f"option{number} = {number}\n" for number in range(60))


@pytest.fixture
def repo(gitea, monkeypatch, request):
    """A toolset, and a function that calls a tool on a new repository with a person's approval."""
    for name, value in gitea.environment.items():
        monkeypatch.setenv(name, value)
    place = {"owner": gitea.user, "repo": request.node.name[:60]}
    with toolcut.load(gitea.description, base_url=gitea.base_url) as tools:

        def call(name, /, approve=lambda _: True, **arguments):
            return tools.call_sync(name, {**place, **arguments}, approve=approve)

        tools.call_sync("create_current_user_repo", {"name": place["repo"], "auto_init": True}, approve=lambda _: True)
        yield call


def encode(text):
    return b64encode(text.encode()).decode()


def test_a_file_gets_a_one_line_diff_on_its_own_branch(repo):
    file = {"filepath": "app.ini", "branch": "main"}
    made = repo("create_repo_file", **file, new_branch="next", content=encode(SETTINGS))
    changed = encode(SETTINGS.replace("option7 = 7", "option7 = 70"))
    file |= {"branch": "next", "sha": made.data["content"]["sha"]}
    staged = repo("update_repo_file", approve=None, **file, content=changed).staged
    assert staged.details["changes"] == ['content line 8: "option7 = 7" -> "option7 = 70"']


def test_an_assignee_who_would_be_removed_is_named(gitea, repo):
    repo("create_issue", title="Crash", assignees=[gitea.user])
    assert f'REMOVES from assignees: "{gitea.user}"' in str(
        repo("edit_issue", approve=None, index=1, assignees=[]).staged
    )


def test_an_issue_that_is_edited_while_its_call_waits_gives_a_conflict(repo):
    repo("create_issue", title="Crash")

    def edit_and_approve(_):
        return repo("edit_issue", index=1, title="Edited meanwhile").status == "ok"

    assert repo("edit_issue", approve=edit_and_approve, index=1, title="Hang").error["code"] == "CONFLICT"
    assert repo("get_issue", index=1).data["title"] == "Edited meanwhile"


def test_a_script_plans_asks_once_and_applies(gitea, monkeypatch):
    for name, value in gitea.environment.items():
        monkeypatch.setenv(name, value)
    code = f"""
place = {{"owner": "{gitea.user}", "repo": "planned"}}
await create_current_user_repo(name="planned")
for title in ("Crash", "Hang", "Typo"):
    issue = await create_issue(**place, title=title)
    await edit_issue(**place, index=issue["number"], state="closed")
[issue["state"] for issue in await list_issues(**place, state="all")]
"""
    person = Person()
    with toolcut.load(gitea.description, base_url=gitea.base_url) as tools:
        result = tools.call_sync("run_script", {"code": code}, approve=person)
    assert (result.data, [len(staged.steps) for staged in person.asked]) == (["closed"] * 3, [7])
