"""Watching the toolset's files, and telling clients of both protocol eras when the tools change."""

import asyncio
import logging
import sys
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import mcp_types as types
from mcp import MCPError
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourcesListChanged, ToolsListChanged

from toolcut.adapters.mcp.callers import Request, name_caller
from toolcut.toolset import Toolset

logger = logging.getLogger("toolcut")

_POLL_SECONDS = 1.0


class Changes:
    def __init__(self, toolset: Toolset) -> None:
        self._toolset = toolset
        self._settings = toolset.settings.server
        self._bus = InMemorySubscriptionBus()
        # The SDK's own limit is shared, so that one caller could use it up.
        self._listen = ListenHandler(self._bus, max_subscriptions=sys.maxsize)
        self._subscriptions: Counter[str] = Counter()

    async def subscribe(
        self, request: Request, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        """Handles `subscriptions/listen`, within the caller's share."""
        caller = name_caller(request.request.scope) if request.request else ""
        if self._subscriptions[caller] >= self._settings.sessions_per_caller:
            raise MCPError(types.INTERNAL_ERROR, "This caller has too many open subscriptions. Close one first.")
        self._subscriptions[caller] += 1
        try:
            return await self._listen(request, params)
        finally:
            self._subscriptions -= Counter([caller])

    def close(self) -> None:
        self._listen.close()

    async def follow(self, request: Request, _: object) -> None:
        """Handles a handshake's `initialized`, and runs until the SDK cancels it as that connection ends."""
        changed = asyncio.Event()
        unsubscribe = self._bus.subscribe(lambda _: changed.set())
        try:
            while await changed.wait():
                changed.clear()
                await request.session.send_tool_list_changed()
                if self._settings.resource_templates:
                    await request.session.send_resource_list_changed()
        finally:
            unsubscribe()

    @asynccontextmanager
    async def watching(self, _: object) -> AsyncIterator[None]:
        poller = asyncio.create_task(self._poll())
        try:
            yield
        finally:
            poller.cancel()

    async def _poll(self) -> None:
        while self._settings.reload:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                has_changed = await asyncio.to_thread(self._toolset.refresh)
            except Exception:
                logger.exception("Reloading failed, so the old tools stay.")
                continue
            if has_changed:
                await self._bus.publish(ToolsListChanged())
                if self._settings.resource_templates:
                    await self._bus.publish(ResourcesListChanged())
