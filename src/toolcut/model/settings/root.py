"""The keys of toolcut.yaml, which are also the keyword arguments of `load`."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from toolcut.common.casing import snake_case
from toolcut.model.settings.approvals import ApprovalSettings
from toolcut.model.settings.auth import AuthSettings, TlsSettings
from toolcut.model.settings.base import Count, Level, Seconds, Section
from toolcut.model.settings.lint import LintSettings
from toolcut.model.settings.protocols import ProtocolSettings
from toolcut.model.settings.results import ResultSettings
from toolcut.model.settings.server import ServerSettings
from toolcut.model.settings.tools import ArgumentSettings, ToolSettings

FORMAT_VERSION = 1
_DAY = 86_400
Positive = Annotated[float, Meta(gt=0)]


class Filter(Section, frozen=True, kw_only=True):
    """Picks operations. `operations` are globs on the id or the route."""

    tags: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    operations: list[str] = field(default_factory=list)
    read_only: bool = False


class Limits(Section, frozen=True, kw_only=True):
    """Bounds on each call, in bytes and seconds. `rate` is requests a second."""

    result_bytes: Annotated[int, Meta(ge=256)] = 16_000
    response_bytes: Count = 50_000_000
    deadline: Positive = 30
    attempts: Count = 4
    cancel_window: Seconds = 5
    staged_for: Positive | None = None
    undo_for: Seconds = 30 * _DAY
    unasked_writes: Annotated[int, Meta(ge=0)] = 20
    rate: Positive | None = None
    concurrency: Count | None = None
    script_cpu: Positive = 10
    script_seconds: Positive = 50
    script_memory: Count = 256_000_000
    script_requests: Count = 1200
    script_writes: Count = 10_000
    script_sent_bytes: Annotated[int, Meta(ge=0)] = 16_000
    script_result_bytes: Annotated[int, Meta(ge=256)] = 4000


class Settings(ProtocolSettings, frozen=True, kw_only=True):
    """A toolcut.yaml file."""

    version: int = FORMAT_VERSION
    name: str | None = None
    source: Any = None
    source_headers: dict[str, str] = field(default_factory=dict)
    allow_refs: list[str] = field(default_factory=list)
    digest: str | None = None
    overlays: list[str] = field(default_factory=list)
    base_url: str | None = None
    server_variables: dict[str, str] = field(default_factory=dict)
    auth: dict[str, AuthSettings] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    idempotency_header: str | None = None
    tls: TlsSettings = TlsSettings()
    files: str | None = None
    prefix: str | None = None
    max_name_length: Annotated[int, Meta(ge=16, le=64)] = 64
    include: Filter | None = None
    exclude: Filter | None = None
    read_only: bool = False
    tags: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    levels: dict[str, Level] = field(default_factory=dict)
    preview: bool = True
    terms: dict[str, str] = field(default_factory=dict)
    qualify_ids: bool = False
    arguments: dict[str, ArgumentSettings] = field(default_factory=dict)
    tools: dict[str, ToolSettings] | None = None
    scopes: dict[str, list[str]] = field(default_factory=dict)
    scope: str | None = None
    listing: Literal["auto", "all", "search", "script"] = "auto"
    scripts: bool | None = None
    limits: Limits = Limits()
    results: ResultSettings = ResultSettings()
    store: str | None = None
    approvals: ApprovalSettings = ApprovalSettings()
    server: ServerSettings = ServerSettings()
    lint: LintSettings = LintSettings()

    @property
    def staged_for(self) -> float:
        """How long a run waits. Approvers are elsewhere, and need longer than the person in the conversation."""
        return self.limits.staged_for or (_DAY if self.approvals.approvers or self.approvals.oidc else 1800)

    @property
    def tool_prefix(self) -> str:
        return f"{snake_case(self.prefix)}_" if self.prefix else ""

    @property
    def is_read_only(self) -> bool:
        return self.read_only or bool(self.include and self.include.read_only)

    @property
    def bound_context_keys(self) -> set[str]:
        """The keys of the host's context that fill some input."""
        entries = (self.arguments, *(tool.arguments for tool in (self.tools or {}).values()))
        return {argument.context for entry in entries for argument in entry.values() if argument.context}
