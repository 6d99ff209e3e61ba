"""The inbox, the history, and who sees which run."""

from datetime import UTC, datetime, timedelta

from tests.plans.inventory import RETIRE

DEE_DELETES = {"rules": [{"tools": ["delete_*"], "by": ["dee"]}]}


def list_places(reviewer):
    return [link["href"] for link in reviewer.page.select(".entries a")]


async def test_an_approver_sees_only_what_they_may_decide_or_have_made(serve, inventory):
    async with serve(DEE_DELETES) as site:
        anyones = await site.stage(RETIRE)
        dees = await site.stage_call("delete_host", {"id": "h1"}, {"user": "fay"})
        dee, eli, fay = [await site.sign_in(name) for name in ("dee", "eli", "fay")]
        assert [list_places(each) for each in (dee, eli, fay)] == [[dees, anyones], [anyones], [anyones, dees]]

        unknown = (await eli.open("runs/k_none")).reply
        hidden = (await eli.open(dees)).reply
        assert (hidden.status_code, hidden.text) == (404, unknown.text)
        form = (await dee.open(dees)).fields | {"key_detail": "h1"}
        for action in ("approve", "decline", "cancel"):
            own = {"do": action, "form_token": (await eli.open(anyones)).fields["form_token"]}
            assert (await eli.http.post(f"{eli.root}/{dees}", data=form | own)).status_code == 404

        await fay.open(dees)
        for action in ("approve", "decline"):
            assert (await fay.submit(do=action, key_detail="h1")).text("#state") == "Waiting for approval"
        await fay.press("cancel")
        assert [list_places(await each.open("history")) for each in (dee, eli, fay)] == [[dees], [], [dees]]
    assert inventory.effects == []


async def test_what_one_has_approved_no_longer_waits_for_them(serve):
    async with serve({"rules": [{"people": 2}]}) as site:
        place, dee = await site.stage(RETIRE), await site.sign_in("dee")
        await dee.approve(place)
        assert "Nothing waits for you" in (await dee.open()).text() and list_places(dee) == [place]
        assert "Nothing waits" not in (await site.sign_in("eli")).text()


async def test_the_history_is_searched_by_tool_caller_and_date(serve, store):
    today = datetime.now(UTC).date()
    yesterday, tomorrow = today - timedelta(1), today + timedelta(1)
    async with serve(**store) as site:
        script = await site.stage(RETIRE, {"user": "Ada"})
        call = await site.stage_call("create_host", {"name": "update_host"}, {"user": "bo"})
        dee = await site.sign_in("dee")
        assert list_places(await dee.open("history")) == []
        for place in (script, call):
            await (await dee.open(place)).press("decline")
        expected = {
            "": [call, script],
            "tool=UPDATE_host": [script],
            "tool=create": [call],
            "tool=run_script&caller=ad": [script],
            "tool=create&caller=ada": [],
            "caller=%25": [],
            "caller=%00": [],
            f"from={yesterday}&to={tomorrow}": [call, script],
            f"to={today}": [call, script],
            f"to={yesterday - timedelta(1)}": [],
            f"from={tomorrow}": [],
        }
        assert {query: list_places(await dee.open(f"history?{query}")) for query in expected} == expected
        assert (await dee.open("history?from=last+week")).reply.status_code == 400


async def test_the_history_pages_past_runs_that_are_not_ones_own(serve, store):
    async with serve(DEE_DELETES, **store) as site:

        async def end(name, arguments):
            return await site.tools.call(name, arguments, approve=lambda _: False, context={"approver": "dee"})

        for number in range(53):
            await end("create_host", {"name": f"n{number}"})
        for _ in range(205):
            await end("delete_host", {"id": "h1"})
        eli = await (await site.sign_in("eli")).open("history")
        first = list_places(eli)
        second = list_places(await eli.open(eli.page.find("a", string="Older runs")["href"]))
        assert (len(first), len(second), len({*first, *second})) == (50, 3, 53)
