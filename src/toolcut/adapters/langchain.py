"""A toolset as LangChain tools, and its levels as `interrupt_on` for HumanInTheLoopMiddleware."""

import threading
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, cast

from langchain.agents.middleware import InterruptOnConfig
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, ToolException
from langgraph.runtime import Runtime, get_runtime

from toolcut.adapters.framework import ContextSource, Link
from toolcut.adapters.images import as_base64, images_of
from toolcut.catalog.clear_fields import with_clear_fields
from toolcut.catalog.descriptions import describe_for_host
from toolcut.catalog.formats import plain_copy, strict_schema
from toolcut.common.jsontext import digest
from toolcut.model.result import Result
from toolcut.model.staged import Staged
from toolcut.schema.dialects import ALWAYS_STRICT
from toolcut.toolset import Toolset

_CHANNEL = "LangChain interrupt"
_EDITS = "hitl_edited_tool_calls"
"""The state key that the middleware writes once a person has decided on a batch."""
_MOST_REMEMBERED = 10_000
_NO_RUNTIME: Any = None
_Output = tuple[str, list[dict[str, str]] | None]


def tools(toolset: Toolset, *, context: ContextSource = None, strict: bool = False) -> list[BaseTool]:
    """The listed tools. Set `strict` if the model is bound with `strict=True`, which makes it fill every key.

    A tool cannot tell how it will be bound, so `clear_fields` is always offered: a model that is made to fill every key
    fills that one too, and its nulls then clear nothing.
    """
    link = Link(toolset, context, _CHANNEL)
    return [
        _Tool(
            link=link,
            name=tool.name,
            description=describe_for_host(tool, asks=toolset.approve is not None),
            args_schema=plain_copy(
                strict_schema(tool, ALWAYS_STRICT) if strict else with_clear_fields(tool, is_filled=False)
            ),
            metadata={"level": tool.level},
            handle_tool_error=True,
            response_format="content_and_artifact",
        )
        for tool in toolset.listed
    ]


def interrupt_on(toolset: Toolset, *, context: ContextSource = None) -> dict[str, bool | InterruptOnConfig]:
    """Pause for each valid call that needs a person. Give it the same `context` as `tools`."""
    link = Link(toolset, context, _CHANNEL)

    def question(call: ToolCall, run_context: Any) -> Staged | None:
        return toolset.run_sync(link.question(call["id"], call["name"], call["args"], link.context(run_context)))

    def describe(tool_call: ToolCall, state: Any, runtime: Runtime[Any]) -> str:
        _asked.remember(tool_call, state, runtime)
        return str(question(tool_call, runtime.context) or tool_call["name"])

    config = InterruptOnConfig(
        allowed_decisions=["approve", "edit", "reject", "respond"],
        description=describe,
        when=lambda request: question(request.tool_call, request.runtime.context) is not None,
    )
    return {tool.name: config.copy() for tool in toolset.listed if toolset.may_ask(tool)}


class _Tool(BaseTool):
    """Not a StructuredTool, which takes arguments named `config`, `run_manager` and `self` for its own."""

    link: Any

    @property
    def func(self) -> Callable[..., _Output]:
        """Where LangGraph looks for the parameters to inject."""
        return self._run

    def _run(self, /, toolcut_runtime: ToolRuntime = _NO_RUNTIME, **arguments: Any) -> _Output:
        return _output(self.link.toolset.run_sync(self._call(arguments, toolcut_runtime)))

    async def _arun(self, /, toolcut_runtime: ToolRuntime = _NO_RUNTIME, **arguments: Any) -> _Output:
        return _output(await self._call(arguments, toolcut_runtime))

    def _call(self, arguments: dict[str, Any], runtime: Any) -> Coroutine[Any, Any, Result]:
        link = cast(Link, self.link)
        if not isinstance(runtime, ToolRuntime):  # Invoked outside a graph.
            return link.call(self.name, arguments, link.context(None))
        approved_id = (runtime.tool_call_id or "") if _asked.was_approved(self.name, arguments, runtime) else None
        return link.call(self.name, arguments, link.context(runtime.context), approved_id=approved_id)


def _output(result: Result) -> _Output:
    if result.is_error:
        raise ToolException(result.text)
    # Some providers refuse an image in a tool's message, so it is the host's to pass on.
    images = [{"type": "image", "base64": as_base64(each), "mime_type": each.media_type} for each in images_of(result)]
    return result.text, images or None


class _Asked:
    """The calls that the middleware put to a person.

    It tells a tool nothing of the decision. But it describes a call just before it interrupts, and again when the run
    resumes; and an interrupt that has no answer ends the run. So a tool that is reached later in the run that described
    its call was decided on. The record never has to outlive that run, or leave its process.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: dict[Hashable, tuple[str, str | None]] = {}

    def remember(self, call: ToolCall, state: Any, runtime: Runtime[Any]) -> None:
        if turn := _last_turn(state):
            with self._lock:
                self._calls[runtime.control, turn[0].id, call["id"]] = (
                    digest(call["name"], call["args"]),
                    _task(runtime),
                )
                if len(self._calls) > _MOST_REMEMBERED:
                    del self._calls[next(iter(self._calls))]

    def was_approved(self, name: str, arguments: dict[str, Any], runtime: ToolRuntime) -> bool:
        if not self._calls or not (turn := _last_turn(runtime.state)):
            return False
        call_id = runtime.tool_call_id
        with self._lock:
            asked, task = self._calls.pop((get_runtime().control, turn[0].id, call_id), (None, None))
        # A rejection, or the person's own response, is already there as the call's answer.
        if asked is None or any(isinstance(each, ToolMessage) and each.tool_call_id == call_id for each in turn):
            return False
        if task != _task(runtime):  # Decided as a batch, in an earlier step.
            if _EDITS not in runtime.state:
                return False
            if edit := runtime.state[_EDITS].get(call_id):
                asked = digest(edit["name"], edit["args"])
        return asked == digest(name, arguments)


def _last_turn(state: Any) -> list[Any]:
    """The model's last message, and those after it."""
    messages = state.get("messages", []) if isinstance(state, dict) else []
    starts = (at for at in reversed(range(len(messages))) if isinstance(messages[at], AIMessage))
    return list(messages[next(starts, len(messages)) :])


def _task(runtime: Runtime[Any] | ToolRuntime) -> str | None:
    return runtime.execution_info.task_id if runtime.execution_info else None


_asked = _Asked()
