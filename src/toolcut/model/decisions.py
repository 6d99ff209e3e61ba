"""What a run needs before it may go, the decisions on it, and whether those meet that."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct


class Decision(Struct, frozen=True):
    """A person's answer. `leave_out` has the numbers, from 1, of the steps that must not be sent."""

    approved: bool
    leave_out: Collection[int] = ()
    reason: str = ""


class Need(Struct, frozen=True, omit_defaults=True):
    """The approvals that some steps of a run need. With no `people`, its `rule` lets them go unasked."""

    people: int = 1
    by: tuple[str, ...] = ()
    rule: str = ""
    """The conditions of the rule that says so. They also tell its budget from others."""
    per_day: int | None = None
    takes_models_word: bool = False
    """Whether `confirm_call` alone will do, where the host cannot ask."""
    steps: tuple[int, ...] = ()
    """None stands for all."""

    def __str__(self) -> str:
        count = "a person" if self.people <= 1 else f"{self.people} people"
        return f"{count} among {', '.join(self.by)}" if self.by else count


class Verdict(Struct, frozen=True, kw_only=True):
    """One decision on one exact plan, by a person or by a `rule`."""

    run: str
    plan_digest: str
    at: float
    actor: str
    channel: str
    approved: bool
    is_approver: bool = True
    """False for the caller's own approval. An agent's token does not prove an approver's name."""
    left_out: list[int] = []
    reason: str = ""
    rule: str = ""
    steps: int = 0
    """How many steps it charges to its rule's budget."""


def fold_name(name: str) -> str:
    """The same for each way to type one person's name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def list_left_out(verdicts: Iterable[Verdict]) -> set[int]:
    """What anyone has left out stays out."""
    return {number for verdict in verdicts for number in verdict.left_out}


def list_unmet(needs: Iterable[Need], verdicts: Sequence[Verdict]) -> list[Need]:
    """The needs that people have not met, of the steps that are still in the plan."""
    left_out = list_left_out(verdicts)
    kept = [need for need in needs if not (need.steps and left_out.issuperset(need.steps))]
    return [need for need in kept if count_missing(need, verdicts)]


def count_missing(need: Need, verdicts: Iterable[Verdict]) -> int:
    """How many more people must approve. One person also stands in for a rule."""
    approvals = (each for each in verdicts if each.approved and not each.rule)
    names = {fold_name(each.actor) for each in approvals if counts_for(need, each.actor, is_approver=each.is_approver)}
    return max(max(need.people, 1) - len(names), 0)


def counts_for(need: Need, name: str, *, is_approver: bool) -> bool:
    if need.by:
        return is_approver and fold_name(name) in map(fold_name, need.by)
    return need.people <= 1 or bool(fold_name(name))  # Someone without a name may be the other one.


def would_count(needs: Iterable[Need], verdicts: Sequence[Verdict], name: str, *, is_approver: bool) -> bool:
    """Whether this person's approval would bring a run closer to going."""
    answer = Verdict(run="", plan_digest="", at=0, actor=name, channel="", approved=True, is_approver=is_approver)
    unmet = list_unmet(needs, verdicts)
    return not unmet or any(count_missing(need, [*verdicts, answer]) < count_missing(need, verdicts) for need in unmet)


def describe_missing(needs: Iterable[Need], verdicts: Sequence[Verdict]) -> str:
    """`a person`, or `2 people (dee has approved)`."""
    unmet = list(dict.fromkeys(map(str, list_unmet(needs, verdicts))))
    wanted = ", and ".join(each for each in unmet if each != str(Need())) or str(Need())
    so_far = ", ".join(dict.fromkeys(each.actor or "someone" for each in verdicts if each.approved))
    return f"{wanted} (approved so far by {so_far})" if so_far else wanted
