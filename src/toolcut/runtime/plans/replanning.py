"""Planning a job again on fresh reads, to learn which of its approved steps are still wanted."""

from typing import NamedTuple

from toolcut.runtime.plans.baseline import PAUSES
from toolcut.runtime.plans.history import Rereading
from toolcut.runtime.plans.matching import Clearance, Matcher, Moving, clear_steps, find_moving
from toolcut.runtime.plans.passes import Driver, Pass
from toolcut.runtime.plans.records import Journal, Plan
from toolcut.runtime.plans.references import References
from toolcut.runtime.plans.sending import Apis
from toolcut.runtime.plans.wanted import Finish


class Rehearsal(NamedTuple):
    """A pass that sent nothing, and how it ended."""

    run: Pass
    finish: Finish


class Replanner:
    """The planner of a job that has a plan already. `journal` is all that it has done, up to its run `round`."""

    def __init__(self, apis: Apis, driver: Driver, plan: Plan, journal: Journal, round: int) -> None:
        self._apis = apis
        self._driver = driver
        self._plan = plan
        self._round = round
        has_written = plan.doubts or any(answer.is_of_write for answer in journal.values())
        self._journal = journal if has_written else {}

    async def plan_rest(self) -> Rehearsal:
        """What the job wants now, with no regard to any approval."""
        return await self._rehearse(None)

    async def clear(self) -> tuple[Rehearsal, Clearance]:
        rehearsal = await self._rehearse({})
        moving: Moving = {}
        # The person has been asked again once. Asking a third time would not end either.
        if self._plan.is_asked_again and (moving := await self._find_ticking(rehearsal)):
            rehearsal = await self._rehearse(moving)
        return rehearsal, clear_steps(rehearsal.run.planned, self._plan.steps, moving)

    async def _find_ticking(self, rehearsal: Rehearsal) -> Moving:
        """The steps whose values differ from those approved, and differ again a moment later."""
        changed = find_moving(rehearsal.run.planned, self._plan.steps)
        if not changed:
            return {}
        await self._apis.store.clock.sleep(PAUSES[-1])
        probe = await self._rehearse({number: names for number, (names, _) in changed.items()})
        later = {each.approved: each.wanted.arguments for each in probe.run.planned}
        return {
            number: names
            for number, (names, given) in changed.items()
            if names and number in later and all(later[number][name] != given[name] for name in names)
        }

    async def _rehearse(self, moving: Moving | None) -> Rehearsal:
        """On the freshest reads under which the driver still makes every write that is done."""
        rereading = Rereading(self._journal, self._plan.doubts)
        has_reads = bool(rereading.reads)
        rehearsal = await self._drive(moving, rereading)
        if has_reads and not self._list_own_writes() <= rehearsal.run.recalled:
            return await self._drive(moving, None)
        return rehearsal

    async def _drive(self, moving: Moving | None, rereading: Rereading | None) -> Rehearsal:
        matcher = None if moving is None else Matcher(self._plan.steps, References(self._plan.nonce), moving)
        run = Pass(self._apis, self._plan, self._journal, round=self._round, matcher=matcher, rereading=rereading)
        return Rehearsal(run, await self._driver.drive(run))

    def _list_own_writes(self) -> set[str]:
        """Without those inside a step that could not be planned, which a rehearsal does not enter."""
        writes = {key: answer.attempt for key, answer in self._journal.items() if answer.is_of_write}
        return {key for key, attempt in writes.items() if not (attempt and attempt.part_of)}
