"""The round trip: valid arguments for each tool, sent to a mock or to the real server."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from typing import Any

from msgspec.structs import replace

from toolcut.authoring.mock import mocked
from toolcut.authoring.roundtrip.outcome import RoundTrip, ToolOutcome
from toolcut.authoring.roundtrip.runner import Plan, Runner, units
from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.model.message import Request
from toolcut.model.operation import Operation
from toolcut.model.tool import IRREVERSIBLE, READ, Tool
from toolcut.toolset import Toolset, list_options, load_apis


def round_trip(
    source: Any,
    *,
    live: bool = False,
    writes: bool = False,
    only: Sequence[str] = (),
    seed: int = 0,
    values: Mapping[str, Any] | None = None,
    context: Mapping[str, Any] | None = None,
    on_progress: Callable[[int, int], object] | None = None,
    on_request: Callable[[Operation, Request], object] | None = None,
    **settings: Any,
) -> RoundTrip:
    """Test the tools whose names fit a glob in `only`, or all. `settings` are those of `load`.

    A mock answers, unless `live` or `base_url` is given. A live server is sent only reads, unless `writes` is true,
    which stands for a person's approval of each. `values` are used for the arguments of those names.
    `on_request` sees each request as it left, credentials included.
    """
    live = live or bool(settings.get("base_url"))
    plan = Plan(live, writes, seed, values or {}, context or {}, on_request)
    settings["limits"] = {"cancel_window": 0, **({} if live else {"rate": None}), **settings.get("limits", {})}
    settings["preview"] = False  # Each tool's own request is under test, and nobody reads its prompt.
    with _open_toolset(source, plan, settings) as toolset:
        return RoundTrip(live, toolset.run_sync(_run(toolset, _chosen(toolset, only), plan, on_progress)))


def _open_toolset(source: Any, plan: Plan, settings: dict[str, Any]) -> AbstractContextManager[Toolset]:
    if not plan.live:
        return mocked(source, seed=plan.seed, observer=plan.observe, **settings)
    approve = settings.pop("approve", None)
    options = [replace(each, observer=plan.observe) for each in list_options(source, **settings)]
    return load_apis(options, approve)


def _chosen(toolset: Toolset, only: Sequence[str]) -> list[Tool]:
    tools = toolset.tools
    for pattern in only:
        if not any(fnmatchcase(tool.name, pattern) for tool in tools):
            raise ToolcutError(f"no tool is named '{pattern}'.{did_you_mean(pattern, (tool.name for tool in tools))}")
    kept = [tool for tool in tools if not only or any(fnmatchcase(tool.name, pattern) for pattern in only)]
    return [unit for tool in kept for unit in units(tool)]


async def _run(
    toolset: Toolset, tools: list[Tool], plan: Plan, on_progress: Callable[[int, int], object] | None
) -> list[ToolOutcome]:
    known = {name for tool in tools for name in tool.bindings.arguments} if plan.values else set()
    for name in plan.values.keys() - known:
        raise ToolcutError(f"no tool has an argument '{name}'.{did_you_mean(name, known)}")
    outcomes: dict[Tool, ToolOutcome] = {}
    for loaded in toolset.apis:
        own = [tool for tool in tools if toolset.api_of(tool) is loaded]
        has_server = loaded.settings.base_url or any(each.server for each in loaded.api.operations)
        if plan.live and not has_server:
            raise ToolcutError("the description names no server to test against; set base_url (--base-url)")
        runner = Runner(toolset, loaded, own, plan)
        for tool in sorted(own, key=_turn):
            outcomes[tool] = await runner.test(tool)
            if on_progress:
                on_progress(len(outcomes), len(tools))
    return [outcomes[tool] for tool in tools]


def _turn(tool: Tool) -> tuple[int, ...]:
    """Parents come before their children and creating before reading, so that ids are known. Deleting goes last."""
    path, method = (tool.operation.path, tool.operation.method) if tool.operation else ("", "")
    needs = path.count("{") if method.isupper() else sum(each.required for each in tool.bindings.arguments.values())
    if tool.level == IRREVERSIBLE or method == "DELETE":
        return 1, -needs, -path.count("/")
    return 0, needs, tool.level == READ, method != "POST", path.count("/")
