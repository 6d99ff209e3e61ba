import os
import signal
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

import toolcut
from tests.servers.gitea import running_gitea
from tests.servers.postgresql import running_postgresql
from tests.support.api import RecordingApi
from toolcut.authoring.example import teashop
from toolcut.authoring.loopback import serving

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_TRACING_ENABLED="false",
    OTEL_SDK_DISABLED="true",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    DO_NOT_TRACK="1",
    NO_PROXY="127.0.0.1,localhost",
    no_proxy="127.0.0.1,localhost",
)
# A shell starts background jobs with SIGINT ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own state folder."""
    monkeypatch.setenv("TOOLCUT_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


def recording_api():
    server = RecordingApi()
    with serving(server.app()) as server.url:
        yield server


api = pytest.fixture(recording_api, name="api")
other_api = pytest.fixture(recording_api, name="other_api")


@pytest.fixture
def load(api):
    """`toolcut.load` against the recording API, with no cancel window. Toolsets are closed after the test."""
    with ExitStack() as stack:

        def load(source, **settings):
            settings["limits"] = {"cancel_window": 0, **settings.get("limits", {})}
            return stack.enter_context(toolcut.load(source, **{"base_url": api.url, **settings}))

        yield load


@pytest.fixture
def shop():
    with teashop() as running_shop:
        yield running_shop


@pytest.fixture(scope="session")
def gitea():
    """Shared by all tests, so each must use repository names of its own."""
    with running_gitea() as server:
        yield server


@pytest.fixture
def stored_bytes(home):
    return lambda: b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.real)])
def store(request):
    """The settings for each kind of store."""
    if request.param == "sqlite":
        yield {}
    else:
        with running_postgresql() as server:
            yield {"store": server.url}
