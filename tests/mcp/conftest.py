import pytest

from tests.mcp.support import LEVELS, NOTES


@pytest.fixture
def notes(load):
    """Loads the notes API, with these settings."""
    return lambda **settings: load(NOTES, levels=LEVELS, **settings)
