"""The App in Chromium, hosted by the official AppBridge, with a real server behind that."""

import pytest
from mcp import Client

from tests.mcp.support import confirmation, envelope, stdio
from tests.plans.inventory import RETIRE
from tests.report.conftest import QUIET_FLAGS
from tests.review.support import APPS, write_settings
from tests.support.outside import installed

pytestmark = pytest.mark.real

# What the specification has a host allow by default.
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'none'"
HOST = """async ([html, policy, args, result]) => {
  const frame = Object.assign(document.createElement("iframe"), {sandbox: "allow-scripts", width: 720, height: 150});
  const inherited = {httpEquiv: "Content-Security-Policy", content: policy};
  document.head.append(Object.assign(document.createElement("meta"), inherited));
  document.body.replaceChildren(frame);
  const hostContext = {theme: "dark"};
  const bridge = new ExtApps.AppBridge(null, {name: "test", version: "1"}, {serverTools: {}}, {hostContext});
  bridge.oncalltool = (params) => callTool(params.name, params.arguments);
  bridge.onsizechange = ({height}) => { frame.height = height; };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({arguments: args});
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new ExtApps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  window.bridge = bridge;
}"""


def to_wire(model):
    return model.model_dump(by_alias=True, exclude_none=True, mode="json")


@pytest.mark.parametrize("era", ["auto", "legacy"])
async def test_a_person_decides_in_the_chat(api, inventory, tmp_path, era):
    from playwright.async_api import async_playwright

    inventory.grow(200)
    inventory.hosts["h118"]["env"] = "prod"
    async with (
        async_playwright() as playwright,
        Client(stdio(write_settings(tmp_path, api.url)), mode=era, **APPS) as client,
    ):
        browser = await playwright.chromium.launch(executable_path=installed("chromium/chromium"), args=QUIET_FLAGS)
        page, errors = await browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(str(error)))

        async def call_tool(name, arguments):
            return to_wire(await client.call_tool(name, arguments))

        async def run_in_chat(code):
            result = await client.call_tool("run_script", {"code": code})
            await page.evaluate(HOST, [app.text, POLICY, {"code": code}, to_wire(result)])
            return envelope(result)

        await page.expose_function("callTool", call_tool)
        await page.add_script_tag(path=installed("review-page/app-bridge.js"))
        tool = next(each for each in (await client.list_tools()).tools if each.name == "run_script")
        [app] = (await client.read_resource(tool.meta["ui"]["resourceUri"])).contents
        assert app.mime_type == "text/html;profile=mcp-app"

        await run_in_chat("len(await list_hosts())")
        await page.locator("iframe[height='0']").wait_for(state="attached")
        await page.evaluate("bridge.teardownResource({}).then(() => bridge.close())")

        staged, view = await run_in_chat(RETIRE), page.frame_locator("iframe")
        assert "node-118" in await view.locator("#odd").inner_text()
        assert await view.locator("html").evaluate("(root) => root.style.colorScheme") == "dark"
        await view.locator("#query").fill("env=prod")
        await view.locator("#matches", has_text="1 of 200").wait_for()
        await view.locator("#toggle-matching").click()
        await view.locator("#approve", has_text="199 steps").click()
        await view.locator("#state", has_text="Applied").wait_for()
        assert int(await page.get_attribute("iframe", "height")) > 400
        result = envelope(await client.call_tool("confirm_call", confirmation(staged)))
    assert (result["status"], result["metadata"]["writes"], errors) == ("ok", {"update_host": 199}, [])
    assert inventory.hosts["h118"]["status"] == "active"
