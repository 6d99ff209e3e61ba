"""The `server` section."""

from toolcut.model.settings.base import Section


class ServerSettings(Section, frozen=True, kw_only=True):
    """How `toolcut serve` offers the toolset."""
