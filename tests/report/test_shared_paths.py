"""The report, SARIF, snapshots and diffs are passed on, so they must not show where the author keeps files."""

import json

import pytest

from tests.diff.test_protocols import SOURCES
from tests.support.specs import openapi, operation
from toolcut.authoring.diff import diff, snapshot
from toolcut.authoring.lint import lint
from toolcut.authoring.lint.sarif import sarif
from toolcut.authoring.report import report

ORDERS = json.dumps(openapi({"/orders": {"get": operation("listOrders")}}), indent=1)
SPLIT = """
openapi: 3.1.0
servers: [{url: /v1}]
paths:
  /orders:
    post:
      operationId: createOrder
      requestBody: {content: {application/json: {schema: {$ref: "FOLDER/parts/order.yaml"}}}}
  /gone: {$ref: parts/gone.yaml}
  /broken: {$ref: parts/broken.yaml}
  /written: {$ref: "FOLDER/parts/order.yaml#/nothing"}
  /far: {$ref: "file://FOLDER/../far.yaml"}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder of the author's, away from the working folder."""
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    return tmp_path / "alice" / "secret plans"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def shared_output(source):
    made = report(source)
    return made.html + json.dumps([made.to_dict(), sarif(lint(source))], default=str) + snapshot(source).to_json()


def locations(source):
    results = sarif(lint(source))["runs"][0]["results"]
    return [each["locations"][0]["physicalLocation"] for each in results]


def uris(source):
    return {each["artifactLocation"]["uri"] for each in locations(source)}


@pytest.mark.parametrize("name", SOURCES)
def test_no_kind_of_description_shows_its_folder(project, name):
    file = write(project / name, SOURCES[name][0])
    assert "alice" not in shared_output(file)
    assert uris(file) == {name}


@pytest.mark.parametrize("from_root", [False, True])
def test_references_overlays_and_switched_off_findings_show_no_folder(project, monkeypatch, from_root):
    write(project / "api.yaml", SPLIT.replace("FOLDER", str(project)))
    write(project / "parts/order.yaml", "{type: object, properties: {parent: {$ref: '#'}}}")
    write(project / "parts/broken.yaml", "a: [")
    write(project / "fixes.yaml", "overlay: 1.0.0\nactions: [{target: $.nothing, remove: true}]")
    settings = "source: api.yaml\noverlays: [fixes.yaml]\nlint: {disable: {no-when-to-use: Later.}}"
    file = write(project / "toolcut.yaml", settings)
    if from_root:
        monkeypatch.chdir(project.anchor)
    output = shared_output(file)
    assert "alice" not in output
    for kept in ("$ref 'parts/gone.yaml': gone.yaml: cannot be read", "broken.yaml:", "fixes.yaml#/actions/0"):
        assert kept in output


def test_a_route_that_looks_like_the_folder_is_kept(project):
    route = f"{project.parent}/orders"
    file = write(project.parent / "api.json", json.dumps(openapi({route: {"get": operation(None)}})))
    assert report(file).facts.tools[0].operations == (f"GET {route}",)


def test_a_file_is_named_from_the_working_folder_or_its_repository(project, monkeypatch):
    file = write(project / "specs/v1/api.json", ORDERS)
    assert uris(file) == {"api.json"}
    (project / ".git").mkdir()
    assert uris(file) == {"specs/v1/api.json"}
    monkeypatch.chdir(project / "specs")
    assert uris(file) == {"v1/api.json"}


def test_files_of_one_name_stay_apart(project):
    write(project / "shop/api.json", ORDERS)
    write(project / "mail/api.json", ORDERS.replace("rders", "utboxes"))
    write(project.parent.parent / "elsewhere/api.json", ORDERS.replace("rders", "wners"))
    files = {"shop": project / "shop/api.json", "mail": project / "mail/api.json", "own": "api.json"}
    sources = [{"source": str(file), "prefix": prefix} for prefix, file in files.items()]
    assert uris(sources) == {"shop/api.json", "mail/api.json", "api.json"}


@pytest.mark.parametrize("folder", ["specs", "C#/specs"])
def test_a_renamed_file_keeps_its_lines(project, folder):
    file = write(project / folder / "api.json", ORDERS)
    line = ORDERS.split("\n").index('   "get": {') + 1
    assert {"artifactLocation": {"uri": "api.json"}, "region": {"startLine": line}} in locations(file)


def test_a_diff_names_the_settings_file_without_its_folder(project):
    write(project / "api.json", ORDERS)
    file = write(project / "toolcut.yaml", "source: api.json\ntools:\n  find_orders: {operation: listOrders}\n")
    before = snapshot(file)
    write(project / "api.json", json.dumps(openapi({"/teas": {"get": operation("listTeas")}})))
    assert diff(before, file).breaking[0].message.startswith("toolcut.yaml:3 does not load")
