"""A server with the review page, and a person who uses the page's forms as a browser without scripts would."""

import asyncio
import json
import os
import pty
import subprocess
import time
from contextlib import asynccontextmanager, contextmanager

import httpx2
from bs4 import BeautifulSoup
from mcp.client import advertise

from tests.plans.inventory import SPEC
from toolcut.adapters.mcp import HttpApp

TOKENS = {name: f"{name}-token-0123456789abcdef" for name in ("dee", "eli", "fay")}
APPROVERS = {name: {"token_env": f"{name.upper()}_REVIEW_TOKEN"} for name in TOKENS}
ORIGIN = "http://127.0.0.1:8000"
ADA = {"user": "ada"}
APPS = {"extensions": [advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})]}


def write_settings(folder, base_url, approvals=None, **settings):
    """A toolcut.yaml for the inventory."""
    (folder / "hosts.json").write_text(json.dumps(SPEC))
    approvals = {"approvers": APPROVERS, **(approvals or {})}
    path = folder / "toolcut.yaml"
    path.write_text(json.dumps({"source": "hosts.json", "base_url": base_url, "approvals": approvals, **settings}))
    return path


class Reviewer:
    """`page` is what they last got."""

    def __init__(self, http, root):
        self.http = http
        self.root = root
        self.reply = self.page = None

    async def open(self, place=""):
        return self._show(await self.http.get(place if "://" in place else f"{self.root}/{place}"))

    async def sign_in(self, name):
        self._show(await self.http.post(f"{self.root}/sign-in", data={"token": TOKENS[name]}))
        assert self.text(".who") == name
        return self

    async def press(self, button, **typed):
        """Submit the run's form by the button with this id."""
        pressed = self.page.find("button", id=button)
        assert pressed and not pressed.has_attr("disabled"), f"there is no button {button}"
        return await self.submit(do=pressed["value"], **typed)

    async def submit(self, **changed):
        return self._show(await self.http.post(self.reply.url, data=self.fields | changed))

    async def approve(self, url, **typed):
        await self.open(url)
        return await self.press("approve", **typed)

    async def wait_for(self, state, seconds=30):
        give_up_at = time.monotonic() + seconds
        while (await self.open(str(self.reply.url))).text("#state") != state:
            assert time.monotonic() < give_up_at, self.text("#state, #decision")
            await asyncio.sleep(0.05)

    @property
    def fields(self):
        return {each["name"]: each.get("value", "") for each in self.page.select("#run input")}

    @property
    def steps(self):
        return [int(text) for text in self.texts("td.number")]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def texts(self, selector):
        return [" ".join(each.get_text().split()) for each in self.page.select(selector)]

    def _show(self, reply):
        self.reply, self.page = reply, BeautifulSoup(reply.text, "html.parser")
        return self


class Site:
    """A toolset behind an HttpApp, which is reached with no socket."""

    def __init__(self, tools, app, origin):
        self.tools = tools
        self._app = app
        self._origin = origin

    def visit(self, peer="127.0.0.1"):
        transport = httpx2.ASGITransport(self._app, client=(peer, 50000))
        http = httpx2.AsyncClient(transport=transport, base_url=self._origin, follow_redirects=True)
        return Reviewer(http, f"{self._origin}/review")

    async def sign_in(self, name):
        return await self.visit().sign_in(name)

    async def stage(self, code, context=ADA):
        """The place of a script's run on the page."""
        return await self.stage_call("run_script", {"code": code}, context)

    async def stage_call(self, name, arguments, context=ADA):
        result = await self.tools.call(name, arguments, context=context)
        assert result.staged, result.text
        return f"runs/{result.staged.key}"

    async def confirm(self, place, context=ADA):
        return await self.tools.call("confirm_call", {"idempotency_key": place.rpartition("/")[2]}, context=context)


@asynccontextmanager
async def serving(tools, origin=ORIGIN):
    app = HttpApp(tools)
    async with app.lifespan():
        yield Site(tools, app, origin)


@asynccontextmanager
async def visiting(url, name=None):
    """A reviewer of the page that a run's URL belongs to, over a real socket."""
    async with httpx2.AsyncClient(follow_redirects=True, timeout=60) as http:
        reviewer = Reviewer(http, url.partition("/runs/")[0])
        yield await reviewer.sign_in(name) if name else reviewer


@contextmanager
def serving_at_terminal(*command, **options):
    """A command that serves the page. Gives the link that it prints."""
    ours, theirs = pty.openpty()
    command = [*map(str, command), "--no-browser"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=subprocess.PIPE, stderr=theirs, text=True, **options
    ) as process:
        try:
            yield next(line.split()[-1] for line in process.stdout if "signs one browser in" in line)
        finally:
            process.terminate()
            os.close(ours)
            os.close(theirs)
    assert process.returncode == 0
