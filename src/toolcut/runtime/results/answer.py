"""One call's way from what the API replied to its result."""

from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.message import Payload
from toolcut.model.result import Result
from toolcut.model.tool import READ
from toolcut.runtime.call import Call
from toolcut.runtime.results.budget import within
from toolcut.runtime.results.masking import Masker, issues_credentials
from toolcut.runtime.results.pages import Page
from toolcut.runtime.results.presenter import Presenter
from toolcut.runtime.results.shelf import SECRET_SECONDS, Cursor, Onward, Shelf
from toolcut.runtime.results.view import View

_REPEAT_STATUS_BYTES = len("already_processed") - len("ok")
_MOST_WARNINGS = 10


class Answer:
    """`reserved` bytes of the budget are left for what the caller adds. A job's outcome is no acknowledgement."""

    def __init__(self, call: Call, shelf: Shelf, reserved: int = 0, *, is_outcome: bool = False) -> None:
        self._call = call
        self._shelf = shelf
        self._is_write = call.tool.level != READ
        self._budget = call.executor.settings.limits.result_bytes - reserved - _REPEAT_STATUS_BYTES * self._is_write
        self._acknowledges = self._is_write and not is_outcome
        is_issued = self._is_write and any(map(issues_credentials, call.tool.operations))
        self._masker = Masker(call.tool.bindings.reply_plan.fields, is_issued=is_issued, collects=self._is_write)
        self._view = View(call, self._masker)
        self._metadata: dict[str, Any] = {}

    def notice(self, payload: Payload) -> None:
        """Keep the version that a later write may have to name."""
        tool, etag = self._call.tool, payload.reply.headers.get("etag")
        if etag and (related := tool.bindings.reply_plan.related) and related.takes(tool, "if_match"):
            self._metadata["etag"] = etag

    async def of_payload(self, payload: Payload) -> Result:
        """A reply that is no list."""
        has_fields, location = self._call.tool.bindings.reply_plan.fields, payload.reply.headers.get("location")
        if self._is_write and location and not payload.data and not has_fields:
            return await self.of_value({"location": location}, payload.warnings)  # It holds the new id.
        if payload.kind in ("json", "empty"):
            return await self.of_value(payload.data, payload.warnings)
        if has_fields:
            return await self.of_value({}, ("The reply is not JSON, so none of this tool's fields could be read.",))
        presenter = await self._presenter(None, payload.warnings)
        if payload.kind == "binary":
            return await presenter.file(payload.data, payload.reply.media_type)
        return await presenter.text(payload.data)

    async def of_data(self, data: Any) -> Result:
        """Data that has no further pages."""
        return await (self.of_page(Page(data), None) if isinstance(data, list) else self.of_value(data))

    async def of_value(self, data: Any, warnings: tuple[Any, ...] = ()) -> Result:
        view = {} if data is None else self._view.of_one(data)
        if isinstance(view, list):
            return await self.of_items(view, {}, Onward(), None, warnings=warnings)
        presenter = await self._presenter(view, warnings)
        return await (presenter.text(view) if isinstance(view, str) else presenter.one(view))

    async def of_page(self, page: Page, limit: int | None, earlier: Cursor | None = None) -> Result:
        items, others = self._view.of_items(page.items, page.path), self._view.of_others(page.others)
        return await self.of_items(items, others, page.onward, limit, earlier, page.path, page.warnings)

    async def of_items(
        self,
        items: list[Any],
        others: dict[str, Any],
        onward: Onward,
        limit: int | None,
        earlier: Cursor | None = None,
        path: tuple[str, ...] = (),
        warnings: tuple[Any, ...] = (),
    ) -> Result:
        """Items that have passed the view. `earlier` is the cursor that led here."""
        skip = earlier.skip if earlier else 0
        shown = items[skip : skip + limit] if limit else items[skip:]
        has_more = onward.has_more or skip + len(shown) < len(items)
        summary = {**others, "items": shown, "has_more": has_more, "total_count": onward.total}
        presenter = await self._presenter(summary, warnings)
        place = (
            replace(earlier, onward=onward, options=self._call.options) if earlier else presenter.first_place(onward)
        )
        return await presenter.items(items, others, place, limit, path)

    def is_one_thing(self, data: Any, page: Page) -> bool:
        """Whether `fields`, or a PUT, takes the reply as one thing although it has the shape of a list."""
        tool, reading = self._call.tool, self._call.tool.bindings.reply_plan
        if not page.path or page.onward.step:
            return False
        if not reading.fields:
            is_paged = reading.paging and reading.paging.advances
            return bool(reading.related and reading.related.is_written_back(tool) and not is_paged)
        return self._view.reads_from(data) and not self._view.reads_items(page.items, page.path)

    async def _presenter(self, view: Any, warnings: tuple[Any, ...]) -> Presenter:
        call = self._call
        tool, terms = call.tool, call.executor.settings.terms
        metadata = dict(self._metadata)
        if warnings:
            Masker().mask(told := list(warnings[:_MOST_WARNINGS]))
            metadata["warnings"] = told
        if self._is_write and (note := await self._kept_secrets(self._masker.found)):
            metadata["secret"] = note
        related = tool.bindings.reply_plan.related
        actions = related.actions(tool, view, call.values, call.caller.scope) if related else None
        base = Result("ok", available_actions=actions or None, metadata=metadata or None)
        if tool.settings.formatted or tool.settings.formatted_spoken:
            from toolcut.runtime.results.templates import render

            spoken = render(tool.settings.formatted_spoken, view, terms)
            base = replace(base, formatted=render(tool.settings.formatted, view, terms), formatted_spoken=spoken)
        if base.available_actions or base.metadata or base.formatted or base.formatted_spoken:
            base = within(base, self._budget // 2)
        return Presenter(call, self._shelf, base, self._budget, acknowledges=self._acknowledges)

    async def _kept_secrets(self, found: list[tuple[str, Any]]) -> str | None:
        """A write may be the only time that the API shows a secret, so masking it alone would destroy it."""
        sent = jsontext.dumps(self._call.values) if found else ""
        new = [(name, value) for name, value in found if jsontext.dumps(value) not in sent]
        handle = await self._shelf.keep_secrets(new) if new else None
        if handle is None:
            return "A secret in the reply was masked, and could not be kept." if new else None
        return (
            f"The user can read the masked value once, within {SECRET_SECONDS // 60} minutes: toolcut secret {handle}"
        )
