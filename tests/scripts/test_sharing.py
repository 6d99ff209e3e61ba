"""One caller's scripts leave workers for the others."""

import asyncio

from tests.support.specs import openapi, operation


def test_one_caller_cannot_take_every_worker(api, load):
    tools = load(openapi({"/slow": {"get": operation("getSlow")}}))
    may_answer = []

    async def hold(_):
        while not may_answer:
            await asyncio.sleep(0.02)
        return {"id": 1}

    def run(user, code):
        return asyncio.create_task(tools.call("run_script", {"code": code}, context={"user": user}))

    async def main():
        many = [run("bob", "await get_slow()") for _ in range(34)]
        while len(api.seen) < 8:
            await asyncio.sleep(0.02)
        other, held = await run("ada", "1 + 1"), len(api.seen)
        may_answer.append(True)
        return other.data, held, [result.data for result in await asyncio.gather(*many)]

    api.answer(hold)
    assert tools.run_sync(main()) == (2, 8, [{"id": 1}] * 34)


def test_long_lists_reach_a_script_whole_and_in_order(api, load):
    api.answer({"region": "eu", "rows": [{"id": number} for number in range(5001)]})
    code = """
both = await asyncio.gather(list_rows(), list_rows())
[[row["id"] for row in rows] == list(range(5001)) for rows in both]
"""
    tools = load(openapi({"/rows": {"get": operation("listRows")}}))
    assert tools.call_sync("run_script", {"code": code}).data == [True, True]
