"""Asking a person by elicitation: in the client's form, or else on the review page.

The gate decides when to ask, and what an answer allows.
"""

import logging
from typing import Any, NamedTuple

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server.apps import client_supports_apps
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from toolcut.adapters.mcp.callers import Caller, Request
from toolcut.adapters.mcp.progress import Progress
from toolcut.common.printable import printable
from toolcut.model.decisions import Decision
from toolcut.model.plan import read_step_numbers
from toolcut.model.result import Result
from toolcut.model.staged import Approve, Staged
from toolcut.model.tool import IRREVERSIBLE
from toolcut.store import StoreError
from toolcut.store.runs import new_id

logger = logging.getLogger("toolcut")

_CHANNEL = "MCP elicitation"
_QUESTION, _INVITATION = "approval", "review_page"
_STATE_VERSION = 1


class Means(NamedTuple):
    """How a client can reach its person."""

    form: bool = False
    url: bool = False
    app: bool = False


def read_means(request: Request) -> Means:
    capabilities = request.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    has_url = elicitation is not None and elicitation.url is not None
    # A capability that names no mode means forms.
    has_form = elicitation is not None and (elicitation.form is not None or not has_url)
    return Means(has_form, has_url, client_supports_apps(request))


class Conversation:
    """One `tools/call` from a client that can show a form, or open a URL."""

    def __init__(
        self,
        request: Request,
        params: types.CallToolRequestParams,
        arguments: Any,
        caller: Caller,
        means: Means,
        progress: Progress,
    ) -> None:
        self._request = request
        self._params = params
        self._arguments = arguments
        self._caller = caller
        self._toolset, self._context = caller
        self._means = means
        self._progress = progress
        self._asked_about: str | None = None
        self._left_staged: str | None = None
        """The run that the gate has put to this caller. It puts none that only others may approve."""

    async def run(self) -> Result | types.InputRequiredResult:
        try:
            if self._request.protocol_version not in MODERN_PROTOCOL_VERSIONS:
                result = await self._call(self._params.name, self._arguments, self._ask_and_wait)
                await self._invite_and_go_on(result)
                return result
            # An answer counts only with the state that was issued beside its question.
            if state := self._params.request_state:
                result = await self._resume(state)
                if result.staged and result.staged.key == self._asked_about and self._params.input_responses:
                    return result  # The form was dismissed, and showing it again at once would never end.
            else:
                result = await self._call(self._params.name, self._arguments, self._leave_staged)
            return await self._require_input(result) or result
        except anyio.get_cancelled_exc_class():
            # Else the call would stay approved, or confirmable, after its client gave up on it.
            # A plan that has begun stays approved, so that it can be resumed.
            if self._asked_about and not self._progress.has_begun:
                with anyio.CancelScope(shield=True):
                    await self._call("cancel_call", {"idempotency_key": self._asked_about}, None)
            raise

    async def _call(self, name: str, arguments: Any, approve: Approve | None) -> Result:
        return await self._toolset.call(
            name,
            arguments,
            context=self._context,
            approve=approve if self._means.form else None,
            channel=_CHANNEL,
            may_be_filled=True,
            on_progress=self._progress.note,
        )

    async def _leave_staged(self, staged: Staged) -> None:
        if await self._takes_form(staged):
            self._left_staged = staged.key

    async def _takes_form(self, staged: Staged) -> bool:
        """A question that a form would cut goes to the App or the page, if the person will be shown one of those."""
        if staged.is_whole:
            return True
        has_link = not all(need.takes_models_word for need in staged.needs)
        return not (self._means.app or (has_link and await self._toolset.reviews.locate_page()))

    async def _ask_and_wait(self, staged: Staged) -> Decision | None:
        if not await self._takes_form(staged):
            return None
        self._asked_about = staged.key
        try:
            answer = await self._request.session.elicit_form(*_form(staged), self._request.request_id)
        except (MCPError, ValidationError) as error:
            logger.warning("%s: the client could not ask for approval: %s", staged.tool, type(error).__name__)
            return None
        return _read_answer(staged, answer)

    def _find_page_to_open(self, result: Result) -> str | None:
        """The link for a run that no form has put to the caller's person."""
        if self._params.name == "confirm_call":
            return None  # A model may ask again and again how things stand, and must not open a tab each time.
        staged, url = result.staged, (result.confirmation or {}).get("review_url")
        if not (staged and url and self._means.url) or self._means.app or staged.key == self._asked_about:
            return None
        return None if all(need.by for need in staged.needs) else str(url)

    async def _invite_and_go_on(self, result: Result) -> None:
        """The answer only says whether the page was opened, so the run waits whatever it is."""
        if not (result.staged and (url := self._find_page_to_open(result))):
            return
        try:
            await self._request.session.elicit_url(_invite(result.staged), url, new_id("e"), self._request.request_id)
        except (MCPError, ValidationError) as error:
            logger.warning("%s: the client could not open the page: %s", result.staged.tool, type(error).__name__)

    async def _require_input(self, result: Result) -> types.InputRequiredResult | None:
        staged = result.staged
        if staged and staged.key == self._left_staged:
            message, schema = _form(staged)
            form = types.ElicitRequestFormParams(message=message, requested_schema=schema)
            return await self._pose(staged, _QUESTION, form)
        if staged and (url := self._find_page_to_open(result)):
            return await self._pose(staged, _INVITATION, types.ElicitRequestURLParams(message=_invite(staged), url=url))
        return None

    async def _pose(
        self, staged: Staged, name: str, params: types.ElicitRequestParams
    ) -> types.InputRequiredResult | None:
        # The state is an unguessable reference to the store, so replicas need no shared secret to trust it.
        state, seconds = new_id("q", 26), self._toolset.settings.longest_staging
        try:
            await self._toolset.store.handles.put(state, self._seal(), staged.key.encode(), seconds)
        except StoreError as error:
            logger.error("%s: %s", staged.tool, error)
            return None
        return types.InputRequiredResult(input_requests={name: types.ElicitRequest(params=params)}, request_state=state)

    async def _resume(self, state: str) -> Result:
        try:
            key = await self._toolset.store.handles.get(state, self._seal()) if state.isprintable() else None
        except StoreError as error:
            logger.error("%s: %s", self._params.name, error)
            raise MCPError(types.INTERNAL_ERROR, "The store is not available, so nothing was sent.") from None
        if key is None:
            raise MCPError(types.INVALID_PARAMS, "Invalid or expired requestState. Make the call again without it.")
        answer = (self._params.input_responses or {}).get(_QUESTION)

        async def approve(staged: Staged) -> Decision | None:
            await self._leave_staged(staged)
            # A script may go on to another plan, which needs a form of its own.
            is_answered = answer is not None and staged.key == self._asked_about == self._left_staged
            return _read_answer(staged, answer) if is_answered else None

        # The ledger takes one decision for a key, so a replayed state only fetches the first outcome.
        self._asked_about = key.decode()
        return await self._call("confirm_call", {"idempotency_key": self._asked_about}, approve)

    def _seal(self) -> str:
        """What a state is bound to: the caller and the exact request."""
        return self._caller.digest(_STATE_VERSION, self._params.name, self._params.arguments or {})


def _invite(staged: Staged) -> str:
    return f"{printable(staged.summary)} (level {staged.level})\nLook it over and decide on the review page."


def _form(staged: Staged) -> tuple[str, dict[str, Any]]:
    """The field is required and has no default, because some clients accept an empty form unasked."""
    if staged.level < IRREVERSIBLE:
        message, name, field = str(staged), "approve", {"type": "boolean", "title": "Approve this call"}
    else:
        instruction = f"To approve, type {staged.key_detail}"
        message, name = f"{staged}\n{instruction}", "key_detail"
        field = {"type": "string", "title": instruction}
    fields = {name: field}
    if len(staged.steps) > 1:
        fields["leave_out"] = {"type": "string", "title": "Steps to leave out, such as 3, 7-9"}
    fields["reason"] = {"type": "string", "title": "A reason, for the agent"}
    return message, {"type": "object", "properties": fields, "required": [name]}


def _read_answer(staged: Staged, answer: object) -> Decision | None:
    """None when the form was only dismissed, which a client may do without any person."""
    if isinstance(answer, types.ElicitResult) and answer.action == "cancel":
        return None
    if not (isinstance(answer, types.ElicitResult) and answer.action == "accept" and answer.content):
        return Decision(False)
    content = answer.content
    is_approved = content.get("approve") is True
    if staged.level == IRREVERSIBLE:
        is_approved = str(content.get("key_detail", "")).strip() == staged.key_detail
    try:
        left_out = read_step_numbers(str(content.get("leave_out") or ""), len(staged.steps)) if is_approved else set()
    except ValueError:
        return None  # They meant to leave something out, so the whole plan must not go.
    return Decision(is_approved, left_out, str(content.get("reason") or ""))
