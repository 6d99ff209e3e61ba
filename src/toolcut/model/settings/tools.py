"""The entries of the `tools` section."""

from typing import Any

from msgspec import UNSET, field

from toolcut.model.settings.base import Level, Section
from toolcut.model.settings.results import ToolResultSettings


class ArgumentSettings(Section, frozen=True, kw_only=True):
    """Renames, describes, retypes, narrows, pins or hides an argument. `from` may be a dotted path into the body."""

    source: str | None = field(default=None, name="from")
    description: str | None = None
    value: Any = UNSET
    context: str | None = None
    hidden: bool = False
    default: Any = UNSET
    required: bool | None = None
    slashes: bool = False
    schema: dict[str, Any] | None = None
    """Stands in for the description's own, in what is shown and in what is checked."""
    type: str | None = None
    items: dict[str, Any] | None = None
    enum: list[Any] | None = None
    format: str | None = None
    pattern: str | None = None
    minimum: int | float | None = None
    maximum: int | float | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_items: int | None = None
    max_items: int | None = None

    def __post_init__(self) -> None:
        if (self.value is not UNSET) + (self.context is not None) + self.hidden + (self.default is not UNSET) > 1:
            raise ValueError("give only one of value, context, hidden and default")


class StepSettings(Section, frozen=True, kw_only=True):
    """An operation or a saved script. `arguments`, `when` and `for_each` are JMESPath; `values` are constants."""

    operation: str
    id: str | None = None
    arguments: dict[str, str] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    when: str | None = None
    for_each: str | None = None
    expect: dict[str, str] = field(default_factory=dict)


class UndoSettings(Section, frozen=True, kw_only=True):
    """The operation that takes a tool's write back. `arguments` are JMESPath on `args`, `before` and `result`."""

    operation: str
    arguments: dict[str, str] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    loses: str | None = None


class ToolSettings(ToolResultSettings, frozen=True, kw_only=True):
    """One tool: an `operation`, a chain of `steps`, a saved `script`, or a group of `actions`."""

    operation: str | None = None
    steps: list[StepSettings] = field(default_factory=list)
    script: str | None = None
    result: str | None = None
    actions: dict[str, str] = field(default_factory=dict)
    variant: str | int | None = None
    split: bool = False
    description: str | None = None
    use_when: str | None = None
    not_for: dict[str, str] | str | None = None
    examples: list[dict[str, Any]] = field(default_factory=list)
    domain: str | None = None
    level: Level | None = None
    level_when: dict[str, Level] = field(default_factory=dict)
    preview: bool = True
    undo: UndoSettings | bool = True
    arguments: dict[str, ArgumentSettings] = field(default_factory=dict)
    only_listed_arguments: bool = False
