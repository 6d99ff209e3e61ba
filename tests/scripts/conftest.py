import pytest

from tests.scripts.tracker import SPEC, Tracker


@pytest.fixture
def tracker(api):
    tracker = Tracker()
    api.answer(tracker)
    return tracker


@pytest.fixture
def run(load, tracker):
    """Runs a script on a new toolset with these settings."""

    def run(code, approve=None, context=None, **settings):
        return load(SPEC, **settings).call_sync("run_script", {"code": code}, approve=approve, context=context)

    return run
