"""Findings for the authors of descriptions and toolsets."""

from typing import Literal

from msgspec import Struct


class Problem(Struct, frozen=True):
    """Something that was skipped, cut or weakened, and where. An `error` cost a tool."""

    code: str
    place: str
    message: str
    severity: Literal["error", "warning", "info"] = "warning"

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"
