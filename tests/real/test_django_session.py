"""A live Django REST Framework site, reached through its own login page."""

import re

import pytest

import toolcut
from tests.safety.notes import key_of, outcome
from tests.servers.drf import running_django
from tests.support.leaks import find_leaks

pytestmark = pytest.mark.real
SETTINGS = """
source: ${SITE_URL}/schema/
base_url: ${SITE_URL}
auth:
  session:
    type: session
    sign_in: {url: /login/, form: {username: ops, password: "${OPS_PASSWORD}"}}
    csrf: {cookie: csrftoken, header: X-CSRFToken}
limits: {cancel_window: 0}
tools:
  echo: {operation: api_echo_retrieve}
  create_device: {operation: api_devices_create, level: 3}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running_django(tmp_path_factory.mktemp("django")) as server:
        yield server


@pytest.fixture
def settings(site, tmp_path, monkeypatch):
    monkeypatch.setenv("SITE_URL", site.url)
    monkeypatch.setenv("OPS_PASSWORD", site.password)
    (tmp_path / "toolcut.yaml").write_text(SETTINGS)
    return tmp_path / "toolcut.yaml"


def count_sign_ins(sent):
    return sum(request.method == "POST" and request.url.endswith("/login/") for request, _ in sent)


def test_a_staged_write_outlives_the_session(site, settings, sent, caplog, home):
    with toolcut.load(settings) as tools:
        echoed = tools.call_sync("echo")
        staged = tools.call_sync("create_device", {"name": "router"})
        assert site.end_sessions() >= 1
        created = tools.call_sync("confirm_call", key_of(staged))
        results = [echoed, staged, created, tools.call_sync("echo")]

    assert (echoed.data["user"], outcome(created), count_sign_ins(sent)) == ("ops", "ok", 2)
    assert [each["name"] for each in site.ask("/devices/")["results"]].count("router") == 1
    cookies = {value for request, _ in sent for value in re.findall(r"=(\w+)", request.headers.get("Cookie", ""))}
    assert find_leaks([site.password, *cookies], results, caplog, home) == []
    assert all(request.url.startswith(f"{site.url}/") for request, _ in sent)


def test_a_wrong_password_is_tried_once(settings, sent, monkeypatch):
    monkeypatch.setenv("OPS_PASSWORD", "not-the-password")
    with toolcut.load(settings) as tools:
        results = [tools.call_sync("echo") for _ in range(3)]
    assert (set(map(outcome, results)), count_sign_ins(sent)) == ({"AUTH_FAILED"}, 1)


def test_a_write_without_csrf_names_the_setting(settings):
    settings.write_text(re.sub(r" +csrf: .*\n", "", SETTINGS))
    with toolcut.load(settings, approve=lambda _: True) as tools:
        assert tools.call_sync("echo").data["user"] == "ops"
        assert "auth.session.csrf" in tools.call_sync("create_device", {"name": "switch"}).error["remediation"]
