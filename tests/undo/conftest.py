import pytest

from tests.plans.conftest import inventory, start  # noqa: F401
from tests.scripts.tracker import Person
from tests.undo.workshop import SPEC, Workshop


class Done:
    """A write that a person has approved, and the records as they were before it."""

    def __init__(self, tools, workshop, name, arguments):
        self.tools, self.before, self.person = tools, workshop.copy(), Person()
        self.result = tools.call_sync(name, arguments, approve=self.person)
        assert self.result.status == "ok", self.result.error
        self.run = self.result.metadata["run"]
        self.question = self.person.asked[0] if self.person.asked else None

    @property
    def forecast(self):
        [only] = {step["undo"] for step in self.question.steps}
        return only

    def undo(self, approve=None):
        """The report."""
        self.person = approve or Person()
        result = self.tools.call_sync("undo_call", {"run": self.run}, approve=self.person)
        assert result.status == "ok", result.error
        return result.data

    def undo_alone(self):
        """The outcome of its one step, and the reason."""
        [step] = self.undo()["steps"]
        return step["outcome"], step.get("reason", "")


@pytest.fixture
def workshop(api):
    workshop = Workshop()
    api.answer(workshop)
    return workshop


@pytest.fixture
def do(load, workshop):
    """Makes an approved call on a new toolset, with `config` as settings. A name with a bracket is a script."""

    def do(name, /, config=None, spec=SPEC, **arguments):
        tools = load(spec, **{"include": {"operations": ["*"]}, "scripts": True, **(config or {})})
        return Done(tools, workshop, *(("run_script", {"code": name}) if "(" in name else (name, arguments)))

    return do
