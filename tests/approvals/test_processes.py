"""Rules hold over all the processes that share a store."""

import json
from collections import Counter

from tests.approvals.people import DELETE, WAITS, approve_as, look_up
from tests.plans.inventory import SPEC
from tests.safety.notes import key_of
from tests.support.callers import calling_at_once


def collect(processes):
    return [result for process in processes for result in json.load(process.stdout)]


def test_a_budget_is_never_overspent(api, inventory, load, store):
    """Each zone has a budget of its own, so that there are many last places to race for."""
    rules = [{"when": f"args.zone == 'z{zone}'", "people": 0, "per_day": 2} for zone in range(8)]
    settings = {"base_url": api.url, "approvals": {"rules": rules}, **store}
    load(SPEC, **store).call_sync(*DELETE)  # Makes the tables.
    jobs = [
        [("create_host", {"name": f"{process}-{number}", "zone": f"z{number // 2}"}, None) for number in range(16)]
        for process in range(3)
    ]
    with calling_at_once(SPEC, settings, jobs) as processes:
        statuses = Counter(result["status"] for result in collect(processes))
    assert statuses == {"ok": 16, WAITS: 32}
    assert Counter(body["zone"] for _, _, body, _ in inventory.effects) == {f"z{zone}": 2 for zone in range(8)}


def test_one_name_twice_is_not_two_people_and_two_names_are(api, inventory, load, store):
    inventory.grow(12)
    settings = {"base_url": api.url, "approvals": {"rules": [{"people": 2}]}, **store}
    tools = load(SPEC, **settings)
    waiting = [tools.call_sync("update_host", {"id": key, "note": "mine"}) for key in inventory.hosts]
    alone, together = waiting[:4], waiting[4:]

    def approve(results, name):
        return [("confirm_call", key_of(each), name) for each in results]

    jobs = [approve(alone, "dee") + approve(together, "dee"), approve(alone, "Dee") + approve(together, "lou")]
    with calling_at_once(SPEC, settings, jobs) as processes:
        collect(processes)
    assert inventory.list_values("note") == [""] * 4 + ["mine"] * 8 and len(inventory.effects) == 8
    assert [len(look_up(tools, each).verdicts) for each in alone] == [1] * 4
    assert approve_as(tools, alone[0], "lou") == "ok"
