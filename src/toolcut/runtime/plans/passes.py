"""One pass of a driver from its start. What the journal holds is answered from there, so that it goes as before."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, Protocol

from toolcut.model.result import CallError, Result
from toolcut.runtime.failures import as_call_error
from toolcut.runtime.plans.history import Rereading
from toolcut.runtime.plans.matching import Matcher
from toolcut.runtime.plans.read_backs import PlannedWrites
from toolcut.runtime.plans.records import Answer, Journal, Plan
from toolcut.runtime.plans.references import LEFT_OUT, UNKNOWN, Pending, References
from toolcut.runtime.plans.sending import Apis
from toolcut.runtime.plans.sightings import Sightings
from toolcut.runtime.plans.subjects import Subject
from toolcut.runtime.plans.traffic import Outflow, Tally
from toolcut.runtime.plans.wanted import Finish, Paused, Planned, Stopped, Wanted
from toolcut.store.runs import Kind, Run


class Driver(Protocol):
    """What makes the calls of a job: a script, a composite tool or a Python tool. The plan says which one."""

    kind: Kind
    tool_digest: str
    tally: Tally
    """What the scripts in its passes have read. It gives this to each pass that it drives."""

    def identify(self, plan: Plan) -> tuple[str, str]:
        """The job's slot, and its digest."""
        ...

    def may_write(self, plan: Plan) -> bool: ...

    def list_names(self, plan: Plan) -> Collection[str]:
        """The fields that it may choose its writes by, in snake_case."""
        ...

    def complete(self, plan: Plan, run: Run) -> Plan:
        """A stored plan, with what an earlier release left out of it."""
        ...

    async def drive(self, run: "Pass") -> Finish:
        """Make one pass. Raises Paused."""
        ...

    async def present(self, finish: Finish, plan: Plan, journal: Journal, report: dict[str, Any]) -> Result:
        """The result for a model, with `report` among its metadata."""
        ...


class Pass:
    """A pass whose reads are real, and whose writes are only planned. Its methods raise Stopped and Paused."""

    def __init__(
        self,
        apis: Apis,
        plan: Plan,
        journal: Journal,
        *,
        round: int = 0,
        matcher: Matcher | None = None,
        rereading: Rereading | None = None,
    ) -> None:
        """`matcher` has the approved steps, which are those of the job's run number `round`."""
        self.apis = apis
        self.plan = plan
        self.journal = dict(journal)
        self.references = References(plan.nonce)
        self.planned: list[Planned] = []
        self.planned_writes = PlannedWrites()
        self.sightings: Sightings | None = Sightings()
        """A driver that cannot write has no use for them."""
        self.outflow = Outflow(plan.carried)
        self.tally = Tally()
        self.requests = 0
        """How many its scripts have made to read."""
        self.inherited = frozenset(journal)
        self.unsaved: Journal = {}
        self.recalled: set[str] = set()
        self.good_reads: list[str] = []
        self.left_out: list[Planned] = []
        self._left_out_keys = {each.key for each in plan.left_out}
        self._left_out_steps = {each.step for each in plan.left_out if each.round == round}
        self._round = round
        self._matcher = matcher
        self._rereading = rereading
        self._rests_on = set(plan.good_reads) if matcher else set()
        self._attempts = Counter(answer.attempt.api for answer in journal.values() if answer.attempt)
        self._last_number: int | None = None

    @property
    def has_sent(self) -> bool:
        return False

    @property
    def is_approved(self) -> bool:
        return self._matcher is not None

    @property
    def has_unsent(self) -> bool:
        """Whether it has answered any write with a stand-in."""
        return bool(self.planned or self.left_out)

    @property
    def write_count(self) -> int:
        """How many writes the job has tried, or plans."""
        return self._attempts.total()

    def recall(self, key: str, terms: Mapping[str, str] | None = None) -> Answer | None:
        """What the same call gave in an earlier pass."""
        answer = self.journal.get(key)
        if answer is None or (self._rereading and key in self._rereading.reads and key not in self.recalled):
            return None
        self.recalled.add(key)
        attempt = answer.attempt
        if attempt and attempt.round == self._round and not attempt.part_of:
            self._settle(attempt.step, answer, terms)
        return answer

    def expects(self, wanted: Wanted) -> bool:
        """Whether this very write was approved, or has been made."""
        is_known = wanted.key in self.journal or wanted.key in self._left_out_keys
        return is_known or (self._matcher is not None and self._matcher.find(wanted) is not None)

    def note_result(self, answer: Answer) -> None:
        """Say what a composite tool has given, which is what a script's references to its last step mean."""
        if self._last_number:
            self._settle(self._last_number, answer, None)

    def note_extras(self, key: str, answer: Answer) -> None:
        """Keep for the result what a composite tool's answer says beside its data. Its steps have the rest."""
        if answer.warnings or answer.secret:
            self.journal[f"{key} extras"] = Answer(warnings=answer.warnings, secret=answer.secret)

    def note_subject(self, subject: Subject, data: Any) -> None:
        """Say what the driver has just read of the next write's subject."""
        if self.sightings:
            self.sightings.note_thing(subject.address, data)

    async def read(self, wanted: Wanted) -> Answer | Pending:
        """UNKNOWN for a read whose answer depends on a planned write."""
        if LEFT_OUT.step in wanted.needs:
            return LEFT_OUT
        if wanted.references or self.planned_writes.are_read_back_by(wanted.call):
            return UNKNOWN
        return await self.read_now(wanted)

    async def read_now(self, wanted: Wanted) -> Answer:
        rereading = self._rereading
        old = rereading.reads.get(wanted.key) if rereading else None
        answer = old
        if answer is None or (rereading and rereading.may_differ(answer, wanted.call)):
            answer = await self._fetch(wanted)
            answer = rereading.merge(old, answer) if rereading and old else answer
        if not answer.error:
            self.good_reads.append(wanted.key)
        self.recalled.add(wanted.key)
        if old or self._keeps_reads:
            self.journal[wanted.key] = answer
            if answer != old:
                self.unsaved[wanted.key] = answer
        return answer

    async def write(self, wanted: Wanted) -> Answer | Pending:
        if answer := self._recall_write(wanted):
            return answer
        number = self._match(wanted)
        return LEFT_OUT if self._leave_out(wanted, number) else self._plan(wanted, number)

    @property
    def _keeps_reads(self) -> bool:
        """A read after an unsent write is made again once that is sent."""
        return not self.planned

    async def _fetch(self, wanted: Wanted) -> Answer:
        executor, call = self.apis.executor_of(wanted.call.tool), wanted.call
        try:
            return await wanted.form.read(executor, call, self.sightings.note if self.sightings else None)
        except Exception as raised:
            error = as_call_error(call, raised)
        if error.retryable and wanted.key in self._rests_on:
            raise Paused(error.replace(message=f"{wanted.name}, which the plan rests on: {error.message}"))
        return wanted.form.explain(executor, call, error)

    def _recall_write(self, wanted: Wanted) -> Answer | None:
        if self._rereading:  # An earlier release did not mark a write that failed.
            self._rereading.reads.pop(wanted.key, None)
        return self.recall(wanted.key, wanted.terms)

    def _match(self, wanted: Wanted) -> int | None:
        if self._matcher is None:
            return None
        number = self._matcher.find(wanted)
        if broken := self._matcher.find_broken(wanted, number):
            message = f"Step {broken[0]}, {wanted.name}: {broken[1]} has turned out empty, so this was not sent."
            raise Stopped(CallError("CONFLICT", message, "Read the current state before you go on."), is_final=True)
        return number

    def _leave_out(self, wanted: Wanted, number: int | None) -> bool:
        """Pass over a write if a person has left it out, or one that it needs."""
        if number in self._left_out_steps or wanted.key in self._left_out_keys or LEFT_OUT.step in wanted.needs:
            self._count(wanted)
            self.left_out.append(Planned(wanted, number))
            if number and self._matcher:
                self._matcher.settle(number, LEFT_OUT)
            return True
        return False

    def _plan(self, wanted: Wanted, number: int | None) -> Pending:
        self._count(wanted)
        self.planned.append(Planned(wanted, number))
        self.planned_writes.add(wanted.call)
        pending = Pending(len(self.planned))
        if number and self._matcher:
            self._matcher.settle(number, pending)
        return pending

    def _count(self, wanted: Wanted) -> None:
        """Each API's own file bounds the writes to it."""
        api, most = wanted.call.tool.api, self.apis.executor_of(wanted.call.tool).limits.script_writes
        self._attempts[api] += 1
        if (self.plan.code or wanted.around) and self._attempts[api] > most:
            where = f" to {api.removesuffix('_')}" if api else ""
            message = f"A script may try at most {most:,} writes{where}."
            raise Stopped(CallError("SCRIPT_FAILED", message, "Split the work, and run it in parts."), is_final=True)

    def _settle(self, number: int, answer: Answer, terms: Mapping[str, str] | None) -> None:
        self._last_number = number
        if self._matcher:
            self._matcher.settle(number, None if answer.error else answer.data, terms)
