"""The decisions on runs. Every channel ends in `Decisions.decide`, and every rule in `Decisions.delegate`."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict
from sqlalchemy import Connection, func, insert, select, update

from toolcut.common import jsontext
from toolcut.common.clock import Clock
from toolcut.common.errors import ToolcutError
from toolcut.common.printable import shorten
from toolcut.model.decisions import Decision, Need, Verdict, list_left_out, list_unmet, would_count
from toolcut.model.plan import add_dependents, name_steps
from toolcut.model.tool import IRREVERSIBLE
from toolcut.store.database import Database
from toolcut.store.rows import ERASED, lock, log_run, move_run, read_run
from toolcut.store.runs import BY_RULE, Ending, Run
from toolcut.store.tables import decisions, runs

_DAY = 86_400
_LONGEST_REASON = 2000


class Decider(NamedTuple):
    """Who answers, and through which channel."""

    name: str
    channel: str
    is_approver: bool = True
    """False for the caller's own approval."""
    is_in_call: bool = False
    """Whether a call waits for the answer, and will apply the run. Otherwise a serving process does."""


class BadDecision(ToolcutError):
    """An answer that cannot be recorded. Its run is as it was."""


class Decisions:
    """The decisions on the ledger's runs."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def decide(self, shown: Run, decision: Decision, decider: Decider, restated: str | None = None) -> Run | None:
        """Record an answer to exactly the plan `shown`, and move its run on once that has what it needs.

        `restated` is the key detail as the person typed it, from a channel that leaves its check to this.
        Gives None if the run no longer waits for a decision, or is another plan. Raises BadDecision.
        """
        verdict = self._build_verdict(shown, decision, decider)
        is_restated = restated is None or shown.level < IRREVERSIBLE or restated.strip() == shown.heading.key_detail
        if verdict.approved and not is_restated:
            raise BadDecision("what was typed is not the key detail")

        def write(connection: Connection) -> Run | None:
            run = _lock_pending(connection, shown, verdict.at)
            return run and self._record(connection, run, verdict, decider)

        return await self._database.run(write)

    async def delegate(self, shown: Run) -> Run | None:
        """Approve a run that its rules let go unasked, if it fits their budgets whole. None if it does not."""
        needs, count, now = shown.heading.needs, len(shown.views), self._clock.time()

        def write(connection: Connection) -> Run | None:
            run = _lock_pending(connection, shown, now)
            if run is None or not _fit_budgets(connection, needs, count, now):
                return None
            for need in needs:
                verdict = Verdict(
                    run=run.key,
                    plan_digest=run.plan_digest,
                    at=now,
                    actor="",
                    channel="rule",
                    approved=True,
                    rule=need.rule,
                    steps=len(need.steps) or count,
                )
                connection.execute(insert(decisions), asdict(verdict))
            note = "; ".join(need.rule for need in needs)
            ending = Ending("approved", note, {"approved_at": now, "approved_by": BY_RULE})
            return move_run(connection, now, run.key, ("pending",), ending, BY_RULE, "rule")

        return await self._database.run(write)

    async def fit_budgets(self, needs: Sequence[Need], step_count: int) -> bool:
        """Whether `delegate` would approve such a run now."""
        return await self._database.run(
            lambda connection: _fit_budgets(connection, needs, step_count, self._clock.time())
        )

    async def list_for(self, *keys: str) -> list[Verdict]:
        """Those on these runs, oldest first."""
        return await self._database.run(lambda connection: _list_verdicts(connection, keys))

    def _build_verdict(self, run: Run, decision: Decision, decider: Decider) -> Verdict:
        left_out: set[int] = set()
        if decision.leave_out:
            views = run.views
            if not all(type(number) is int and 0 < number <= len(views) for number in decision.leave_out):
                raise BadDecision(f"`leave_out` takes the numbers of steps, from 1 to {len(views)}")
            left_out = add_dependents(views, decision.leave_out)
        return Verdict(
            run=run.key,
            plan_digest=run.plan_digest,
            at=self._clock.time(),
            actor=decider.name,
            channel=decider.channel,
            is_approver=decider.is_approver,
            approved=decision.approved is True,  # Text such as "no" is truthy, and must not approve.
            left_out=sorted(left_out),
            reason=shorten(str(decision.reason or "").strip(), _LONGEST_REASON).replace("\0", ""),
        )

    def _record(self, connection: Connection, run: Run, verdict: Verdict, decider: Decider) -> Run | None:
        needs, earlier = run.heading.needs, _list_verdicts(connection, [run.key])
        if verdict.approved and not would_count(needs, earlier, decider.name, is_approver=decider.is_approver):
            return run
        connection.execute(insert(decisions), asdict(verdict))
        verdicts, note = [*earlier, verdict], _describe(verdict)
        left_out = list_left_out(verdicts)
        if not verdict.approved or (left_out and len(left_out) == len(run.views)):
            ending = Ending("declined", note, ERASED)
        elif list_unmet(needs, verdicts):
            log_run(connection, verdict.at, run, "agreed", verdict.actor, verdict.channel, note)
            # The next person gets as long as the first had.
            expires_at = max(run.expires_at, verdict.at + min(run.expires_at - run.created_at, _DAY))
            return read_run(
                connection.execute(update(runs).filter_by(key=run.key).values(expires_at=expires_at).returning(runs))
            )
        else:
            names = ", ".join(dict.fromkeys(each.actor for each in verdicts if each.actor))
            changes: dict[str, Any] = {"approved_at": verdict.at, "approved_by": names}
            ending = Ending("approved", note, changes | {"due_at": None if decider.is_in_call else verdict.at})
        return move_run(connection, verdict.at, run.key, ("pending",), ending, verdict.actor, verdict.channel)


def _lock_pending(connection: Connection, shown: Run, now: float) -> Run | None:
    run = read_run(connection.execute(select(runs).filter_by(key=shown.key).with_for_update()))
    is_open = run is not None and run.state == "pending" and not run.is_overdue(now)
    return run if run and is_open and run.plan_digest == shown.plan_digest else None


def _list_verdicts(connection: Connection, keys: Collection[str]) -> list[Verdict]:
    columns = [decisions.c[name] for name in Verdict.__struct_fields__]
    query = select(*columns).where(decisions.c.run.in_(keys)).order_by(decisions.c.id)
    return [Verdict(**row._asdict()) for row in connection.execute(query)]


def _fit_budgets(connection: Connection, needs: Sequence[Need], step_count: int, now: float) -> bool:
    if not needs or any(need.people for need in needs):
        return False
    for need in sorted(needs, key=lambda each: each.rule):  # In one order, so that no two wait for each other's locks.
        if need.per_day is None:
            continue
        lock(connection, jsontext.digest(need.rule))
        charged = select(func.sum(decisions.c.steps)).where(decisions.c.rule == need.rule, decisions.c.at > now - _DAY)
        if (connection.scalar(charged) or 0) + (len(need.steps) or step_count) > need.per_day:
            return False
    return True


def _describe(verdict: Verdict) -> str:
    left_out = shorten(f"without {name_steps(verdict.left_out)}", _LONGEST_REASON) if verdict.left_out else ""
    return ": ".join(filter(None, (left_out, verdict.reason)))
