"""MLflow from `routes`, a FastAPI app in process, and a recording that Chromium made."""

import json
from contextlib import asynccontextmanager
from typing import Annotated

import pytest
from aiohttp import web
from click.testing import CliRunner

import toolcut
from tests.servers.mlflow import running_mlflow
from tests.support.outside import ask, installed
from toolcut.cli import main

pytestmark = pytest.mark.real

MLFLOW = """
base_url: ${MLFLOW_URL}/api/2.0/mlflow
routes:
  POST /experiments/create:
    body: {name: string!}
  POST /experiments/search:
    summary: Search experiments
    body: {filter: string, max_results: integer!, page_token: string}
  POST /runs/create:
    body:
      experiment_id: string!
      tags: [{key: string, value: string}]
  GET /runs/get:
    query: {run_id: string!}
  POST /runs/delete:
    body: {run_id: string!}
"""
PAGE = """<link rel=stylesheet href=/site.css><img src=/logo.png><script>
const headers = {"Authorization": "Bearer SAVED-token", "Content-Type": "application/json"};
const form = new FormData();
form.append("photo", new Blob(["x"]), "a.png");
form.append("alt", "SAVED-alt");
(async () => {
  for (const [url, options] of [
    ["/api/login", {method: "POST", body: new URLSearchParams({user: "ada", password: "SAVED-password"})}],
    ["/api/orders?state=open&page=1", {headers}],
    ["/api/orders/7", {headers}],
    ["/api/orders/8", {headers}],
    ["/api/orders/8", {method: "PATCH", headers, body: JSON.stringify({note: "SAVED-note", qty: 2})}],
    ["/api/orders/8/photos", {method: "POST", body: form}],
    ["/api/orders/7", {method: "DELETE", headers}],
    ["OTHER/collect", {method: "POST", mode: "no-cors", body: "seen"}],
  ]) await (await fetch(url, options)).text();
  document.title = "done";
})();
</script>"""


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_mlflow_from_routes_and_a_curl_command(tmp_path, monkeypatch):
    file = tmp_path / "toolcut.yaml"
    file.write_text(MLFLOW)
    with running_mlflow(tmp_path) as url:
        monkeypatch.setenv("MLFLOW_URL", url)
        metric = {"run_id": "a", "key": "loss", "value": 1, "timestamp": 1}
        command = f"curl {url}/api/2.0/mlflow/runs/log-metric --json '{json.dumps(metric)}'"
        run("add", file, "--name", "log_metric", "--curl", command)
        with toolcut.load(file, approve=lambda staged: staged.level < 5) as tools:
            ids = [tools.call_sync("create_experiments", {"name": f"e{n}"}).data["experiment_id"] for n in range(35)]
            created = tools.call_sync("create_runs", {"experiment_id": ids[0], "tags": [{"key": "k", "value": "v"}]})
            run_id = created.data["run"]["info"]["run_id"]
            assert tools.call_sync("log_metric", {**metric, "run_id": run_id, "value": 0.25}).status == "ok"
            assert "0.25" in repr(tools.call_sync("get_runs", {"run_id": run_id, "include_details": True}).data)
            assert tools.call_sync("delete_runs", {"run_id": run_id}).status != "ok"

            names, cursor = [], None
            while cursor or not names:
                page = tools.call_sync("search_experiments", {"cursor": cursor}).data
                names += [each["name"] for each in page["items"]]
                cursor = page.get("next_cursor")
            assert sorted(names) == sorted(["Default", *(f"e{n}" for n in range(35))])
        stored = ask(f"{url}/api/2.0/mlflow/runs/get?run_id={run_id}")["run"]
        assert (stored["info"]["lifecycle_stage"], stored["data"]["metrics"][0]["value"]) == ("active", 0.25)


@pytest.mark.parametrize("options", [{}, {"openapi_url": None}, {"openapi_url": "/spec"}])
async def test_a_fastapi_app_in_process(monkeypatch, options):
    monkeypatch.syspath_prepend(installed("fastapi"))
    from fastapi import Depends, FastAPI, HTTPException, Request
    from fastapi.security import HTTPBearer
    from pydantic import BaseModel

    class Tea(BaseModel):
        name: str

    events = []

    @asynccontextmanager
    async def lifespan(_):
        yield {"teas": ["green"]}
        events.append("stopped")

    app = FastAPI(lifespan=lifespan, **options)

    @app.post("/teas")
    def create_tea(tea: Tea, request: Request, key: Annotated[object, Depends(HTTPBearer())]):
        request.state.teas.append(tea.name)
        events.append(key.credentials)
        return {"id": len(request.state.teas) - 1}

    @app.get("/teas/{index}")
    async def get_tea(index: int, request: Request) -> Tea:
        if index >= len(request.state.teas):
            raise HTTPException(404, "No such tea")
        return Tea(name=request.state.teas[index])

    monkeypatch.setenv("TOOLCUT_AUTH_HTTP_BEARER", "my-token")
    async with toolcut.load(app, approve=lambda _: True) as tools:
        assert (await tools.call("create_tea", {"name": "black"})).data == {"id": 1}
        assert tools.call_sync("get_tea", {"index": 1}).data == {"name": "black"}
        assert "No such tea" in repr(await tools.call("get_tea", {"index": 2}))
    assert events == ["my-token", "stopped"]


def test_a_recording_by_chromium_passes_the_round_trip(tmp_path, api, other_api):
    from playwright.sync_api import sync_playwright

    def site(request):
        if request.path == "/":
            page = web.Response(text=PAGE.replace("OTHER", other_api.url), content_type="text/html")
            page.set_cookie("sid", "SAVED-cookie")
            return page
        order = {"id": 7, "note": "SAVED-reply", "lines": [{"sku": "t", "qty": 1}]}
        return {"orders": [order], "total": 1} if request.path == "/api/orders" else order

    api.answer(site)
    file = tmp_path / "shop.har"
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed("chromium/chromium"), args=quiet)
        context = browser.new_context(record_har_path=file)
        page = context.new_page()
        page.goto(api.url)
        page.wait_for_function("document.title == 'done'")
        context.close()
        browser.close()
    assert all(f"SAVED-{each}" in file.read_text() for each in ("token", "cookie", "password", "reply"))

    assert "6 passed." in run("test", file)
    assert "6 passed." in run("test", file, "--live", "--writes", "--value", "order_id=7")
    with toolcut.load(file) as tools:
        assert sorted(tool.operations[0] for tool in tools.tools) == [
            "DELETE /api/orders/{order_id}",
            "GET /api/orders",
            "GET /api/orders/{order_id}",
            "PATCH /api/orders/{order_id}",
            "POST /api/login",
            "POST /api/orders/{order_id}/photos",
        ]
        assert {each.code for each in tools.problems} == {"other-origins", "unrecorded-body"}
        assert "SAVED" not in repr(tools.apis[0].api.document)
    assert "SAVED" not in repr([vars(each) for each in api.seen[-6:]])
