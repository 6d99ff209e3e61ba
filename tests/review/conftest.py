import pytest

from tests.plans.inventory import SETTINGS, SPEC, Inventory, add_function
from tests.review.support import APPROVERS, ORIGIN, TOKENS, serving


@pytest.fixture(autouse=True)
def approver_tokens(monkeypatch):
    for name, token in TOKENS.items():
        monkeypatch.setenv(APPROVERS[name]["token_env"], token)


@pytest.fixture
def inventory(api):
    inventory = Inventory()
    api.answer(inventory)
    return inventory


@pytest.fixture
def start(load, inventory):
    """Starts a toolset on the inventory, with three approvers. All share one store."""

    def start(approvals=None, **settings):
        approvals = {"approvers": APPROVERS, **(approvals or {})}
        return add_function(load(SPEC, approvals=approvals, **{**SETTINGS, **settings}))

    return start


@pytest.fixture
def serve(start):
    return lambda approvals=None, origin=ORIGIN, **settings: serving(start(approvals, **settings), origin)
