"""What a round trip found."""

from collections import Counter
from typing import Any, Literal

import msgspec
from msgspec import Struct

Verdict = Literal["passed", "failed", "inconclusive", "skipped"]
Kind = Literal["unsendable", "refused", "changed", "reply", "error"]


class Disagreement(Struct, frozen=True):
    """The tool would not send valid arguments, the server refused or misread them, or the reply was wrong."""

    kind: Kind
    case: str
    message: str
    arguments: dict[str, Any]


class ToolOutcome(Struct, frozen=True, omit_defaults=True):
    tool: str
    operations: tuple[str, ...]
    verdict: Verdict
    reason: str = ""
    """Why a tool was skipped, or why its answers prove nothing."""
    disagreements: tuple[Disagreement, ...] = ()


class RoundTrip(Struct, frozen=True):
    live: bool
    tools: list[ToolOutcome]

    @property
    def counts(self) -> dict[str, int]:
        counted: Counter[str] = Counter(each.verdict for each in self.tools)
        return {verdict: counted[verdict] for verdict in ("passed", "failed", "inconclusive", "skipped")}

    @property
    def ok(self) -> bool:
        """A run in which nothing passed, say for want of a credential, has shown nothing."""
        return self.counts["passed"] > 0 and not self.counts["failed"]

    def to_dict(self) -> dict[str, Any]:
        target = "live" if self.live else "mock"
        return {"ok": self.ok, "target": target, **self.counts, "tools": msgspec.to_builtins(self.tools)}
