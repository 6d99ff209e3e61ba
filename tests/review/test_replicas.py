"""An approval on the page, with two `toolcut serve --http` processes on one real PostgreSQL."""

import asyncio
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest

from tests.mcp.support import call, confirmation, eventually, http_process
from tests.plans.inventory import RETIRE
from tests.review.support import Reviewer, write_settings
from tests.servers.postgresql import running_postgresql

pytestmark = pytest.mark.real

HOSTS = 40


@pytest.fixture
def replicas(api, inventory, tmp_path):
    inventory.grow(HOSTS)
    with running_postgresql() as postgresql, ExitStack() as stack:
        source = write_settings(tmp_path, api.url, store=postgresql.url, limits={"deadline": 3})
        yield [stack.enter_context(http_process(source, tmp_path / f"{number}.log")) for number in range(2)]


@pytest.fixture
async def http():
    async with httpx2.AsyncClient(follow_redirects=True, timeout=60) as client:
        yield client


def find_sender(replicas, request):
    """The replica that holds the other end of a request's connection, as Linux tells it."""
    port = request.transport.get_extra_info("peername")[1]
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    sockets = {f"socket:[{row[9]}]" for row in rows if row[1].endswith(f":{port:04X}")}
    return next(
        replica
        for replica in replicas
        if any(each.resolve().name in sockets for each in Path(f"/proc/{replica.pid}/fd").iterdir())
    )


def kill_sender_once(replicas, is_fatal):
    """A hook for the inventory."""

    def hook(request):
        if all(each.poll() is None for each in replicas) and is_fatal(request):
            victim = find_sender(replicas, request)
            victim.kill()
            victim.wait()

    return hook


async def approve_on_second(replicas, http, key):
    """Dee signs in at the first."""
    roots = [each.url.replace("/mcp", "/review") for each in replicas]
    dee = await Reviewer(http, roots[0]).sign_in("dee")
    await dee.approve(f"{roots[1]}/runs/{key['idempotency_key']}")


async def watch_survivor(replicas, http, key, state):
    await eventually(lambda: any(each.poll() is not None for each in replicas))
    [survivor] = [each for each in replicas if each.poll() is None]
    dee = await Reviewer(http, survivor.url.replace("/mcp", "/review")).open(f"runs/{key['idempotency_key']}")
    await dee.wait_for(state)
    return survivor, dee


def list_written(inventory):
    return [key for _, key, *_ in inventory.effects]


async def test_it_is_applied_once_while_both_replicas_and_the_model_try(replicas, http, inventory):
    inventory.after = lambda _: asyncio.sleep(0.05)
    key = confirmation(await call(http, "run_script", {"code": RETIRE}, url=replicas[0].url))
    await approve_on_second(replicas, http, key)
    await eventually(lambda: inventory.effects)
    results = await asyncio.gather(*(call(http, "confirm_call", key, url=each.url) for each in replicas))
    assert sorted(each["status"] for each in results) == ["already_processed", "ok"]
    assert list_written(inventory) == list(inventory.hosts)


async def test_the_other_goes_on_when_the_one_that_applies_is_killed_between_steps(replicas, http, inventory):
    inventory.before = kill_sender_once(replicas, lambda _: len(inventory.effects) == 10)
    key = confirmation(await call(http, "run_script", {"code": RETIRE}, url=replicas[0].url))
    await approve_on_second(replicas, http, key)
    survivor, _ = await watch_survivor(replicas, http, key, "Applied")
    assert (await call(http, "confirm_call", key, url=survivor.url))["metadata"]["writes"] == {"update_host": HOSTS}
    assert list_written(inventory) == list(inventory.hosts)


async def test_a_write_that_was_under_way_at_the_kill_is_not_sent_again(replicas, http, inventory):
    inventory.after = kill_sender_once(replicas, lambda _: len(inventory.effects) == 10)
    key = confirmation(await call(http, "run_script", {"code": RETIRE}, url=replicas[0].url))
    await approve_on_second(replicas, http, key)
    survivor, dee = await watch_survivor(replicas, http, key, "Outcome unknown")
    assert dee.texts("td.end .badge")[8:11] == ["Done", "Outcome unknown", "Not sent"]
    assert (await call(http, "confirm_call", key, url=survivor.url))["error"]["code"] == "OUTCOME_UNKNOWN"
    assert list_written(inventory) == list(inventory.hosts)[:10]
