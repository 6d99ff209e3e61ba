"""The whole story on the example API: a scripted agent works through a real MCP client."""

import json
import tempfile
import urllib.request
from collections.abc import Callable
from typing import Any

from mcp import Client, types

from toolcut.adapters.mcp import ToolServer
from toolcut.authoring.example import SETTINGS, Teashop, teashop
from toolcut.authoring.lint import lint
from toolcut.authoring.tokens import estimate_tokens
from toolcut.common import jsontext
from toolcut.common.printable import shorten
from toolcut.toolset import Toolset, load

_LONGEST_LINE = 220
_SCRIPT = """\
orders = [order for order in await find_orders(query="Ada") if order["status"] == "paid"]
for order in orders:
    await update_order(order_id=order["id"], status="packed")
len(orders)"""


async def run_demo(say: Callable[[str], None]) -> None:
    with teashop() as shop, tempfile.TemporaryDirectory() as folder:
        settings: dict[str, Any] = {"base_url": shop.url, "store": f"{folder}/store.db", "limits": {"cancel_window": 1}}
        async with load(SETTINGS, **settings) as toolset:
            await _Story(shop, toolset, say).tell()


class _Story:
    def __init__(self, shop: Teashop, toolset: Toolset, say: Callable[[str], None]) -> None:
        self._shop = shop
        self._toolset = toolset
        self._say = say

    async def tell(self) -> None:
        say = self._say
        say(f"Teashop, an example API, is running at {self._shop.url}. Its toolcut.yaml cuts these tools:")
        for tool in self._toolset.tools:
            say(f"  {tool.name:13} level {tool.level}  {tool.operations[0]}")
        async with Client(ToolServer(self._toolset)) as client:
            await self._read(client)
            await self._write(client)
        self._heading("A client that can show a form asks the person, once")
        async with Client(ToolServer(self._toolset), elicitation_callback=self._person) as client:
            await self._call(client, "delete_order", order_id=8)
            self._heading("A script does a whole job in one turn, and the person approves all of its writes at once")
            for line in _SCRIPT.splitlines():
                say(f"  | {line}")
            await self._call(client, "run_script", code=_SCRIPT)
        self._heading("The audit trail")
        for event in await self._toolset.store.ledger.history(20):
            say(f"  {event.tool:13} {event.event:9} {event.channel}".rstrip())
        say(f"  Writes that reached the API: {', '.join(f'{method} {path}' for method, path, _ in self._shop.writes)}")
        self._heading("Next")
        say(f"  `toolcut lint` has {len(lint(self._toolset).findings)} findings for this toolset.")
        say('  Draft one for your own API: toolcut init DESCRIPTION --for "what the agent should do"')

    async def _read(self, client: Client) -> None:
        self._heading("Lists are lean, and say when there is more")
        page = await self._call(client, "find_orders", limit=20)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{self._shop.url}/orders") as reply:
            raw = reply.read().decode()
        self._say(
            f"  About {estimate_tokens(page):,} tokens; the API's own reply is {estimate_tokens(json.loads(raw)):,}."
        )
        await self._call(client, "find_orders", cursor=page["data"]["next_cursor"], limit=2)
        self._heading("Mistakes get an answer that a model can act on")
        await self._call(client, "find_orders", qurey="Ada")
        await self._call(client, "get_order", order_id=999)

    async def _write(self, client: Client) -> None:
        self._heading("A change is staged, and runs once however often it is confirmed")
        key = _key(await self._call(client, "update_order", order_id=7, gift_wrap=True))
        await self._call(client, "confirm_call", **key)
        await self._call(client, "confirm_call", **key)
        self._heading("The model cannot move money by itself")
        key = _key(await self._call(client, "refund_order", order_id=7, amount_cents=500))
        await self._call(client, "confirm_call", **key)

    async def _person(self, context: object, params: Any) -> types.ElicitResult:
        for line in params.message.splitlines():
            self._say(f"  ? {line}")
        is_yes_or_no = "approve" in params.requested_schema["required"]
        self._say(f"  (the demo answers for the person: {'yes' if is_yes_or_no else '8'})")
        return types.ElicitResult(action="accept", content={"approve": True} if is_yes_or_no else {"key_detail": "8"})

    async def _call(self, client: Client, name: str, /, **arguments: Any) -> Any:
        self._say(f"  > {name} {shorten(jsontext.dumps(arguments), _LONGEST_LINE // 3)}")
        content = (await client.call_tool(name, arguments)).content[0]
        text = content.text if isinstance(content, types.TextContent) else "{}"
        half = _LONGEST_LINE // 2
        self._say(f"  < {text if len(text) <= _LONGEST_LINE else f'{text[:half]} … {text[-half:]}'}")
        return json.loads(text)

    def _heading(self, text: str) -> None:
        self._say("")
        self._say(text)


def _key(staged: Any) -> dict[str, str]:
    return dict(staged["confirmation"]["confirmation_method"]["params"])
