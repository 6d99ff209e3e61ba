"""A wheel, and an install from a git URL, work outside the checkout."""

import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.review.support import serving_at_terminal, visiting
from tests.support.outside import ROOT, installed
from toolcut.authoring.example import DESCRIPTION

pytestmark = pytest.mark.real


@pytest.mark.parametrize("origin", ["wheel", "git"])
async def test_an_install_runs_the_demo_and_serves(origin, shop, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True).stdout

    uv = installed("venv/bin/uv")
    requirement = f"toolcut @ git+{ROOT.as_uri()}"
    if origin == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        [requirement] = tmp_path.glob("*.whl")
    run(uv, "venv", "--python", sys.executable, "venv")
    run(uv, "pip", "install", "--python", "venv", requirement)
    toolcut = str(tmp_path / "venv/bin/toolcut")

    assert "already_processed" in run(toolcut, "demo")
    (tmp_path / "count.py").write_text("len(await list_orders())")
    assert json.loads(run(toolcut, "run", str(DESCRIPTION), "count.py", "--base-url", shop.url))["data"] == 60
    arguments = ["serve", str(DESCRIPTION), "--base-url", shop.url]
    async with Client(StdioServerParameters(command=toolcut, args=arguments, env=environment, cwd=tmp_path)) as client:
        answer = await client.call_tool("get_order", {"order_id": 7})
    assert json.loads(answer.content[0].text)["data"]["id"] == 7

    with serving_at_terminal(toolcut, "demo", "--review", env=environment, cwd=tmp_path) as link:
        root = link.partition("/enter")[0]
        async with visiting(root) as person:
            assert "the payment is disputed" in (await person.open(link)).text("#odd")
            for name in ("review.css", "view.js", "icon.svg"):
                assert (await person.http.get(f"{root}/static/{name}")).status_code == 200
