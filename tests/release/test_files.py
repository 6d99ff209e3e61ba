"""The snapshot, eval and sign-in files that 0.1.0 wrote, and the programs in its manual, still work."""

import importlib
import re
import subprocess
import sys

import pytest

import toolcut
from tests.release.library import FILES, SETTINGS, with_sign_in
from toolcut.authoring.diff import diff
from toolcut.authoring.evals import evaluate

EXTRAS = ("crewai", "deepagents", "langchain", "openai_agents", "pydantic_ai")


def test_a_snapshot_shows_only_what_has_changed(tmp_path):
    snapshot = FILES / "toolcut.snapshot.json"
    # An unknown verb now needs a person, and a snapshot is how an author learns of that.
    assert [(each.kind, each.tool) for each in diff(snapshot, SETTINGS).breaking] == [("level-raised", "rebind_book")]
    changed = tmp_path / "openapi.yaml"
    changed.write_text((FILES / "openapi.yaml").read_text().replace("blurb: {type: string}", ""))
    assert {change.kind for change in diff(snapshot, changed).breaking} == {"field-removed", "level-raised"}


def test_eval_tasks_run_against_their_baseline():
    found = evaluate(SETTINGS, FILES / "evals.yaml", baseline=FILES / "baseline.json")
    written = (FILES / "evals.yaml").read_text().count("- id:")
    assert (len(found.tasks), found.change.shared_tasks) == (written, written)
    assert found.change.before == pytest.approx(27 / 33)


def test_a_sign_in_is_used_and_renewed(record, library, clock):
    with toolcut.load(with_sign_in(record["provider"]), transport=library, clock=clock) as tools:
        tools.call_sync("get_book", {"id": 1})
        clock.skip(3600)
        tools.call_sync("get_book", {"id": 1})
    first, renewal, second = library.requests
    assert b"refresh_token=first-refresh" in renewal.body
    assert [each.headers["Authorization"] for each in (first, second)] == [
        "Bearer first-access",
        "Bearer renewed-access",
    ]


def blocks(released, fence):
    pages = [released / "README.md", *sorted(released.glob("docs/*.md"))]
    return [code for page in pages for code in re.findall(rf"(?ms)^```{fence}\n(.*?)^```", page.read_text())]


@pytest.mark.parametrize("share", range(4))
def test_the_manuals_programs_run(released, tmp_path, share):
    programs = blocks(released, "python")[share::4]
    assert programs
    for number, code in enumerate(programs):
        (folder := tmp_path / str(number)).mkdir()
        run = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, timeout=120)
        assert run.returncode == 0, code + run.stderr


def test_the_names_in_the_manuals_other_programs_exist(released):
    """These programs need a hosted model. tests/hosts runs the adapters, which need their frameworks."""
    imports = re.findall(r"(?m)^from (toolcut[\w.]*) import (.+)", "".join(blocks(released, "python notest")))
    names = [(module, name) for module, listed in imports for name in listed.split(", ") if name not in EXTRAS]
    names.append(("toolcut.authoring.lint.overlay", "overlay"))
    assert len(names) > 1
    assert [name for module, name in names if not callable(getattr(importlib.import_module(module), name))] == []
