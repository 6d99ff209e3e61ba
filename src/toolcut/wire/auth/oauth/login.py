"""Signing a person in: the authorization-code flow with PKCE (RFC 7636), and the device flow (RFC 8628)."""

import asyncio
import base64
import hashlib
import secrets
from collections.abc import Callable, Mapping
from typing import Any

from aiohttp import web

from toolcut.conventions import vendors
from toolcut.model.result import CallError
from toolcut.wire.auth.oauth.grants import Grants
from toolcut.wire.auth.oauth.provider import Client, Flow, Provider
from toolcut.wire.auth.tokens import Token
from toolcut.wire.urls import is_url, with_query

Show = Callable[[str, str | None], None]
"""Tells the person which URL to open, and which code to enter there."""

_LONGEST_WAIT = 900
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_DEVICE_POLL_SECONDS = 5


async def log_in(grants: Grants, client: Client, show: Show, *, device: bool = False, port: int = 0) -> Token:
    """Sign in and keep the token. The device flow is used on request, or when there is no other. Raises CallError."""
    provider = grants.provider
    if not device and not await provider.find("authorization_url", "authorizationCode"):
        device = bool(await provider.find("device_url", "deviceAuthorization"))
    flow: Flow = "deviceAuthorization" if device else "authorizationCode"
    token_url = await provider.require("token_url", flow)
    try:
        async with asyncio.timeout(_LONGEST_WAIT):
            answer = await (
                _by_device(provider, client, token_url, show)
                if device
                else _by_browser(provider, client, token_url, show, port)
            )
    except TimeoutError:
        raise CallError("AUTH_FAILED", f"Nobody signed in within {_LONGEST_WAIT // 60} minutes.") from None
    blank = Token(refresh_url=await provider.refresh_url(flow), client_id=client.id, login=secrets.token_hex(16))
    token = blank.renewed(answer, provider.clock.time())
    async with grants.login_file.locked():
        grants.login_file.write(token)
    return token


async def log_out(grants: Grants) -> bool:
    """Forget the token, without revoking it. False if there was none."""
    async with grants.login_file.locked():
        was_kept = grants.login_file.path.exists()
        grants.login_file.path.unlink(missing_ok=True)
    return was_kept


async def _by_browser(provider: Provider, client: Client, token_url: str, show: Show, port: int) -> dict[str, Any]:
    url = await provider.require("authorization_url", "authorizationCode")
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(48)
    returned: asyncio.Queue[Mapping[str, str]] = asyncio.Queue()

    async def receive(request: web.Request) -> web.Response:
        # Any page in the browser can reach this port, but only the provider was told the state.
        if not secrets.compare_digest(request.query.get("state", "").encode(errors="replace"), state.encode()):
            return web.Response(status=400, text="This is not the sign-in that toolcut is waiting for.")
        returned.put_nowait(request.query)
        return web.Response(text="You can close this tab and go back to the terminal.")

    app = web.Application()
    app.router.add_get("/callback", receive)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await _listen(runner, port)
        redirect_uri = f"http://127.0.0.1:{runner.addresses[0][1]}/callback"
        query = {
            **provider.auth.parameters,
            **provider.scope("authorizationCode"),
            "response_type": "code",
            "client_id": client.id,
            "redirect_uri": redirect_uri,
            "state": state,
            "nonce": secrets.token_urlsafe(16),  # Some OpenID providers insist on one.
            "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        for name, value in query.items():
            url = with_query(url, name, value)
        show(url, None)
        given = await returned.get()
    finally:
        await runner.cleanup()
    if "code" not in given:
        cause = given.get("error_description") or given.get("error") or "it sent no code"
        raise CallError("AUTH_FAILED", f"The provider refused the sign-in: {cause}.")
    fields = {"code": given["code"], "code_verifier": verifier, "redirect_uri": redirect_uri}
    return await provider.ask(token_url, client, {"grant_type": "authorization_code", **fields})


async def _listen(runner: web.AppRunner, port: int) -> None:
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
    except OSError:
        raise CallError("AUTH_FAILED", f"Port {port} cannot be used for the browser's return.") from None


async def _by_device(provider: Provider, client: Client, token_url: str, show: Show) -> dict[str, Any]:
    url = await provider.require("device_url", "deviceAuthorization")
    fields = {**provider.auth.parameters, **provider.scope("deviceAuthorization"), "client_id": client.id}
    offer = await provider.ask(url, client, fields)
    page = str(
        offer.get("verification_uri_complete") or offer.get("verification_uri") or offer.get(vendors.GOOGLE_DEVICE_PAGE)
    )
    if not (is_url(page) and offer.get("device_code") and offer.get("user_code")):
        raise CallError("AUTH_FAILED", "The provider's answer lacks a page to open or a code to enter.")
    show(page, str(offer["user_code"]))
    interval = offer.get("interval")
    seconds = interval if isinstance(interval, int | float) and interval > 0 else _DEVICE_POLL_SECONDS
    fields = {"grant_type": _DEVICE_GRANT, "device_code": str(offer["device_code"])}
    while True:
        await provider.clock.sleep(seconds)
        try:
            return await provider.ask(token_url, client, fields)
        except CallError as error:
            if error.retryable or error.details.get("error") == "slow_down":
                seconds += _DEVICE_POLL_SECONDS
            elif error.details.get("error") != "authorization_pending":
                raise
