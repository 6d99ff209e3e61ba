"""Which tools a model is shown, toolcut's own among them."""

from collections.abc import Sequence

from toolcut.model.tool import READ, RUN_SCRIPT, UNDO_CALL, Tool
from toolcut.runtime.jobs.detect import announces_jobs
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.builtins.results import result_tools
from toolcut.toolset.builtins.scripts import script_tool
from toolcut.toolset.builtins.search import add_overview, search_tools
from toolcut.toolset.builtins.staged import staged_tools
from toolcut.toolset.builtins.undo import undo_tool
from toolcut.toolset.view import View

MOST_LISTED = 30


def open_view(apis: ApiSet, scope: str | None) -> View:
    """A view with its built-in tools."""
    view = View(apis, scope)
    own = *search_tools(view), *staged_tools(view), *result_tools(view), script_tool(view), undo_tool(view)
    view.built_ins = {tool.name: tool for tool in own}
    return view


def list_tools(view: View) -> list[Tool]:
    """The selected tools, or search in place of too many, and the built-ins that they need."""
    selected, settings = view.selected(), view.apis.settings
    if settings.listing == "all" or (settings.listing == "auto" and len(selected) <= MOST_LISTED):
        tools = view.defined()
        return with_built_ins(view, [*tools, view.built_ins[RUN_SCRIPT]] if tools and settings.has_scripts else tools)
    only_scripts, writes = settings.listing == "script" and settings.has_scripts, _any_writes(selected)
    may_wait = writes or _scripts_join_apis(view)
    wanted = {
        "describe_tool": True,
        RUN_SCRIPT: settings.has_scripts,
        "call_read_tool": not only_scripts,
        "call_write_tool": writes and not only_scripts,
        "confirm_call": may_wait,
        "cancel_call": may_wait,
        UNDO_CALL: writes and _can_undo(view),
        "read_result": not only_scripts,
    }
    search = add_overview(view.built_ins["search_tools"], selected)
    return [search, *(view.built_ins[name] for name, is_wanted in wanted.items() if is_wanted)]


def with_built_ins(view: View, tools: Sequence[Tool]) -> list[Tool]:
    """`tools`, and after them the built-ins that they need."""
    names = []
    if any(tool.definition.summarized for tool in tools):
        names.append("describe_tool")
    writes = _any_writes([tool for tool in tools if not tool.is_built_in])
    joins_apis = any(tool.joins_apis or (tool.name == RUN_SCRIPT and _scripts_join_apis(view)) for tool in tools)
    if writes or joins_apis:
        names += ["confirm_call", "cancel_call"]
    if writes and _can_undo(view):
        names.append(UNDO_CALL)
    if tools:
        names.append("read_result")
    if any(map(announces_jobs, tools)):
        names.append("check_job")
    return [*tools, *(view.built_ins[name] for name in names)]


def _can_undo(view: View) -> bool:
    return any(each.loaded.settings.limits.undo_for for each in view.apis.wired)


def _scripts_join_apis(view: View) -> bool:
    """Whether a script that only reads may need a person, for what it sends from one API to another."""
    apis = view.apis
    return len(apis.wired) > 1 and (apis.settings.has_scripts or any(each.catalog.scripts for each in apis.wired))


def _any_writes(tools: Sequence[Tool]) -> bool:
    # Level 2 counts too: a call whose outcome is unknown is staged when it is repeated.
    return any(tool.level != READ for tool in tools) or any(tool.highest_level != READ for tool in tools[:MOST_LISTED])
