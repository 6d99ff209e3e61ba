"""`toolcut serve` on a live Gitea's own description, through the official MCP client."""

import base64
import json
import os
import sys
import urllib.request

import pytest
from mcp import Client, StdioServerParameters

from tests.mcp.support import Person

pytestmark = pytest.mark.real


@pytest.mark.parametrize("era", ["auto", "legacy"])
async def test_create_upload_and_read_back(gitea, era):
    command = ["-m", "toolcut", "serve", gitea.description]
    server = StdioServerParameters(command=sys.executable, args=command, env={**os.environ, **gitea.environment})
    repo = {"owner": gitea.user, "repo": f"spine-{era}"}
    text, blob = "naïve\r\nline two\t\n", bytes(range(256))

    async with Client(server, mode=era, elicitation_callback=Person(approve=True)) as client:

        async def call(name, arguments):
            answer = await client.call_tool(name, arguments)
            envelope = json.loads(answer.content[0].text)
            assert envelope["status"] == "ok", envelope
            return envelope["data"]

        assert "confirm_call" in [tool.name for tool in (await client.list_tools()).tools]
        await call("create_current_user_repo", {"name": repo["repo"], "auto_init": True})
        issue = await call("create_issue", {**repo, "title": "Crash"})
        upload = {"filename": "dump.log", "content_base64": base64.b64encode(blob).decode()}
        attachment = await call("create_issue_attachment", {**repo, "index": issue["number"], "attachment": upload})
        file = {**repo, "filepath": "docs/deep/notes.txt"}
        await call("create_repo_file", {**file, "content": base64.b64encode(text.encode()).decode()})

        assert await call("get_repo_raw_file", file) == text
        assert (await client.call_tool("get_issue", {**repo, "index": 999})).is_error

    assert attachment["name"] == "dump.log"
    assert urllib.request.urlopen(attachment["browser_download_url"]).read() == blob
