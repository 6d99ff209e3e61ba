"""A real OAuth2 and OpenID provider on loopback, whose access tokens last two seconds."""

import gzip
import json
import secrets
import sqlite3
import urllib.request
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from tests.support.outside import free_port, installed, running

CONFIGURATION = """
port={port}
bind_address="127.0.0.1"
external_url="http://127.0.0.1:{port}"
login_url="login.html"
api_prefix="api"
log_mode="console"
cookie_secure=0
admin_scope="g_admin"
profile_scope="g_profile"
user_module_path="{modules}/user"
user_middleware_module_path="{home}/none"
client_module_path="{modules}/client"
user_auth_scheme_module_path="{modules}/scheme"
plugin_module_path="{modules}/plugin"
hash_algorithm="SHA512"
database={{ type="sqlite3"; path="{home}/glewlwyd.db"; }};
"""


@dataclass
class Glewlwyd:
    url: str
    return_port: int = field(default_factory=free_port)
    client_secret: str = field(default_factory=lambda: secrets.token_hex(16))
    signing_key: str = field(default_factory=lambda: secrets.token_hex(32))
    browser: urllib.request.OpenerDirector = field(
        default_factory=lambda: urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
    )

    @property
    def discovery_url(self):
        return f"{self.url}/api/oidc/.well-known/openid-configuration"

    def send(self, method, path, data):
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/api/{path}", json.dumps(data).encode(), headers, method=method)
        self.browser.open(request).close()

    def set_up(self):
        """One client, `agent`, and one user who is signed in to `browser` and has agreed to the scope `api`."""
        self.send("POST", "auth/", {"username": "admin", "password": "password"})  # As a fresh database has it.
        plugin = {
            "iss": self.url,
            "jwt-type": "sha",
            "jwt-key-size": "256",
            "key": self.signing_key,
            "access-token-duration": 2,
            "refresh-token-duration": 600,
            "refresh-token-one-use": "always",
            "code-duration": 60,
            "device-authorization-expiration": 60,
            "device-authorization-interval": 1,
            "allow-non-oidc": True,
            "pkce-allowed": True,
            "pkce-required": True,
            **{f"auth-type-{kind}-enabled": True for kind in ("client", "code", "refresh", "device")},
        }
        self.send(
            "POST", "mod/plugin/", {"module": "oidc", "name": "oidc", "display_name": "oidc", "parameters": plugin}
        )
        self.send(
            "POST", "scope/", {"name": "api", "display_name": "api", "description": "api", "password_required": True}
        )
        client = {
            "client_id": "agent",
            "name": "agent",
            "confidential": True,
            "password": self.client_secret,
            "enabled": True,
            "authorization_type": ["client_credentials", "code", "refresh_token", "device_authorization"],
            "token_endpoint_auth_method": ["client_secret_basic"],
            "scope": ["api"],
            "redirect_uri": [f"http://127.0.0.1:{self.return_port}/callback"],
        }
        self.send("POST", "client/", client)
        user = {"username": "ada", "password": secrets.token_hex(16)}
        self.send("POST", "user/", {**user, "scope": ["api", "g_profile"], "enabled": True})
        self.send("POST", "auth/", user)
        self.send("PUT", "auth/grant/agent/", {"scope": "api"})


@contextmanager
def running_glewlwyd(home):
    root, port = installed("glewlwyd/usr"), free_port()
    (home / "none").mkdir()
    (home / "glewlwyd.conf").write_text(CONFIGURATION.format(port=port, home=home, modules=root / "lib/glewlwyd"))
    with closing(sqlite3.connect(home / "glewlwyd.db")) as database:
        schema = root / "share/doc/glewlwyd/database/init.sqlite3.sql.gz"
        database.executescript(gzip.decompress(schema.read_bytes()).decode())
    server = Glewlwyd(f"http://127.0.0.1:{port}")
    command = [root / "bin/glewlwyd", "-c", home / "glewlwyd.conf"]
    libraries = ":".join(map(str, root.glob("lib/*-linux-gnu")))
    with running(command, home / "log.txt", f"{server.url}/config", env={"LD_LIBRARY_PATH": libraries}):
        server.set_up()
        yield server
