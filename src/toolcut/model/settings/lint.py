"""The `lint` section."""

from toolcut.model.settings.base import Section


class LintSettings(Section, frozen=True, kw_only=True):
    """How `toolcut lint` judges the toolset."""
