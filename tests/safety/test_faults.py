"""Retries, deadlines, pacing and redirects, against a server that misbehaves on cue."""

import asyncio
import socket
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from aiohttp import web

from tests.safety.notes import HARMLESS, SPEC, STATED, key_of, outcome
from tests.support.api import reply, reset
from tests.support.specs import obj, openapi, operation, parameter

KEY = "sk-live-4f9a/7c+21e8"
READ, WRITE = ("get_note", {"id": "7"}), ("create_note", {"text": "a"})
NOW = {"Retry-After": "0"}


def timed(arrivals, answer):
    return lambda request: arrivals.append(time.monotonic()) or (answer(request) if callable(answer) else answer)


@pytest.mark.parametrize("call", [READ, WRITE])
def test_a_429_is_retried_after_the_stated_time(api, load, call):
    arrivals = []
    api.answer(timed(arrivals, reply(429, headers={"Retry-After": "0.3"})), timed(arrivals, {"id": 7}))
    assert load(SPEC, **HARMLESS).call_sync(*call).data == {"id": 7}
    assert arrivals[1] - arrivals[0] >= 0.3


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, lambda: {"Retry-After": "600"}),
        (429, lambda: {"Retry-After": formatdate(time.time() + 600, usegmt=True)}),
        (429, lambda: {"RateLimit": '"default";r=0;t=600'}),
        (403, lambda: {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time() + 600))}),
    ],
)
def test_a_wait_past_the_deadline_is_answered_at_once_with_the_time(api, load, status, headers):
    api.answer(reply(status, headers=headers()))
    error = load(SPEC).call_sync(*READ).error
    assert (error["code"], error["retryable"], len(api.seen)) == ("RATE_LIMITED", True, 1)
    assert 590 <= error["details"]["retry_after_seconds"] <= 600


@pytest.mark.parametrize("stated", ["soon", "-5", "9" * 400, "Mon, 99 Jan 99999 00:00:00 GMT"])
def test_a_senseless_retry_after_is_ignored(api, load, stated):
    api.answer(reply(429, headers={"Retry-After": stated}), {"id": 7})
    assert load(SPEC).call_sync(*READ).status == "ok"


def test_a_read_outlasts_two_503s_and_a_reset(api, load):
    api.answer(reply(503), reply(503), {"id": 7}, reset, {"id": 8})
    tools = load(SPEC)
    assert (tools.call_sync(*READ).data, len(api.seen)) == ({"id": 7}, 3)
    assert tools.call_sync(*READ).data == {"id": 8}


def test_attempts_are_limited(api, load):
    api.answer(reply(503))
    assert (outcome(load(SPEC, limits={"attempts": 3}).call_sync(*READ)), len(api.seen)) == ("UPSTREAM_ERROR", 3)


@pytest.mark.parametrize("status", [400, 401, 403, 404, 408, 409, 422])
def test_no_other_4xx_is_retried(api, load, status):
    api.answer(reply(status, {"message": "no"}), {"id": 7})
    assert (load(SPEC).call_sync(*READ).status, len(api.seen)) == ("error", 1)


@pytest.mark.parametrize("fault", [reset, reply(500), reply(503, headers=NOW)])
@pytest.mark.parametrize("call", [WRITE, ("replace_note", {"id": "7", "text": "a"}), ("delete_note", {"id": "7"})])
def test_a_write_that_may_have_arrived_is_sent_once(api, load, call, fault):
    api.answer(fault, {"id": 7})
    error = load(SPEC, approve=lambda _: True).call_sync(*call).error
    assert (error["code"], error["retryable"], len(api.seen)) == ("OUTCOME_UNKNOWN", False, 1)


def test_a_write_that_never_connected_is_no_unknown_outcome(load):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        error = load(SPEC, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}", **HARMLESS).call_sync(*WRITE).error
    assert (error["code"], error["retryable"]) == ("UPSTREAM_ERROR", True)


def test_an_accepted_write_with_too_large_a_reply_is_done(api, load):
    api.answer({"text": "x" * 5000})
    tools = load(SPEC, limits={"response_bytes": 1000}, **STATED)
    key = key_of(tools.call_sync(*WRITE))
    errors = [tools.call_sync("confirm_call", key).error for _ in range(2)]
    assert ([error["code"] for error in errors], len(api.seen)) == (["RESPONSE_TOO_LARGE"] * 2, 1)
    assert "accepted" in errors[0]["remediation"]


DECLARED = openapi(
    {"/notes": {"post": operation("createNote", parameter("Idempotency-Key", "header"), body=obj(text="string"))}}
)


@pytest.mark.parametrize(("spec", "settings"), [(DECLARED, {}), (SPEC, {"idempotency_header": "Idempotency-Key"})])
def test_with_a_key_a_write_is_retried_under_that_key(api, load, spec, settings):
    api.answer(reset, reply(409), reply(503), {"id": 7})
    tools = load(spec, **settings, **HARMLESS)
    assert [tools.call_sync(*WRITE).status for _ in range(2)] == ["ok", "ok"]
    *retried, later = (seen.headers["Idempotency-Key"] for seen in api.seen)
    assert (len(retried), len(set(retried))) == (4, 1) and later not in retried


def test_a_refused_retry_does_not_settle_the_first_try(api, load):
    api.answer(reset, reply(401), {"id": 7})
    tools = load(DECLARED, **HARMLESS)
    assert outcome(tools.call_sync(*WRITE)) == "OUTCOME_UNKNOWN"
    assert tools.call_sync("confirm_call", key_of(tools.call_sync(*WRITE))).status == "ok"
    assert len({seen.headers["Idempotency-Key"] for seen in api.seen}) == 1


async def hang(_):
    await asyncio.Event().wait()


async def one_byte_a_second(request):
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(request)
    while True:
        await response.write(b" ")
        await asyncio.sleep(1)


async def test_a_hang_and_a_trickle_end_at_the_deadline(api, other_api, load):
    api.answer(hang)
    other_api.answer(one_byte_a_second)
    # Longer than the gap between bytes, so that only a limit on the whole call ends the trickle.
    toolsets = [load(SPEC, base_url=each.url, limits={"deadline": 1.2}, **HARMLESS) for each in (api, other_api)]
    async with asyncio.timeout(20):
        results = await asyncio.gather(*(tools.call(*call) for tools in toolsets for call in (READ, WRITE)))
    assert [*map(outcome, results)] == ["TIMEOUT", "OUTCOME_UNKNOWN"] * 2
    assert len(api.seen) == len(other_api.seen) == 2


@pytest.mark.parametrize("place", ["header", "query", "cookie"])
def test_no_credential_follows_a_redirect_to_another_port(api, other_api, load, monkeypatch, place):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", KEY)
    api.answer(lambda request: web.Response(status=302, headers={"Location": other_api.url + request.raw_path}))
    tools = load(SPEC, auth={"key": {"type": place, "name": "sesame"}}, headers={"X-Tenant": "acme"})
    assert tools.call_sync(*READ).status == "ok"
    first, second = (f"{seen.raw_url} {dict(seen.headers)}" for seen in (*api.seen, *other_api.seen))
    assert "4f9a" in first and "acme" in first
    assert "4f9a" not in second and "acme" not in second


def test_a_write_is_not_redirected_to_another_port(api, other_api, load):
    api.answer(reply(307, headers={"Location": f"{other_api.url}/notes"}))
    assert (outcome(load(SPEC, **HARMLESS).call_sync(*WRITE)), other_api.seen) == ("UPSTREAM_ERROR", [])


def test_a_login_page_behind_a_write_is_no_success(api, load):
    api.answer(reply(302, headers={"Location": "/login"}), reply(body="<h1>Sign in</h1>", content_type="text/html"))
    assert outcome(load(SPEC, **HARMLESS).call_sync(*WRITE)) == "OUTCOME_UNKNOWN"


def test_no_cookie_is_kept(api, load):
    api.answer(reply(200, {"id": 7}, headers={"Set-Cookie": "session=ada"}))
    tools = load(SPEC, base_url=api.url.replace("127.0.0.1", "localhost"))
    for user in ("ada", "eve"):
        tools.call_sync(*READ, context={"user": user})
    assert ["Cookie" in seen.headers for seen in api.seen] == [False, False]


async def test_one_429_holds_back_the_calls_that_stand_in_line(api, load):
    arrivals = []
    api.answer(timed(arrivals, reply(429, headers={"Retry-After": "0.6"})), timed(arrivals, {"id": 7}))
    tools = load(SPEC, limits={"concurrency": 1})
    results = await asyncio.gather(*(tools.call(*READ) for _ in range(4)))
    assert [*map(outcome, results)] == ["ok"] * 4
    assert min(arrivals[1:]) - arrivals[0] >= 0.6


async def test_rate_and_concurrency_are_capped(api, load):
    arrivals = []
    api.answer(timed(arrivals, lambda _: asyncio.sleep(0.05, {"id": 7})))
    narrow, slow = load(SPEC, limits={"concurrency": 1}), load(SPEC, limits={"rate": 10})
    await asyncio.gather(*(narrow.call(*READ) for _ in range(3)))
    assert all(later - earlier >= 0.045 for earlier, later in pairwise(arrivals))
    start = time.monotonic()
    await asyncio.gather(*(slow.call(*READ) for _ in range(4)))
    assert arrivals[-1] - start >= 0.29


async def test_a_turn_past_the_deadline_is_refused_at_once(api, load):
    tools = load(SPEC, limits={"rate": 0.01})
    assert [outcome(await tools.call(*READ)) for _ in range(2)] == ["ok", "RATE_LIMITED"]
