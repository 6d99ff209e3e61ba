import pytest

from tests.plans.conftest import inventory, start  # noqa: F401


@pytest.fixture
def ruled(start):  # noqa: F811
    """Starts a toolset on the inventory, with these rules."""
    return lambda *rules, **settings: start(approvals={"rules": list(rules)}, **settings)
