"""`toolcut serve` on Dagster, aria2 and etcd, through the official MCP client."""

import base64
import json
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.servers.aria2 import running_aria2
from tests.servers.dagster import running_dagster
from tests.servers.etcd import running_etcd

pytestmark = pytest.mark.real


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, name, **arguments):
        answer = await self.client.call_tool(name, arguments)
        envelope = json.loads(answer.content[0].text)
        assert answer.is_error == (envelope["status"] == "error")
        return envelope

    async def data(self, name, **arguments):
        envelope = await self.call(name, **arguments)
        assert envelope["status"] == "ok", envelope
        return envelope["data"]

    async def stage(self, name, **arguments):
        """Gives the arguments for `confirm_call`."""
        envelope = await self.call(name, **arguments)
        assert envelope["status"] == "pending_confirmation", envelope
        return envelope["confirmation"]["confirmation_method"]["params"]


@asynccontextmanager
async def served(folder, settings, **environment):
    (folder / "toolcut.yaml").write_text(json.dumps(settings, default=str))
    command = ["-m", "toolcut", "serve", str(folder / "toolcut.yaml")]
    server = StdioServerParameters(command=sys.executable, args=command, env={**os.environ, **environment})
    async with Client(server) as client:
        yield Agent(client)


async def test_dagster(tmp_path):
    job = {"repositoryLocationName": "defs.py", "repositoryName": "__repository__", "jobName": "hello_job"}
    with running_dagster(tmp_path) as url:
        async with served(tmp_path, {"source": url, "levels": {"launchRun": 3}}) as agent:
            assert "launch_run" in json.dumps(await agent.data("search_tools", query="launch a run"))

            staged = await agent.stage("launch_run", execution_params={"selector": job})
            assert (await agent.data("runs_or_error"))["items"] == []
            run = (await agent.data("confirm_call", **staged))["run"]
            assert run["status"] == "QUEUED"
            assert (await agent.data("run_or_error", run_id=run["id"]))["job_name"] == "hello_job"
            assert [each["id"] for each in (await agent.data("runs_or_error"))["items"]] == [run["id"]]

            missing = (await agent.call("run_or_error", run_id="none"))["error"]
            assert (missing["code"], missing["details"]["type"]) == ("NOT_FOUND", "RunNotFoundError")
            staged = await agent.stage("launch_run", execution_params={"selector": {**job, "jobName": "none"}})
            assert (await agent.call("confirm_call", **staged))["error"]["code"] == "NOT_FOUND"


async def test_aria2(tmp_path, api):
    with running_aria2(tmp_path) as aria2:
        settings = {
            "source": Path(__file__).with_name("aria2.openrpc.yaml"),
            "base_url": aria2.url,
            "auth": {"secret": {"type": "parameter", "env": "ARIA2_SECRET", "prefix": "token:"}},
            "tools": {
                "add_download": {"operation": "aria2.addUri", "level": 3},
                "get_download": {"operation": "aria2.tellStatus", "level": 1},
                "count_downloads": {"operation": "aria2.getGlobalStat", "level": 1},
            },
        }
        async with served(tmp_path, settings, ARIA2_SECRET=aria2.secret) as agent:
            staged = await agent.stage("add_download", uris=[f"{api.url}/a.json"], options={"pause": "true"})
            assert (await agent.data("count_downloads"))["numWaiting"] == "0"
            gid = await agent.data("confirm_call", **staged)
            assert (await agent.data("get_download", gid=gid))["status"] == "paused"
            assert (await agent.call("get_download", gid="0123456789abcdef"))["error"]["code"] == "NOT_FOUND"
        async with served(tmp_path, settings, ARIA2_SECRET="wrong-secret") as agent:
            assert (await agent.call("count_downloads"))["error"]["code"] == "AUTH_FAILED"


async def test_etcd(tmp_path):
    key, value = (base64.b64encode(content).decode() for content in (b"greeting", bytes(range(64))))
    with running_etcd(tmp_path) as etcd:
        settings = {
            "source": etcd.proto,
            "proto_paths": [etcd.proto_path],
            "base_url": etcd.url,
            "auth": {"token": {"type": "header", "env": "ETCD_TOKEN"}},
            "levels": {"etcdserverpb.KV.Range": 1, "etcdserverpb.KV.Put": 3},
        }
        async with served(tmp_path, settings, ETCD_TOKEN=etcd.token) as agent:
            staged = await agent.stage("put_kv", key=key, value=value)
            assert (await agent.data("kv_range", key=key))["items"] == []
            revision = (await agent.data("confirm_call", **staged))["header"]["revision"]
            (found,) = (await agent.data("kv_range", key=key))["items"]
            assert (found["value"], found["mod_revision"]) == (value, revision)

            error = (await agent.call("kv_range", key=key, revision="9007199254740993"))["error"]
            assert (error["code"], error["details"]["grpc_status"]) == ("INVALID_ARGUMENT", "OUT_OF_RANGE")
            staged = await agent.stage("put_kv", key=key, value=value, lease="1")
            assert (await agent.call("confirm_call", **staged))["error"]["code"] == "NOT_FOUND"
        async with served(tmp_path, settings, ETCD_TOKEN="wrong.1") as agent:
            assert (await agent.call("kv_range", key=key))["error"]["code"] == "AUTH_FAILED"
