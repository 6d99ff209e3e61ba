"""The `routes` section."""

from typing import Any

from msgspec import field

from toolcut.model.settings.base import Section


class RouteSettings(Section, frozen=True, kw_only=True):
    """One operation that no description has. Its inputs are written as `name: type`, or in JSON Schema."""

    name: str | None = None
    summary: str = ""
    description: str = ""
    tags: list[str] = field(default_factory=list)
    path: Any = None
    query: Any = None
    headers: Any = None
    body: Any = None
    form: Any = None
    content_type: str | None = None
    accept: str | None = None
    method_override: str | None = None
    required: list[str] = field(default_factory=list)
    response: Any = None
    requires_approval: bool = False

    def __post_init__(self) -> None:
        if self.body is not None and self.form is not None:
            raise ValueError("give `body` or `form`, not both")
