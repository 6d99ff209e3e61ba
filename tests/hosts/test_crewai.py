"""CrewAI's newest and oldest releases, in the environments that .ci/install/crewai.sh resolves from pyproject.toml."""

import os
import subprocess

import pytest

from tests.support.outside import ROOT, installed
from toolcut.authoring.example import SETTINGS

pytestmark = pytest.mark.real


def run_beside_crewai(release, folder, *arguments):
    environment = {**os.environ, "PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}", "HOME": str(folder)}
    command = [installed(f"crewai-{release}/bin/python"), "-m", *arguments]
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 300}
    return subprocess.run(command, cwd=folder, env=environment, **options)


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_the_adapter_in_real_crews(release, tmp_path):
    run = run_beside_crewai(release, tmp_path, "tests.hosts.crew_checks")
    assert run.returncode == 0, run.stdout[-2000:] + run.stderr


def test_beside_an_old_mcp_the_command_line_works_and_serve_and_demo_say_what_they_need(tmp_path):
    source = (str(SETTINGS), "--base-url", "http://127.0.0.1:9")
    assert "update_order" in run_beside_crewai("oldest", tmp_path, "toolcut", "list", *source).stdout
    for command in (("serve", *source), ("demo",)):
        run = run_beside_crewai("oldest", tmp_path, "toolcut", *command)
        assert run.returncode == 2 and "Traceback" not in run.stderr
        assert "needs the mcp package 2.4 or later, but 1." in run.stderr
