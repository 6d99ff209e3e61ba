import json
import subprocess
import sys
import time

import pytest

from tests.mock.client import fetch
from tests.support.specs import obj, openapi, operation, parameter
from toolcut import ToolcutError
from toolcut.authoring.example import DESCRIPTION
from toolcut.authoring.mock import mock_server, mocked

NUMBERS = {"type": "array", "items": {"type": "integer"}}
POINT = obj(x="integer", y="integer")
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def shop_url():
    with mock_server(DESCRIPTION) as mock:
        yield mock.url


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", "/orders/seven", None, 400, "path.orderId"),
        ("GET", "/orders?status=lost", None, 400, "query.status"),
        ("GET", "/orders?per_page=51", None, 400, "maximum of 50"),
        ("POST", "/orders/7/refunds", {}, 400, "amountCents"),
        ("POST", "/orders/7/refunds", {"amountCents": "5"}, 400, "body.amountCents"),
        ("POST", "/orders/7/refunds", None, 400, "body: is required"),
        ("POST", "/orders/7/refunds", b"amountCents=5", 415, "application/json"),
        ("PUT", "/orders/7", None, 405, "no operation"),
        ("GET", "/teas", None, 404, "no operation"),
    ],
)
def test_a_request_that_breaks_the_description_is_refused(shop_url, method, path, body, status, cause):
    got = fetch(shop_url + path, method, body)
    assert got.status == status and cause in got.data["detail"]


def test_replies_have_the_described_status_and_echo_the_request(shop_url):
    refund = fetch(f"{shop_url}/orders/7/refunds", body={"amountCents": 5})
    assert (refund.status, refund.data["orderId"], refund.data["amountCents"]) == (201, 7, 5)
    assert fetch(f"{shop_url}/orders/7", "DELETE")[:2] == (204, b"")


@pytest.mark.parametrize(
    ("location", "rules", "schema", "written", "value"),
    [
        ("query", {}, NUMBERS, "/x?v=1&v=2", [1, 2]),
        ("query", {"explode": False}, {"type": "array"}, "/x?v=a%2Cb,c", ["a,b", "c"]),
        ("query", {"style": "pipeDelimited"}, NUMBERS, "/x?v=1%7C2", [1, 2]),
        ("query", {"style": "spaceDelimited"}, NUMBERS, "/x?v=1%202", [1, 2]),
        ("query", {}, POINT, "/x?x=1&y=2", {"x": 1, "y": 2}),
        ("query", {"explode": False}, POINT, "/x?v=x,1,y,2", {"x": 1, "y": 2}),
        (
            "query",
            {"style": "deepObject"},
            obj(at=POINT, n=NUMBERS),
            "/x?v[at][x]=1&v[n][]=2",
            {"at": {"x": 1}, "n": [2]},
        ),
        ("query", {}, {"anyOf": [{"enum": ["now"]}, {"type": "integer"}]}, "/x?v=5", 5),
        ("path", {}, NUMBERS, "/x/1,2", [1, 2]),
        ("path", {}, {"type": "string"}, "/x/a%2Fb+c", "a/b+c"),
        ("path", {"style": "label", "explode": True}, POINT, "/x/.x=1.y=2", {"x": 1, "y": 2}),
        ("path", {"style": "matrix", "explode": True}, NUMBERS, "/x/;v=1;v=2", [1, 2]),
    ],
)
def test_parameter_styles_are_read_as_openapi_spells_them(location, rules, schema, written, value):
    path = "/x/{v}" if location == "path" else "/x"
    with mock_server(openapi({path: {"get": operation("getX", parameter("v", location, schema, **rules))}})) as mock:
        seen = []
        mock.on_exchange = lambda _, exchange: seen.append(exchange.values)
        assert fetch(mock.url + written).status == 200
    assert seen == [{location: {"v": value}}]


def test_any_declared_media_type_and_the_servers_own_path_are_taken():
    create = operation("createX", body=obj(["n"], n="integer"))
    create["requestBody"]["content"] |= {FORM["Content-Type"]: create["requestBody"]["content"]["application/json"]}
    with mock_server(openapi({"/x": {"post": create}}, servers=[{"url": "https://api.example.com/v2"}])) as mock:
        assert fetch(f"{mock.url}/v2/x", body=b"n=5", headers=FORM).status == 200
        assert fetch(f"{mock.url}/x", body=b"n=five", headers=FORM).status == 400


@pytest.mark.parametrize(("example", "is_used"), [({"name": "Assam"}, True), ({"name": 5}, False)])
def test_an_example_is_used_unless_it_breaks_its_schema(example, is_used):
    get = operation("getTea", returns=obj(name="string"))
    get["responses"]["200"]["content"]["application/json"]["example"] = example
    with mock_server(openapi({"/tea": {"get": get}})) as mock:
        data = fetch(f"{mock.url}/tea").data
    assert (data == example) == is_used and isinstance(data["name"], str)


ITEMS = {"type": "array", "items": obj(["id"], id="string", name="string")}
PAGINGS = {
    "page": ({"page": "integer", "per_page": "integer"}, ITEMS),
    "offset": ({"offset": "integer", "limit": "integer"}, obj(results=ITEMS, total="integer")),
    "token": ({"pageToken": "string", "maxResults": "integer"}, obj(teas=ITEMS, nextPageToken="string")),
    "nested": ({"cursor": "string"}, obj(data=ITEMS, meta=obj(next_cursor={"type": ["string", "null"]}))),
    "last id": ({"starting_after": "string", "limit": "integer"}, obj(data=ITEMS, has_more="boolean")),
}


@pytest.mark.parametrize("style", PAGINGS)
def test_a_list_can_be_paged_to_its_end(style):
    inputs, returns = PAGINGS[style]
    listing = operation("listTeas", *(parameter(name, schema=kind) for name, kind in inputs.items()), returns=returns)
    with mocked(openapi({"/teas": {"get": listing}}), items=47) as tools:
        pages = [tools.call_sync("list_teas", {"limit": 10}).data]
        while pages[-1].get("has_more") and len(pages) < 20:
            pages.append(tools.call_sync("list_teas", {"cursor": pages[-1]["next_cursor"]}).data)
    ids = [item["id"] for page in pages for item in page["items"]]
    assert len(pages) > 2 and len(ids) == len(set(ids)) == 47


def test_faults_by_header(shop_url):
    limited = fetch(f"{shop_url}/orders", headers={"X-Mock-Fault": "429,retry_after=7"})
    assert (limited.status, limited.headers["Retry-After"]) == (429, "7")
    with pytest.raises(ConnectionError):
        fetch(f"{shop_url}/orders", headers={"X-Mock-Fault": "reset"})
    started = time.monotonic()
    assert fetch(f"{shop_url}/orders/1", headers={"X-Mock-Fault": "delay=0.2"}).status == 200
    assert time.monotonic() - started >= 0.2
    assert fetch(f"{shop_url}/orders", headers={"X-Mock-Fault": "teapot"}).status == 400


def test_faults_by_operation_count_and_control_path():
    with mock_server(DESCRIPTION, faults=["500,times=2,operation=getOrder"]) as mock:
        paths = ("/orders", "/orders/1", "/orders/1", "/orders/1")
        assert [fetch(mock.url + path).status for path in paths] == [200, 500, 500, 200]
        fetch(f"{mock.url}/__mock__/faults", body=b"503,rate=0.5")
        assert {fetch(f"{mock.url}/orders/1").status for _ in range(20)} == {200, 503}
        fetch(f"{mock.url}/__mock__/faults", "DELETE")
        assert {fetch(f"{mock.url}/orders/1").status for _ in range(10)} == {200}


def test_a_taken_port_and_a_fault_that_meets_nothing_are_named(shop_url):
    with pytest.raises(ToolcutError, match="cannot listen"), mock_server(DESCRIPTION, port=int(shop_url.split(":")[2])):
        pass
    with pytest.raises(ToolcutError, match="getOrder"), mock_server(DESCRIPTION, faults=["500,operation=getOrdr"]):
        pass


def test_the_command_serves_and_logs_until_it_is_stopped():
    command = [sys.executable, "-m", "toolcut", "mock", DESCRIPTION, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert fetch(json.loads(process.stdout.readline())["url"] + "/orders/x?key=secret").status == 400
            logged = process.stdout.readline()
        finally:
            process.terminate()
    assert json.loads(logged)["operation"] == "GET /orders/{orderId}" and "secret" not in logged
    assert process.returncode == 0
