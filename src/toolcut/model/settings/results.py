"""Settings that say how replies are read."""

from toolcut.model.settings.base import Section


class ToolResultSettings(Section, frozen=True, kw_only=True):
    """The keys of a tool that concern its results."""

    fields: list[str | dict[str, str]] | dict[str, str] | str | None = None


class ResultSettings(Section, frozen=True, kw_only=True):
    """The `results` section: defaults for every tool."""
