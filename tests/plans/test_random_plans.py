"""Random plans against a server with state, other writers, faults and kills. `SEEDS=5000` tries more of them."""

import json
import os
import random
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest

import toolcut
from tests.plans.inventory import SPEC, Inventory
from tests.safety.notes import key_of
from tests.support.clock import FastClock
from toolcut.store import StoreError

SEEDS, SEEDS_OF_A_TEST = int(os.environ.get("SEEDS", 100)), 20
HOSTS = [f"h{number}" for number in range(1, 6)]
FAULTS = "throttled", "down", "refused", "reply lost", "killed before", "killed after"


def write_script(chance):
    """Each write has a value of its own, so that a second sending shows."""
    lines, kept = [], list(HOSTS)
    for letter in "abcdefgh"[: chance.randint(1, 8)]:
        host, field = chance.choice(kept), chance.choice(["note", "status"])
        update = f"await update_host(id={host!r}, {field}={letter!r})"
        choices = [
            update,
            f"try:\n    {update}\nexcept CallError:\n    pass",
            f"if (await get_host(id={host!r}))['env'] == 'staging':\n    {update}",
            f"await update_host(id=(await create_host(name={letter!r}))['id'], note={letter!r})",
            f"for host in await list_hosts(zone='b'):\n    await update_host(id=host['id'], {field}={letter!r})",
            f"await delete_host(id={host!r})",
        ]
        lines.append(chance.choice(choices if len(kept) > 1 else choices[:-1]))
        if lines[-1] == choices[-1]:
            kept.remove(host)
    return "\n".join(lines)


class World:
    """The transport to the inventory, and the person. It checks each write against what they have approved."""

    def __init__(self, chance):
        self.chance, self.inventory = chance, Inventory(len(HOSTS))
        self.risk, self.meddling = chance.choice([0, 0.05, 0.2]), chance.choice([0, 0.05, 0.3])
        self.approved, self.wrongs, self.unanswered, self.is_dead = [], [], 0, False
        self._has_just_written = False

    def meddle(self):
        if self.chance.random() < self.meddling:
            host = self.chance.choice(list(self.inventory.hosts.values()))
            host[self.chance.choice(["note", "status", "env"])] = "".join(self.chance.choices("mnopqrstuvw", k=8))

    async def approve(self, staged):
        self.meddle()
        if "warning" in staged.details:
            return False
        self.approved = staged.steps
        return True

    async def send(self, operation, request, deadline):
        fault = self.chance.choice(FAULTS) if self.chance.random() < self.risk else None
        # A write's outcome is recorded once it has been read back.
        self.unanswered += self._has_just_written and request.method == "GET" and "killed" in str(fault)
        self._has_just_written = False
        self.is_dead = self.is_dead or fault == "killed before"
        if self.is_dead or fault == "down":
            raise toolcut.CallError("UPSTREAM_ERROR", "Could not connect.", retryable=True)
        if fault == "throttled" or (fault == "refused" and request.method != "GET"):
            return toolcut.Reply(429 if fault == "throttled" else 422, {}, b"", request.url)
        status, data = self._handle(request)
        if fault in ("reply lost", "killed after"):
            self.is_dead = fault == "killed after"
            self.unanswered += request.method != "GET"
            raise toolcut.CallError("UPSTREAM_ERROR", "The connection broke.", retryable=True, maybe_processed=True)
        self._has_just_written = request.method != "GET"
        return toolcut.Reply(status, {"content-type": "application/json"}, json.dumps(data).encode(), request.url)

    async def close(self):
        pass

    def _handle(self, request):
        url, body = urlsplit(request.url), json.loads(request.body or "{}")
        if request.method == "GET":
            self.meddle()  # Not between a check and its write: only `If-Match` could see that.
        else:
            self._judge(request.method, url.path.removeprefix("/hosts").strip("/"), body)
        return self.inventory.handle(request.method, url.path, dict(parse_qsl(url.query)), body)

    def _judge(self, method, key, body):
        steps = [step for step in self.approved if _is_request_of(step, method, key, body)]
        host = self.inventory.hosts.get(key)
        if not steps:
            self.wrongs.append(f"unapproved: {method} {key} {body}")
        elif host and all(step["check"] == "checked" and not self._was_seen(step, host) for step in steps):
            self.wrongs.append(f"replaced what nobody saw: {method} {host} {body}")

    def _was_seen(self, step, host):
        """Or else it is the run's own value, since a step that was shown before it may have been dropped."""
        shown = step.get("record", {}) | {each["path"][0]: each["before"] for each in step.get("changes", ())}
        return all(host[name] == value or _is_first_or_own(host[name]) for name, value in shown.items())


def _is_first_or_own(value):
    return len(value) != 8


def _is_request_of(step, method, key, body):
    arguments = dict(step["arguments"])
    shown_key = arguments.pop("id", "")
    is_same_host = shown_key == key or (shown_key.startswith("<step") and key.startswith("new"))
    return step["request"].startswith(method) and is_same_host and arguments == body


def start_process(world, clock, store):
    """One that is killed reaches neither the API nor the store again."""
    limits = {"cancel_window": 0, "attempts": 1}
    tools = toolcut.load(SPEC, base_url="http://127.0.0.1", transport=world, clock=clock, store=store, limits=limits)
    run = tools.store.database.run

    async def run_while_alive(work, **options):
        if world.is_dead:
            raise StoreError("the process is gone")
        return await run(work, **options)

    world.is_dead, tools.store.database.run = False, run_while_alive
    return tools


async def play(seed, folder):
    """Call until the job is over, as a model would. Gives the last answer that a living process gave."""
    chance, clock = random.Random(seed), FastClock(speed=200)
    world, script = World(chance), {"code": write_script(chance)}
    call = "run_script", script
    for _ in range(8):
        async with start_process(world, clock, str(folder / f"{seed}.db")) as tools:
            result = await tools.call(*call, approve=world.approve)
        clock.skip(60)
        if world.is_dead:
            result = None
        elif (not result.is_error and not result.confirmation) or (result.error and result.error["code"] == "DECLINED"):
            break
        elif result.confirmation:
            call = "confirm_call", key_of(result)
        else:
            call = "run_script", script
    return world, result


@pytest.mark.parametrize("first", range(0, SEEDS, SEEDS_OF_A_TEST))
async def test_what_happens_is_what_was_approved(tmp_path, first):
    for seed in range(first, first + SEEDS_OF_A_TEST):
        world, result = await play(seed, tmp_path)
        sent = Counter(json.dumps(effect[:3]) for effect in world.inventory.effects)
        assert (world.wrongs, [write for write, times in sent.items() if times > 1]) == ([], []), seed
        if result and "run" in (result.metadata or {}):
            told = sum(result.metadata.get("writes", {}).values())
            assert told <= sent.total() <= told + world.unanswered, (seed, result.text)
