"""`toolcut mock`"""

import signal
import threading
from contextlib import ExitStack, suppress
from typing import Any

import click

from toolcut.authoring.mock import mock_server
from toolcut.authoring.mock.messages import Data, Exchange, Incoming
from toolcut.cli.options import Source, json_option, source_argument, source_options
from toolcut.cli.output import print_problems, say
from toolcut.common.jsontext import dumps

_PORTS = 2**16


@click.command("mock")
@source_argument
@click.option("--port", type=click.IntRange(0, 65535), default=4010, show_default=True, help="0 takes a free one.")
@click.option("--seed", type=int, default=0, help="Another seed gives other data.")
@click.option("--items", type=click.IntRange(0, 100_000), default=Data().items, help="The length of a paged list.")
@click.option(
    "--fault", "faults", multiple=True, metavar="FAULT", help="Such as 429, reset, delay=2 or 500,rate=0.2,times=3."
)
@source_options
@json_option
def command(
    source: Source, port: int, seed: int, items: int, faults: tuple[str, ...], settings: dict[str, Any], as_json: bool
) -> None:
    """Serve a mock of the API on loopback until it is stopped, and print a line for each request.

    Each further SOURCE gets the next port.
    """

    def log(request: Incoming, answer: Exchange) -> None:
        # The query is left out, since a client may put its key there.
        if as_json:
            fields = {"method": request.method, "path": request.path, "operation": answer.route}
            say(dumps({**fields, "status": answer.status, "violations": answer.violations}))
        else:
            say(f"{answer.status} {request.method} {request.path}  {'; '.join(answer.violations)}".rstrip())

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sources = [source] if isinstance(source, str) else source
    if port + len(sources) > _PORTS:
        raise click.UsageError(f"--port must leave room for {len(sources)} ports")
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for index, each in enumerate(sources):
            own_port = port + index if port else 0
            mock = stack.enter_context(
                mock_server(each, port=own_port, seed=seed, items=items, faults=faults, **settings)
            )
            mock.on_exchange = log
            api = mock.loaded.api
            print_problems(api.problems)
            if as_json:
                say(dumps({"url": mock.url, "operations": len(api.operations)}))
            else:
                say(f"Mocking {len(api.operations)} operations of {api.title} at {mock.url}")
        threading.Event().wait()
