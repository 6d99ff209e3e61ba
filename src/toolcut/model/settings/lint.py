"""The `lint` section."""

from typing import Annotated

from msgspec import Meta, field

from toolcut.model.settings.base import Count, Section


class LintSettings(Section, frozen=True, kw_only=True):
    """How `toolcut lint` judges the toolset. `disable` gives a rule's reason, or reasons by a glob on tool names."""

    min_score: Annotated[int, Meta(ge=0, le=100)] = 70
    max_tools: Count = 30
    max_tokens: Count = 10_000
    disable: dict[str, str | dict[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for rule, given in self.disable.items():
            reasons = [given] if isinstance(given, str) else list(given.values())
            if not reasons or not all(reason.strip() for reason in reasons):
                raise ValueError(f"give a reason for switching off '{rule}'")
