"""Teashop: a small API on loopback, for the demo and the examples in the docs."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aiohttp import web

from toolcut.authoring.loopback import serving

DESCRIPTION = Path(__file__).with_name("openapi.yaml")
SETTINGS = Path(__file__).with_name("toolcut.yaml")
KEY = "teashop-demo-key"
"""The API takes this key or none, so that examples need no set-up. Any other is refused."""

_CUSTOMERS = ("Ada", "Bashir", "Chen", "Dara", "Emeka", "Freya", "Goran")
_TEAS = ("sencha", "assam", "oolong", "rooibos", "darjeeling")
_ORDERS = 60


class Teashop:
    """`orders` is the live state, and `writes` lists each write that arrived as (method, path, body)."""

    def __init__(self) -> None:
        self.url = ""
        self.orders = {number: _order(number) for number in range(_ORDERS, 0, -1)}
        self.writes: list[tuple[str, str, Any]] = []
        self._refunds: dict[str, dict[str, int]] = {}

    def app(self) -> web.Application:
        app = web.Application(middlewares=[self._front_door])
        app.router.add_get("/orders", self._list)
        app.router.add_route("*", r"/orders/{id:\d+}", self._one)
        app.router.add_post(r"/orders/{id:\d+}/refunds", self._refund)
        return app

    @web.middleware
    async def _front_door(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        if request.headers.get("X-Shop-Key", KEY) != KEY:
            return _problem(401, "The shop key is wrong.")
        if request.method != "GET":
            self.writes.append((request.method, request.path, await request.json() if request.body_exists else None))
        if "id" in request.match_info and int(request.match_info["id"]) not in self.orders:
            return _problem(404, f"No order has the id {request.match_info['id']}.")
        return await handler(request)

    async def _list(self, request: web.Request) -> web.Response:
        query = request.query
        found = [
            order
            for order in self.orders.values()
            if query.get("status", order["status"]) == order["status"]
            and query.get("q", "").lower() in f"{order['customer']['name']} {order['note'] or ''}".lower()
        ]
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), 50)
        headers = {"X-Total-Count": str(len(found))}
        if page * size < len(found):
            headers["Link"] = f'<{request.url.update_query(page=page + 1)}>; rel="next"'
        return web.json_response(
            [self._linked(each) for each in found[(page - 1) * size : page * size]], headers=headers
        )

    async def _one(self, request: web.Request) -> web.Response:
        number = int(request.match_info["id"])
        if request.method == "DELETE":
            del self.orders[number]
            return web.Response(status=204)
        if request.method == "PATCH":
            self.orders[number].update(await request.json())
        return web.json_response(self._linked(self.orders[number]))

    async def _refund(self, request: web.Request) -> web.Response:
        refund = {"id": len(self._refunds) + 1, "orderId": int(request.match_info["id"]), **await request.json()}
        key = request.headers.get("Idempotency-Key", str(refund["id"]))
        return web.json_response(self._refunds.setdefault(key, refund), status=201)

    def _linked(self, order: dict[str, Any]) -> dict[str, Any]:
        own, customer = f"{self.url}/orders/{order['id']}", f"{self.url}/customers/{order['customer']['id']}"
        links = {"url": customer, "avatarUrl": f"{customer}/avatar.png", "ordersUrl": f"{customer}/orders"}
        return {**order, "url": own, "refundsUrl": f"{own}/refunds", "customer": {**order["customer"], **links}}


@contextmanager
def teashop() -> Iterator[Teashop]:
    """Run the API on a free loopback port, which the shop's `url` names."""
    shop = Teashop()
    with serving(shop.app()) as shop.url:
        yield shop


def _order(number: int) -> dict[str, Any]:
    name = _CUSTOMERS[number % len(_CUSTOMERS)]
    grams = 50 * (1 + number % 4)
    return {
        "id": number,
        "etag": f'W/"{number * 2654435761 % 2**32:08x}"',
        "status": ("paid", "packed", "shipped")[number % 3],
        "note": "Leave with the neighbour." if number % 6 == 1 else None,
        "giftWrap": number % 7 == 0,
        "currency": "EUR",
        "totalCents": 9 * grams + 350,
        "createdAt": f"2026-{1 + number // 28:02}-{1 + number % 28:02}T09:30:00Z",
        "customer": {
            "id": 100 + number % len(_CUSTOMERS),
            "name": name,
            "email": f"{name.lower()}@example.com",
            "locale": "en",
            "newsletter": False,
            "createdAt": "2025-06-01T12:00:00Z",
        },
        "lines": [{"tea": _TEAS[number % len(_TEAS)], "grams": grams}],
    }


def _problem(status: int, detail: str) -> web.Response:
    return web.json_response(
        {"status": status, "detail": detail}, status=status, content_type="application/problem+json"
    )
