"""Looking a run over and deciding on it, through the page's forms."""

import asyncio

import pytest
from aiohttp import web

import toolcut
from tests.mcp.support import eventually
from tests.plans.inventory import JOBS, RETIRE, SPEC
from tests.review.support import APPROVERS, serving

TWO_PEOPLE = {"rules": [{"people": 2}]}
MAKE_AND_NOTE = """
made = await create_host(name="fresh")
await update_host(id=made["id"], note="new")
await update_host(id="h1", note="old")
await update_host(id="h1", zone="c")
"""


@pytest.mark.parametrize("job", JOBS)
async def test_an_approved_run_is_applied_with_no_further_call(serve, inventory, store, job):
    async with serve(**store) as site:
        place, dee = await site.stage_call(*JOBS[job]), await site.sign_in("dee")
        await dee.approve(place)
        await dee.wait_for("Applied")
        assert inventory.hosts["h2"]["note"] == "mine"
        assert set(dee.texts("td.end .badge")) == {"Done"} and '"mine"' in dee.texts("td.changes ins")
        sent = len(inventory.effects)
        assert [(await site.confirm(place)).status for _ in range(2)] == ["ok", "already_processed"]
        assert len(inventory.effects) == sent


async def test_the_odd_step_comes_first_and_can_be_left_out(serve, inventory):
    inventory.grow(120)
    inventory.hosts["h77"]["env"] = "prod"
    async with serve() as site:
        place, dee = await site.stage(RETIRE), await site.sign_in("dee")
        await dee.open(place)
        assert "node-77" in dee.text("#odd") and dee.steps[:3] == [77, 1, 2]
        assert "Asked by ada" in dee.text(".title") and 'status="retired"' in dee.text(".script")
        await dee.press("toggle-odd")
        await dee.press("approve", reason="That is production.")
        await dee.wait_for("Applied")
        assert dee.text("#step-77 .end") == "Left out That is production."
        [left_out] = (await site.confirm(place)).metadata["left_out"]
    assert (left_out["step"], left_out["reason"]) == (77, "That is production.")
    assert [key for key, host in inventory.hosts.items() if host["status"] == "active"] == ["h77"]


async def test_searching_filtering_and_paging_keep_what_was_left_out(serve, inventory):
    inventory.grow(120)
    async with serve() as site:
        dee = await (await site.sign_in("dee")).open(await site.stage(RETIRE))
        assert (await dee.press("next")).steps == list(range(51, 101))
        assert (await dee.submit(do="search", query="NODE-11 zone=c")).steps == [11, 110, 113, 116, 119]
        await dee.press("toggle-110")
        await dee.submit(do="search", query="")
        zone_a = next(each["id"] for each in dee.page.select(".menu button") if each.get_text().startswith('"a"'))
        assert (await dee.press(zone_a)).text("#matches") == "40 of 120 steps"
        await dee.press("toggle-matching")
        await dee.press("toggle-3")
        assert (await dee.press("clear")).text("#approve") == "Approve 80 steps"
        assert len((await dee.press("filter-left_out")).steps) == 40
        await dee.press("approve")
        await dee.wait_for("Applied")
    active = [int(key[1:]) for key, host in inventory.hosts.items() if host["status"] == "active"]
    assert active == sorted([110, *range(6, 121, 3)])


async def test_what_needs_a_step_goes_with_it_and_a_record_goes_whole(serve, inventory):
    async with serve() as site:
        dee = await (await site.sign_in("dee")).open(await site.stage(MAKE_AND_NOTE))
        await dee.press("toggle-1")
        assert "Also step 2, which cannot go without it" in dee.text("#standing")
        assert dee.text("#step-2 .end") == "Left out with step 1"
        await dee.press("toggle-record-3")
        assert dee.page.find(id="approve").has_attr("disabled")
        await dee.press("toggle-1")
        await dee.press("approve")
        await dee.wait_for("Applied")
    assert [(method, key) for method, key, *_ in inventory.effects] == [("POST", ""), ("PATCH", "new1")]


async def test_a_decline_tells_the_model_why(serve, inventory):
    async with serve() as site:
        place = await site.stage(RETIRE)
        dee = await (await site.sign_in("dee")).open(place)
        assert (await dee.press("decline", reason="Not this week.")).text("#state") == "Declined"
        error = (await site.confirm(place)).error
    assert (error["code"], error["details"]["reason"], inventory.effects) == ("DECLINED", "Not this week.", [])


async def test_level_5_needs_its_key_detail(serve, inventory):
    async with serve() as site:
        place, dee = await site.stage_call("delete_host", {"id": "h2"}), await site.sign_in("dee")
        for wrong in ("", "h1"):
            await dee.approve(place, key_detail=wrong)
            assert "not the key detail" in dee.text("#refusal") and dee.text("#state") == "Waiting for approval"
        await dee.press("approve", key_detail="h2")
        await dee.wait_for("Applied")
    assert list(inventory.hosts) == ["h1", "h3"]


async def test_a_deletion_can_be_cancelled_within_its_window(serve, inventory):
    async with serve(limits={"cancel_window": 1}) as site:
        place, dee = await site.stage_call("delete_host", {"id": "h2"}), await site.sign_in("dee")
        await dee.approve(place, key_detail="h2")
        assert (await dee.press("cancel")).text("#state") == "Cancelled" and "dee cancelled it" in dee.text(".people")
        await asyncio.sleep(1.3)
    assert inventory.effects == []


async def test_one_person_does_not_count_twice(serve, inventory):
    async with serve(TWO_PEOPLE) as site:
        place, dee = await site.stage(RETIRE), await site.sign_in("dee")
        await dee.approve(place)
        assert "2 people (approved so far by dee)" in dee.text("#standing") and not dee.page.find(id="approve")
        assert "does not wait for your approval" in (await dee.submit(do="approve")).text("#refusal")
        assert (await site.confirm(place)).error["code"] == "APPROVAL_REQUIRED"
        eli = await (await site.sign_in("eli")).approve(place)
        await eli.wait_for("Applied")
    assert len(inventory.effects) == 3


async def test_a_page_that_is_out_of_date_approves_nothing(serve, inventory):
    async with serve(TWO_PEOPLE) as site:
        place, other = await site.stage(RETIRE), await site.stage(RETIRE.replace("retired", "gone"))
        dee, eli = await (await site.sign_in("dee")).open(place), await (await site.sign_in("eli")).open(other)
        of_another_plan = eli.fields["version"]
        await eli.open(place)
        await dee.submit(do="approve", left_out="2")

        for version in (eli.fields["version"], of_another_plan, ""):
            await eli.submit(do="approve", version=version)
            assert "has changed since you opened it" in eli.text("#refusal")
        assert eli.text("#approve") == "Approve 2 steps" and not eli.page.find(id="toggle-2")

        await dee.press("decline")
        assert "no longer waits" in (await eli.press("approve")).text("#refusal")
    assert inventory.effects == []


async def test_a_run_that_has_expired_cannot_be_approved(serve, inventory):
    async with serve(limits={"staged_for": 1}) as site:
        dee = await site.sign_in("dee")
        await dee.open(await site.stage(RETIRE))
        await asyncio.sleep(1.1)
        assert (await dee.submit(do="approve")).text("#state") == "Expired"
        assert "Nothing waits" in (await dee.open()).text()
        assert "Expired" in (await dee.open("history")).text(".entries")
    assert inventory.effects == []


@pytest.mark.parametrize("left_out", ["4", "0", "two", "2-1"])
async def test_steps_that_cannot_be_read_approve_nothing(serve, left_out):
    async with serve() as site:
        dee = await (await site.sign_in("dee")).approve(await site.stage(RETIRE), left_out=left_out)
        assert (dee.reply.status_code, dee.text("#state")) == (409, "Waiting for approval")


async def test_progress_shows_and_cancel_stops_the_rest(serve, inventory):
    inventory.grow(6)
    may_answer = asyncio.Event()

    async def hold_the_third(request):
        while len(inventory.effects) == 3 and not may_answer.is_set():
            await asyncio.sleep(0.02)

    inventory.after = hold_the_third
    async with serve(limits={"script_seconds": 2}) as site:
        place = await site.stage(RETIRE)
        dee = await (await site.sign_in("dee")).approve(place)
        await eventually(lambda: len(inventory.effects) == 3)
        assert (await dee.open(place)).text(".figure") == "2 of 6 steps done"
        progress = await site.confirm(place)
        assert progress.confirmation["in_progress"] and progress.metadata["writes"] == {"update_host": 2}
        await dee.press("cancel")
        may_answer.set()
        while (await dee.open(place)).text("#step-3 .end") != "Done":
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.3)
        assert (await dee.open(place)).texts("td.end") == ["Done"] * 3 + ["Not sent"] * 3
    assert len(inventory.effects) == 3


async def test_a_step_that_fails_is_shown_with_its_cause(serve, inventory):
    def refuse_h2(request):
        is_refused = request.method == "PATCH" and request.path.endswith("h2")
        return web.json_response({"message": "It is locked."}, status=422) if is_refused else None

    inventory.before = refuse_h2
    async with serve() as site:
        dee = await (await site.sign_in("dee")).approve(await site.stage(RETIRE))
        await dee.wait_for("Failed")
        assert dee.texts("td.end .badge") == ["Done", "Failed", "Not sent"]
        assert "It is locked." in dee.text("#standing")
        assert (await dee.press("filter-failed")).steps == [2]


async def test_a_further_plan_is_linked_and_needs_its_own_approval(serve, inventory):
    code = "made = await create_host(name='x')\nif made['env'] == 'staging':\n    await update_host(id='h1', note='y')"
    async with serve() as site:
        dee = await (await site.sign_in("dee")).approve(await site.stage(code))
        await dee.wait_for("Applied")
        assert len(inventory.effects) == 1
        await dee.approve(f"runs/{dee.page.select_one('#standing a')['href']}")
        await dee.wait_for("Applied")
    assert inventory.hosts["h1"]["note"] == "y"


async def test_long_text_gets_a_diff_and_nothing_that_is_sent_is_cut(serve, inventory):
    lines = [f"line {number} stays" for number in range(40)]
    inventory.hosts["h1"]["note"] = "\n".join(lines)
    lines[20], long_name = "line 20 changes", "n" * 5000
    async with serve() as site:
        place = await site.stage_call("update_host", {"id": "h1", "note": "\n".join(lines), "name": long_name})
        dee = await (await site.sign_in("dee")).open(place)
    assert {"stays", "changes"} <= set(dee.texts(".diff mark"))
    assert dee.texts(".diff .gap") == ["18 lines stay as they are", "17 lines stay as they are"]
    assert long_name in dee.texts(".diff ins")


async def test_text_from_models_and_apis_stays_text(serve, inventory):
    text = "\"'></title></code><script>x</script><img src=x>\u202e{{7*7}}"
    for host in inventory.hosts.values():
        host |= {"name": text, text: text + host["id"]}
    async with serve() as site:
        code = f"# {text}\n" + RETIRE.replace('status="retired"', f"note={text!r}")
        dee, place = await site.sign_in("dee"), await site.stage(code, {"user": text})
        pages = [(await dee.open()).page, (await dee.open(place)).page]
        pages += [(await dee.press("decline", reason=text, query=text)).page, (await dee.open("history")).page]
    for page in pages:
        assert text.replace("\u202e", "\\u202e") in page.get_text() and "\u202e" not in str(page)
        assert not page.select("main script, main img")


async def test_what_a_put_leaves_out_is_not_called_a_change_and_hides_none(api, inventory):
    inventory.grow(40)
    route = SPEC["paths"]["/hosts/{id}"]
    spec = SPEC | {"paths": SPEC["paths"] | {"/hosts/{id}": {"get": route["get"], "put": route["patch"]}}}
    with toolcut.load(spec, base_url=api.url, scripts=True, approvals={"approvers": APPROVERS}) as tools:
        question = (await tools.call("run_script", {"code": RETIRE})).staged
        async with serving(tools) as site:
            place, dee = await site.stage(RETIRE), await site.sign_in("dee")
            await dee.open(place)
    assert dee.texts(".total .change") == ['status "active"→"retired" 40 steps']
    assert "name, env, zone" in dee.text(".total .loss")
    assert question.details["plan"][1] == '  status: "active" -> "retired"'
    assert "name, env, zone" in question.details["plan"][2]
