"""The manual's examples run, its links lead somewhere, and the public names are few."""

import re
import subprocess
import sys

import pytest

import toolcut
from tests.support.cli_reference import reference
from tests.support.outside import ROOT
from toolcut.model.settings import ArgumentSettings, Limits, Settings, ToolSettings

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text()), 1)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs(code, tmp_path):
    (tmp_path / "example.py").write_text(code)
    run = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_public_names():
    assert toolcut.__all__ == [
        "CallError",
        "Client",
        "Decision",
        "Problem",
        "Reply",
        "Request",
        "Result",
        "Signer",
        "Staged",
        "Tool",
        "ToolcutError",
        "Toolset",
        "Transport",
        "load",
    ]
    assert all(getattr(toolcut, name).__name__ == name for name in toolcut.__all__)


def test_the_quickstarts_commands_run(tmp_path):
    commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs/quickstart.md").read_text()))
    prelude = f'python() {{ "{sys.executable}" "$@"; }}\ntoolcut() {{ python -m toolcut "$@"; }}\n'
    run = subprocess.run(["sh", "-ec", prelude + commands], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "refundOrder" in (tmp_path / "toolcut.yaml").read_text()


def test_the_command_line_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text() == reference(), "see tests/support/cli_reference.py"


@pytest.mark.parametrize("section", [Settings, ToolSettings, ArgumentSettings, Limits])
def test_the_settings_reference_names_every_key(section):
    page = (ROOT / "docs/settings.md").read_text()
    assert [key for key in section.__struct_encode_fields__ if f"`{key}`" not in page] == []
