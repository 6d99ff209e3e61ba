"""The tokens that a model reads for one scripted job on a real Gitea: definitions plus results.

python -m benchmarks.gitea_job [--no-peer]
"""

import argparse
import asyncio
import base64
import json
import os
import re
import subprocess
import tempfile
import urllib.request
from pathlib import Path
from unittest.mock import patch

import toolcut
from benchmarks.inputs import TOOLS, count_tokens
from benchmarks.mcp_calls import SERVERS
from benchmarks.mcp_clients import LEGACY, connected
from benchmarks.peers import interpreter
from tests.servers.gitea import running_gitea
from toolcut.common.casing import snake_case

EXAMPLE = Path(__file__).parents[1] / "examples" / "gitea" / "toolcut.yaml"
CONVERTER = TOOLS / "swagger2openapi" / "node_modules" / ".bin" / "swagger2openapi"
ISSUES, NOTES, LOG = 120, "Résumé of the crash.\n", b"panic: \x00\xff"

# Each operation of the job, with its tool in the example and the words with which a model would search for it.
OPERATIONS = {
    "createCurrentUserRepo": ("create_repository", "create a repository"),
    "issueCreateIssue": ("create_issue", "create an issue"),
    "issueListIssues": ("find_issues", "list the issues of a repository"),
    "issueCreateLabel": ("create_label", "create a label in a repository"),
    "issueAddLabel": ("add_labels", "add labels to an issue"),
    "issueRemoveLabel": ("remove_label", "remove a label from an issue"),
    "issueCreateComment": ("add_comment", "comment on an issue"),
    "issueCreateIssueAttachment": ("attach_file", "attach a file to an issue"),
    "repoCreateFile": ("create_file", "create a file in a repository"),
    "repoGetRawFile": ("read_file", "read a file from a repository"),
    "repoCreatePullRequest": ("create_pull_request", "open a pull request"),
    "repoMergePullRequest": ("merge_pull_request", "merge a pull request"),
    "repoDelete": ("delete_repository", "delete a repository"),
}


async def run_job(agent, owner, name):
    """Everything but the deletion, which `end_job` does. Gives what the agent learned. Arguments have wire names."""
    repo = {"owner": owner, "repo": name}
    await agent.do("createCurrentUserRepo", name=name, auto_init=True)
    for number in range(1, ISSUES + 1):
        title = "Crash when saving" if number == 77 else f"Task {number}: tidy module {number}"
        await agent.do("issueCreateIssue", **repo, title=title, body=f"Details of issue {number}.")
    await agent.settle(f"/repos/{owner}/{name}/issues?q=Crash", bool)
    found = await agent.list_all("issueListIssues", **repo, q="Crash")
    everything = await agent.list_all("issueListIssues", **repo)
    issue = {**repo, "index": found[0]["number"]}
    labels = [await agent.do("issueCreateLabel", **repo, name=each, color="#ee0701") for each in ("bug", "triage")]
    await agent.do("issueAddLabel", **issue, labels=["bug", "triage"])
    await agent.do(
        "issueRemoveLabel", **issue, **({"id": labels[1]["id"]} if "id" in labels[1] else {"label": "triage"})
    )
    await agent.do("issueCreateComment", **issue, body="Reproduced.")
    await agent.do(
        "issueCreateIssueAttachment", **issue, attachment={"filename": "crash.log", "content_base64": _text(LOG)}
    )
    file = {**repo, "filepath": "docs/notes.txt"}
    await agent.do("repoCreateFile", **file, content=_text(NOTES.encode()), message="Add notes", new_branch="notes")
    notes = await agent.do("repoGetRawFile", **file, ref="notes")
    pull = await agent.do("repoCreatePullRequest", **repo, title="Add notes", head="notes", base="main")
    await agent.settle(f"/repos/{owner}/{name}/pulls/{pull['number']}", lambda reply: reply["mergeable"])
    await agent.do("repoMergePullRequest", **repo, index=pull["number"], Do="merge")
    return {"found": found, "everything": everything, "notes": notes}


async def end_job(agent, owner, name):
    await agent.do("repoDelete", owner=owner, repo=name)


def _text(content):
    return base64.b64encode(content).decode()


class Agent:
    """Counts what it reads."""

    def __init__(self, gitea, definitions):
        self.gitea = gitea
        self.definitions = count_tokens(definitions)
        self.results = self.calls = 0
        self.obstacles = []

    def read(self, text):
        self.results += count_tokens(text)
        self.calls += 1

    async def settle(self, path, is_ready):
        """Gitea indexes issues and checks pull requests in the background. Waiting costs no tokens."""
        for _ in range(300):
            if is_ready(fetch(self.gitea, path)):
                return
            await asyncio.sleep(0.1)


class Uncurated(Agent):
    """No configuration: it searches once for each operation, and a person approves what the model may not."""

    def __init__(self, gitea, toolset):
        super().__init__(gitea, toolset.definitions("anthropic"))
        self.toolset = toolset
        self.asked = []
        """The levels of the calls that a person had to approve."""
        self._found = {}

    async def do(self, operation, **arguments):
        result = await self.call(*await self.request(operation, arguments))
        if result.status == "pending_confirmation":
            key, needs_person = result.confirmation["confirmation_method"]["params"], "needs" in result.confirmation
            result = await self.call("confirm_call", key, approve=self._approve if needs_person else None)
        if result.status != "ok":
            self.obstacles.append(f"{operation}: {result.text}")
        return result.data

    async def list_all(self, operation, **arguments):
        page = await self.do(operation, **arguments, limit=50)
        items = page["items"]
        while page.get("has_more"):
            page = await self.do(operation, **arguments, limit=50, cursor=page["next_cursor"])
            items += page["items"]
        return items

    async def call(self, name, arguments, approve=None):
        result = await self.toolset.call(name, arguments, approve=approve)
        self.read(result.text)
        return result

    def _approve(self, staged):
        self.asked.append(staged.level)
        return True

    async def request(self, operation, arguments):
        if operation not in self._found:
            answer = await self.call("search_tools", {"query": OPERATIONS[operation][1]})
            hits = filter(None, map(self.toolset.find, re.findall(r"\w+", answer.data)))
            self._found[operation] = next(hit for hit in hits if hit.operation and hit.operation.id == operation)
        hit, named = self._found[operation], {snake_case(name): value for name, value in arguments.items()}
        return "call_read_tool" if hit.level == 1 else "call_write_tool", {"name": hit.name, "arguments": named}


class Curated(Uncurated):
    """Through examples/gitea."""

    async def request(self, operation, arguments):
        renamed = {"index": "number", "filepath": "path", "q": "query", "Do": "method"}
        return OPERATIONS[operation][0], {renamed.get(k, k): v for k, v in arguments.items() if k != "auto_init"}


class Peer(Agent):
    def __init__(self, gitea, client, tools):
        super().__init__(
            gitea, [{key: tool.get(key) for key in ("name", "description", "inputSchema")} for tool in tools]
        )
        self.client = client

    async def do(self, operation, **arguments):
        if "attachment" in arguments:
            arguments["attachment"] = arguments["attachment"]["content_base64"]
        try:
            answer = await self.client.request("tools/call", {"name": operation, "arguments": arguments})
        except RuntimeError as error:
            self.obstacles.append(f"{operation}: {error}")
            self.read(str(error))
            # It refuses a path with a slash. So that the job can go on, the file moves to the top folder.
            _, slash, name = arguments.get("filepath", "").rpartition("/")
            return await self.do(operation, **{**arguments, "filepath": name}) if slash else None
        text = "".join(part["text"] for part in answer["content"])
        self.read(text)
        return json.loads(text) if text.startswith(("{", "[")) else text

    async def list_all(self, operation, **arguments):
        """Nothing says whether there is more, so it reads until a page is short."""
        items, number = [], 1
        while len(items) == 50 * (number - 1):
            page = await self.do(operation, **arguments, limit=50, page=number)
            items += page["result"] if isinstance(page, dict) else page
            number += 1
        return items


def fetch(gitea, path):
    """Straight from Gitea, past every agent."""
    request = urllib.request.Request(gitea.base_url + path, headers={"Authorization": f"token {gitea.token}"})
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)


def _only_the_job(description):
    paths = {
        path: kept
        for path, item in description["paths"].items()
        if (kept := {method: each for method, each in item.items() if each["operationId"] in OPERATIONS})
    }
    return {**description, "paths": paths}


async def _report(label, agent, name):
    await run_job(agent, agent.gitea.user, name)
    await end_job(agent, agent.gitea.user, name)
    total = agent.definitions + agent.results
    print(f"{label:28}{agent.definitions:12,}{agent.results:10,}{total:10,}{agent.calls:7}{len(agent.obstacles):11}")
    for obstacle in agent.obstacles:
        print(f"    {obstacle[:200]}")


async def measure(gitea, folder, peer):
    print(f"{'':28} definitions   results     total  calls  obstacles")
    limits = {"cancel_window": 0}
    async with toolcut.load(EXAMPLE, limits=limits) as toolset:
        await _report("toolcut, examples/gitea", Curated(gitea, toolset), "job-a")
    async with toolcut.load(gitea.description, limits=limits) as toolset:
        await _report("toolcut, no configuration", Uncurated(gitea, toolset), "job-b")
    if not peer:
        return
    converted = subprocess.run([CONVERTER, "--patch", "--warnOnly", gitea.description], check=True, capture_output=True)
    whole, file = json.loads(converted.stdout), folder / "openapi.json"
    for label, description, name in (
        ("13 operations", _only_the_job(whole), "job-c"),
        ("all operations", whole, "job-d"),
    ):
        file.write_text(json.dumps(description))
        base_url = gitea.base_url.replace("://", f"://{gitea.user}:{gitea.token}@")
        async with connected([peer, SERVERS, "peer", file, base_url], LEGACY) as client:
            tools = (await client.request("tools/list", {}))["tools"]
            await _report(f"FastMCP, {label}", Peer(gitea, client, tools), name)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--no-peer", action="store_true", help="Leave FastMCP out.")
    peer = None if parser.parse_args().no_peer else interpreter("FastMCP")
    with tempfile.TemporaryDirectory() as folder, running_gitea() as gitea:
        variables = {
            "GITEA_URL": gitea.url,
            "GITEA_TOKEN": gitea.token,
            "TOOLCUT_HOME": folder,
            "NO_PROXY": "127.0.0.1",
        }
        with patch.dict(os.environ, gitea.environment | variables):
            asyncio.run(measure(gitea, Path(folder), peer))


if __name__ == "__main__":
    main()
