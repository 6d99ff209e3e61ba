"""Writes the files in v0_1_0/. Only release 0.1.0 may run it, since its files are what later releases must open.

PYTHONPATH=SRC_OF_0.1.0:. python -m tests.release.write_files FOLDER [STORE_URL]
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from aiohttp import web

import toolcut
from tests.release.library import (
    ADA,
    KEY,
    SETTINGS,
    Library,
    broken_connection,
    refused_connection,
    with_sign_in,
)


def write_store(url):
    """Leaves a call in each state and a handle of each kind. Gives their keys."""
    library = Library()
    with toolcut.load(SETTINGS, transport=library, store=url) as tools:

        def call(name, arguments=None, context=ADA, **options):
            return tools.call_sync(name, arguments, context=context, **options)

        def stage(name, arguments=None, toolset=tools):
            result = toolset.call_sync(name, arguments, context=ADA)
            return result.confirmation["confirmation_method"]["params"]["idempotency_key"]

        def confirm(key):
            return call("confirm_call", {"idempotency_key": key})

        keys = {
            "create": stage("create_book", {"title": "Emma"}),
            "scoped": stage("create_book", {"title": "Kim"}, tools.scoped("desk")),
            "clear": stage("manage_book", {"action": "change", "id": 3, "shelf_mark": None}),
            "rebind": stage("rebind_book", {"id": 4}),
            "delete": stage("delete_book", {"id": 5}),
            "approved": stage("delete_book", {"id": 6}),
            "done": stage("create_book", {"title": "Ulysses"}),
            "cancelled": stage("create_book", {"title": "Nana"}),
            "half_done": stage("shelve", {"titles": ["Book 1", "Book 2"], "beside": "Book 12"}),
        }
        tools.run_sync(tools.store.ledger.approve(keys["approved"], actor="grace", channel="toolcut approve"))
        confirm(keys["done"])
        call("cancel_call", {"idempotency_key": keys["cancelled"]})
        library.failures["/books/2"] = refused_connection()
        confirm(keys["half_done"])
        call("add_title", {"title": "Once"}, {**ADA, "intent": "order-7"})

        library.failures["/books"] = broken_connection()
        call("add_title", {"title": "Lost"})
        keys["repeat"] = stage("add_title", {"title": "Lost"})

        page = call("list_books")
        keys |= {"result": page.omitted["result_id"], "cursor": page.data["next_cursor"]}
        keys["cursor_inside_page"] = call("list_books", {"limit": 2}).data["next_cursor"]
        keys["job"] = call("create_export", approve=lambda _: True).data["job_id"]
        keys["secret"] = call("create_token", approve=lambda _: True).metadata["secret"].split()[-1]
    return keys


def run(*arguments):
    subprocess.run([sys.executable, "-m", "toolcut", *map(str, arguments)], check=True)


def sign_in():
    """Signs in by the device flow, which leaves a file in the state folder. Gives the provider's URL."""

    async def answer(request):
        if request.path == "/device":
            offer = {"device_code": "d", "user_code": "u", "verification_uri": str(request.url), "interval": 0.01}
            return web.json_response(offer)
        return web.json_response({"access_token": "first-access", "refresh_token": "first-refresh", "expires_in": 3600})

    app = web.Application()
    app.router.add_post("/{path}", answer)
    serving = importlib.import_module("toolcut.authoring.background").serving  # Its place in 0.1.0.
    with serving(app) as url, tempfile.TemporaryDirectory() as scratch:
        settings = Path(scratch, "toolcut.yaml")
        settings.write_text(json.dumps(with_sign_in(url)))
        run("login", settings, "--device")
    return url


def main(folder, store_url=None):
    assert toolcut.__version__ == "0.1.0"
    os.environ.update(LIBRARY_KEY=KEY, TOOLCUT_HOME=f"{folder}/state")
    record = {"written_at": time.time(), "keys": write_store(store_url)}
    if store_url is None:
        record["provider"] = sign_in()
        run("diff", SETTINGS, "--save", "--snapshot", f"{folder}/toolcut.snapshot.json")
        run("eval", SETTINGS, f"{folder}/evals.yaml", "--init")
        run("eval", SETTINGS, f"{folder}/evals.yaml", "--save", f"{folder}/baseline.json", "--min-accuracy", 0)
    Path(folder, "record.json").write_text(json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
