"""What is stored of a script between its planning and its end. These are stored by field name."""

import zlib
from collections import Counter
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from toolcut.common import jsontext
from toolcut.runtime.call import Call
from toolcut.runtime.writes.sealing import seal, unseal

T = TypeVar("T")


class Answer(Struct, frozen=True, omit_defaults=True):
    """What one call of a tool gave the script."""

    data: Any = None
    beside: dict[str, Any] | None = None
    """For a list: the `keys` under which its reply had it, and the reply's other `fields`."""
    error: str = ""
    warnings: list[str] = []
    wrote: str = ""
    """The tool's name, for a write that took effect."""
    secret: str = ""
    """How a person gets a secret that the write's reply held."""


Journal = dict[str, Answer]
"""By a digest of the call, and by how often the script had made it before."""


class Step(Struct, frozen=True):
    """One write of a plan."""

    tool: str
    arguments: dict[str, Any]
    """As the script gave them, with a reference in place of each result of an earlier step."""
    digest: str
    """Of its exact request; or, where that waits for a reference, of its tool and its owner."""
    level: int
    has_references: bool = False
    baseline: dict[str, str] | None = None
    follows_related: bool = False
    """Whether an earlier step acts on the same thing, so that its baseline holds only until the plan begins."""
    repeats: list[str] = []
    """The keys of identical calls whose outcome is unknown, of which the person was warned."""


class Plan(Struct, frozen=True):
    """A script, all that it has been answered so far, and the writes that it wants next."""

    code: str
    started_at: float
    nonce: str
    journal: Journal = {}
    steps: list[Step] = []


def count_writes(journal: Journal) -> dict[str, int]:
    return dict(Counter(answer.wrote for answer in journal.values() if answer.wrote))


def seal_record(call: Call, key: str, record: Plan | Journal) -> bytes:
    return seal(call, key, zlib.compress(jsontext.encode(record), 1))


def open_record(call: Call, key: str, sealed: bytes, kind: type[T]) -> T:
    return msgspec.convert(jsontext.decode(zlib.decompress(unseal(call, key, sealed))), kind)
