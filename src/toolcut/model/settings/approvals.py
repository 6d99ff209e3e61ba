"""The `approvals` section: who may decide on a run, and who has to."""

from typing import Annotated, Any

from msgspec import Meta, field

from toolcut.model.decisions import fold_name
from toolcut.model.settings.base import Count, Level, Section
from toolcut.model.settings.server import check_url

Names = Annotated[list[Annotated[str, Meta(min_length=1)]], Meta(min_length=1)]

PYTHON_TOOL = "python:"
"""What a rule writes before the name of a tool that is added in Python, and so is unknown while the file loads."""


class ApproverSettings(Section, frozen=True, kw_only=True):
    """One person. `token_env` names the variable that holds the token with which they sign in to the review page."""

    token_env: str | None = None


class OidcSettings(Section, frozen=True, kw_only=True):
    """The provider at which approvers sign in. They are those in `group`, and those listed under `approvers`."""

    issuer: str
    client_id: str
    client_secret: str | None = None
    group: str | None = None
    name_claim: str = "email"
    groups_claim: str = "groups"
    scopes: list[str] = field(default_factory=lambda: ["openid", "email", "profile"])

    def __post_init__(self) -> None:
        check_url("issuer", self.issuer)


class RuleSettings(Section, frozen=True, kw_only=True):
    """Who has to approve the steps that match `tools`, `levels`, `callers` and `when`."""

    tools: Names | None = None
    levels: Annotated[list[Level], Meta(min_length=1)] | None = None
    callers: Names | None = None
    when: Annotated[str, Meta(min_length=1)] | None = None
    people: Annotated[int, Meta(ge=0)] = 1
    by: Names | None = None
    per_day: Count | None = None

    def __post_init__(self) -> None:
        if self.by and not 0 < self.people <= len(set(map(fold_name, self.by))):
            raise ValueError("with `by`, `people` must be from 1 to the number of its names")
        if self.per_day and self.people:
            raise ValueError("`per_day` bounds what goes unasked, so it needs `people: 0`")
        if self.levels and 1 in self.levels:
            raise ValueError("level 1 only reads, and no rule applies to that")

    @property
    def conditions(self) -> dict[str, Any]:
        stated = {"tools": self.tools, "levels": self.levels, "callers": self.callers, "when": self.when}
        return {key: value for key, value in stated.items() if value is not None}


class ApprovalSettings(Section, frozen=True, kw_only=True):
    """`url` is where people reach the review page, and `notify` has Apprise URLs."""

    approvers: dict[str, ApproverSettings] = field(default_factory=dict)
    oidc: OidcSettings | None = None
    rules: list[RuleSettings] = field(default_factory=list)
    notify: list[str] = field(default_factory=list)
    url: str | None = None

    def __post_init__(self) -> None:
        if self.url:
            check_url("url", self.url)
        if self.oidc and not (self.oidc.group or self.approvers):
            raise ValueError(
                "`oidc` needs a `group`, or else `approvers`; otherwise everyone with an account could approve"
            )
        if len(set(map(fold_name, self.approvers)) - {""}) < len(self.approvers):
            raise ValueError("each of the `approvers` needs a name of their own")
