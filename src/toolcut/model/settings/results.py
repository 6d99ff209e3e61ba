"""Settings that say how replies are read."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from toolcut.model.settings.base import Count, Seconds, Section

TimeUnit = Literal["seconds", "milliseconds"]


class MoneySettings(Section, frozen=True, kw_only=True):
    """An amount. `minor_units` is how many of its digits are decimals, or `iso` for what its currency has."""

    minor_units: Annotated[int, Meta(ge=0, le=30)] | Literal["iso"]
    currency: str | None = None
    currency_field: str | None = None

    def __post_init__(self) -> None:
        if (self.currency is None) == (self.currency_field is None):
            raise ValueError("give exactly one of currency and currency_field")


class PagingSettings(Section, frozen=True, kw_only=True):
    """`size`, `page`, `offset`, `token` and `last_id` name inputs. The others are dotted paths in the reply."""

    size: str | None = None
    page: str | None = None
    offset: str | None = None
    token: str | None = None
    last_id: str | None = None
    first: int | None = None
    items: str | None = None
    next: str | None = None
    has_more: str | None = None
    total: str | None = None


class JobSettings(Section, frozen=True, kw_only=True):
    """Work that goes on after the reply. `url` may hold `{paths}` into that reply; `status` is a path in a poll's."""

    url: str | None = None
    status: str | None = None
    succeeded: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


class FailureSettings(Section, frozen=True, kw_only=True):
    """What a failure looks like in a reply whose status is one of success. Both are JMESPath on the reply."""

    when: str
    message: str | None = None


class ActionSettings(Section, frozen=True, kw_only=True):
    """A call worth making next. `when` and the values of `params` are JMESPath on the result's data."""

    tool: str
    reason: str
    when: str | None = None
    params: dict[str, str] = field(default_factory=dict)


class _UnitSettings(Section, frozen=True, kw_only=True):
    money: dict[str, MoneySettings] = field(default_factory=dict)
    times: dict[str, TimeUnit] = field(default_factory=dict)


class ToolResultSettings(_UnitSettings, frozen=True, kw_only=True):
    """The keys of a tool that concern its results. `fields` may be a Pydantic model, so the catalog checks it."""

    fields: Any = None
    paging: PagingSettings | bool = True
    auto_page: bool | None = None
    job: JobSettings | bool = True
    failure: FailureSettings | bool | None = None
    next: list[ActionSettings] = field(default_factory=list)
    formatted: str | None = None
    formatted_spoken: str | None = None


class ResultSettings(_UnitSettings, frozen=True, kw_only=True):
    """The `results` section: defaults for every tool."""

    lean: bool = True
    failure: FailureSettings | bool = True
    auto_page: bool = False
    job_wait: Seconds = 3
    job_checks: Count = 30
    keep_for: Annotated[float, Meta(gt=0)] = 3600
    store_bytes: Count = 256_000_000
