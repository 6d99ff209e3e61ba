"""Sessions and their CSRF values, against scripted sites."""

import asyncio
import base64

import pytest
from aiohttp import web

from tests.safety.notes import PATHS, outcome
from tests.support.api import reply, reset
from tests.support.leaks import find_leaks
from tests.support.specs import openapi
from toolcut.authoring.mock import mocked

PASSWORD = "the-right-password"
SIGN_IN = {"url": "/login", "form": {"user": "ops", "password": PASSWORD}}
LOGIN_PAGE = """<form><input type=hidden name=search value=no></form>
<form><input type=hidden name=authenticity_token value="a&amp;b"><input type=password name=password></form>"""
READ = ("get_note", {"id": "7"})
WRITE = ("create_note", {"text": "a"})


def redirect(location, status=302):
    return reply(status, headers={"Location": location})


def page(html):
    return reply(body=html, content_type="text/html")


class Site:
    """Signs in by a form, and shows the CSRF value in a cookie, a header, a page and as JSON."""

    def __init__(self, api):
        self.sessions, self.attempts, self.writes = {}, 0, 0
        self.when_signed_out = reply(401)
        api.answer(self.serve)

    async def serve(self, request):
        if request.path == "/login":
            return await self.sign_in(request) if request.method == "POST" else page(LOGIN_PAGE)(request)
        if request.cookies.get("sid") not in self.sessions:
            return self.when_signed_out(request)
        csrf = f"csrf={request.cookies['sid'][::-1]}"
        shown = {
            "/home": page(f'<meta name="csrf-param" content="no"><meta name="csrf-token" content="{csrf}">'),
            "/crumb": reply(data={"crumb": csrf}),
            "/fetch": reply(headers={"X-Guard": csrf} if request.headers.get("X-Guard") == "Fetch" else {}),
        }
        if request.path in shown:
            return shown[request.path](request)
        if request.method == "POST" and request.headers.get("X-Guard") != csrf:
            return web.json_response({"detail": "CSRF check failed"}, status=403)
        self.writes += request.method == "POST"
        return {"user": self.sessions[request.cookies["sid"]], "echo": request.headers["Cookie"], "lang": "en-US"}

    async def sign_in(self, request):
        form = await request.post()
        self.attempts += 1
        await asyncio.sleep(0.02)
        if (form["password"], form.get("authenticity_token"), form.get("search")) != (PASSWORD, "a&b", None):
            return page(LOGIN_PAGE)(request)
        session = f"session-number-{self.attempts}"
        self.sessions[session] = form["user"]
        answer = redirect("/home")(request)
        answer.set_cookie("lang", "en-US", expires="Wed, 01 Jan 2070 00:00:00 GMT")
        answer.set_cookie("sid", session, httponly=True)
        answer.set_cookie("XSRF-TOKEN", f"csrf%3D{session[::-1]}")
        answer.del_cookie("old")
        return answer


@pytest.fixture
def site(api):
    return Site(api)


@pytest.fixture
def connect(load):
    def connect(sign_in=SIGN_IN, csrf=None, **settings):
        auth = {"type": "session", "sign_in": sign_in, "csrf": {"header": "X-Guard", **(csrf or {})}}
        return load(openapi(PATHS), auth={"session": auth}, approve=lambda _: True, **settings)

    return connect


@pytest.mark.parametrize("csrf", [{"cookie": "XSRF-TOKEN"}, {}, {"url": "/fetch"}, {"url": "/crumb", "token": "crumb"}])
def test_a_write_has_the_csrf_value_and_shows_no_secret(site, connect, csrf, caplog, home):
    caplog.set_level("DEBUG")
    result = connect(csrf=csrf).call_sync(*WRITE)
    assert (result.data["user"], result.data["lang"], site.writes) == ("ops", "en-US", 1)
    assert "old=" not in result.data["echo"]
    assert find_leaks([PASSWORD, "session-number-1", "session-number-1"[::-1]], [result], caplog, home) == []


@pytest.mark.parametrize(
    "signed_out", [reply(401), reply(403), reply(419), redirect("/login?next=%2Fnotes"), redirect("/ui/sign-in", 307)]
)
async def test_an_ended_session_is_renewed_once_and_a_write_runs_once(site, connect, signed_out):
    site.when_signed_out = signed_out
    tools = connect()
    await tools.call(*READ)
    site.sessions.clear()
    results = await asyncio.gather(tools.call(*WRITE), *(tools.call(*READ) for _ in range(5)))
    assert (set(map(outcome, results)), site.attempts, site.writes) == ({"ok"}, 2, 1)


def test_a_write_that_may_have_signed_us_out_is_not_sent_again(site, api, connect):
    site.when_signed_out = redirect("/login")
    tools = connect()
    tools.call_sync(*READ)
    site.sessions.clear()
    assert [outcome(tools.call_sync(*each)) for each in (WRITE, READ)] == ["OUTCOME_UNKNOWN", "ok"]
    assert [seen.path for seen in api.seen].count("/notes") == 1


@pytest.mark.parametrize(
    "answer",
    [
        page(LOGIN_PAGE),
        redirect("/login?error"),
        reply(401),
        reply(data={"success": False}, headers={"Set-Cookie": "sid=anonymous"}),
        reply(data={"message": "Wrong"}),
        reply(data={"message": "Wrong"}, headers={"Set-Cookie": "sid=anonymous"}),
    ],
)
def test_a_wrong_password_is_tried_once_however_the_site_says_so(api, load, answer):
    api.answer(lambda request: (answer if request.path == "/login" else reply(401))(request))
    auth = {"session": {"type": "session", "sign_in": {"url": "/login", "json": {"user": "ops", "pw": "wrong"}}}}
    tools = load(openapi(PATHS), auth=auth)
    assert {outcome(tools.call_sync(*READ)) for _ in range(3)} == {"AUTH_FAILED"}
    assert [seen.path for seen in api.seen].count("/login") == 1


def test_a_forbidden_call_does_not_keep_the_session_from_being_renewed_later(site, api, connect):
    async def forbid_one(request):
        return web.Response(status=403) if "secret" in request.path else await site.serve(request)

    api.answer(forbid_one)
    tools = connect()
    outcomes = [outcome(tools.call_sync("get_note", {"id": each})) for each in ("7", "secret")]
    site.sessions.clear()
    assert [*outcomes, outcome(tools.call_sync(*READ))] == ["ok", "PERMISSION_DENIED", "ok"]


def test_a_rotated_cookie_is_followed_and_masked_and_a_new_one_is_not_kept(site, api, connect):
    tools = connect()
    tools.call_sync(*READ)
    api.answer(reply(data={"now": "rotated-value"}, headers={"Set-Cookie": "sid=rotated-value, cart=3"}))
    assert [tools.call_sync(*READ).data for _ in range(2)] == [{"now": "[toolcut:masked]"}] * 2
    assert "sid=rotated-value" in api.seen[-1].headers["Cookie"] and "cart" not in api.seen[-1].headers["Cookie"]


def test_cookies_neither_go_to_another_origin_nor_come_from_one(site, api, other_api, connect):
    tools = connect()
    tools.call_sync(*READ)
    api.answer(redirect(f"{other_api.url}/file"), site.serve)
    other_api.answer(reply(data={"id": 1}, headers={"Set-Cookie": "sid=planted"}))
    assert [outcome(tools.call_sync(*READ)) for _ in range(2)] == ["ok", "ok"]
    assert not {"Cookie", "X-Guard"} & set(other_api.seen[0].headers) and site.attempts == 1


def test_each_caller_has_their_own_session(site, connect):
    tools = connect(credentials=lambda context: {"session": context.get("login")})
    logins = [f"ada:{PASSWORD}", f"bob:{PASSWORD}", f"ada:{PASSWORD}", None]
    results = [tools.call_sync(*READ, context={"login": each}) for each in logins]
    assert ([each.data and each.data["user"] for each in results], site.attempts) == (["ada", "bob", "ada", None], 2)


def test_a_described_cookie_scheme_needs_only_its_sign_in(site, load):
    spec = openapi(PATHS, schemes={"sid": {"type": "apiKey", "in": "cookie", "name": "sid"}}, security=[{"sid": []}])
    assert "`sign_in`" in load(spec).call_sync(*READ).error["remediation"]
    assert load(spec, auth={"sid": {"sign_in": SIGN_IN}}).call_sync(*READ).data["user"] == "ops"


def test_a_csrf_value_is_fetched_with_each_callers_own_credential_as_sap_wants(api, load):
    tokens = {}

    def serve(request):
        user = base64.b64decode(request.headers["Authorization"][6:]).decode().partition(":")[0]
        sent = (request.headers.get("X-CSRF-Token"), request.cookies.get("SAP_SESSIONID"))
        if sent[0] == "Fetch":
            tokens[user] = (f"token-{len(api.seen)}", f"cookie-{len(api.seen)}")
            headers = {"x-csrf-token": tokens[user][0], "Set-Cookie": f"SAP_SESSIONID={tokens[user][1]}"}
            return web.Response(headers=headers)
        return (
            {"by": user} if sent == tokens.get(user) else web.Response(status=403, headers={"x-csrf-token": "Required"})
        )

    api.answer(serve)
    auth = {"sap": {"type": "session", "csrf": {"header": "X-CSRF-Token"}}, "account": {"type": "basic"}}
    tools = load(
        openapi(PATHS), auth=auth, approve=lambda _: True, credentials=lambda c: {"account": f"{c['user']}:password"}
    )

    def write(user, text):
        return tools.call_sync("create_note", {"text": text}, context={"user": user}).data["by"]

    assert [write("ada", "1"), write("bob", "2"), write("ada", "3")] == ["ada", "bob", "ada"]
    tokens.clear()
    assert write("ada", "4") == "ada"
    assert [seen.method for seen in api.seen] == ["GET", "POST", "GET", "POST", "POST", "POST", "GET", "POST"]


@pytest.mark.parametrize("sign_in", [SIGN_IN, None])
def test_a_mock_needs_no_session(sign_in):
    auth = {"session": {"type": "session", "sign_in": sign_in, "csrf": {"header": "X-Guard"}}}
    with mocked(openapi(PATHS), auth=auth) as tools:
        assert tools.call_sync(*READ).status == "ok"


def intercept(api, site, route, *answers):
    """Give `answers` to the next requests on this route, in the site's place."""
    pending = list(answers)

    async def serve(request):
        is_due = pending and f"{request.method} {request.path}" == route
        return pending.pop(0)(request) if is_due else await site.serve(request)

    api.answer(serve)


@pytest.mark.parametrize(
    ("route", "answer"),
    [
        ("GET /login", reply(503)),
        ("GET /login", reply(429)),
        ("GET /login", reply(500)),
        ("GET /login", reset),
        ("POST /login", reply(502)),
        ("POST /login", reply(408)),
        ("POST /login", reply(419)),
        ("POST /login", reply(403, {"detail": "Origin checking failed."})),
        ("GET /home", reply(503)),
    ],
)
def test_a_password_that_was_never_judged_is_tried_again(site, api, connect, route, answer):
    intercept(api, site, route, answer)
    tools = connect(limits={"attempts": 1})
    tools.call_sync(*READ)
    assert outcome(tools.call_sync(*READ)) == "ok"


def test_a_wrong_password_is_not_tried_again_after_an_outage(site, api, connect):
    intercept(api, site, "GET /login", reply(503))
    tools = connect({"url": "/login", "form": {"user": "ops", "password": "wrong"}}, limits={"attempts": 1})
    assert [outcome(tools.call_sync(*READ)) for _ in range(3)] == ["UPSTREAM_ERROR", "AUTH_FAILED", "AUTH_FAILED"]
    assert site.attempts == 1


def test_a_session_says_where_it_comes_from_and_only_to_its_own_site(site, api, other_api, connect):
    tools = connect()
    tools.call_sync(*WRITE)
    intercept(api, site, "GET /notes/7/text", redirect(f"{other_api.url}/file"))
    tools.call_sync(*READ)
    assert {seen.headers["Referer"] for seen in api.seen} == {f"{api.url}/"}
    assert [seen.headers["Origin"] for seen in api.writes] == [api.url] * 2
    assert not {"Origin", "Referer"} & set(other_api.seen[0].headers)


@pytest.mark.parametrize(("cookie", "outcomes"), [({"Set-Cookie": "sid=late-value"}, {"ok"}), ({}, {"AUTH_FAILED"})])
def test_a_cookie_may_come_at_any_hop_after_the_sign_in(api, load, cookie, outcomes):
    hops = {"/login": redirect("/next"), "/next": reply(303, headers={"Location": "/home", **cookie})}
    api.answer(lambda request: hops.get(request.path, reply(data={"sid": "sid" in request.cookies}))(request))
    auth = {"session": {"type": "session", "sign_in": {"url": "/login", "json": {"user": "ops", "pw": PASSWORD}}}}
    tools = load(openapi(PATHS), auth=auth)
    assert {outcome(tools.call_sync(*READ)) for _ in range(2)} == outcomes and len(api.writes) == 1


def test_a_sign_in_page_with_200_renews_the_session_and_passes_for_no_write(site, connect):
    site.when_signed_out = page(LOGIN_PAGE)
    tools = connect()
    tools.call_sync(*READ)
    site.sessions.clear()
    assert tools.call_sync(*READ).data["user"] == "ops"
    site.sessions.clear()
    assert [outcome(tools.call_sync(*each)) for each in (WRITE, READ)] == ["OUTCOME_UNKNOWN", "ok"]
    assert site.writes == 0


@pytest.mark.parametrize(("given", "expected", "sent"), [("new-value", "ok", 2), ("old-value", "CONFLICT", 1)])
def test_a_409_is_a_conflict_unless_it_brings_a_new_csrf_value(api, load, given, expected, sent):
    api.answer(reply(409, headers={"X-Guard": "old-value"}), reply(409, headers={"X-Guard": given}), {"id": 1})
    auth = {"session": {"type": "session", "csrf": {"header": "X-Guard"}}}
    assert outcome(load(openapi(PATHS), auth=auth, approve=lambda _: True).call_sync(*WRITE)) == expected
    assert [seen.headers["X-Guard"] for seen in api.writes] == ["old-value", "new-value"][:sent]
