"""Telling approvers that a run waits, and where its page is."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from toolcut.common.errors import SettingError, StoreError
from toolcut.common.printable import printable, shorten
from toolcut.model.settings.approvals import ApprovalSettings
from toolcut.model.staged import timestamp
from toolcut.runtime.in_flight import InFlight
from toolcut.store import Store
from toolcut.store.runs import Run

logger = logging.getLogger("toolcut")

_LONGEST_SUMMARY, _LONGEST_NAME = 300, 60


class Notices:
    """The notices of one toolset. They name tools and count steps, and hold no values. Raises SettingError."""

    def __init__(self, settings: ApprovalSettings, store: Store, in_flight: InFlight) -> None:
        self._settings = settings
        self._store = store
        self._in_flight = in_flight
        self.locate_page: Callable[[], Awaitable[str | None]] | None = None
        """Gives the URL of the review page that this process serves, and may start to serve it."""
        if settings.notify:
            _check_targets(settings.notify)

    async def find_page(self) -> str | None:
        return self._settings.url or (await self.locate_page() if self.locate_page else None)

    async def announce(self, run: Run) -> str | None:
        """Send the run's one notice, without waiting for that. Gives the run's URL, if there is a page."""
        page = await self.find_page()
        url = f"{page.rstrip('/')}/runs/{run.key}" if page else None
        if self._settings.notify and not run.is_announced:
            self._in_flight.detach(self._send(run, url))
        return url

    async def _send(self, run: Run, url: str | None) -> None:
        try:
            is_first = await self._store.ledger.mark_announced(run)
        except StoreError as error:
            logger.warning("No notice was sent for %s: %s", run.key, error)
            return
        if not is_first:
            return
        # A thread of its own, since calls need the loop's few, and a service may take long to answer.
        thread = ThreadPoolExecutor(1, "toolcut-notice")
        sending = thread.submit(_notify, self._settings.notify, run, url)
        thread.shutdown(wait=False)
        if not await asyncio.wrap_future(sending):
            logger.warning("The notice for %s did not reach every address under `approvals.notify`.", run.key)


def _write_notice(run: Run, url: str | None) -> str:
    counts = Counter(view.tool for view in sorted(run.views, key=lambda view: -view.level))
    steps = shorten(", ".join(f"{count:,} x {tool}" for tool, count in counts.items()), _LONGEST_SUMMARY)
    within = "" if run.tool in counts else f"{run.tool}: "
    lines = [
        f"{within}{steps} (level {run.level})",
        *([f"Asked by {printable(shorten(run.caller, _LONGEST_NAME))}"] if run.caller else ()),
        f"It waits until {timestamp(run.expires_at)}",
        url or f"toolcut approve {run.key}",
    ]
    return "\n".join(lines)


def _check_targets(targets: list[str]) -> None:
    if not find_spec("apprise"):
        install = "pip install 'toolcut[notify]', or in a clone pip install -e '.[notify]'"
        raise SettingError(("approvals", "notify"), f"notices need an extra: {install}")
    import apprise

    for index, target in enumerate(targets):
        if not apprise.Apprise.instantiate(target):  # The URL holds a secret, so it is not quoted.
            raise SettingError(("approvals", "notify", index), "Apprise cannot read this URL")


def _notify(targets: list[str], run: Run, url: str | None) -> bool:
    import apprise

    sender, body = apprise.Apprise([*targets]), _write_notice(run, url)
    return bool(sender.notify(body, "toolcut: a run waits for approval", body_format=apprise.NotifyFormat.TEXT))
