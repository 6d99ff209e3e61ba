"""The ledger of runs and its audit trail. Each change of state is one atomic compare-and-set."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any, TypeVar

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Update, and_, bindparam, func, or_, select, update
from sqlalchemy.dialects import postgresql, sqlite

from toolcut.common.clock import Clock
from toolcut.model.result import CallError
from toolcut.store.database import Database
from toolcut.store.retention import Retention
from toolcut.store.rows import (
    ERASED,
    erase_journals,
    is_in_state,
    lock,
    log_event,
    log_run,
    log_step,
    move_run,
    move_runs,
    read_run,
    read_runs,
    read_steps,
)
from toolcut.store.runs import (
    DROPPED,
    FORMAT,
    UNSETTLED,
    WAITING,
    Ending,
    Event,
    Lease,
    Lost,
    Repeats,
    Run,
    State,
    StepRow,
)
from toolcut.store.statements import execute
from toolcut.store.sweeping import RUN_SIZE, end_lapsed_claims, sweep
from toolcut.store.tables import HAS_MANY_STEPS, IS_LATER_ROUND, IS_UNDO, IS_UNSETTLED, events, runs, steps

T = TypeVar("T")

_SWEEP_EVERY = 600
_SWEEPS_TO_FILL = 16
_INSERTS: dict[str, Any] = {"sqlite": sqlite.insert, "postgresql": postgresql.insert}

_BY_KEY = select(runs).where(runs.c.key == bindparam("wanted"))
_BY_SLOT = select(runs).where(runs.c.slot == bindparam("wanted"))
_IS_HELD = runs.c.key == bindparam("wanted"), runs.c.holder == bindparam("by")
# The lock keeps another process from taking the run over before this one's claim on a step is there to see.
_STATE_IF_HELD = select(runs.c.state).where(*_IS_HELD).with_for_update(read=True)
_UNSETTLED = select(steps).where(steps.c.digest == bindparam("wanted"), IS_UNSETTLED)
_RECORD_STEP = (
    update(steps)
    .where(steps.c.run == bindparam("wanted"), steps.c.number == bindparam("at_number"), IS_UNSETTLED)
    .returning(steps.c.number)
)
_WAITING_LOAD = select(func.count(), func.coalesce(func.sum(RUN_SIZE), 0)).where(
    is_in_state(WAITING), runs.c.expires_at > bindparam("now"), runs.c.owner == bindparam("wanted")
)


class Ledger:
    """Every run that was staged or sent, and what became of it."""

    def __init__(self, database: Database, clock: Clock, retention: Retention) -> None:
        self._clock = clock
        self._retention = retention
        self._database = database
        self._next_sweep = 0.0
        self._bytes_added = 0
        """Since the last sweep."""

    # Staging and deciding.

    async def add(self, run: Run, summary: str, *, follows: tuple[Run, Ending] | None = None) -> Run:
        """`run`, now stored, or else the holder of its slot. The run that it `follows` ends with that.

        Raises CallError when its owner has too many waiting; Lost if that other run has moved on; and Repeats for a
        single call whose question lacks a warning.
        """

        def write(connection: Connection) -> Run:
            if follows and not self._end(connection, *follows):
                raise Lost
            if holder := self._insert(connection, run):
                return holder
            # After the insert, so that a duplicate which freed the slot by becoming unknown is seen.
            for earlier in self._find_unsettled(connection, run.digest) if run.kind == "call" else ():
                if earlier.at > (run.warned_until or 0):
                    raise Repeats(earlier)
            self._check_room(connection, run)
            log_run(connection, run.created_at, run, "staged", run.caller, note=summary)
            if run.undoes and not run.round:
                log_run(connection, run.created_at, replace(run, key=run.undoes), "undo", run.asker, note=run.key)
            return run

        return await self._database.run(write)

    async def move(
        self, key: str, states: Sequence[State], ending: Ending, *, actor: str = "", channel: str = ""
    ) -> Run | None:
        """Move a run on if it is in one of `states`. None when it was not."""
        return await self._database.run(
            lambda connection: move_run(connection, self._clock.time(), key, tuple(states), ending, actor, channel)
        )

    async def drop(self, key: str, state: State, *, actor: str = "", channel: str = "") -> Run | None:
        """End a waiting run as cancelled or expired."""
        return await self.move(key, WAITING, Ending(state, changes=ERASED), actor=actor, channel=channel)

    async def cancel(self, run: Run, *, actor: str, channel: str) -> Run | None:
        """End a waiting run, or one of several steps that is running."""
        states: tuple[State, ...] = WAITING if run.kind == "call" else (*WAITING, "running")
        return await self.move(run.key, states, Ending("cancelled", changes=ERASED), actor=actor, channel=channel)

    async def free_slot(self, run: Run) -> None:
        """Let an identical call have a run of its own. This one keeps a slot, as all that may be retried do."""
        await self._change(update(runs).where(runs.c.key == run.key, runs.c.slot == run.slot).values(slot=run.key))

    async def mark_announced(self, run: Run) -> bool:
        """True for the first to do so."""
        return await self._change(update(runs).filter_by(key=run.key, is_announced=False).values(is_announced=True))

    async def set_due(self, run: Run, due_at: float | None) -> bool:
        """Say when a serving process is to take a run up again, or that none is. False if it was not due at all."""
        return await self._change(update(runs).where(runs.c.key == run.key, runs.c.due_at > 0).values(due_at=due_at))

    async def log(self, event: Event) -> None:
        """Add to the audit trail what changes no run."""

        def write(connection: Connection) -> None:
            self._bytes_added += len(event.code or "")
            self._sweep_if_due(connection, event.at)
            log_event(connection, event)

        await self._database.run(write, durable=False, may_end_late=True)

    # Applying. These raise Lost.

    async def take(self, lease: Lease) -> tuple[Run, list[StepRow]]:
        """The run, now held, and the steps that it has so far."""

        def write(connection: Connection) -> tuple[Run, list[StepRow]]:
            return self._hold(connection, lease, ""), self._list_steps(connection, lease.run.key)

        return await self._database.run(write)

    async def claim_step(
        self, lease: Lease, step: StepRow, summary: str, tolerates: Callable[[StepRow], bool]
    ) -> tuple[Run, StepRow]:
        """Claim the right to send one step, durably. Raises Repeats for an identical write that is not tolerated."""

        def write(connection: Connection) -> tuple[Run, StepRow]:
            run, claimed = self._hold(connection, lease, summary), step
            lock(connection, step.digest)  # Two claims at once would otherwise not see each other.
            for earlier in self._find_unsettled(connection, step.digest):
                if earlier.at <= (run.warned_until or 0):
                    # Its key goes upstream again, so that an API which takes one can still tell the repeat.
                    claimed = replace(step, write_key=earlier.write_key, keyed_at=earlier.keyed_at)
                elif not tolerates(earlier):
                    raise Repeats(earlier)
            if not execute(connection, _build_put_step(connection.dialect.name), asdict(claimed)):
                raise Lost
            return run, claimed

        return await self._database.run(write)

    async def record_step(self, run: Run, step: StepRow, summary: str, ending: Ending | None) -> None:
        """Record the outcome of a claimed step. A single call's run ends with it."""

        def write(connection: Connection) -> None:
            outcome = {"state": step.state, "note": step.note, "journal": step.journal, "effect": step.effect}
            place = {"wanted": step.run, "at_number": step.number}
            until = step.claimed_until if step.state == "unknown" else None
            execute(connection, _RECORD_STEP, {**place, **outcome, "claimed_until": until})
            if ending:
                self._end(connection, run, ending)
            else:
                log_step(connection, self._clock.time(), run.caller, step, f"{step.note} {summary}".lstrip())
            if step.state == "done" and run.warned_until:
                self._settle_repeated(connection, step, run.warned_until)

        self._bytes_added += len(step.journal or b"") + len(step.effect or b"")
        # An outcome that a power cut loses is unknown, and so is not sent again. The next claim makes it durable.
        await self._database.run(write, durable=ending is not None, may_end_late=True)

    async def end(self, run: Run, ending: Ending, passed_over: Sequence[StepRow] = ()) -> Run | None:
        """Stop applying a run that is held. None if it no longer was."""

        def write(connection: Connection) -> Run | None:
            if ended := self._end(connection, run, ending):
                self._pass_over(connection, run, passed_over)
            return ended

        return await self._database.run(write, may_end_late=True)

    async def pass_over(self, run: Run, passed_over: Sequence[StepRow]) -> None:
        """Record steps that were not sent, and never will be on this run's approval."""
        await self._database.run(lambda connection: self._pass_over(connection, run, passed_over))

    async def renew(self, lease: Lease, numbers: Collection[int]) -> None:
        """Keep the claims on a run and on these steps from lapsing. Those of a holder that has died must lapse."""

        def write(connection: Connection) -> None:
            until = self._clock.time() + lease.seconds
            held = update(runs).where(*_IS_HELD, runs.c.state == "running").values(self._extend(lease))
            if connection.execute(held, {"wanted": lease.run.key, "by": lease.holder}).rowcount:
                own = steps.c.run == lease.run.key, steps.c.number.in_(numbers)
                lapsing = steps.c.state == "running", steps.c.claimed_until < until
                connection.execute(update(steps).where(*own, *lapsing).values(claimed_until=until))

        await self._database.run(write, durable=False)

    async def check_claims(self, key: str) -> tuple[State, float | None]:
        """The run's state and the end of its claim, once those of its claims that have lapsed are ended."""

        def write(connection: Connection) -> tuple[State, float | None]:
            end_lapsed_claims(connection, self._clock.time(), key)
            found = connection.execute(select(runs.c.state, runs.c.claimed_until).where(runs.c.key == key)).first()
            return (found.state, found.claimed_until) if found else ("expired", None)

        return await self._database.run(write)

    # Looking things up.

    async def get(self, key: str) -> Run | None:
        return await self._database.run(lambda connection: read_run(execute(connection, _BY_KEY, {"wanted": key})))

    async def reread(self, run: Run) -> Run:
        """The run as it is now."""
        return await self.get(run.key) or replace(run, state="expired")

    async def find_latest(self, run: Run) -> Run:
        """The last run of the same job."""
        if run.kind == "call":
            return run
        later = select(runs).where(runs.c.root == run.root, IS_LATER_ROUND, runs.c.round > run.round)
        return next(iter(await self._select_runs(later.order_by(runs.c.round.desc()).limit(1))), run)

    async def list_job(self, root: str) -> list[Run]:
        """The runs of one job, in order."""
        later = and_(runs.c.root == root, IS_LATER_ROUND)
        return await self._select_runs(select(runs).where(or_(runs.c.key == root, later)).order_by(runs.c.round))

    async def list_undos(self, root: str) -> list[Run]:
        """The runs that have begun to take a job back."""
        return await self._select_runs(select(runs).where(runs.c.undoes == root, IS_UNDO, runs.c.has_begun))

    async def find_same(self, slot: str, digest: str) -> tuple[Run | None, Run | None]:
        """For a job of several steps: the run that holds its slot, and the last with its digest that began."""
        begun = select(runs).where(runs.c.digest == digest, HAS_MANY_STEPS, runs.c.has_begun)

        def read(connection: Connection) -> tuple[Run | None, Run | None]:
            last = read_run(connection.execute(begun.order_by(runs.c.created_at.desc()).limit(1)))
            return read_run(execute(connection, _BY_SLOT, {"wanted": slot})), last

        return await self._database.run(read)

    async def find_earlier_releases(self, tool_digest: str) -> list[Run]:
        """The half-applied runs that an earlier release staged. Their slots and digests are not today's."""
        unfinished = is_in_state((*WAITING, "running")), runs.c.has_begun, runs.c.format < FORMAT
        return await self._select_runs(select(runs).where(*unfinished, runs.c.tool_digest == tool_digest))

    async def find_unsettled(self, digests: Collection[str]) -> list[StepRow]:
        """The steps with these digests whose outcome nobody knows yet, oldest first."""
        query = select(steps).where(IS_UNSETTLED).order_by(steps.c.at)
        found = await self._database.run(lambda connection: read_steps(connection.execute(query)))
        return [step for step in found if step.digest in digests]

    async def steps_of(self, key: str) -> list[StepRow]:
        return await self._database.run(lambda connection: self._list_steps(connection, key))

    async def count_done(self, run: Run) -> dict[str, int]:
        """By tool, the steps that took effect in this run and the others of its job."""
        later = select(runs.c.key).where(runs.c.root == run.root, IS_LATER_ROUND)
        in_job = or_(steps.c.run == run.root, steps.c.run.in_(later))
        query = select(steps.c.tool, func.count().label("done")).where(in_job, steps.c.state == "done")
        query = query.group_by(steps.c.tool)
        counts = await self._database.run(lambda connection: connection.execute(query).all())
        return {row.tool: row.done for row in counts}

    async def staged_after(self, run: Run) -> list[Run]:
        """The other calls that its owner has made since, and has not dropped."""
        later = runs.c.owner == run.owner, runs.c.created_at > run.created_at, runs.c.digest != run.digest
        return await self._select_runs(select(runs).where(*later, runs.c.state.not_in(DROPPED)))

    async def waiting(self) -> list[Run]:
        query = select(runs).where(runs.c.state.in_(WAITING), runs.c.expires_at > self._clock.time())
        return await self._select_runs(query.order_by("created_at"))

    async def list_due(self) -> list[str]:
        """The keys of the runs that a serving process is to take up now, also from one that has died."""
        now = self._clock.time()
        is_free = or_(runs.c.state == "approved", runs.c.claimed_until < now)
        due = select(runs.c.key).where(is_in_state(("approved", "running")), is_free, runs.c.due_at <= now)
        due = due.where(runs.c.expires_at > now).order_by(runs.c.due_at)
        return await self._database.run(lambda connection: list(connection.scalars(due)), durable=False)

    async def history(self, limit: int, **equal: str) -> list[Event]:
        """The last `limit` events whose columns have these values, oldest first."""
        columns = [events.c[name] for name in Event.__struct_fields__]
        query = select(*columns).filter_by(**equal).order_by(events.c.id.desc()).limit(limit)
        return await self._database.run(lambda connection: [Event(*row) for row in connection.execute(query)][::-1])

    async def sweep(self) -> None:
        """Record what time has ended, and forget what is old. Adding a run does so too, now and then."""
        await self._database.run(self._sweep)

    # Within a transaction.

    def _insert(self, connection: Connection, run: Run) -> Run | None:
        """None once it is stored, or else the holder of its slot."""
        self._bytes_added += len(run.question) + len(run.steps)
        self._sweep_if_due(connection, run.created_at)
        while not execute(connection, _build_add(connection.dialect.name), asdict(run)):
            if holder := read_run(execute(connection, _BY_SLOT, {"wanted": run.slot})):
                return holder
        return None

    def _hold(self, connection: Connection, lease: Lease, summary: str) -> Run:
        run, now = lease.run, self._clock.time()
        if lease.status == "held":
            found = execute(connection, _STATE_IF_HELD, {"wanted": run.key, "by": lease.holder})
            if not found or found[0][0] != "running":
                raise Lost
            return run
        claim = {"holder": lease.holder, **self._extend(lease)}
        if lease.status == "unstored":
            run = replace(run, state="running", slot=None, **claim)
            self._insert(connection, run)
            log_run(connection, now, run, "running", run.caller, note=summary)
            return run
        running = Ending("running", changes={**claim, "has_begun": run.kind != "call"})
        if taken := move_run(connection, now, run.key, lease.takes_from, running, run.caller, lease.channel):
            return taken
        raise Lost

    def _extend(self, lease: Lease) -> dict[str, Any]:
        now = self._clock.time()
        expires_at = max(lease.run.expires_at, now + lease.resumable_for)
        return {"claimed_until": now + lease.seconds, "expires_at": expires_at}

    def _end(self, connection: Connection, run: Run, ending: Ending) -> Run | None:
        """Move a run on, unless it has been taken over or has moved since it was read."""
        self._bytes_added += len(ending.changes.get("result") or b"")
        # An outcome that comes after its claim has lapsed is still the truth.
        states = UNSETTLED if run.state == "running" else (run.state,)
        values = {"wanted": run.key, "by": run.holder or "", "state": ending.state, "claimed_until": None}
        if not execute(connection, _build_end(states, is_call=run.kind == "call"), values | ending.changes):
            return None
        ended = replace(run, state=ending.state, **ending.changes)
        log_run(connection, self._clock.time(), ended, ending.state, note=ending.note)
        if ended.plan is None and run.kind != "call":
            erase_journals(connection, [run.key])
        return ended

    def _pass_over(self, connection: Connection, run: Run, passed_over: Sequence[StepRow]) -> None:
        for step in passed_over:
            if execute(connection, _build_put_step(connection.dialect.name), asdict(step)):
                log_step(connection, self._clock.time(), run.caller, step, step.note)

    def _settle_repeated(self, connection: Connection, repeat: StepRow, warned_until: float) -> None:
        """A repeat has succeeded, so the earlier identical writes need warn nobody any more."""
        earlier = steps.c.digest == repeat.digest, IS_UNSETTLED, steps.c.at <= warned_until
        settled = update(steps).where(*earlier).values(state="repeated", claimed_until=None).returning(steps.c.run)
        calls = runs.c.key.in_(connection.scalars(settled).all()), runs.c.kind == "call", runs.c.state.in_(UNSETTLED)
        move_runs(connection, self._clock.time(), calls, "repeated", f"as {repeat.run}", ERASED)

    def _find_unsettled(self, connection: Connection, digest: str) -> list[StepRow]:
        return read_steps(execute(connection, _UNSETTLED, {"wanted": digest}))

    def _list_steps(self, connection: Connection, key: str) -> list[StepRow]:
        return read_steps(connection.execute(select(steps).where(steps.c.run == key).order_by("at", "number")))

    def _sweep_if_due(self, connection: Connection, now: float) -> None:
        if now > self._next_sweep or self._bytes_added * _SWEEPS_TO_FILL > self._retention.ended_bytes:
            self._sweep(connection)

    def _sweep(self, connection: Connection) -> None:
        self._next_sweep, self._bytes_added = self._clock.time() + _SWEEP_EVERY, 0
        sweep(connection, self._clock.time(), self._retention)

    def _check_room(self, connection: Connection, run: Run) -> None:
        [(count, size)] = execute(connection, _WAITING_LOAD, {"wanted": run.owner, "now": self._clock.time()})
        if count > self._retention.waiting_per_owner:
            message = f"{self._retention.waiting_per_owner} calls are staged already."
        elif size > self._retention.waiting_bytes_per_owner:
            message = f"A caller's staged calls may hold {self._retention.waiting_bytes_per_owner:,} bytes in all."
        else:
            return
        raise CallError("RATE_LIMITED", message, "Confirm or cancel some of them, or let them expire.")

    async def _select_runs(self, query: Any) -> list[Run]:
        return await self._database.run(lambda connection: read_runs(connection.execute(query)))

    async def _change(self, statement: Update) -> bool:
        return await self._database.run(lambda connection: connection.execute(statement).rowcount > 0)


@cache
def _build_add(dialect: str) -> Any:
    return _INSERTS[dialect](runs).on_conflict_do_nothing().returning(runs.c.key)


@cache
def _build_put_step(dialect: str) -> Any:
    """Gives no row where the step has been claimed before, unless that had no effect."""
    added = _INSERTS[dialect](steps)
    anew = {name: added.excluded[name] for name in steps.c.keys() if name not in ("run", "number")}  # noqa: SIM118
    had_no_effect = or_(steps.c.state == "waiting", steps.c.state == "failed")
    return added.on_conflict_do_update(index_elements=["run", "number"], set_=anew, where=had_no_effect).returning(
        steps.c.number
    )


@cache
def _build_end(states: tuple[State, ...], *, is_call: bool) -> Update:
    is_held = func.coalesce(runs.c.holder, "") == bindparam("by")
    ending = update(runs).where(runs.c.key == bindparam("wanted"), is_held, is_in_state(states)).returning(runs.c.key)
    # A stopped run keeps its state when another takes it up, and only its plan goes.
    return ending if is_call else ending.where(runs.c.plan.is_not(None))
