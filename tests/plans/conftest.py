import pytest

from tests.plans.inventory import SETTINGS, SPEC, Inventory, add_function


@pytest.fixture
def inventory(api):
    inventory = Inventory()
    api.answer(inventory)
    return inventory


@pytest.fixture
def start(load, inventory):
    """Starts a toolset on the inventory, as a new process would. All share one store."""
    return lambda **settings: add_function(load(SPEC, **{**SETTINGS, **settings}))
