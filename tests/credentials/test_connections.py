"""A pinned certificate, and the exceptions to a proxy."""

import hashlib
import json
import ssl
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import toolcut
from tests.support.specs import openapi, operation
from toolcut.wire.proxies import find_proxy

PLAIN = openapi({"/a": {"get": operation("getA")}})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(302 if self.server.leads_to else 204)
        self.send_header("Location", self.server.leads_to)
        self.end_headers()


@pytest.fixture
def appliance(tmp_path):
    """Starts a TLS server with a certificate of its own making."""
    with ExitStack() as stack:

        def start(name, alternative_name="DNS:appliance", wants_client=False):
            pem = tmp_path / f"{name}.pem"
            request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN={name}"
            files = ["-addext", f"subjectAltName={alternative_name}", "-out", pem, "-keyout", pem.with_suffix(".key")]
            subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem)
            context.load_cert_chain(pem, pem.with_suffix(".key"))
            context.verify_mode = ssl.CERT_REQUIRED if wants_client else ssl.CERT_NONE
            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.requests, server.leads_to, server.pem = 0, "", pem
            server.url = f"https://127.0.0.1:{server.server_port}"
            server.digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem.read_text())).digest()
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


def test_a_pin_from_a_file_trusts_that_certificate_with_a_client_certificate(appliance, load, tmp_path):
    server = appliance("box", wants_client=True)
    (tmp_path / "api.json").write_text(json.dumps(PLAIN))
    tls = f"{{fingerprint: 'sha256:{server.digest.hex(':').upper()}', certificate: box.pem, key: box.key}}"
    (tmp_path / "toolcut.yaml").write_text(f"source: api.json\ntls: {tls}")
    assert load(tmp_path / "toolcut.yaml", base_url=server.url).call_sync("get_a").status == "ok"


def test_a_pin_refuses_another_certificate_even_from_a_trusted_ca(appliance, load):
    server = appliance("box", "IP:127.0.0.1")
    result = load(PLAIN, base_url=server.url, tls={"fingerprint": "sha256:" + "0" * 64, "ca": server.pem}).call_sync(
        "get_a"
    )
    assert "tls.fingerprint" in result.error["message"] and server.requests == 0


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_pin_leaves_other_origins_to_the_usual_check(appliance, load, is_trusted):
    server, other = appliance("box"), appliance("files", "IP:127.0.0.1")
    server.leads_to = other.url
    tls = {"fingerprint": f"sha256:{server.digest.hex()}", "ca": other.pem if is_trusted else None}
    load(PLAIN, base_url=server.url, tls=tls).call_sync("get_a")
    assert (server.requests, other.requests) == (1, is_trusted)


def test_a_malformed_pin_stops_loading(load):
    with pytest.raises(toolcut.ToolcutError, match="64 hex digits"):
        load(PLAIN, tls={"fingerprint": "sha1:" + "0" * 40})


@pytest.fixture
def set_proxy(monkeypatch):
    def set_proxy(url, exceptions):
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name)
        monkeypatch.setenv("http_proxy", url)
        if exceptions is not None:
            monkeypatch.setenv("NO_PROXY", exceptions)

    return set_proxy


@pytest.mark.parametrize(
    ("exceptions", "is_proxied"), [("example.test, 127.0.0.0/8", False), ("10.0.0.0/8,::1/128", True), (None, False)]
)
def test_no_proxy_takes_ranges_and_is_loopback_when_unset(api, other_api, load, set_proxy, exceptions, is_proxied):
    set_proxy(other_api.url, exceptions)
    load(PLAIN).call_sync("get_a")
    assert (len(api.seen), len(other_api.seen)) == (not is_proxied, is_proxied)


@pytest.mark.parametrize(
    ("authority", "is_proxied"),
    [("localhost:8080", False), ("[fd00::7]:80", False), ("[2001:db8::1]", True), ("api.example.test", True)],
)
def test_a_proxy_on_another_machine_is_not_asked_for_loopback(set_proxy, authority, is_proxied):
    set_proxy("proxy.example.test:3128", "fd00::/8")  # Only the choice is made here, so nothing is sent.
    assert find_proxy("http", authority) == ("http://proxy.example.test:3128" if is_proxied else None)
