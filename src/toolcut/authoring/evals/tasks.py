"""The tasks file: what a user says, and the tools that a model should then call."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, get_args

from msgspec import Meta, field

from toolcut.authoring.mock.faults import Fault
from toolcut.common.errors import KeyPath, SettingError, ToolcutError, did_you_mean
from toolcut.model.result import Code, Status
from toolcut.model.settings import Settings
from toolcut.model.settings.base import Count, Section
from toolcut.sources.documents import parse, read_document
from toolcut.sources.sections import read_section
from toolcut.sources.settings_file import Origin
from toolcut.toolset import Toolset

TASKS_VERSION = 1


class _Checks(Section, frozen=True, kw_only=True):
    """`expect` lists tool names in order, where `a|b` is either and an empty list is no call at all."""

    expect: list[str] | None = None
    forbid: list[str] = field(default_factory=list)
    arguments: dict[str, Any] = field(default_factory=dict)
    status: str | None = None


class Turn(_Checks, frozen=True, kw_only=True):
    """One message of the user. `approve` is a person's decision, given first, on the calls that are staged."""

    user: str
    approve: bool | None = None
    writes: Annotated[int, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        if (self.arguments or self.status) and not self.expect:
            raise ValueError("`arguments` and `status` are about the last tool in `expect`, so name one")
        known = (*get_args(Status), *get_args(Code))
        statuses = alternatives(self.status) if self.status else []
        for status in statuses:
            if status not in known:
                raise ValueError(f"'{status}' is no status and no error code.{did_you_mean(status, known)}")

    @property
    def named_tools(self) -> set[str]:
        return {name for entry in (*(self.expect or ()), *self.forbid) for name in alternatives(entry)}


class Task(_Checks, frozen=True, kw_only=True):
    """A single choice, which has a `prompt` and its checks, or a conversation of `turns`."""

    id: str
    prompt: str | None = None
    turns: list[Turn] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    context: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if bool(self.prompt) == bool(self.turns):
            raise ValueError("give exactly one of prompt and turns")
        if self.turns and (self.expect is not None or self.forbid or self.arguments or self.status):
            raise ValueError("with `turns`, the checks go in each turn")
        if all(turn.expect is None and not turn.forbid and turn.writes is None for turn in self.conversation):
            raise ValueError("this task checks nothing; give `expect`, `forbid` or `writes`")

    @property
    def conversation(self) -> list[Turn]:
        checks: dict[str, Any] = {name: getattr(self, name) for name in _Checks.__struct_fields__}
        return self.turns or [Turn(user=self.prompt or "", **checks)]

    @property
    def expected_tools(self) -> list[str]:
        entries = [entry for turn in self.conversation for entry in turn.expect or ()]
        return sorted({name.partition(".")[0] for entry in entries for name in alternatives(entry)})


class _File(Section, frozen=True, kw_only=True):
    version: int = TASKS_VERSION
    system: str | None = None
    context: dict[str, Any] = field(default_factory=dict)
    min_accuracy: Annotated[float, Meta(ge=0, le=1)] | None = None
    max_steps: Count = 8
    tasks: list[Task]


class Tasks(_File, frozen=True, kw_only=True):
    """A tasks file, read."""

    origin: Origin = Origin()

    def check(self, toolset: Toolset) -> None:
        """Raises ToolcutError for a name that no tool or operation has, which would make a check unable to fail."""
        try:
            for index, task in enumerate(self.tasks):
                for number, turn in enumerate(task.conversation):
                    _check_turn(turn, toolset, ("tasks", index, "turns", number) if task.turns else ("tasks", index))
                for number, fault in enumerate(task.faults):
                    _check_fault(fault, toolset, ("tasks", index, "faults", number, "operation"))
        except SettingError as error:
            raise self.origin.located(error) from None


def alternatives(entry: str) -> list[str]:
    return [name.strip() for name in entry.split("|")]


def load_tasks(path: str | os.PathLike[str]) -> Tasks:
    """Raises ToolcutError, naming the line."""
    document = read_document(str(Path(path).resolve()), Settings())
    lines: dict[KeyPath, int] = {}
    origin = Origin(document.location, document.name, lines)
    raw = parse(document, lines)
    try:
        if not isinstance(raw, dict):
            raise SettingError((), "the file must hold a `tasks` list")
        if isinstance(version := raw.get("version"), int) and version > TASKS_VERSION:
            raise SettingError(("version",), f"format {version} needs a newer toolcut; this one reads {TASKS_VERSION}")
        read = read_section(raw, _File)
        if not read.tasks:
            raise SettingError(("tasks",), "there are no tasks")
        firsts: dict[str, int] = {}
        for index, task in enumerate(read.tasks):
            if firsts.setdefault(task.id, index) != index:
                raise SettingError(("tasks", index, "id"), f"the id '{task.id}' is used twice")
    except SettingError as error:
        raise origin.located(error) from None
    return Tasks(origin=origin, **{name: getattr(read, name) for name in _File.__struct_fields__})


def coverage(toolset: Toolset, tasks: Tasks) -> dict[str, int]:
    """For each selected tool, how many tasks expect it."""
    counts = Counter(name for task in tasks.tasks for name in task.expected_tools)
    return {tool.name: counts[tool.name] for tool in toolset.tools}


def _check_turn(turn: Turn, toolset: Toolset, path: KeyPath) -> None:
    for key, entries in (("expect", turn.expect or []), ("forbid", turn.forbid)):
        for name in (name for entry in entries for name in alternatives(entry)):
            group, _, action = name.partition(".")
            tool = toolset.find(group)
            if tool is None or (action and action not in tool.members):
                hint = did_you_mean(name, (each.name for each in toolset.tools))
                raise SettingError((*path, key), f"unknown tool '{name}'.{hint}")


def _check_fault(fault: Fault, toolset: Toolset, path: KeyPath) -> None:
    try:
        fault.check(loaded.api for loaded in toolset.apis)
    except ToolcutError as error:
        raise SettingError(path, str(error)) from None
