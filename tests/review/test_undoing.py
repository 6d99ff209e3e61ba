"""The Undo button, and what the page then shows of both runs."""

import pytest
from aiohttp import web

from tests.mcp.support import call, confirmation
from tests.plans.inventory import JOBS, RETIRE
from tests.review.support import ADA, serving
from tests.support.clock import FastClock
from toolcut.common.errors import ToolcutError
from toolcut.store.decisions import Decider


async def apply(site, place, name="dee"):
    person = await (await site.sign_in(name)).approve(place)
    await person.wait_for("Applied")
    return person


async def approve_undo(person):
    await (await person.press("approve")).wait_for("Applied")


def key_on(person):
    return person.reply.url.path.rpartition("/")[2]


@pytest.mark.parametrize("job", JOBS)
async def test_the_button_stages_an_undo_that_needs_a_person(serve, inventory, store, job):
    async with serve(**store) as site:
        place = await site.stage_call(*JOBS[job])
        dee, sent = await apply(site, place), len(inventory.effects)
        assert "Can be undone" in dee.texts(".changes summary span")
        first = key_on(dee)

        await dee.press("undo")
        undo = key_on(dee)
        assert dee.text("#state") == "Waiting for approval" and dee.page.select_one("#undoes a")["href"] == first
        assert "For ada" in dee.text(".title") and "dee asked for this undo" in dee.text(".people")
        assert (await site.confirm(undo)).error["code"] == "APPROVAL_REQUIRED" and len(inventory.effects) == sent
        assert (await dee.open(place)).page.select_one("#undos a")["href"] == undo and not dee.page.find(id="undo")

        await approve_undo(await dee.open(f"runs/{undo}"))
        assert inventory.list_values("note") == [""] * 3
        for each in (f"runs/{undo}", place):
            assert f"Restored: {sent}" in (await dee.open(each)).text("#report .badges")
        assert not dee.page.find(id="undo")
        events = await site.tools.store.ledger.history(100)
    logged = [(each.key, each.event, each.caller, each.actor) for each in events if each.event in ("undo", "asked")]
    assert logged == [(first, "undo", "ada", "dee"), (undo, "asked", "ada", "dee")]


async def test_a_saved_script_is_shown_applied_found_and_undone(serve, inventory, tmp_path):
    code = 'async def main(zone: str):\n    """Note."""\n    for host in await list_hosts(zone=zone):\n'
    (tmp_path / "note.py").write_text(code + "        await update_host(id=host['id'], note='mine')\n")
    async with serve(tools={"note_zone": {"script": str(tmp_path / "note.py")}}) as site:
        place = await site.stage_call("note_zone", {"zone": "b"})
        dee = await apply(site, place)
        assert "list_hosts(zone=zone)" in dee.text(".script") and inventory.list_values("note") == ["mine", "", ""]
        assert "note_zone" in (await dee.open("history?tool=update_host")).text(".entries")
        assert "No run matches" in (await dee.open("history?tool=delete_host")).text()
        await approve_undo(await (await dee.open(place)).press("undo"))
    assert inventory.list_values("note") == [""] * 3


async def test_the_report_names_each_step_that_is_not_restored_and_the_rest_can_follow(serve, inventory):
    def spoil(request):
        if request.path.endswith("h2"):
            inventory.hosts["h2"]["status"] = "draining"
            return web.json_response(inventory.hosts["h2"])
        return None

    inventory.grow(4)
    async with serve() as site:
        place = await site.stage(RETIRE)
        dee = await apply(site, place)
        inventory.hosts["h1"]["status"], inventory.after = "sold", spoil
        await dee.press("undo")
        assert "node-1" in dee.text(".callout.warning")
        await approve_undo(await dee.press("toggle-1"))
        assert dee.texts(".report .badge") == ["Skipped", "Different", "Restored", "Skipped"]
        assert "node-4" in dee.texts(".report li")[3] and "left it out" in dee.texts(".report li")[3]

        assert (await dee.open(place)).text("#undo") == "Undo the rest"
        await approve_undo(await dee.press("undo"))
    assert inventory.list_values("status") == ["sold", "draining", "active", "active"]


async def test_a_report_that_is_too_long_for_a_model_is_whole_while_it_is_kept(start, inventory):
    inventory.grow(150)
    clock = FastClock()
    async with serving(start(clock=clock, results={"keep_for": 600})) as site:
        dee = await apply(site, await site.stage(RETIRE))
        for host in list(inventory.hosts.values())[1:]:
            host["status"] = "sold"
        await approve_undo(await dee.press("undo"))
        assert len(dee.texts(".report li")) == 150 and "Only the start" not in dee.text("#report")
        clock.skip(700)
        await dee.submit(do="refresh")
        assert dee.text("#report .badges") == "Restored: 1 Skipped: 149" and "Only the start" in dee.text("#report")


async def test_it_says_why_when_all_has_changed_since(serve, inventory):
    async with serve() as site:
        dee = await apply(site, await site.stage_call(*JOBS["single"]))
        inventory.hosts["h2"]["note"] = "theirs"
        assert "no step can be undone now (" in (await dee.press("undo")).text("#refusal")
        assert "note" in dee.text("#refusal") and not dee.page.select("#undos a")


async def test_a_run_that_has_sent_nothing_has_no_undo(serve):
    async with serve() as site:
        dee = await (await site.sign_in("dee")).open(await site.stage(RETIRE))
        assert dee.text("#undos") == ""
        assert "has not ended" in (await dee.submit(do="undo")).text("#refusal")
        assert (await dee.press("decline")).text("#undos") == ""


async def test_there_is_no_button_where_it_could_not_work(start):
    clock = FastClock()
    further = "made = await create_host(name='x')\nif made['env'] == 'staging':\n    await delete_host(id='h1')"
    tools = start(
        clock=clock, limits={"undo_for": 600}, tools={"delete_hosts": {"operation": "deleteHosts", "level": 3}}
    )
    async with serving(tools) as site:
        assert "which has not ended" in (await apply(site, await site.stage(further))).text("#undos")
        dee = await apply(site, await site.stage_call(*JOBS["single"]))
        assert "has an inverse" in (await apply(site, await site.stage_call("delete_hosts", {}))).text("#undos")
        clock.skip(700)
        assert "no longer kept" in (await dee.submit(do="refresh")).text("#undos") and not dee.page.find(id="undo")


@pytest.mark.parametrize("job", ["single", "python", "script"])
async def test_a_run_whose_values_are_erased_says_so(start, job):
    clock = FastClock()
    async with serving(start(clock=clock, limits={"undo_for": 600})) as site:
        place = await site.stage_call(*JOBS[job])
        dee = await apply(site, place)
        assert not dee.page.find(id="erased")
        await approve_undo(await dee.press("undo"))
        clock.skip(700)
        await site.tools.store.ledger.sweep()
        for each in (f"runs/{key_on(dee)}", place):
            assert "erased" in (await dee.open(each)).text("#erased") and '"mine"' not in dee.text(".steps")


async def test_the_servers_credential_does_not_stand_in_for_the_callers(serve, api, monkeypatch):
    monkeypatch.setenv("SERVERS_KEY", "the-servers-own")
    auth = {"key": {"type": "header", "name": "X-Key", "env": "SERVERS_KEY"}}
    async with serve(auth=auth, server={"credentials": {"key": {"header": "X-Own-Key"}}}) as site:
        agent, own = site.visit().http, {"X-Own-Key": "the-callers-own"}
        staged = await call(agent, *JOBS["single"], headers=own)
        dee = await (await site.sign_in("dee")).approve(staged["confirmation"]["review_url"])
        await call(agent, "confirm_call", confirmation(staged), headers=own)
        await dee.wait_for("Applied")
        assert "lacks the tool or the credential" in dee.text("#undos") and not dee.page.find(id="undo")
        with pytest.raises(ToolcutError, match="lacks the tool or the credential"):
            await site.tools.reviews.undo((await site.tools.reviews.get(key_on(dee))).run, Decider("dee", "test"))
    assert {seen.headers["X-Key"] for seen in api.seen} == {"the-callers-own"}


@pytest.mark.parametrize("context", [ADA, {"local_user": "ada"}])
async def test_the_callers_rules_hold_for_the_undo_and_only_its_asker_sees_it_besides(serve, context):
    rules = [{"callers": ["ada"], "when": "args.status == 'active'", "by": ["eli"]}]
    async with serve({"rules": rules}) as site:
        dee = await (await apply(site, await site.stage(RETIRE, context))).press("undo")
        assert "a person among eli" in dee.text("#standing") and not dee.page.find(id="approve")
        assert "dee asked for this undo" in dee.text(".people")
        place = f"runs/{key_on(dee)}"
        assert (await (await site.sign_in("fay")).open(place)).reply.status_code == 404
        assert "Restored: 3" in (await apply(site, place, "eli")).text("#report")
