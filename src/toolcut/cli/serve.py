"""`toolcut serve`"""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from typing import Any

import click

from toolcut.cli.options import context_option, source_options
from toolcut.cli.output import print_problems, say
from toolcut.cli.prompt import name_local_user
from toolcut.cli.serving import cancel_on_sigterm, run_until_stopped, start_log
from toolcut.model.staged import LOCAL_USER
from toolcut.toolset import Toolset, load

Address = tuple[str, int]


def _address(_: click.Context, __: click.Parameter, given: str | None) -> Address | None:
    if given is None:
        return None
    host, _colon, port = given.strip().rpartition(":")
    if not (port.isdecimal() and int(port) < 2**16) or "/" in host:
        raise click.BadParameter("write it as HOST:PORT or PORT, such as 127.0.0.1:8000")
    return host.strip("[]") or "127.0.0.1", int(port)


@click.command("serve")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--http", "address", metavar="HOST:PORT", callback=_address, help="Serve streamable HTTP at /mcp.")
@click.option("--mock", is_flag=True, help="Answer from a mock made from the description, and never call the API.")
@click.option("--verbose", "-v", is_flag=True, help="Log each call on standard error.")
@source_options
@context_option
def command(
    sources: tuple[str, ...],
    address: Address | None,
    mock: bool,
    verbose: bool,
    settings: dict[str, Any],
    context: dict[str, str],
) -> None:
    """Serve the tools over MCP, on standard input and output unless --http is given.

    A SOURCE such as main:app is an ASGI app, which is imported and called in this process.
    """
    start_log()
    logging.getLogger("toolcut" if verbose else "toolcut.serve").setLevel(logging.INFO)
    with ExitStack() as stack:
        with _uncollected():
            from toolcut.adapters.mcp import serve_http, serve_stdio

            # An app may print as it starts or stops, and standard output belongs to the protocol.
            stack.enter_context(redirect_stdout(sys.stderr))
            toolset = stack.enter_context(_opened(sources, settings, mock))
        print_problems(toolset.problems_so_far)
        if mock:
            say(f"Calls go to a mock. Approve them with `toolcut approve KEY --store {toolset.store.url}`.", err=True)

        async def serve() -> None:
            async with toolset:
                if address:
                    await serve_http(toolset, context, host=address[0], port=address[1])
                else:
                    cancel_on_sigterm()
                    await serve_stdio(toolset, {LOCAL_USER: name_local_user(), **context})

        run_until_stopped(serve())


def _opened(sources: tuple[str, ...], settings: dict[str, Any], mock: bool) -> AbstractContextManager[Toolset]:
    if mock:
        from toolcut.authoring.mock import mocked

        return mocked(sources, **settings)
    return load(sources, **settings)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Modules and descriptions stay for good, so the collector need not walk them, now or during calls."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
