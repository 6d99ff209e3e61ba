"""Python functions as tools."""

import asyncio
import inspect
import typing
from collections.abc import Callable, Sequence
from typing import Any

import pydantic
import pydantic_core

from toolcut.catalog import Catalog
from toolcut.catalog.arguments import own_bindings
from toolcut.catalog.builder import name_route, trust_addresses
from toolcut.catalog.highest_level import takes_address
from toolcut.catalog.replies.plan import complete_reply_plan
from toolcut.common import jsontext
from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.result import CallError
from toolcut.model.settings import ToolSettings
from toolcut.model.tool import (
    CHANGE,
    IRREVERSIBLE,
    READ,
    SENSITIVE,
    Argument,
    Bindings,
    Invocation,
    Rating,
    RunFunction,
    Tool,
)
from toolcut.schema.resolve import allows_null, resolve
from toolcut.schema.simplify import description_of
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas
from toolcut.toolset.api import LoadedApi
from toolcut.toolset.client import Client
from toolcut.toolset.members import find_members


def add_function(
    function: Callable[..., Any], name: str | None, level: int | None, operations: Sequence[str], apis: list[LoadedApi]
) -> LoadedApi:
    """Add the function to the API that it belongs to, and give that. Raises ToolcutError and AwaitsApi."""
    name = name or function.__name__
    try:
        home, members = find_members(operations, apis)
    except ToolcutError as error:
        raise ToolcutError(f"{name}: {error}") from None
    tool = _build_tool(function, home.catalog, name, level, members)
    catalogs = {each.catalog.prefix: each.catalog for each in apis}
    if all(catalogs[member.api].permits(member) for member in members.values() if member.api != tool.api):
        try:
            home.catalog.add(tool)
        except SettingError as error:
            raise ToolcutError(f"{name}: {error}") from None
    return home


def _build_tool(
    function: Callable[..., Any], catalog: Catalog, name: str, level: int | None, members: dict[str, Tool]
) -> Tool:
    name = catalog.prefix + name
    if level == READ:
        members = {key: trust_addresses(member) for key, member in members.items()}
    level, reason = _choose_level(name, level, members)
    may_fetch = any(map(takes_address, members.values()))
    signature = _Signature(function, members)
    settings = ToolSettings(description=inspect.getdoc(function))
    return Tool(
        name=name,
        rate=lambda: Rating(level, reason, may_fetch=may_fetch),
        operations=tuple(name_route(member, catalog.prefix) for member in members.values()),
        api=catalog.prefix,
        settings=settings,
        action=RunFunction(signature.run, members),
        bind=lambda _: complete_reply_plan(signature.bindings(catalog), settings, catalog, ()),
        define=catalog.builder.define,
        find_highest_level=lambda _: max(level, SENSITIVE) if may_fetch else level,
    )


def _choose_level(name: str, stated: int | None, members: dict[str, Tool]) -> tuple[int, str]:
    floor = max((member.level for member in members.values()), default=READ)
    if stated is None:
        return (floor, "its highest operation's") if members else (CHANGE, "nobody has reviewed it")
    if not floor <= stated <= IRREVERSIBLE:
        raise ToolcutError(f"{name}: the level must be from {floor}, its highest operation's, to {IRREVERSIBLE}")
    return stated, "set in Python"


class _Signature:
    """A function's parameters as a Pydantic model. One that is typed as Client is supplied, and not shown."""

    def __init__(self, function: Callable[..., Any], operations: dict[str, Tool]) -> None:
        self._function = function
        self._operations = operations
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
        return own_bindings(arguments, definitions)

    async def run(self, arguments: dict[str, Any], invocation: Invocation) -> Any:
        try:
            parsed = self._model.model_validate(arguments)
        except pydantic.ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
            raise CallError("INVALID_ARGUMENT", " ".join(faults)) from None
        given = {self._names[0]: parsed} if self._takes_model else {name: getattr(parsed, name) for name in self._names}
        given |= dict.fromkeys(self._clients, Client(invocation, self._operations))
        # A plain function may block, so it gets a thread.
        is_async = inspect.iscoroutinefunction(self._function)
        work = self._function(**given) if is_async else asyncio.to_thread(self._function, **given)
        return jsontext.decode(pydantic_core.to_json(await work))
