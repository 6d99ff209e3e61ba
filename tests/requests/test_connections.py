"""Credentials by the description's requirements, proxies, and TLS."""

import asyncio
import base64
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import toolcut
from tests.support.specs import openapi, operation, parameter

SCHEMES = {
    "headerKey": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "queryKey": {"type": "apiKey", "in": "query", "name": "k"},
    "cookieKey": {"type": "apiKey", "in": "cookie", "name": "sid"},
    "basic": {"type": "http", "scheme": "basic"},
    "bearer": {"type": "http", "scheme": "bearer"},
}
PLAIN = openapi({"/a": {"get": operation("getA")}})


@pytest.mark.parametrize(
    ("security", "variables", "sent"),
    [
        ([{"headerKey": []}], {"HEADER_KEY": "h-secret\n"}, {"X-Key": "h-secret"}),
        ([{"headerKey": []}], {"HEADERKEY": "h-secret"}, {"X-Key": "h-secret"}),
        (
            [{"queryKey": [], "cookieKey": []}],
            {"QUERY_KEY": "q&secret", "COOKIE_KEY": "c-secret"},
            {"k": "q&secret", "Cookie": "sid=c-secret"},
        ),
        (
            [{"headerKey": [], "queryKey": []}, {"bearer": []}],
            {"HEADER_KEY": "h-secret", "BEARER": "b-secret"},
            {"Authorization": "Bearer b-secret"},
        ),
        (
            [{}, {"basic": []}],
            {"BASIC": "ada:pass"},
            {"Authorization": "Basic " + base64.b64encode(b"ada:pass").decode()},
        ),
        ([], {"BEARER": "b-secret"}, {}),
    ],
)
def test_credentials_follow_the_requirements(api, load, monkeypatch, security, variables, sent):
    for name, value in variables.items():
        monkeypatch.setenv(f"TOOLCUT_AUTH_{name}", value)
    load(openapi({"/a": {"get": operation("getA", security=security)}}, schemes=SCHEMES)).call_sync("get_a")
    [seen] = api.seen
    headers = {name: seen.headers[name] for name in ("X-Key", "Cookie", "Authorization") if name in seen.headers}
    assert {**headers, **dict(seen.query)} == sent


def test_a_credential_declared_as_a_parameter_comes_from_the_environment(api, load, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_API_KEY", "p-secret")
    load(openapi({"/a": {"get": operation("getA", parameter("api_key", required=True))}})).call_sync("get_a")
    assert api.seen[0].query == [("api_key", "p-secret")]


def test_proxy_variables_are_honoured(api, other_api, load, monkeypatch):
    monkeypatch.setenv("http_proxy", other_api.url)
    load(PLAIN).call_sync("get_a")
    assert (len(api.seen), len(other_api.seen)) == (1, 0)
    monkeypatch.setenv("no_proxy", "")
    load(PLAIN).call_sync("get_a")
    assert (len(api.seen), other_api.seen[0].headers["Host"]) == (1, api.url.removeprefix("http://"))


def test_one_toolset_serves_threads_and_successive_event_loops(api, load):
    tools = load(PLAIN)

    async def both():
        return [(await tools.call("get_a")).status, tools.call_sync("get_a").status]

    assert [asyncio.run(both()) for _ in range(3)] == [["ok", "ok"]] * 3


class Empty(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(204)
        self.end_headers()


def test_a_private_ca_and_a_client_certificate(load, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
    command = [
        "openssl",
        *request.split(),
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-out",
        certificate,
        "-keyout",
        key,
    ]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    context.load_cert_chain(certificate, key)
    context.verify_mode = ssl.CERT_REQUIRED
    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def call(**tls):
            url = f"https://127.0.0.1:{server.server_port}"
            return load(PLAIN, base_url=url, tls=tls, limits={"attempts": 1}).call_sync("get_a")

        results = call(), call(ca=certificate), call(ca=certificate, certificate=certificate, key=key)
        server.shutdown()
    assert [result.status for result in results] == ["error", "error", "ok"]
    assert "TLS" in results[0].error["message"]
    with pytest.raises(toolcut.ToolcutError, match=r"missing\.pem"):
        load(PLAIN, tls={"ca": tmp_path / "missing.pem"})
