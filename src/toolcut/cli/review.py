"""`toolcut review`"""

import asyncio
from contextlib import AsyncExitStack, ExitStack
from typing import Any

import click

from toolcut.adapters.review.approvers import Approvers
from toolcut.adapters.review.loopback import serve_page
from toolcut.adapters.review.mount import read_approvers
from toolcut.adapters.review.page import ReviewPage
from toolcut.cli.browser import browser_option, open_browser
from toolcut.cli.ledger import open_store, store_option
from toolcut.cli.options import source_options
from toolcut.cli.output import say
from toolcut.cli.prompt import has_terminal, name_local_user
from toolcut.cli.serving import cancel_on_sigterm, run_until_stopped, start_log
from toolcut.common.errors import ToolcutError
from toolcut.model.settings.approvals import ApprovalSettings
from toolcut.model.settings.server import ServerSettings
from toolcut.toolset import load
from toolcut.toolset.reviews import StoredReviews


@click.command("review")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="On 127.0.0.1. Default: a free one.")
@browser_option
@store_option
@source_options
def command(sources: tuple[str, ...], port: int, no_browser: bool, store: str | None, settings: dict[str, Any]) -> None:
    """Serve the review page on this machine, and sign your browser in.

    With SOURCE, it also applies the runs that are approved. Without, their server or their agent does.
    """
    # As with `approve`, so that an agent which runs this command is not handed the way in.
    if no_browser and not has_terminal():
        raise ToolcutError("the link signs a person in, so it is printed only at a terminal")

    start_log()

    async def serve() -> None:
        cancel_on_sigterm()
        async with AsyncExitStack() as stack:
            if toolset:
                await stack.enter_async_context(toolset)
                await stack.enter_async_context(toolset.reviews.serving())
            url = await stack.enter_async_context(serve_page(page, port))
            _offer_link(url, page.sign_in.make_link(name_local_user()), opens_browser=not no_browser)
            await asyncio.Future()

    with ExitStack() as opened:
        toolset = opened.enter_context(load(sources, store=store, **settings)) if sources else None
        if toolset:
            page = ReviewPage(toolset.reviews, read_approvers(toolset.settings))
        else:
            reviews = StoredReviews(opened.enter_context(open_store(sources, store)))
            page = ReviewPage(reviews, Approvers(ApprovalSettings(), ServerSettings()))
        run_until_stopped(serve())


def _offer_link(url: str, link: str, *, opens_browser: bool) -> None:
    say(f"The review page is at {url}/ until you press Ctrl-C.")
    if has_terminal():
        say(f"This link signs one browser in: {url}/{link}")
    else:
        say("If no browser opens, run this at a terminal, where it also prints a link that signs you in.")
    if opens_browser:
        open_browser(f"{url}/{link}")
