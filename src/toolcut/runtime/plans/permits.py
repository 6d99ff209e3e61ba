"""The steps by which a person lets reads go on, such as those that carry much of one API's data to another."""

from typing import Any

from msgspec.structs import replace

from toolcut.common.jsontext import dumps
from toolcut.common.printable import shorten
from toolcut.model.tool import SEND_BY_READS, SENSITIVE, Argument, Bindings, Definition, Rating, RunFunction, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.records import Answer
from toolcut.runtime.plans.subjects import find_subject
from toolcut.runtime.plans.views import view_call
from toolcut.runtime.plans.wanted import PlanEnds, Wanted

_LONGEST_SAMPLE = 600


async def ask_to_go_on(run: Pass, wanted: Wanted) -> bool:
    """Plan a step that sends nothing, and stands for the reads after it. True once it is approved."""

    async def go_on(*_: object) -> Answer:
        return Answer()

    answer = await run.write(replace(wanted, run_unplanned=go_on))
    return isinstance(answer, Answer) and not answer.error


def recall_permits(run: Pass) -> None:
    """Take up what a person has permitted in an earlier pass."""
    for key in [key for key in run.journal if key.startswith(f"{SEND_BY_READS} ")]:
        if (answer := run.recall(key)) and not answer.error:
            run.outflow.permitted.add(key.partition(" ")[2])


def list_apis(tool: Tool) -> set[str]:
    """Those that a call of it sends its arguments to, and has its data from."""
    return {each.api for each in tool.senders} or {tool.api}


async def meter_call(run: Pass, wanted: Wanted) -> None:
    """Count what a call sends before anyone is asked. Raises PlanEnds if that needs a person first."""
    call, outflow = wanted.call, run.outflow
    if call.tool.runs_script:
        return  # Its calls are counted one by one.
    apis = list_apis(call.tool)
    for api in sorted(apis):
        if api in outflow.permitted or outflow.sources <= {api}:
            continue
        home = next(each for each in (*call.tool.senders, call.tool) if each.api == api)
        most = run.apis.executor_of(home).limits.script_sent_bytes
        arguments = _list_unasked(run, wanted)
        if arguments and not outflow.admit(api, wanted.key, call.tool.name, arguments, most):
            await _get_permit(run, wanted, api, most)
    outflow.sources |= apis


def _list_unasked(run: Pass, wanted: Wanted) -> dict[str, Any]:
    """Of a write, that is what the read of its subject takes. The steps of one that has some come here in turn."""
    call = wanted.call
    if not call.writes:
        return call.arguments
    if call.tool.has_steps:
        return {}
    subject = find_subject(run.apis.executor_of(call.tool), call, wanted.holder)
    return subject.read.arguments if subject else {}


async def _get_permit(run: Pass, wanted: Wanted, api: str, most: int) -> None:
    name, sources = api.removesuffix("_"), sorted(each.removesuffix("_") for each in run.outflow.sources - {api})
    shown = view_call(wanted.call, 0, "unplanned")
    run.outflow.held_back = {
        "data_that_would_leave": (
            f"The script has read from {', '.join(sources)}, and its reads would now send {name} more than {most:,} "
            f"bytes. If you approve, they may send {name} any amount."
        ),
        "its_next_call": f"{shown.tool} {shorten(dumps(shown.arguments), _LONGEST_SAMPLE)}",
    }
    call = _build_permit(wanted.call, api)
    permit = Wanted(
        name=SEND_BY_READS, arguments=call.arguments, key=f"{SEND_BY_READS} {api}", site="", call=call, form=wanted.form
    )
    if not await ask_to_go_on(run, permit):
        raise PlanEnds
    run.outflow.held_back = None
    run.outflow.permitted.add(api)


def _build_permit(held: Call, api: str) -> Call:
    """A step that sends nothing itself, and is the same whichever call has reached the bound."""
    name = api.removesuffix("_")
    tool = Tool(
        name=SEND_BY_READS,
        rate=lambda: Rating(SENSITIVE, "data of one API would go to another"),
        operations=(f"any read of {name}",),
        api=api,
        action=RunFunction(_do_nothing, {}),
        bind=lambda _: Bindings({"to": Argument("to", ("body", "to"), {"type": "string"})}, {}),
        define=lambda _: Definition("", {}),
    )
    arguments = {"to": name}
    return replace(
        Call(tool, held.caller, held.credentials, held.owner), arguments=arguments, values={"body": arguments}
    )


async def _do_nothing(*_: object) -> None:
    pass
