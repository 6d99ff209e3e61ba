"""A Gitea organization as plain data: its seed, and how it is read and written without any agent."""

import base64
import itertools
import json
import random
import secrets
import subprocess
from contextlib import contextmanager

from benchmarks.agent.task import index_records
from benchmarks.gitea_job import CONVERTER
from tests.servers.gitea import running_gitea
from tests.support.outside import ask

SETTING = "You work on a Gitea server, in the organization acme. Issues, labels and milestones are those of acme/shop."
SHOP, SEEDED_ISSUES = "/repos/acme/shop", 230
PEOPLE = ["ada", "ben", "cleo", "dara"]
LABELS = ["bug", "feature", "docs", "stale", "urgent", "question", "defect"]
REPOSITORIES = ["shop", "billing", "search", "mailer", "gateway", "reports", "mobile", "ledger"]


def make_issue(title, **fields):
    blank = {"body": "", "state": "open", "labels": [], "assignees": [], "milestone": None, "comments": []}
    return {"title": title, **blank, **fields}


def make_seed(number):
    chance = random.Random(number)
    state = {
        "repos": {name: {"description": f"The {name} service", "topics": ["service"]} for name in REPOSITORIES},
        "members": {name: {} for name in PEOPLE},
        "labels": {name: {"color": "cccccc"} for name in LABELS},
        "milestones": {title: {"state": "open"} for title in ("v1.0", "v1.1", "v2.0", "backlog")},
        "files": {},
        "branches": {name: {} for name in ("main", "release-1", "tmp-cart", "tmp-login", "tmp-tax", "fix-tmp-dir")},
        "issues": {},
    }
    for position, name in enumerate(REPOSITORIES):
        state["files"][f"{name}/service.json"] = {
            "name": name,
            "owner": PEOPLE[(position + number) % 3],
            "runtime": {"python": ["3.9", "3.12", "3.13"][position % 3], "replicas": chance.randint(1, 6)},
            "http": {"port": 8000 + position, "timeout_seconds": chance.choice([10, 30]), "retries": 2},
        }
        pins = ["click==8.1.7", f"requests==2.{28 if position % 2 else 32}.0", "pyyaml==6.0.1", "rich==13.7.0"]
        state["files"][f"{name}/requirements.txt"] = "\n".join(pins)
    state["files"]["shop/docs/operations.md"] = "\n\n".join(
        f"## {topic}\n\nCheck the {topic.lower()} dashboard first. If it stays red for 15 minutes, page ops@old.test."
        for topic in ("Payments", "Stock", "Shipping", "Café orders", "Refunds", "Accounts")
    )
    for index in range(1, SEEDED_ISSUES + 1):
        area = chance.choice(["cart", "checkout", "login", "catalog", "invoices"])
        symptom = chance.choice(["is slow", "shows a wrong total", "times out", "needs a clearer message"])
        labels = [chance.choice(["bug", "bug", "feature", "docs", "question"])]
        labels += [
            name for name, share in (("stale", 0.12), ("urgent", 0.1), ("defect", 0.06)) if chance.random() < share
        ]
        remarks = ["I see this too.", "A customer asked about this.", "Cannot reproduce."]
        state["issues"][str(index)] = make_issue(
            f"The {area} page {symptom} (case {1000 + index})",
            body=f"Seen on the {area} page.\n\nBrowser: {chance.choice(['Firefox', 'Chrome', 'Safari'])}\n"
            f"Estimate: {chance.randint(1, 8)}h\nRunbook: https://{'wiki' if index % 19 else 'oldwiki'}.test/{area}",
            state="closed" if chance.random() < 0.3 else "open",
            labels=sorted(labels),
            assignees=sorted(chance.sample(PEOPLE, chance.choice([0, 0, 1, 1, 2]))),
            milestone=chance.choice([None, None, "v1.0", "v1.1", "v2.0", "backlog"]),
            comments=chance.sample(remarks, chance.choice([0, 0, 0, 0, 1, 2])),
        )
    return state


@contextmanager
def start(folder):
    with running_gitea() as gitea:
        server = Gitea(gitea)
        server.ask("/orgs", {"username": "acme"})
        yield server


class Gitea:
    def __init__(self, gitea):
        self.description, self.base_url, self.environment = gitea.description, gitea.base_url, gitea.environment
        self.headers = {"Authorization": f"token {gitea.token}"}
        self._ids = {}

    def fetch_openapi(self):
        """FastMCP does not read Swagger 2."""
        return json.loads(subprocess.check_output([CONVERTER, "--patch", "--warnOnly", self.description]))

    def ask(self, path, body=None, method=None):
        return ask(self.base_url + path, body, method, self.headers)

    def read(self):
        repos = self._list("/orgs/acme/repos")
        return {
            "repos": {r["name"]: {"description": r["description"], "topics": sorted(r["topics"] or [])} for r in repos},
            "members": {each["login"]: {} for each in self._list(f"{SHOP}/collaborators")},
            "labels": index_records((each["name"], {"color": each["color"]}) for each in self._list(f"{SHOP}/labels")),
            "milestones": index_records((m["title"], {"state": m["state"]}) for m in self._list(f"{SHOP}/milestones")),
            "files": dict(file for repo in repos for file in self._read_files(repo["name"])),
            "branches": {each["name"]: {} for each in self._list(f"{SHOP}/branches")},
            "issues": index_records(self._read_issues()),
        }

    def _list(self, path):
        items = []
        for page in itertools.count(1):
            found = self.ask(f"{path}?state=all&limit=50&page={page}")
            items += found
            if len(found) < 50:
                break
        return items

    def _read_files(self, repo):
        for entry in self.ask(f"/repos/acme/{repo}/git/trees/main?recursive=true")["tree"]:
            if entry["type"] == "blob":
                blob = self.ask(f"/repos/acme/{repo}/git/blobs/{entry['sha']}")
                text = base64.b64decode(blob["content"] or "").decode(errors="replace").rstrip("\n")
                yield f"{repo}/{entry['path']}", _parse_file(entry["path"], text)

    def _read_issues(self):
        comments = {}
        for each in sorted(self._list(f"{SHOP}/issues/comments"), key=lambda each: each["id"]):
            comments.setdefault(each["issue_url"].rpartition("/")[2], []).append(each["body"])
        for each in self._list(f"{SHOP}/issues"):
            record = make_issue(
                each["title"],
                body=each["body"],
                state=each["state"],
                labels=sorted(label["name"] for label in each["labels"]),
                assignees=sorted(person["login"] for person in each["assignees"] or []),
                milestone=each["milestone"] and each["milestone"]["title"],
                comments=comments.get(str(each["number"]), []),
            )
            # New issues may be created in any order, so they go by title.
            yield str(each["number"]) if each["number"] <= SEEDED_ISSUES else each["title"], record

    def write_repos(self, name, old, new):
        if old is None:
            self.ask("/orgs/acme/repos", {"name": name, "default_branch": "main"})
        self.ask(f"/repos/acme/{name}", {"description": new["description"]}, "PATCH")
        self.ask(f"/repos/acme/{name}/topics", {"topics": new["topics"]}, "PUT")

    def write_members(self, name, old, new):
        self.ask("/admin/users", {"username": name, "email": f"{name}@example.test", "password": secrets.token_hex(12)})
        self.ask(f"{SHOP}/collaborators/{name}", {"permission": "write"}, "PUT")

    def write_labels(self, name, old, new):
        if new is None:
            self.ask(f"{SHOP}/labels/{self._ids[name]}", method="DELETE")
        else:
            self._ids[name] = self.ask(f"{SHOP}/labels", {"name": name, **new})["id"]

    def write_milestones(self, title, old, new):
        if old is None:
            self._ids[title] = self.ask(f"{SHOP}/milestones", {"title": title, **new})["id"]
        else:
            self.ask(f"{SHOP}/milestones/{self._ids[title]}", new, "PATCH")

    def write_files(self, key, old, new):
        repo, _, path = key.partition("/")
        url, text = f"/repos/acme/{repo}/contents/{path}", new if isinstance(new, str) else json.dumps(new, indent=2)
        body = {"content": base64.b64encode(f"{text}\n".encode()).decode()}
        if old is None:
            self.ask(url, body)
        else:
            self.ask(url, body | {"sha": self.ask(url)["sha"]}, "PUT")

    def write_branches(self, name, old, new):
        if new is None:
            self.ask(f"{SHOP}/branches/{name}", method="DELETE")
        elif name != "main":
            self.ask(f"{SHOP}/branches", {"new_branch_name": name})

    def write_issues(self, key, old, new):
        fields = {name: new[name] for name in ("title", "body", "assignees")}
        fields["milestone"] = self._ids.get(new["milestone"], 0)
        labels = {"labels": [self._ids[name] for name in new["labels"]]}
        if old is None:
            key = self.ask(f"{SHOP}/issues", fields | labels | {"closed": new["state"] == "closed"})["number"]
        else:
            self.ask(f"{SHOP}/issues/{key}", fields | {"state": new["state"]}, "PATCH")
            self.ask(f"{SHOP}/issues/{key}/labels", labels, "PUT")
        for comment in new["comments"][len(old["comments"]) if old else 0 :]:
            self.ask(f"{SHOP}/issues/{key}/comments", {"body": comment})


def _parse_file(path, text):
    """JSON is compared by value. JSON that an agent broke stays text, and so differs."""
    try:
        return json.loads(text) if path.endswith(".json") else text
    except ValueError:
        return text
