"""`toolcut serve` as a process of its own."""

import asyncio
import getpass
import json
import socket
import subprocess
import sys

import httpx2
import pytest
from click.testing import CliRunner
from mcp import Client

from tests.mcp.support import (
    ERAS,
    SERVE,
    Person,
    confirmation,
    connected,
    envelope,
    eventually,
    http_process,
    in_process,
    message,
    routing_headers,
    settings_file,
    stdio,
)
from toolcut import ToolcutError
from toolcut.adapters.mcp import serve_http
from toolcut.authoring.example import SETTINGS
from toolcut.cli import main

EXACT = '{"price":0.12345678901234567890123,"count":123456789012345678901234567890}'
EXACT_CALL = {"name": "update_note", "arguments": {"id": "n1", "price": 1, "count": 2}}
EXACT_LINE = json.dumps(message("tools/call", EXACT_CALL)).replace('"price": 1, "count": 2', EXACT[1:-1])
UNGATED = {"updateNote": 2}


@pytest.mark.parametrize("era", ERAS)
async def test_stdio(api, tmp_path, era):
    server = stdio(settings_file(tmp_path, api.url), "--context", "user=ada")
    async with Client(server, mode=era, elicitation_callback=Person(approve=True)) as client:
        assert "pay_note" in [tool.name for tool in (await client.list_tools()).tools]
        assert envelope(await client.call_tool("pay_note", {"id": "né", "cents": 5}))["status"] == "ok"

    assert [(seen.path, seen.json) for seen in api.seen] == [("/notes/n%C3%A9/payments", {"cents": 5})]


async def test_over_stdio_the_log_names_the_account_as_caller_and_approver(api, tmp_path):
    source = settings_file(tmp_path, api.url)
    async with Client(stdio(source), elicitation_callback=Person(approve=True)) as client:
        await client.call_tool("pay_note", {"id": "n1", "cents": 5})

    log = await asyncio.to_thread(CliRunner().invoke, main, ["log", "--json"])
    [write] = [row for row in json.loads(log.stdout) if row["approver"]]
    assert write["caller"] == write["approver"] == getpass.getuser()


def test_stdout_carries_only_protocol_and_numbers_arrive_exact(api, tmp_path):
    script = """if True:
        import asyncio, os, sys, toolcut
        from toolcut.adapters.mcp import serve_stdio

        def credentials(context):
            print("a stray print")
            os.write(1, b"a stray write")

        asyncio.run(serve_stdio(toolcut.load(sys.argv[1], credentials=credentials)))
    """
    command = [sys.executable, "-c", script, settings_file(tmp_path, api.url, levels=UNGATED)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(f"{EXACT_LINE}\r\n".encode())
        process.stdin.flush()
        answer = json.loads(process.stdout.readline())
        rest, errors = process.communicate(timeout=30)

    assert answer["result"]["structuredContent"]["status"] == "ok"
    assert answer["result"]["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "toolcut"
    assert (rest, process.returncode) == (b"", 0) and b"a stray print" in errors
    assert api.writes[0].body.decode() == EXACT


async def test_numbers_arrive_exact_over_http(load, api, tmp_path):
    async with in_process(load(settings_file(tmp_path, api.url, levels=UNGATED))) as http:
        await http.post("/mcp", content=EXACT_LINE, headers=routing_headers("tools/call", EXACT_CALL))

    assert api.writes[0].body.decode() == EXACT


async def slowly(_):
    await asyncio.sleep(1.5)
    return {"ok": True}


@pytest.mark.real
async def test_sigterm_on_stdio_still_records_a_write_in_flight(load, api, tmp_path):
    api.answer(slowly)
    source = settings_file(tmp_path, api.url, levels=UNGATED)
    with subprocess.Popen([*SERVE, source], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(f"{EXACT_LINE}\n".encode())
        process.stdin.flush()
        await eventually(lambda: api.writes)
        process.terminate()
        assert process.wait(20) == 0

    assert (await load(source).store.ledger.history(1))[0].event == "done"


@pytest.mark.real
async def test_http_reports_progress_in_both_eras_and_finishes_calls_on_sigterm(api, tmp_path):
    api.answer(slowly)
    person, progressed = Person(approve=True), set()

    async def pay(client, note):
        async def on_progress(*_):
            progressed.add(note)

        return await client.call_tool("pay_note", {"id": note}, progress_callback=on_progress)

    with http_process(settings_file(tmp_path, api.url), tmp_path / "log") as server:
        async with (
            connected(server.url, mode="legacy", elicitation_callback=person) as legacy,
            connected(server.url, elicitation_callback=person) as modern,
            modern.listen(tools_list_changed=True),
        ):
            await asyncio.gather(legacy.list_tools(), modern.list_tools())
            calls = asyncio.gather(pay(legacy, "a"), pay(modern, "b"))
            await eventually(lambda: len(api.seen) == 2)
            server.terminate()

            assert [envelope(each)["status"] for each in await calls] == ["ok", "ok"]
            await eventually(lambda: server.poll() is not None)
        assert server.returncode == 0 and progressed == {"a", "b"}
        with pytest.raises(httpx2.ConnectError):
            httpx2.get(server.url)
    assert (tmp_path / "log").read_text() == f"Serving MCP at {server.url}\n"


async def test_a_port_in_use_is_named(notes):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ToolcutError, match="cannot listen on 127"):
        await serve_http(notes(), port=taken.getsockname()[1])


@pytest.mark.parametrize("address", ["localhost", "127.0.0.1:99999", "http://127.0.0.1:8000"])
def test_a_wrong_address_is_bad_usage(address):
    result = CliRunner().invoke(main, ["serve", "toolcut.yaml", "--http", address])

    assert result.exit_code == 2 and "HOST:PORT" in result.output


async def test_mock_answers_in_place_of_the_api(shop):
    async with Client(stdio(SETTINGS, "--mock", "--base-url", shop.url)) as client:
        staged = envelope(await client.call_tool("update_order", {"order_id": 7, "note": "Ring twice."}))
        done = envelope(await client.call_tool("confirm_call", confirmation(staged)))

    assert done["status"] == "ok" and shop.writes == []


@pytest.mark.real
async def test_a_broken_file_keeps_the_tools_and_a_mended_one_reaches_a_session(api, tmp_path):
    source, log, heard = settings_file(tmp_path, api.url), tmp_path / "log", []

    async def on_message(notification):
        heard.append(notification.method)

    with http_process(source, log) as server:
        async with connected(server.url, mode="legacy", message_handler=on_message) as client:
            source.write_text("tools: [")
            await eventually(lambda: "the old tools stay" in log.read_text())
            assert envelope(await client.call_tool("get_note", {"id": "n1"}))["status"] == "ok" and heard == []

            settings_file(tmp_path, api.url, read_only=True)
            await eventually(lambda: heard)
            assert "pay_note" not in [tool.name for tool in (await client.list_tools()).tools]

    assert heard == ["notifications/tools/list_changed"]
