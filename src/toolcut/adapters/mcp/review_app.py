"""The view of a run as an MCP App, on which the caller's own person decides in the chat.

Only the host keeps the App's tool from the model, and some do not. So that tool does nothing without a secret from a
result's `_meta`, which a model is not given.
"""

from __future__ import annotations

import logging
import secrets
from functools import cached_property
from typing import TYPE_CHECKING, Any

import mcp_types as types
import msgspec
from mcp.server.apps import APP_MIME_TYPE
from msgspec import Struct

from toolcut.adapters.mcp.callers import Caller
from toolcut.common import jsontext
from toolcut.common.version import VERSION
from toolcut.model.result import Result
from toolcut.store import StoreError
from toolcut.toolset import Toolset

if TYPE_CHECKING:
    from toolcut.adapters.review.desk import Desk
    from toolcut.store.decisions import Decider

logger = logging.getLogger("toolcut")

APP_URI = "ui://toolcut/review"
APP_TOOL = "toolcut_review_view"
SHOWS_APP = {"_meta": {"ui": {"resourceUri": APP_URI}}}
"""What the definition of a tool has if its result may need a person."""
APP_TOOL_DEFINITION = {
    "name": APP_TOOL,
    "description": "Only the review view can use this.",
    "inputSchema": {
        "type": "object",
        "properties": {"run": {"type": "string"}, "secret": {"type": "string"}, "fields": {"type": "object"}},
        "required": ["run", "secret"],
    },
    "_meta": {"ui": {"resourceUri": APP_URI, "visibility": ["app"]}},
}

_META_KEY = "toolcut/review"
_CHANNEL = "MCP App"
_STEPS_OF_A_PAGE = 10
_SECONDS_TO_WATCH = 86_400
_NO_TICKET = "This view has expired, or the call is not from one. Only a person can decide on a run."


class _Arguments(Struct):
    run: str
    secret: str
    fields: dict[str, str] = {}


def read_app() -> types.TextResourceContents:
    from toolcut.adapters.review.rendering import render_app

    html = render_app(tool=APP_TOOL, meta_key=_META_KEY, version=VERSION)
    return types.TextResourceContents(uri=APP_URI, mime_type=APP_MIME_TYPE, text=html)


class ReviewApp:
    """The server's side of the App. A secret shows one run to one caller, and carries one decision on it."""

    def __init__(self, toolset: Toolset) -> None:
        self._toolset = toolset

    async def issue_ticket(self, caller: Caller, result: Result) -> dict[str, Any]:
        """The `_meta` for a result. It is empty unless a run waits, on which this caller's person has a say."""
        if result.staged is None:
            return {}
        from toolcut.adapters.review.access import may_decide

        if not may_decide(result.staged, _as_decider(caller)):
            return {}
        key, secret = result.staged.key, secrets.token_urlsafe(32)
        try:
            await self._allow("see", secret, caller, key)
            await self._allow("decide", secret, caller, key)
        except StoreError as error:
            logger.error("%s: %s", result.staged.tool, error)
            return {}
        return {_META_KEY: {"run": key, "secret": secret}}

    async def answer(self, caller: Caller, arguments: Any) -> dict[str, Any]:
        """The wire form of its tool's result. The view is in `_meta`, since it shows more than a model may see."""
        try:
            html = await self._render(caller, msgspec.convert(arguments, _Arguments))
        except msgspec.ValidationError:
            html = None
        except StoreError as error:
            logger.error("%s: %s", APP_TOOL, error)
            return _build_result("The store is not available. Try again later.", is_error=True)
        if html is None:
            return _build_result(_NO_TICKET, is_error=True)
        return _build_result("The view is shown.", is_error=False) | {"_meta": {_META_KEY: {"html": html}}}

    async def _render(self, caller: Caller, asked: _Arguments) -> str | None:
        from toolcut.adapters.review.form import is_decision
        from toolcut.adapters.review.rendering import render

        handles, owner = self._toolset.store.handles, caller.digest(asked.run)
        if await handles.get(jsontext.digest("see", asked.secret), owner) is None:
            return None
        review = await self._toolset.reviews.get(asked.run)
        if review is None:
            return None
        decides = is_decision(asked.fields)
        is_spent = decides and await handles.take(jsontext.digest("decide", asked.secret), owner) is None
        refusal = "this view has given its answer already" if is_spent else ""
        view = await self._desk.answer(review, _as_decider(caller), asked.fields, refusal)
        if decides and view.refusal and not is_spent:  # Such as a mistyped key detail, which may be typed again.
            await self._allow("decide", asked.secret, caller, asked.run)
        return render("run.html", view=view, session=None)

    async def _allow(self, right: str, secret: str, caller: Caller, key: str) -> None:
        seconds = self._toolset.settings.longest_staging + _SECONDS_TO_WATCH
        await self._toolset.store.handles.put(jsontext.digest(right, secret), caller.digest(key), b"", seconds)

    @cached_property
    def _desk(self) -> Desk:
        from toolcut.adapters.review.desk import Desk

        # An undo is another run, and a secret is for one.
        return Desk(self._toolset.reviews, _STEPS_OF_A_PAGE, offers_undo=False)


def _as_decider(caller: Caller) -> Decider:
    from toolcut.store.decisions import Decider

    return Decider(caller.name, _CHANNEL, is_approver=False)


def _build_result(text: str, *, is_error: bool) -> dict[str, Any]:
    return {"resultType": "complete", "content": [{"type": "text", "text": text}], "isError": is_error}
