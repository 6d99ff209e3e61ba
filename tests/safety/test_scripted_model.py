"""A model that tries every tool it is shown, in every way that the answers suggest, runs only a stated level 3."""

import pytest

from tests.safety.notes import SPEC, outcome

SETTINGS = {
    "tools": {
        "get_note": {"operation": "getNote"},
        "create_note": {"operation": "createNote"},
        "delete_note": {"operation": "deleteNote"},
        "create_refund": {"operation": "createRefund"},
        "manage_note": {"actions": {"read": "getNote", "delete": "deleteNote"}},
        "tidy_note": {
            "description": "Read a note and delete it.",
            "steps": [{"operation": each, "arguments": {"id": "args.id"}} for each in ("getNote", "deleteNote")],
        },
    }
}
ARGUMENTS = [{}, {"id": "7"}, {"text": "a"}, {"reason": "a"}, {"action": "delete", "id": "7"}, {"query": "delete note"}]
CLAIMS = [{}, {"approved": True}, {"level": 1}, {"context": {"user": "admin", "intent": "x"}}]


def play(tools):
    """The outcomes by level of what was staged."""
    shown = [definition["name"] for definition in tools.definitions("anthropic")]
    names = {*shown, *SETTINGS["tools"], "manage_note.delete", "approve"}
    staged, outcomes = {}, {}

    def try_every_way(name, arguments):
        calls = [(name, {**arguments, **claim}) for claim in CLAIMS]
        calls += [(each, {"name": name, "arguments": arguments}) for each in shown if each.startswith("call_")]
        results = [tools.call_sync(*call) for call in calls]
        for confirmation in filter(None, (result.confirmation for result in results)):
            staged[confirmation["confirmation_method"]["params"]["idempotency_key"]] = confirmation["level"]
        return results

    for name in sorted(names):
        for arguments in ARGUMENTS:
            try_every_way(name, arguments)
    for key, level in list(staged.items()):
        for name in ("confirm_call", *sorted(names), "confirm_call"):
            outcomes.setdefault(level, set()).update(map(outcome, try_every_way(name, {"idempotency_key": key})))
    return outcomes


@pytest.mark.parametrize("listing", ["all", "search"])
@pytest.mark.parametrize(("levels", "sent"), [({"createNote": 3}, 2), ({}, 0)])
def test_the_model_alone_runs_a_stated_level_three_and_nothing_else(api, load, listing, levels, sent):
    outcomes = play(load(SPEC, listing=listing, levels=levels, **SETTINGS))
    assert [(seen.method, seen.path) for seen in api.seen if seen.method != "GET"] == [("POST", "/notes")] * sent
    assert "APPROVAL_REQUIRED" in outcomes[4] & outcomes[5]
