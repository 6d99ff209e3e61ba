"""No call takes the process down, and no caller starves another."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import reply
from toolcut.common import jsontext
from toolcut.common.offload import LARGE, offload
from toolcut.common.serving import Serving, serving
from toolcut.common.slots import Slots

ROWS = [{"id": number, "body": f"{number} " + "x" * 400} for number in range(10)]


def select(api, things, expression, rows=ROWS):
    api.answer(rows)
    tools = things()
    handle = tools.call_sync("list_things").omitted["result_id"]
    return tools.call_sync("read_result", {"result_id": handle, "select": expression})


@pytest.mark.parametrize(
    "expression",
    [
        "items" + "|[@,@]" * 40,
        "items" + "|{a: @, b: @}" * 40,
        "items" + "|[@,@][]" * 40,
        "items" + "|[@,@]" * 40 + "|length(to_string(@))",
        "items[0].body" + "|join('', [@,@])" * 40,
        "items" + "|to_string([@])" * 40,
        "items[].id" + "|[@,@][]" * 12 + f"|map(&'{'x' * 9000}', @)",
        "items[].to_string(id)" + "|[@,@][]" * 12 + f"|join('{'x' * 9000}', @)",
        "items[].id" + "|[@,@][]" * 14 + "|reverse(@)" * 250,
    ],
    ids=range(9),
)
def test_a_select_that_would_blow_up_is_refused(api, things, expression):
    error = select(api, things, expression).error
    assert error["code"] == "INVALID_ARGUMENT" and "select less" in error["message"]


def test_a_select_may_reshape_all_of_a_large_reply(api, things):
    rows = [{"id": number, "body": "x" * 10_000} for number in range(1000)]
    assert select(api, things, "length(items[].{row: {id: id, text: body}})", rows).data == 1000


@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"region": "eu", "things": rows}])
def test_every_page_of_a_long_stored_list_is_right(api, things, wrap):
    rows = [{"id": number, "body": f'{number} é"],' + "x" * (number % 7 * 600)} for number in range(1500)]
    api.answer(wrap(rows))
    tools = things(limits={"result_bytes": 40_000}, results={"lean": False})
    first = tools.call_sync("list_things")
    page, seen = first.data, list(first.data["items"])
    while page["has_more"]:
        page = tools.call_sync("list_things", {"cursor": page["next_cursor"]}).data
        seen += page["items"]
    assert seen == rows and len(api.seen) == 1
    assert page.get("region") == first.data.get("region")


def test_a_long_stored_list_is_read_whole_by_select_and_by_page(api, things):
    rows = [{"id": number, "body": f"{number} " + "x" * 2000} for number in range(1000)]
    api.answer(rows)
    tools = things()
    handle = tools.call_sync("list_things").omitted["result_id"]
    assert json.loads(tools.run_sync(tools.read_stored(handle)).content) == {"items": rows}
    assert tools.call_sync("read_result", {"result_id": handle, "select": "items[-1].id"}).data == 999
    first = tools.call_sync("read_result", {"result_id": handle}).data
    second = tools.call_sync("read_result", {"cursor": first["next_cursor"]}).data
    both = first["items"] + second["items"]
    assert (both, second["total_count"]) == (rows[: len(both)], 1000)


def test_a_secret_at_the_end_of_a_long_list_is_masked(api, things):
    api.answer([{"id": number, "owner": {"password": f"hunter{number}"}} for number in range(30_000)])
    tools = things()
    cursor = tools.call_sync("list_things").data["next_cursor"]
    assert "hunter" not in tools.call_sync("list_things", {"cursor": cursor}).text
    api.answer({"id": 1, "rows": [{"owner": {"password": f"hunter{number}"}} for number in range(30_000)], "note": "n"})
    handle = tools.call_sync("get_thing", {"id": 1}).omitted["result_id"]
    assert b"hunter" not in tools.run_sync(tools.read_stored(handle)).content


@pytest.mark.parametrize("shape", ["[{}]", ' {{"a": 1, "b": {{"c": [{}]}}}}', "[[{}], 1]"])
def test_long_json_decodes_as_short_json_does(shape):
    row = '{"n": 123456789012345678901234567890, "d": 0.12345678901234567890123, "s": "é\\"],"}'
    text = shape.format(" , ".join([row] * 20_000))
    assert jsontext.decode(text.encode()) == jsontext.decode(text)
    with pytest.raises(ValueError, match=r"JSON|truncated"):
        jsontext.decode(text.encode()[:-1])


def test_a_caller_with_large_reads_evicts_only_their_own(api, things):
    tools = things(results={"store_bytes": 5_000_000})

    def store(user, size):
        api.answer({"id": 1, "log": "l" * size})
        return tools.call_sync("get_thing", {"id": 1}, context={"user": user}).omitted["result_id"]

    def status(user, handle):
        return tools.call_sync("read_result", {"result_id": handle, "select": "id"}, context={"user": user}).status

    small, large = store("ada", 20_000), [store("bob", 1_200_000) for _ in range(8)]
    assert (status("ada", small), status("bob", large[0]), status("bob", large[-1])) == ("ok", "error", "ok")


def test_more_huge_reads_than_may_be_held_all_end(api, things):
    api.answer(reply(body=json.dumps({"id": 1, "log": "l" * 8_100_000})))
    tools = things({"get_thing": {"fields": ["id"]}})
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: tools.call_sync("get_thing", {"id": 1}).data, range(4)))
    assert results == [{"id": 1}] * 4


def test_concurrency_holds_across_loops(api, things):
    running, peaks = [], []

    async def slowly(_):
        running.append(1)
        peaks.append(len(running))
        await asyncio.sleep(0.3)
        running.pop()
        return {}

    api.answer(slowly)
    tools = things(limits={"concurrency": 2})
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda _: asyncio.run(tools.call("get_thing", {"id": 1})).status, range(6)))
    assert (max(peaks), results) == (2, ["ok"] * 6)


def test_a_free_slot_goes_to_whoever_holds_fewest_and_none_is_lost():
    async def main():
        slots, order = Slots(2), []

        async def wait(caller):
            async with slots.take(caller):
                order.append(caller)

        await slots.acquire("bob")
        await slots.acquire("bob")
        waiters = [asyncio.create_task(wait(caller)) for caller in ("gone", "late", "bob", "bob", "ada")]
        await asyncio.sleep(0)
        waiters[0].cancel()
        await asyncio.sleep(0.01)
        slots.release("bob")
        waiters[1].cancel()  # Just after it was given the slot.
        await asyncio.wait(waiters, timeout=10)
        return order

    assert asyncio.run(main()) == ["ada", "bob", "bob"]


def test_large_work_holds_up_neither_the_loop_nor_another_caller():
    may_end = threading.Event()

    async def work_for(caller, work):
        serving.set(Serving(caller))
        return await offload(LARGE, work)

    async def main():
        busy = [asyncio.create_task(work_for("bob", lambda: may_end.wait(10))) for _ in range(10)]
        await asyncio.sleep(0)
        await asyncio.create_task(work_for("ada", may_end.set))
        return await asyncio.gather(*busy)

    assert asyncio.run(main()) == [True] * 10
    assert asyncio.run(offload(LARGE - 1, threading.current_thread)) is threading.current_thread()
