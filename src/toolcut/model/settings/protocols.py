"""The sections for protocols other than OpenAPI."""

from typing import ClassVar

from toolcut.model.settings.base import Section


class ProtocolSettings(Section, frozen=True, kw_only=True):
    """The top-level keys that concern one protocol."""

    PATH_KEYS: ClassVar[tuple[str, ...]] = ("source", "allow_refs", "overlays", "files")
    """The top-level keys whose paths are relative to toolcut.yaml."""
