"""Operations and settings as Tools."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from toolcut.catalog.arguments import bind_operation
from toolcut.catalog.builder import Builder
from toolcut.catalog.curation import take
from toolcut.catalog.replies.related import RelatedTools, check_failure
from toolcut.catalog.selected import Selected
from toolcut.catalog.selection import glob, is_retired
from toolcut.common.errors import BrokenOperation, KeyPath, SettingError, did_you_mean
from toolcut.model.operation import Api, Operation
from toolcut.model.problem import Problem
from toolcut.model.reply_plan import ReplyPlan
from toolcut.model.settings import Settings
from toolcut.model.settings.tools import UndoSettings
from toolcut.model.tool import BUILT_IN_NAMES, READ, SavedScript, Tool
from toolcut.schema.portable import PORTABLE_KEY
from toolcut.schema.validate import UnionSize


class Catalog(Selected):
    """The tools that the settings select from one API. Raises SettingError for a setting that fits nothing."""

    def __init__(
        self,
        api: Api,
        settings: Settings,
        scripts: Mapping[str, SavedScript] | None = None,
        others: Sequence["Catalog"] = (),
    ) -> None:
        """`scripts` has the file of each entry with a `script`, and `others` are the further APIs that those call."""
        super().__init__(api, settings)
        self.scripts = scripts or {}
        self.others = others
        self.related = RelatedTools(self)
        self.builder: Builder = Builder(self, self.related, self.scripts, [each.builder.callees for each in others])
        self._barred = self._barred_routes()
        self.added: list[Tool] = []
        self._sized: set[str] = set()
        configured = self._configured_tools()
        self.selected.update((tool.name, tool) for tool in configured if self.permits(tool))
        self.selected.update((tool.name, tool) for tool in self._included_tools(configured) if self.permits(tool))
        self._check_references(configured)

    def with_settings(self, settings: Settings) -> "Catalog":
        """The same API and saved scripts under other settings. Raises SettingError."""
        return Catalog(self.api, settings, self.scripts, self.others)

    def defined(self, tools: list[Tool]) -> list[Tool]:
        """Those of `tools` whose definition can be built. One bad operation must not take down a whole list."""
        usable = list(filter(self.is_usable, tools))
        # One stage for all the tools, and then the next, keeps its code in the processor's cache.
        for stage in ("level", "bindings", "definition"):
            for tool in usable:
                try:
                    getattr(tool, stage)
                except Exception as error:
                    self.give_up(tool, error)
            usable = [tool for tool in usable if tool.name not in self._broken]
        return usable

    def check_schema_sizes(self, tools: list[Tool]) -> None:
        """Report the tools whose arguments cannot be validated in full."""
        sizes: dict[int, UnionSize] = {}
        for tool in tools:
            if tool.name in self._sized or tool.operation is None:
                continue
            self._sized.add(tool.name)
            definitions = tool.bindings.definitions
            if sizes.setdefault(id(definitions), UnionSize(definitions)).holds_too_large(tool.bindings.values_schema):
                message = (
                    f"{tool.name} has a union that is too large to check in full, so the API may get invalid values"
                )
                self.problems.append(Problem("schema-too-large", tool.operation.place, message))

    def add(self, tool: Tool) -> None:
        """Select a tool that was written in Python."""
        self._check_name(tool.name, self.selected, ())
        self.added.append(tool)
        if self.permits(tool):
            self.selected[tool.name] = tool
            self._scopes = {scope: self._scope_names(scope) for scope in self.settings.scopes}

    def permits(self, tool: Tool) -> bool:
        """Whether `exclude`, `left_out`, `tags` and read-only mode allow this tool and all that it calls."""
        if self._barred.intersection(tool.operations):
            return False
        for other in self.others:
            if not all(other.permits(each) for each in tool.senders if each.api == other.prefix):
                return False
        if not self.settings.is_read_only:
            return True
        if tool.operation is None:
            return tool.level == READ and all(map(self.permits, tool.members.values()))
        # Inference may take a POST for a read, which is not enough here.
        is_stated = tool.rating.is_stated or tool.operation in self.builder.stated_levels
        return tool.level == READ and bool(tool.operation.read_only or is_stated)

    def _barred_routes(self) -> set[str]:
        barred = self.operations.excluded(self.settings.exclude) if self.settings.exclude else set()
        barred.update(self._left_out(pattern for pattern in self.settings.left_out if "*" not in pattern))
        if self.settings.tags:
            barred.update(set(self.api.operations) - self.operations.tagged(self.settings.tags, ("tags",)))
        return {operation.route for operation in barred}

    def _left_out(self, patterns: Iterable[str]) -> set[Operation]:
        return {each for pattern in patterns for each in self.operations.matching(pattern, ("left_out", pattern))}

    def _configured_tools(self) -> list[Tool]:
        entries = self.settings.tools or {}
        grouped = {target for chosen in entries.values() for target in chosen.actions.values()}
        tools: dict[str, Tool] = {}
        for key, chosen in entries.items():
            if key in grouped and not chosen.actions:
                continue  # It is offered as its group's action only.
            try:
                for tool in self.builder.configured(key, chosen):
                    self._check_name(tool.name, tools, ("tools", key))
                    tools[tool.name] = tool
            except BrokenOperation as error:
                raise SettingError(("tools", key), f"its operation is broken in the description: {error}") from None
        return list(tools.values())

    def _included_tools(self, configured: list[Tool]) -> Iterator[Tool]:
        include = self.settings.include
        # A glob there means "everything else", so it bars no tool that is named under `tools`.
        left_out = self._left_out(self.settings.left_out)
        if include is None and self.settings.tools is not None:
            return
        wanted = self.operations.included(include) if include else set(self.api.operations)
        named = self.operations.by_globs(include, "include") if include else set()
        covered = {route for tool in configured if not tool.has_steps for route in tool.operations}
        taken = {tool.name.removeprefix(self.prefix) for tool in configured}
        names = self.default_names
        retired: list[Operation] = []
        for operation in self.api.operations:
            if operation not in wanted or operation in left_out or operation.route in covered:
                continue
            if is_retired(operation) and operation not in named:
                retired.append(operation)
            elif (key := names[operation.route].removeprefix(self.prefix)) in taken:
                raise SettingError(("tools", key), f"the included {operation.route} has this name too; choose another")
            else:
                yield self.builder.operation_tool(names[operation.route], operation)
        if retired:
            message = f"{len(retired)} deprecated or internal operations are left out; name one to keep it"
            self.problems.append(Problem("left-out", retired[0].place.partition("#")[0], message, "info"))

    def _check_name(self, name: str, others: dict[str, Tool], path: KeyPath) -> None:
        if name in BUILT_IN_NAMES or name in others:
            raise SettingError(path, f"the name '{name}' is taken")
        if not PORTABLE_KEY.fullmatch(name):
            raise SettingError(path, f"'{name}' must be at most 64 letters, digits and underscores")
        if len(name) > self.settings.max_name_length:
            raise SettingError(path, f"'{name}' is longer than max_name_length, {self.settings.max_name_length}")

    def _check_references(self, configured: list[Tool]) -> None:
        for tool in configured:
            path = ("tools", tool.name.removeprefix(self.prefix))
            try:
                _ = tool.bindings, [member.bindings for member in tool.members.values()]
            except (BrokenOperation, RecursionError) as error:
                raise SettingError(path, f"its operation is broken in the description: {error}") from None
            self._check_guidance(tool, path, [each.name for each in configured])
        for key, entry in (self.settings.tools or {}).items():
            if isinstance(entry.undo, UndoSettings):
                self._declare_inverse(entry.undo, ("tools", key, "undo"))
        check_failure(self.settings.results.failure, ("results", "failure"))
        for term, name in self.settings.terms.items():
            if not PORTABLE_KEY.fullmatch(name):
                raise SettingError(("terms", term), "must be letters, digits and underscores")
        for name, chosen in self.settings.arguments.items():
            self._check_shared_argument(name, chosen.source or name)
        self._scopes = {scope: self._scope_names(scope, configured) for scope in self.settings.scopes}

    def _declare_inverse(self, undo: UndoSettings, path: KeyPath) -> None:
        """Like a composite's step, its operation need not be selected."""
        from toolcut.catalog.steps import check_inverse

        route = self.operations.named(undo.operation, (*path, "operation")).route
        tool = self.builder.step_tool(self.default_names[route], undo.operation, (*path, "operation"))
        if route in self._barred or tool.level == READ:
            raise SettingError((*path, "operation"), f"{route} {'only reads' if tool.level == READ else 'is excluded'}")
        check_inverse(undo, tool, path)
        self.related.declared_inverses[undo.operation] = tool

    def _check_guidance(self, tool: Tool, path: KeyPath, configured: list[str]) -> None:
        chosen, known = tool.settings, [*configured, *self.selected]
        alternatives = chosen.not_for if isinstance(chosen.not_for, dict) else {}
        for other in alternatives:
            if self.prefix + other not in known:
                raise SettingError((*path, "not_for", other), f"unknown tool '{other}'.{did_you_mean(other, known)}")
        for index, example in enumerate(chosen.examples):
            if unknown := next((name for name in example if name not in tool.bindings.arguments), None):
                hint = did_you_mean(unknown, tool.bindings.arguments)
                raise SettingError((*path, "examples", index), f"unknown argument '{unknown}'.{hint}")

    def _check_shared_argument(self, name: str, source: str) -> None:
        """A misspelt `arguments` entry would leave in the model's hands what the host meant to supply."""
        known = {"cursor", "limit", "include_details"}
        if source in known:
            return
        for operation in self.api.operations:
            try:
                arguments = dict(bind_operation(operation, ReplyPlan(), self.settings).arguments)
            except (BrokenOperation, RecursionError):
                continue
            if take(source, arguments, operation.definitions):
                return
            known.update(arguments)
        raise SettingError(
            ("arguments", name), f"no operation has the argument '{source}'.{did_you_mean(source, known)}"
        )

    def _scope_names(self, scope: str, configured: list[Tool] | None = None) -> set[str]:
        """A scope lists tool names, globs on them, and domains. Given `configured`, one that fits none is an error."""
        tools = [*self.selected.values(), *(configured or ())]
        names: set[str] = set()
        for index, entry in enumerate(self.settings.scopes[scope]):
            found = {t.name for t in tools if glob(self.prefix + entry)(t.name) or t.settings.domain == entry}
            if not found and configured is not None:
                hint = did_you_mean(entry, (tool.name for tool in tools))
                raise SettingError(("scopes", scope, index), f"'{entry}' is no tool or domain.{hint}")
            names |= found
        return names
