import json

import pytest
import yaml

import toolcut
from tests.support.outside import data_file
from tests.support.specs import openapi, operation

SPEC = openapi({"/a": {"get": operation("getA")}, "/b": {"get": operation("getB")}})


def overlay(tmp_path, *actions):
    path = tmp_path / "overlay.json"
    path.write_text(json.dumps({"overlay": "1.1.0", "actions": list(actions)}))
    return [path]


def test_actions_update_copy_and_remove(load, tmp_path):
    actions = (
        {"target": "$.paths['/a'].get", "update": {"summary": "Mended"}},
        {"target": "$.paths", "update": {"/c": {}}},
        {"target": "$.paths['/c']", "copy": "$.paths['/a']"},
        {"target": "$.paths['/c'].get.operationId", "update": "getC"},
        {"target": "$.paths['/b']", "remove": True},
    )
    tools = load(SPEC, overlays=overlay(tmp_path, *actions)).tools
    assert [(tool.name, tool.description[:7]) for tool in tools] == [("get_a", "Mended."), ("get_c", "Mended.")]


def test_an_action_that_matches_nothing_is_reported(load, tmp_path):
    [problem] = load(SPEC, overlays=overlay(tmp_path, {"target": "$.paths['/gone']", "remove": True})).problems
    assert (problem.code, problem.place.endswith("#/actions/0")) == ("overlay-no-match", True)


def test_a_bad_target_names_its_action(load, tmp_path):
    with pytest.raises(toolcut.ToolcutError, match=r"#/actions/0: .* is not RFC 9535"):
        load(SPEC, overlays=overlay(tmp_path, {"target": "$.paths[", "remove": True}))


def test_the_official_compliant_sets(load):
    folders = sorted(path.parent for path in data_file("specs/overlay/compliant-sets").glob("*/overlay.yaml"))
    assert folders
    for folder in folders:
        mended = load(folder / "openapi.yaml", overlays=[folder / "overlay.yaml"]).apis[0].api.document
        expected = json.loads(json.dumps(yaml.safe_load((folder / "output.yaml").read_text())))
        assert mended == expected, folder.name
