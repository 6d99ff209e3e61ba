"""The fit stage: a projection as one result within the byte budget, with handles to whatever is left out."""

from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.offload import offload
from toolcut.model.related import Related
from toolcut.model.result import Attachment, Result
from toolcut.model.settings import Settings
from toolcut.runtime.call import Call
from toolcut.runtime.handles import HandleStore
from toolcut.runtime.jobs.detect import announces_jobs
from toolcut.runtime.jobs.tracker import JobReport
from toolcut.runtime.paging.page import Page, describe_gap, item_limit
from toolcut.runtime.records import Cursor, StoredReply
from toolcut.runtime.shaping.budget import enforce_budget, json_size, result_size
from toolcut.runtime.shaping.failure_signs import warn_of_hidden
from toolcut.runtime.shaping.fit_list import fit_list
from toolcut.runtime.shaping.fit_value import fit_file, fit_text, fit_value
from toolcut.runtime.shaping.frame import Frame
from toolcut.runtime.shaping.mask import Masker
from toolcut.runtime.shaping.project import Projection
from toolcut.runtime.shaping.stored import fit_stored
from toolcut.runtime.shaping.stored_list import ALL_READ, Unread
from toolcut.store.secrets import KEPT_SECONDS

# The result of a write is stored, and shown again under this longer status.
_REPEAT_STATUS_BYTES = len("already_processed") - len("ok")
_MOST_WARNINGS = 10


class Fitter:
    """The fit stage of one API."""

    def __init__(self, settings: Settings, related: Related, handles: HandleStore) -> None:
        self._settings = settings
        self._related = related
        self._handles = handles
        self._budget = settings.limits.result_bytes

    async def fit(
        self, call: Call, projection: Projection, cursor: Cursor | None = None, unread: Unread = ALL_READ
    ) -> Result:
        """The result of a call. `cursor` is the one that led to this part of a list."""
        return await self._fit(call, projection, cursor, self._budget, acknowledges=call.writes, unread=unread)

    async def fit_job(self, call: Call, report: JobReport, projection: Projection | None) -> Result:
        """A job's state, with the projection of the report's payload under its label."""
        state, actions = dict(report.state), _job_actions(call, report)
        Masker().mask(state)
        if projection is None:
            return Result("ok", state, available_actions=actions or None)
        budget = self._budget - json_size([state, report.label, {"available_actions": actions}])
        result = await self._fit(call, projection, None, budget, acknowledges=False)
        data = {**state, report.label: result.data}
        return replace(result, data=data, available_actions=actions or result.available_actions)

    async def fit_stored(self, call: Call, stored: StoredReply, place: Cursor) -> Result:
        """A part of a stored reply, untrimmed."""
        return await fit_stored(self._frame(call, Result("ok"), self._budget, keeps_whole=True), stored, place)

    async def finish(self, call: Call, result: Result, budget: int | None = None) -> Result:
        """The last step for every result, a built-in's included. Applying it twice changes nothing."""
        budget = min(budget or self._budget, self._budget)
        if (size := result_size(result)) <= budget:
            return result
        if result.data is not None and not result.omitted:
            frame = self._frame(call, replace(result, data=None), budget, keeps_whole=True, size=size)
            result = await fit_value(frame, result.data)
        return enforce_budget(result, budget)

    async def _fit(
        self,
        call: Call,
        projection: Projection,
        cursor: Cursor | None,
        budget: int,
        *,
        acknowledges: bool,
        unread: Unread = ALL_READ,
    ) -> Result:
        if call.writes:
            budget -= _REPEAT_STATUS_BYTES
        result = await self._fit_content(call, projection, cursor, budget, acknowledges, unread)
        if projection.failures and (warning := warn_of_hidden(projection.failures, result.data)):
            warned = replace(projection, warnings=(warning, *projection.warnings))
            result = await self._fit_content(call, warned, cursor, budget, acknowledges, unread)
        return result

    async def _fit_content(
        self, call: Call, projection: Projection, cursor: Cursor | None, budget: int, acknowledges: bool, unread: Unread
    ) -> Result:
        content, limit = projection.content, item_limit(call, self._settings)
        shown = _summarize_page(content, cursor, limit, unread) if isinstance(content, Page) else content
        metadata = await self._build_metadata(call, projection)
        envelope = await offload(projection.size, lambda: self._build_envelope(call, metadata, shown, budget))
        frame = self._frame(call, envelope, budget, acknowledges=acknowledges, size=projection.size)
        if isinstance(content, Page):
            place = _place_in_list(call, content, cursor)
            return await fit_list(frame, content.items, content.others, place, limit, content.path, unread)
        if isinstance(content, Attachment):
            return await fit_file(frame, content)
        if isinstance(content, str):
            return await fit_text(frame, content)
        return await fit_value(frame, content, path=projection.path)

    def _frame(self, call: Call, envelope: Result, budget: int, **manner: Any) -> Frame:
        settings, related, handles = self._settings, self._related, self._handles
        return Frame(
            call=call, settings=settings, related=related, handles=handles, envelope=envelope, budget=budget, **manner
        )

    def _build_envelope(self, call: Call, metadata: dict[str, Any], shown: Any, budget: int) -> Result:
        """What stands beside the data: metadata, next actions and the formatted sentences."""
        tool, terms = call.tool, self._settings.terms
        if isinstance(shown, Attachment):
            shown = None
        actions = self._related.actions(tool, shown, call.values, call.caller.scope)
        envelope = Result("ok", available_actions=actions or None, metadata=metadata or None)
        if tool.settings.formatted or tool.settings.formatted_spoken:
            from toolcut.runtime.shaping.templates import render_template

            formatted = render_template(tool.settings.formatted, shown, terms)
            spoken = render_template(tool.settings.formatted_spoken, shown, terms)
            envelope = replace(envelope, formatted=formatted, formatted_spoken=spoken)
        elif not actions and not metadata:
            return envelope
        return enforce_budget(envelope, budget // 2)

    async def _build_metadata(self, call: Call, projection: Projection) -> dict[str, Any]:
        metadata: dict[str, Any] = {}
        if projection.etag:
            metadata["etag"] = projection.etag
        if projection.headers:
            metadata["headers"] = projection.headers
        if call.run:
            metadata["run"] = call.run
        if call.approved_by:
            metadata["approved_by"] = call.approved_by
        if call.writes and call.ignored_nulls:
            metadata["ignored_nulls"] = list(call.ignored_nulls)
        warnings = list(projection.warnings[:_MOST_WARNINGS])
        if isinstance(projection.content, Page) and (gap := projection.content.next_page.gap):
            warnings.insert(0, describe_gap(gap))
        if warnings:
            metadata["warnings"] = warnings
            Masker().mask(warnings)
        if projection.secrets and (note := await self.keep_secrets(call, projection.secrets)):
            metadata["secret"] = note
        return metadata

    async def keep_secrets(self, call: Call, found: list[tuple[str, Any]]) -> str | None:
        """A write may be the only time that the API shows a secret, so masking it alone would destroy it."""
        sent = jsontext.dumps(call.values)
        new = [(name, value) for name, value in found if jsontext.dumps(value) not in sent]
        if not new:
            return None
        handle = await self._handles.keep_secrets(new)
        if handle is None:
            return "A secret in the reply was masked, and could not be kept."
        # Not the store's URL, which may hold a password.
        where = ", with this toolset's --store" if self._settings.store else ""
        minutes = KEPT_SECONDS // 60
        return f"The user can read the masked value once, within {minutes} minutes{where}: toolcut secret {handle}"


def _summarize_page(page: Page, cursor: Cursor | None, limit: int | None, unread: Unread) -> dict[str, Any]:
    """A list as the expressions under `next` and `formatted` see it."""
    skip = cursor.skip - unread.before if cursor else 0
    shown = page.items[skip : skip + limit] if limit else page.items[skip:]
    has_more = page.next_page.has_more or skip + len(shown) < len(page.items) + unread.after
    return {**page.others, "items": shown, "has_more": has_more, "total_count": page.next_page.total}


def _place_in_list(call: Call, page: Page, cursor: Cursor | None) -> Cursor:
    if cursor:
        return replace(cursor, next_page=page.next_page, options=call.options, is_later_page=True)
    # A write's arguments may hold secrets, and its list is never asked for again.
    arguments = call.input_arguments if "cursor" in call.plan.options else {}
    return Cursor(tool=call.tool.name, arguments=arguments, options=call.options, next_page=page.next_page)


def _job_actions(call: Call, report: JobReport) -> list[dict[str, Any]]:
    handle = report.state.get("job_id")
    if handle is None:
        return []
    # check_job is listed only for tools that are known to start jobs, and read_result does the same.
    if announces_jobs(call.tool):
        return [{"tool": "check_job", "params": {"job_id": handle}}]
    return [{"tool": "read_result", "params": {"result_id": handle}}]
