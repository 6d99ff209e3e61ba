"""`toolcut login`"""

import asyncio
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from toolcut.cli.browser import open_browser
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.options import Source, command_clock, json_option, source_argument, source_options
from toolcut.cli.output import print_json, say
from toolcut.common.errors import ToolcutError
from toolcut.model.result import CallError
from toolcut.toolset import LoadedApi, load
from toolcut.wire.auth.credentials import Credentials
from toolcut.wire.auth.oauth.login import log_in, log_out
from toolcut.wire.auth.oauth.provider import Client


@click.command("login")
@source_argument
@click.option("--scheme", help="Which OAuth2 security scheme, if the API has several.")
@click.option("--client-id", help="The application's id at the provider, if the settings give none.")
@click.option("--device", is_flag=True, help="Sign in with a code, from a browser on any machine.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Return to http://127.0.0.1:PORT/callback.")
@click.option("--no-browser", is_flag=True, help="Only print the address to open.")
@click.option("--logout", is_flag=True, help="Forget the sign-in.")
@source_options
@json_option
def command(
    source: Source,
    scheme: str | None,
    client_id: str | None,
    device: bool,
    port: int,
    no_browser: bool,
    logout: bool,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Sign in to the API with OAuth2. The token is kept in the state folder, for this API alone, and renews itself."""
    with load(source, clock=command_clock(), **settings) as toolset:
        credentials, scheme = _chosen_api(toolset.apis, scheme)
    scheme = _chosen_scheme(credentials, scheme)
    grants = credentials.oauth[scheme].grants
    try:
        if logout:
            message = "Signed out." if asyncio.run(log_out(grants)) else "Nobody was signed in."
        else:
            client, show = _client(credentials, scheme, client_id), partial(_show, opens=not no_browser)
            token = asyncio.run(log_in(grants, client, show, device=device, port=port))
            message = "Signed in."
            if token.renew_at and not token.refresh:
                message += " The provider gave no refresh token, so this will expire."
    except CallError as error:
        # A remediation addresses a model, unless it names a setting.
        fix = error.remediation.replace("Ask the user to check", "Check").removesuffix(" Do not retry.")
        fix = fix if fix.startswith(("Set ", "Check ")) else ""
        say(f"toolcut: {error.message} {fix}".rstrip(), err=True)
        sys.exit(FAILED)
    if as_json:
        print_json({"scheme": scheme, "signed_in": not logout})
    else:
        say(message)


def _chosen_api(apis: Sequence[LoadedApi], wanted: str | None) -> tuple[Credentials, str | None]:
    """The API to sign in to, and its own name for the scheme that is wanted."""
    with_oauth = [each for each in apis if each.credentials.oauth]
    by_name = {each.catalog.prefix + name: (each.credentials, name) for each in apis for name in each.credentials.oauth}
    if wanted in by_name:
        return by_name[wanted]
    # The one that is meant could be the one that is down.
    if outage := next((each.outage for each in apis if each.outage), None):
        raise ToolcutError(outage.cause)
    if len(with_oauth) > 1:
        raise ToolcutError(f"give --scheme, one of: {', '.join(by_name)}")
    return (with_oauth or apis)[0].credentials, wanted


def _chosen_scheme(credentials: Credentials, wanted: str | None) -> str:
    known = list(credentials.oauth)
    if not known and credentials.issuers:
        raise ToolcutError(f"auth.{next(iter(credentials.issuers))} signs in by itself at the first call")
    if not known:
        raise ToolcutError("the API has no OAuth2 security scheme; declare one under `auth`, with `type: oauth2`")
    if wanted in known:
        return wanted
    for_people = [name for name in known if not credentials.oauth[name].grants.provider.serves_clients] or known
    if wanted is None and len(for_people) == 1:
        return for_people[0]
    raise ToolcutError(f"give --scheme, one of: {', '.join(known)}")


def _client(credentials: Credentials, scheme: str, given_id: str | None) -> Client:
    configured = credentials.oauth[scheme].client()
    if given_id and given_id != configured.id:
        if configured.secret:
            raise ToolcutError("a client secret is set for another client id; set the id beside it, not by --client-id")
        return Client(given_id)
    if not configured.id:
        variable = credentials.variable(f"{scheme}_client_id")
        raise ToolcutError(f"a client id is needed: give --client-id, or set auth.{scheme}.client_id or {variable}")
    return configured


def _show(url: str, code: str | None, *, opens: bool) -> None:
    say(f"Open {url}" + (f" and enter the code {code}" if code else ""), err=True)
    if opens and not code:
        open_browser(url)
