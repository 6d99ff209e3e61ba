"""An aiohttp application on a loopback port, served from a thread of its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from toolcut.common.background_loop import BackgroundLoop


@contextmanager
def serving(app: web.Application, port: int = 0) -> Iterator[str]:
    """Gives the base URL. Port 0 takes a free one."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)

    async def start() -> None:
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", port).start()

    loop = BackgroundLoop()
    try:
        loop.run(start())
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        loop.run(runner.cleanup())
        loop.stop()
