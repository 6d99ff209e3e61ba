"""`toolcut demo`"""

import asyncio

import click

from toolcut.cli.browser import browser_option, open_browser
from toolcut.cli.output import say
from toolcut.cli.serving import cancel_on_sigterm, run_until_stopped


@click.command("demo")
@click.option("--review", is_flag=True, help="Open the review page, with an agent's plan waiting for you.")
@browser_option
def command(review: bool, no_browser: bool) -> None:
    """Serve a bundled example API as tools, and drive them through MCP. Nothing leaves this machine."""
    if review:
        return run_until_stopped(_serve_review(opens_browser=not no_browser))
    import toolcut.adapters.mcp  # noqa: F401 - First, because it says what is needed when `mcp` is too old.
    from toolcut.authoring.demo import run_demo

    return asyncio.run(run_demo(say))


async def _serve_review(*, opens_browser: bool) -> None:
    from toolcut.authoring.review_demo import serve_review_demo

    cancel_on_sigterm()
    async with serve_review_demo(say) as link:
        say(f"This link signs one browser in: {link}")
        say("Press Ctrl-C to stop.")
        if opens_browser:
            open_browser(link)
        await asyncio.Future()
