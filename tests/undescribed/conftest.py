from functools import partial

import pytest


@pytest.fixture
def load(load):
    """With every write approved, since these tests are about what is sent."""
    return partial(load, approve=lambda _: True)
