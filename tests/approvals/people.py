"""People who answer, and the calls that they are asked about."""

from tests.safety.notes import key_of, outcome
from toolcut import Decision
from toolcut.store.decisions import Decider

WAITS = "pending_confirmation"
NOTE = "update_host", {"id": "h2", "note": "mine"}
DELETE = "delete_host", {"id": "h2"}
CHAIN = """
made = await create_host(name="fresh")
await update_host(id="h1", note="first")
await update_host(id=made["id"], note="needs step 1")
await update_host(id="h2", note="last")
"all four are done"
"""


class Person:
    """An `approve` that gives one answer and keeps its questions. `meanwhile` happens while they think."""

    def __init__(self, answer=True, meanwhile=lambda: None):
        self._answer = answer
        self._meanwhile = meanwhile
        self.questions = []

    def __call__(self, staged):
        self.questions.append(staged)
        self._meanwhile()
        return self._answer


def script(code):
    return "run_script", {"code": code}


def note_hosts(*numbers, note="mine"):
    return script(f"for n in {list(numbers)}:\n    await update_host(id=f'h{{n}}', note={note!r})")


def confirm(tools, waiting, **options):
    return tools.call_sync("confirm_call", key_of(waiting), **options)


def approve_as(tools, waiting, name, answer=True):
    """The outcome of `confirm_call` once `name` has answered through the host."""
    return outcome(confirm(tools, waiting, approve=Person(answer), context={"approver": name}))


def look_up(tools, waiting):
    """The run's Review."""
    return tools.run_sync(tools.reviews.get(key_of(waiting)["idempotency_key"]))


def decide(tools, run, name, decision=None, restated=None):
    """Answer outside any call, as the review page does."""
    return tools.run_sync(tools.reviews.decide(run, decision or Decision(True), Decider(name, "a test"), restated))


def list_written(inventory):
    return [key for _, key, _, _ in inventory.effects]


def list_left_out(metadata):
    return [(each["step"], each["reason"]) for each in metadata["left_out"]]
