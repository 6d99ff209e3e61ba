"""Each case is a description, a call, and the request that must leave."""

import json
from pathlib import Path

import pytest

CASES = sorted(Path(__file__).with_name("cases").glob("*.json"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_expected_request_leaves(path, api, load):
    case = json.loads(path.read_text())
    expected = case["expect"]

    result = load(case["spec"], approve=lambda _: True).call_sync(case["tool"], case["arguments"])

    if expected.get("refused"):
        assert (result.error["code"], api.seen) == ("INVALID_ARGUMENT", [])
        return
    assert result.status == "ok", result.text
    [seen] = api.seen
    assert (seen.method, seen.path) == (expected["method"], expected["path"])
    assert seen.query == [tuple(pair) for pair in expected["query"]]
    assert {name: seen.headers.get(name) for name in expected["headers"]} == expected["headers"]
    if "json" in expected:
        assert seen.json == expected["json"]
    elif "form" in expected:
        assert seen.form == [tuple(pair) for pair in expected["form"]]
    elif "multipart" in expected:
        assert {name: content.decode() for name, _, _, content in seen.parts} == expected["multipart"]
    else:
        assert seen.body == b""
