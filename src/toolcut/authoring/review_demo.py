"""The review page on the example API, with an agent's runs waiting."""

import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from toolcut.adapters.review.loopback import serve_page
from toolcut.adapters.review.mount import read_approvers
from toolcut.adapters.review.page import ReviewPage
from toolcut.authoring.example import SETTINGS, teashop
from toolcut.toolset import load

_AGENT = {"user": "packing-agent"}
_DISPUTED_ORDER = 33
_SCRIPT = """\
for order in await find_orders():
    if order["status"] != "shipped":
        await update_order(order_id=order["id"], status="shipped")"""
_OLD_NOTE = "Ring the bell twice.\nIf nobody is in, leave it with the neighbour at number 12.\nNo plastic, please."
_NOTE_AND_REFUND = """\
order = await get_order(order_id=2)
await update_order(order_id=2, note=order["note"].replace("neighbour at number 12", "caretaker at number 14"))
await refund_order(order_id=2, amount_cents=350)"""


@asynccontextmanager
async def serve_review_demo(say: Callable[[str], None]) -> AsyncIterator[str]:
    """Gives the link that signs a browser in, and leads to the largest plan."""
    with teashop() as shop, tempfile.TemporaryDirectory() as folder:
        shop.orders[_DISPUTED_ORDER]["note"] = "On hold: the payment is disputed."
        shop.orders[2]["note"] = _OLD_NOTE
        async with load(SETTINGS, base_url=shop.url, store=f"{folder}/store.db") as toolset, toolset.reviews.serving():
            await toolset.call("delete_order", {"order_id": 8}, context=_AGENT)
            await toolset.call("run_script", {"code": _NOTE_AND_REFUND}, context=_AGENT)
            plan = (await toolset.call("run_script", {"code": _SCRIPT}, context=_AGENT)).staged
            assert plan
            say(f"Teashop, an example API, is running at {shop.url}.")
            say(f"An agent wants to mark {len(plan.steps)} orders as shipped. One of them should not go.")
            page = ReviewPage(toolset.reviews, read_approvers(toolset.settings))
            async with serve_page(page) as url:
                yield f"{url}/{page.sign_in.make_link('you', f'runs/{plan.key}')}"
