"""Python functions as tools."""

import asyncio
import inspect
import typing
from collections.abc import Callable, Sequence
from typing import Any

import pydantic
import pydantic_core

from toolcut.catalog import Catalog
from toolcut.catalog.arguments import handler_bindings
from toolcut.catalog.replies.plan import complete_reply_plan
from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.result import CallError, Result
from toolcut.model.settings import ToolSettings
from toolcut.model.tool import CHANGE, IRREVERSIBLE, READ, Argument, Bindings, Tool
from toolcut.runtime.call import Call
from toolcut.schema.resolve import allows_null, resolve
from toolcut.schema.simplify import description_of
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas
from toolcut.toolset.client import Client


def function_tool(
    function: Callable[..., Any], catalog: Catalog, name: str | None, level: int | None, operations: Sequence[str]
) -> Tool:
    name = catalog.prefix + (name or function.__name__)
    members = {each: catalog.builder.step_tool(each, each, ()) for each in operations}
    floor = max((member.level for member in members.values()), default=READ)
    if level is not None and not floor <= level <= IRREVERSIBLE:
        raise ToolcutError(f"{name}: the level must be from {floor}, its highest operation's, to {IRREVERSIBLE}")
    signature = _Signature(function)
    chosen = ToolSettings(description=inspect.getdoc(function))
    return Tool(
        name=name,
        level=level or (floor if members else CHANGE),
        level_reason="set in Python" if level else "its highest operation's" if members else "nobody has reviewed it",
        operations=tuple(member.operations[0] for member in members.values()),
        api=catalog.prefix,
        settings=chosen,
        members=members,
        handler=signature.run,
        bind=lambda: complete_reply_plan(signature.bindings(catalog), chosen, catalog, ()),
        define=catalog.builder.define,
    )


class _Signature:
    """A function's parameters as a Pydantic model. One that is typed as Client is supplied, and not shown."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        for name, parameter in parameters.items():
            if name not in hints or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise ToolcutError(f"{function.__name__}: the parameter '{name}' needs a name and a type of its own")
        self._clients = [name for name in parameters if hints[name] is Client]
        self._names = [name for name in parameters if name not in self._clients]
        only = hints[self._names[0]] if len(self._names) == 1 else None
        self._takes_model = isinstance(only, type) and issubclass(only, pydantic.BaseModel)
        fields: dict[str, Any] = {
            name: (
                hints[name],
                ... if parameters[name].default is inspect.Parameter.empty else parameters[name].default,
            )
            for name in self._names
        }
        self._model: type[pydantic.BaseModel] = (
            hints[self._names[0]] if self._takes_model else pydantic.create_model(function.__name__, **fields)
        )

    def bindings(self, catalog: Catalog) -> Bindings:
        raw = self._model.model_json_schema()
        definitions = Schemas(References(raw, "", catalog.settings), lambda _: None, siblings_count=True)
        schema = resolve(definitions.convert(raw, ""), definitions)
        arguments = [
            Argument(
                name,
                ("body", name),
                child,
                description_of(child, definitions),
                name in schema.get("required", ()),
                allows_null(child, definitions),
            )
            for name, child in schema.get("properties", {}).items()
        ]
        return handler_bindings(arguments, definitions)

    async def run(self, call: Call) -> Result:
        try:
            parsed = self._model.model_validate(call.values["body"])
        except pydantic.ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
            raise CallError("INVALID_ARGUMENT", " ".join(faults)) from None
        given = {self._names[0]: parsed} if self._takes_model else {name: getattr(parsed, name) for name in self._names}
        given |= dict.fromkeys(self._clients, Client(call))
        # A plain function may block, so it gets a thread.
        is_async = inspect.iscoroutinefunction(self._function)
        work = self._function(**given) if is_async else asyncio.to_thread(self._function, **given)
        try:
            async with asyncio.timeout_at(call.deadline + 1):  # A step's own timeout says more, so it goes first.
                data = await work
        except TimeoutError:
            raise CallError(
                "TIMEOUT" if call.tool.level == READ else "OUTCOME_UNKNOWN", "The tool ran out of time."
            ) from None
        return await call.present(call.keys.redactor.value(jsontext.decode(pydantic_core.to_json(data))))
