"""Stopping the call path early, as code that works on whole data does."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter
from toolcut import CallError
from toolcut.common.clock import Clock
from toolcut.runtime.call import Caller
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.loading import list_options

SPEC = openapi(
    {
        "/notes": {
            "get": operation("listNotes", parameter("cursor")),
            "post": operation("createNote", body=obj(["text"], text="string")),
        }
    }
)


@asynccontextmanager
async def bound(api, name, **arguments):
    apis = ApiSet(list_options(SPEC, base_url=api.url), Clock())
    (wired,) = apis.wired
    binding = wired.executor.binding
    try:
        yield wired.executor, binding.bind(await binding.identify(wired.catalog.find(name), Caller()), arguments)
    finally:
        await apis.disconnect()


def test_a_read_can_stop_with_every_page_whole_and_masked(api):
    note = {"id": 1, "text": "x" * 50_000, "password": "hunter22"}
    api.answer({"items": [note], "next_cursor": "b"}, {"items": [{"id": 2}], "next_cursor": None})

    async def read():
        async with bound(api, "list_notes") as (executor, call):
            return (await executor.whole.read(call, asyncio.get_running_loop().time() + 9)).content.items

    assert asyncio.run(read()) == [{**note, "password": "[toolcut:masked]"}, {"id": 2}]


def test_a_write_can_be_encoded_without_being_staged_or_sent(api, home):
    async def encode():
        async with bound(api, "create_note", text="a") as (executor, call):
            with pytest.raises(CallError, match="has to pass the gate"):
                await executor.whole.read(call, asyncio.get_running_loop().time() + 9)
            return call.request

    request = asyncio.run(encode())
    assert (request.method, request.body, api.seen, home.exists()) == ("POST", b'{"text":"a"}', [], False)


def test_what_an_api_writes_in_an_error_steers_nothing(api, load):
    api.answer([{"id": 1}], reply(500, {"message": "Down.", "http_status": 404}))
    tools = load(openapi({"/notes": {"get": operation("listNotes", parameter("offset", schema="integer"))}}))
    assert tools.call_sync("list_notes").data["has_more"] is True
