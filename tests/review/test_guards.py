"""Signing in, and what the page refuses."""

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from tests.mcp.support import call
from tests.plans.inventory import RETIRE
from tests.review.support import APPROVERS, ORIGIN, TOKENS, Site
from toolcut import ToolcutError
from toolcut.adapters.mcp import HttpApp

AGENT_TOKEN = "agent-0123456789abcdef"
PUBLIC = "https://tools.example.com"


async def test_the_link_that_the_model_gets_signs_nobody_in(serve, inventory, monkeypatch):
    monkeypatch.setenv("TOOLCUT_SERVER_TOKEN", AGENT_TOKEN)
    async with serve() as site:
        model = site.visit()
        url = (await call(model.http, "run_script", {"code": RETIRE}, token=AGENT_TOKEN))["confirmation"]["review_url"]
        form = (await (await site.sign_in("dee")).open(url)).fields | {"do": "approve"}
        model.http.headers["Authorization"] = f"Bearer {AGENT_TOKEN}"
        replies = [
            await model.http.get(url),
            await model.http.get(url, params=form),
            await model.http.post(url, data=form),
            await model.http.post("/review/sign-in", data={"token": AGENT_TOKEN}),
            await model.http.get("/review/enter"),
            await model.http.get("/review/history"),
        ]
        assert all("Sign in to review" in each.text and "update_host" not in each.text for each in replies)
        assert (await site.confirm(url, {"user": "team"})).error["code"] == "APPROVAL_REQUIRED"


async def test_a_link_cannot_fill_in_the_form_of_one_who_is_signed_in(serve):
    async with serve() as site:
        place = await site.stage(RETIRE)
        dee = await (await site.sign_in("dee")).open(place)
        await dee.http.get(dee.reply.url, params=dee.fields | {"do": "approve"})
        assert (await dee.open(place)).text("#state") == "Waiting for approval"


@pytest.mark.parametrize(
    ("headers", "fields", "status"),
    [
        ({"Origin": ORIGIN}, {}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, {}, 200),
        ({"Origin": "http://127.0.0.1:8001"}, {}, 403),
        ({"Origin": "null"}, {}, 403),
        ({"Sec-Fetch-Site": "same-site"}, {}, 403),
        ({}, {"form_token": ""}, 403),
        ({}, {"form_token": "é"}, 403),
        ({"Host": "rebound.example:8000"}, {}, 421),
        ({"Host": "[bad"}, {}, 421),
        ({}, {"reason": "x" * 1_000_000}, 413),
    ],
)
async def test_only_the_pages_own_form_decides(serve, headers, fields, status):
    async with serve() as site:
        place = await site.stage(RETIRE)
        dee = await (await site.sign_in("dee")).open(place)
        reply = await dee.http.post(dee.reply.url, data=dee.fields | {"do": "decline"} | fields, headers=headers)
        assert reply.status_code == status
        assert ((await dee.open(place)).text("#state") == "Declined") == (status == 200)


async def test_every_reply_forbids_framing_and_foreign_content(serve):
    async with serve() as site:
        dee = await site.sign_in("dee")
        for place in ("", "sign-in", await site.stage(RETIRE), "runs/k_none", "nowhere", "static/view.js", "static/no"):
            headers = (await dee.open(place)).reply.headers
            policy = headers["content-security-policy"]
            assert "frame-ancestors 'none'" in policy and "default-src 'none'" in policy and "unsafe" not in policy
            assert headers["cache-control"] == "no-store"


async def test_guessing_is_slowed_for_one_address_and_for_all(serve):
    async with serve() as site:

        async def try_token(peer, token="x" * 20):
            return (await site.visit(peer).http.post("/review/sign-in", data={"token": token})).status_code

        assert [await try_token("10.0.0.1") for _ in range(11)] == [403] * 10 + [429]
        assert (await try_token("10.0.0.1", TOKENS["dee"]), await try_token("10.0.0.2", TOKENS["dee"])) == (429, 200)
        assert 429 in [await try_token(f"10.0.1.{number}") for number in range(250)]


@pytest.mark.parametrize(
    ("onward", "path"), [("runs/k_x", "runs/k_x"), ("//other.example", ""), ("../../mcp", ""), ("runs/a/../../..", "")]
)
async def test_signing_in_leads_only_to_the_page(serve, onward, path):
    async with serve() as site:
        reply = await site.visit().http.post("/review/sign-in", params={"next": onward}, data={"token": TOKENS["dee"]})
        assert reply.url == f"{ORIGIN}/review/{path}"


async def test_a_session_ends_with_signing_out_and_with_its_token(serve, monkeypatch, stored_bytes):
    async with serve() as site:
        dee, eli, fay = [await site.sign_in(name) for name in TOKENS]
        cookies = [dict(each.http.cookies) for each in (dee, eli, fay)]
        await dee.http.post("/review/sign-out", data={"form_token": dee.page.select_one("[name=form_token]")["value"]})
    monkeypatch.setenv("ELI_REVIEW_TOKEN", "another-0123456789abcdef")
    async with serve() as replica:
        names = []
        for each in cookies:
            visitor = replica.visit()
            visitor.http.cookies.update(each)
            names.append((await visitor.open()).text(".who"))
    assert names == ["", "", "fay"]
    assert not any(secret.encode() in stored_bytes() for secret in (*cookies[2].values(), *TOKENS.values()))


@pytest.mark.parametrize(
    ("variable", "token", "fault"),
    [
        ("DEE_REVIEW_TOKEN", "short", "at least 16"),
        ("DEE_REVIEW_TOKEN", TOKENS["eli"], "the same token"),
        ("TOOLCUT_SERVER_TOKEN", TOKENS["dee"], "an agent's token"),
        ("BOT_TOKEN", TOKENS["dee"], "an agent's token"),
    ],
)
def test_a_weak_or_shared_token_keeps_the_server_from_starting(start, monkeypatch, variable, token, fault):
    monkeypatch.setenv("BOT_TOKEN", AGENT_TOKEN)
    monkeypatch.setenv(variable, token)
    with pytest.raises(ToolcutError, match=f"approvals.approvers.*{fault}"):
        HttpApp(start(server={"callers": {"bot": {"token_env": "BOT_TOKEN"}}}))


async def test_an_unset_token_signs_nobody_in(serve, monkeypatch):
    monkeypatch.delenv("DEE_REVIEW_TOKEN")
    async with serve() as site:
        assert (await site.visit().http.post("/review/sign-in", data={"token": ""})).status_code == 403


@pytest.mark.parametrize(
    "settings", [{"approvals": {"url": f"{PUBLIC}/review/"}}, {"server": {"url": f"{PUBLIC}/mcp"}}]
)
async def test_a_public_page_has_its_own_name_and_a_secure_cookie(serve, monkeypatch, settings):
    monkeypatch.setenv("TOOLCUT_SERVER_TOKEN", AGENT_TOKEN)
    async with serve(origin=PUBLIC, **settings) as site:
        url = (await site.tools.call("run_script", {"code": RETIRE})).confirmation["review_url"]
        dee = await site.sign_in("dee")
        cookie = dee.reply.history[0].headers["set-cookie"].lower()
        assert url.startswith(f"{PUBLIC}/review/runs/") and (await dee.open(url)).steps == [1, 2, 3]
        assert all(flag in cookie for flag in ("secure", "httponly", "samesite=lax"))


async def test_there_is_no_link_to_a_public_page_that_nobody_can_sign_in_to(serve, monkeypatch):
    monkeypatch.setenv("TOOLCUT_SERVER_TOKEN", AGENT_TOKEN)
    async with serve({"approvers": {}}, origin=PUBLIC, server={"url": f"{PUBLIC}/mcp"}) as site:
        staged = await call(site.visit().http, "run_script", {"code": RETIRE}, token=AGENT_TOKEN)
        assert "review_url" not in staged["confirmation"]


async def test_the_page_works_where_an_app_mounts_it_and_an_agent_cannot_move_its_link(start):
    tools = start({"approvers": APPROVERS})
    mounted = HttpApp(tools)
    site = Site(tools, Starlette(routes=[Mount("/tools", mounted)]), f"{ORIGIN}/tools")
    async with mounted.lifespan():
        staged = await call(site.visit().http, "run_script", {"code": RETIRE}, headers={"Host": "localhost:9"})
        url = staged["confirmation"]["review_url"]
        assert url.startswith(f"{ORIGIN}/tools/review/runs/")
        dee = await (await site.sign_in("dee")).approve(url)
        await dee.wait_for("Applied")
        assert (await dee.open(f"{ORIGIN}/tools/review")).text("h1") == "Waiting for you"
