"""Asking a person through the client's elicitation form. The gate decides when to ask, and what an answer allows."""

import logging
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from toolcut.adapters.mcp.callers import Caller, Request
from toolcut.adapters.mcp.progress import Progress
from toolcut.common import jsontext
from toolcut.model.decisions import Decision
from toolcut.model.plan import read_step_numbers
from toolcut.model.result import Result
from toolcut.model.staged import Approve, Staged
from toolcut.model.tool import IRREVERSIBLE
from toolcut.store import StoreError
from toolcut.store.runs import new_id
from toolcut.wire.auth.callers import REQUEST_HEADERS

logger = logging.getLogger("toolcut")

_CHANNEL = "MCP elicitation"
_QUESTION = "approval"
_STATE_VERSION = 1


def can_be_asked(request: Request) -> bool:
    capabilities = request.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    # A capability that names no mode means forms.
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


class Conversation:
    """One `tools/call` from a client that can show a form."""

    def __init__(
        self, request: Request, params: types.CallToolRequestParams, arguments: Any, caller: Caller, progress: Progress
    ) -> None:
        self._request = request
        self._params = params
        self._arguments = arguments
        self._toolset, self._context = caller
        self._progress = progress
        self._asked_about: str | None = None
        self._left_staged: str | None = None
        """The run that the gate has put to this caller. It puts none that only others may approve."""

    async def run(self) -> Result | types.InputRequiredResult:
        try:
            if self._request.protocol_version not in MODERN_PROTOCOL_VERSIONS:
                return await self._call(self._params.name, self._arguments, self._ask_and_wait)
            # An answer counts only with the state that was issued beside its question.
            if state := self._params.request_state:
                result = await self._resume(state)
                if result.staged and result.staged.key == self._asked_about and self._params.input_responses:
                    return result  # The form was dismissed, and showing it again at once would never end.
            else:
                result = await self._call(self._params.name, self._arguments, self._leave_staged)
            is_ours_to_ask = result.staged is not None and result.staged.key == self._left_staged
            return (await self._question(result.staged) if result.staged and is_ours_to_ask else None) or result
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
            approve=approve,
            channel=_CHANNEL,
            may_be_filled=True,
            on_progress=self._progress.note,
        )

    async def _leave_staged(self, staged: Staged) -> None:
        self._left_staged = staged.key

    async def _ask_and_wait(self, staged: Staged) -> Decision | None:
        self._asked_about = staged.key
        try:
            answer = await self._request.session.elicit_form(*_form(staged), self._request.request_id)
        except (MCPError, ValidationError) as error:
            logger.warning("%s: the client could not ask for approval: %s", staged.tool, type(error).__name__)
            return None
        return _read_answer(staged, answer)

    async def _question(self, staged: Staged) -> types.InputRequiredResult | None:
        # The state is an unguessable reference to the store, so replicas need no shared secret to trust it.
        state, seconds = new_id("q", 26), self._toolset.settings.longest_staging
        try:
            await self._toolset.store.handles.put(state, self._seal(), staged.key.encode(), seconds)
        except StoreError as error:
            logger.error("%s: %s", staged.tool, error)
            return None
        message, schema = _form(staged)
        question = types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=schema))
        return types.InputRequiredResult(input_requests={_QUESTION: question}, request_state=state)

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
            self._left_staged = staged.key
            # A script may go on to another plan, which needs a form of its own.
            return None if answer is None or staged.key != self._asked_about else _read_answer(staged, answer)

        # The ledger takes one decision for a key, so a replayed state only fetches the first outcome.
        self._asked_about = key.decode()
        return await self._call("confirm_call", {"idempotency_key": self._asked_about}, approve)

    def _seal(self) -> str:
        """What a state is bound to: the caller and the exact request."""
        identity = {key: str(value) for key, value in self._context.items() if key != REQUEST_HEADERS}
        return jsontext.digest(
            _STATE_VERSION, self._toolset.scope, identity, self._params.name, self._params.arguments or {}
        )


def _form(staged: Staged) -> tuple[str, dict[str, Any]]:
    """The field is required and has no default, because some clients accept an empty form unasked."""
    if staged.level < IRREVERSIBLE:
        message, name, field = str(staged), "approve", {"type": "boolean", "title": "Approve this call"}
    else:
        instruction = f"To approve, type {staged.key_detail}"
        message, name = f"{staged}\nThis cannot be undone. {instruction}", "key_detail"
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
