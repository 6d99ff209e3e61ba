"""A mistyped rule stops loading, and a reload widens none."""

import json

import pytest

from tests.approvals.people import NOTE, WAITS
from tests.plans.inventory import SPEC
from tests.support.specs import obj, openapi, operation
from toolcut import ToolcutError


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        ({"tool": ["update_host"], "people": 0}, "tools"),
        ({"tools": ["delete_hots"], "people": 2}, "delete_host"),
        ({"tools": ["get_host"]}, "matches no tool that writes"),
        ({"tools": ["by_hand"]}, "python:NAME"),
        ({"tools": [], "people": 0}, "tools"),
        ({"levels": [6]}, "levels"),
        ({"levels": [1]}, "only reads"),
        ({"callers": ["ada-bott"]}, "ada-bot"),
        ({"when": "before.env = 'prod'"}, "not valid JMESPath"),
        ({"when": "befor.env == 'prod'"}, "before"),
        ({"when": "env == 'prod'"}, "must read `args` or `before`"),
        ({"when": "before.env != prod"}, "single quotes"),
        ({"when": 'before.env != "prod"'}, "single quotes"),
        ({"when": "'prod'"}, "must read"),
        ({"when": "args.stauts == 'retired'"}, "status"),
        ({"when": "lenght(args.note) > `5`"}, "length"),
        ({"when": "", "people": 0}, "when"),
        ({"levels": [5], "tools": ["delete_*"], "people": 2}, "an earlier rule"),
        ({"people": -1}, "people"),
        ({"people": False}, "people"),
        ({"by": ["de"]}, "dee"),
        ({"by": ["dee", "Dee"], "people": 2}, "number of its names"),
        ({"by": ["dee"], "people": 0}, "number of its names"),
        ({"per_day": 5}, "people: 0"),
        ({"per_day": 0, "people": 0}, "per_day"),
        # In YAML, a key with nothing after it.
        *(({key: None, "people": 0}, key) for key in ("tools", "levels", "callers", "when", "per_day")),
        *(({key: None}, key) for key in ("by", "people")),
    ],
)
def test_a_mistyped_rule_stops_loading(load, rule, hint):
    server = {"callers": {"ada-bot": {"token_env": "BOT_TOKEN"}}}
    with pytest.raises(ToolcutError, match=r"approvals\.rules\.1") as raised:
        load(SPEC, server=server, approvals={"approvers": {"dee": {}}, "rules": [{"levels": [5]}, rule]})
    assert hint in str(raised.value)


@pytest.mark.parametrize("approvals", [{"rule": [{"people": 2}]}, {"approvers": {"dee": {}, "Dee": {}}}])
def test_so_does_a_mistake_around_the_rules(load, approvals):
    with pytest.raises(ToolcutError, match="approvals"):
        load(SPEC, approvals=approvals)


@pytest.fixture
def write(tmp_path):
    def write(text, description=SPEC):
        (tmp_path / "api.json").write_text(json.dumps(description))
        (tmp_path / "toolcut.yaml").write_text(f"source: api.json\n{text}")
        return tmp_path / "toolcut.yaml"

    return write


def test_the_error_names_the_line(load, write):
    with pytest.raises(ToolcutError, match=r"toolcut\.yaml:5: approvals\.rules\.1\.tools"):
        load(write("approvals:\n  rules:\n    - {levels: [5]}\n    - {tools: [delete_hots]}\n"))


FILE = """
limits: {unasked_writes: 5}
tools:
  update_host: {operation: updateHost, description: Edit, arguments: {env: {default: staging}}}
  create_host: {operation: createHost}
  get_host: {operation: getHost}
approvals:
  rules:
    - {levels: [4], people: 0}
    - {tools: ["create_*"], people: 0, per_day: 1}
    - {when: "args.env == 'test'", people: 0}
    - {people: 2}
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("people: 2", "people: 0"),
        ("per_day: 1", "per_day: 100"),
        ("    - {people: 2}\n", ""),
        ("approvals:", "approvals:\n  approvers: {eli: {}}"),
        ("  update_host:", "  create_or_update_host:"),
        ("description: Edit", "level: 4"),
        ("description: Edit", "level_when: {note: 4}"),
        ("default: staging", "default: test"),
        ("{env: {default: staging}}", "{env: {from: zone}, stage: {from: env}}"),
        ("unasked_writes: 5", "unasked_writes: 6"),
    ],
)
def test_a_reload_widens_no_rule(load, write, inventory, caplog, old, new):
    tools = load(write(FILE))
    write(FILE.replace(old, new))
    assert not tools.refresh() and "Restart to take that up" in caplog.text
    assert (tools.call_sync(*NOTE).status, inventory.effects) == (WAITS, [])


def test_a_reload_does_not_change_the_unit_that_a_rule_counts_in(load, write, caplog):
    description = openapi({"/refunds": {"post": operation("refund", body=obj(amount="integer"))}})
    text = """
results: {money: {amount: {currency: EUR, minor_units: 2}}}
approvals: {rules: [{when: "args.amount.value < `100`", people: 0}]}
"""
    tools = load(write(text, description))
    write(text.replace("minor_units: 2", "minor_units: 4"), description)
    assert not tools.refresh() and "Restart to take that up" in caplog.text


def test_a_reload_does_not_let_the_model_confirm(load, write, caplog):
    tools = load(write(""))
    write("levels: {updateHost: 3}")
    assert not tools.refresh() and "lets the model confirm" in caplog.text


def test_new_words_are_taken_up_beside_rules(load, write):
    tools = load(write(FILE))
    write(FILE.replace("Edit", "Change a host"))
    assert tools.refresh() and "Change a host" in tools.find("update_host").description
