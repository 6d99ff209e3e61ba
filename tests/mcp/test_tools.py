"""Listing and calling, through the official client in both protocol eras."""

import asyncio
import base64
import json

import mcp_types as types
import pytest
from mcp import Client, MCPError, UriTemplate

from tests.mcp.support import ERAS, envelope, eventually, settings_file
from tests.support.api import reply
from tests.support.specs import openapi, operation, parameter
from toolcut.adapters.mcp import ToolServer

pytestmark = pytest.mark.parametrize("era", ERAS)


async def test_tools_carry_annotations_and_the_envelope(notes, api, era):
    api.answer({"id": "n1", "owner": None}, reply(404, {"message": "no such note"}))
    async with Client(ToolServer(notes()), mode=era) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        found, missing = [await client.call_tool("get_note", {"id": each}) for each in ("n1", "n2")]
        invalid, staged = await client.call_tool("get_note", {}), await client.call_tool("pay_note", {"id": "n1"})

    assert tools["get_note"].annotations.read_only_hint and tools["delete_note"].annotations.destructive_hint
    assert tools["get_note"].title == "Get note" and not any(tool.output_schema for tool in tools.values())
    assert found.structured_content == {"status": "ok", "data": {"id": "n1", "owner": None}}
    results = [found, missing, invalid, staged]
    assert [each.is_error for each in results] == [False, True, True, False]
    assert all(each.structured_content == envelope(each) for each in results)


async def test_structured_output_can_be_turned_off(notes, era):
    async with Client(ToolServer(notes(server={"structured": False})), mode=era) as client:
        assert not any(tool.output_schema for tool in (await client.list_tools()).tools)
        result = await client.call_tool("get_note", {"id": "n1"})

    assert result.structured_content is None and envelope(result)["status"] == "ok"


async def test_numbers_in_a_reply_stay_exact(notes, api, era):
    api.answer(reply(body='{"price": 0.12345678901234567890123, "count": 123456789012345678901234567890}'))
    async with Client(ToolServer(notes()), mode=era) as client:
        result = await client.call_tool("get_note", {"id": "n1"})

    assert '"price":0.12345678901234567890123,"count":123456789012345678901234567890' in result.content[0].text
    assert result.structured_content is None


@pytest.mark.parametrize(
    ("number", "is_safe"),
    [
        (2**53 - 1, True),
        (19.99, True),
        (f'"{2**64}"', True),
        (2**53 + 1, False),
        (-(2**60), False),
        ("0." + "12" * 12, False),
    ],
)
async def test_the_structured_copy_is_left_out_where_javascript_would_round_it(notes, api, era, number, is_safe):
    api.answer(reply(body=f'{{"lines": [{{"value": {number}}}]}}'))
    async with Client(ToolServer(notes()), mode=era) as client:
        result = await client.call_tool("get_note", {"id": "n1"})

    assert result.structured_content == (envelope(result) if is_safe else None)


@pytest.mark.parametrize("structured", [None, True])
async def test_an_image_has_a_structured_copy_beside_it_only_on_request(notes, api, era, structured):
    api.answer(reply(body=b"\x89PNG\r\n\x1a\n....", content_type="image/png"))
    async with Client(ToolServer(notes(server={"structured": structured})), mode=era) as client:
        tools = (await client.list_tools()).tools
        result = await client.call_tool("get_note", {"id": "n1"})

    assert result.content[1].type == "image"
    assert bool(result.structured_content) == bool(tools[0].output_schema) == bool(structured)


@pytest.mark.parametrize("scripts", [True, False])
async def test_the_instructions_name_the_api_and_only_tools_that_exist(notes, era, scripts):
    async with Client(ToolServer(notes(name="Notes", scripts=scripts)), mode=era) as client:
        assert client.instructions.startswith("Tools for Notes.")
        assert ("run_script" in client.instructions) == scripts


async def test_an_unknown_tool_is_a_protocol_error_with_the_nearest_name(notes, era):
    async with Client(ToolServer(notes()), mode=era) as client:
        with pytest.raises(MCPError, match="Did you mean 'get_note'") as raised:
            await client.call_tool("get_nots", {})

    assert raised.value.code == types.INVALID_PARAMS


async def test_a_description_cannot_ask_clients_to_mirror_arguments_in_headers(load, era):
    region = parameter("region", schema={"type": "string", "x-mcp-header": "Region"})
    async with Client(ToolServer(load(openapi({"/a": {"get": operation("getA", region)}}))), mode=era) as client:
        listed = await client.list_tools()

    assert "region" in listed.tools[0].input_schema["properties"]
    assert "x-mcp-header" not in listed.model_dump_json()


async def test_an_image_arrives_as_an_image(notes, api, era):
    head = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
    picture, too_wide = (head + width.to_bytes(4) * 2 + bytes(range(256)) for width in (8000, 8001))
    api.answer(*(reply(body=each, content_type="image/png") for each in (picture, too_wide)))
    async with Client(ToolServer(notes()), mode=era) as client:
        image, other = [(await client.call_tool("get_note", {"id": "n1"})).content[1] for _ in range(2)]

    assert other.type == "resource"
    assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", picture)


async def test_a_small_file_is_embedded_and_a_large_one_linked(notes, api, era):
    small, large = bytes(range(256)), bytes(range(256)) * 1000
    api.answer(reply(body=small, content_type="image/tiff"), reply(body=large, content_type="application/zip"))
    async with Client(ToolServer(notes()), mode=era) as client:
        embedded, link = [(await client.call_tool("get_note", {"id": "n1"})).content[1] for _ in range(2)]
        [contents] = (await client.read_resource(link.uri)).contents

    assert base64.b64decode(embedded.resource.blob) == small
    assert (link.size, contents.mime_type, base64.b64decode(contents.blob)) == (len(large), "application/zip", large)


async def test_a_trimmed_reply_is_a_resource_for_its_caller_alone(notes, api, era):
    toolset, whole = notes(), {"id": "n1", "text": "word " * 10_000}
    api.answer(whole)
    async with Client(ToolServer(toolset, {"user": "ada"}), mode=era) as client:
        trimmed = envelope(await client.call_tool("get_note", {"id": "n1"}))
        uri = f"toolcut://results/{trimmed['omitted']['result_id']}"
        assert json.loads((await client.read_resource(uri)).contents[0].text) == whole
    async with Client(ToolServer(toolset, {"user": "bo"}), mode=era) as client:
        with pytest.raises(MCPError, match="unknown, or has expired"):
            await client.read_resource(uri)


async def test_a_cancelled_read_lets_go_of_the_api(notes, api, era):
    upstream_ended = []

    async def hang(_):
        try:
            await asyncio.sleep(60)
        finally:
            upstream_ended.append(True)

    api.answer(hang)
    async with Client(ToolServer(notes()), mode=era) as client:
        calling = asyncio.create_task(client.call_tool("get_note", {"id": "n1"}))
        await eventually(lambda: api.seen)
        calling.cancel()
        await eventually(lambda: upstream_ended)


async def test_clients_hear_of_a_changed_file(load, api, tmp_path, era):
    toolset, heard = load(settings_file(tmp_path, api.url)), asyncio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            heard.set()

    async with asyncio.timeout(20), Client(ToolServer(toolset), mode=era, message_handler=on_message) as client:
        assert client.server_capabilities.tools.list_changed
        if era == "legacy":
            settings_file(tmp_path, api.url, read_only=True)
            await heard.wait()
        else:
            async with client.listen(tools_list_changed=True) as changes:
                settings_file(tmp_path, api.url, read_only=True)
                await anext(changes)

        names = [tool.name for tool in (await client.list_tools()).tools]
    assert "get_note" in names and "delete_note" not in names


async def test_plain_reads_are_resource_templates_on_request(notes, api, era):
    api.answer({"id": "a b"}, reply(404, {"message": "gone"}))
    async with Client(ToolServer(notes(server={"resource_templates": True})), mode=era) as client:
        templates = {
            each.name: each.uri_template for each in (await client.list_resource_templates()).resource_templates
        }
        [contents] = (await client.read_resource("toolcut://read/get_note/a%20b?lang=de")).contents
        for uri in ("get_note/gone", "get_note", "delete_note/n1", "confirm_call/k_1"):
            with pytest.raises(MCPError) as raised:
                await client.read_resource(f"toolcut://read/{uri}")
            assert raised.value.code == types.INVALID_PARAMS

    assert templates.keys() == {"stored_result", "get_note", "list_notes"}
    assert UriTemplate.parse(templates["get_note"]).expand({"id": "a b", "lang": "de"}) == contents.uri
    assert json.loads(contents.text) == {"status": "ok", "data": {"id": "a b"}}
    assert [seen.raw_url for seen in api.seen] == ["/notes/a%20b?lang=de", "/notes/gone"]


async def test_reads_are_not_resources_by_default(notes, api, era):
    async with Client(ToolServer(notes()), mode=era) as client:
        assert [each.name for each in (await client.list_resource_templates()).resource_templates] == ["stored_result"]
        with pytest.raises(MCPError):
            await client.read_resource("toolcut://read/get_note/n1")

    assert api.seen == []
