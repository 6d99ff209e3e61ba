"""A real Gitea on loopback."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.outside import free_port, installed, running

CONFIGURATION = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


@dataclass
class Gitea:
    url: str
    token: str
    user: str = "agent"

    @property
    def description(self):
        return f"{self.url}/swagger.v1.json"

    @property
    def base_url(self):
        return f"{self.url}/api/v1"

    @property
    def environment(self):
        """What gives toolcut the token with no toolcut.yaml."""
        return {"TOOLCUT_AUTH_AUTHORIZATION_HEADER_TOKEN": f"token {self.token}"}


@contextmanager
def running_gitea():
    programs, port = installed("gitea/bin"), free_port()
    # Not pytest's temporary folder, which an unprivileged user cannot enter.
    with tempfile.TemporaryDirectory(prefix="gitea-") as home:
        Path(home, "custom/conf").mkdir(parents=True)
        Path(home, "custom/conf/app.ini").write_text(CONFIGURATION.format(port=port, home=home))
        options = {"cwd": home, "env": {"HOME": home, "GITEA_WORK_DIR": home, "PATH": f"{programs}:/usr/bin:/bin"}}
        if os.geteuid() == 0:  # Gitea refuses to run as root.
            for path in (Path(home), *Path(home).rglob("*")):
                shutil.chown(path, "nobody", "nogroup")
            options |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
            options["env"]["USER"] = "nobody"

        def gitea(arguments):
            return subprocess.run([programs / "gitea", *arguments.split()], check=True, capture_output=True, **options)

        gitea("migrate")
        account = f"--username agent --password {secrets.token_hex(16)} --email agent@example.test"
        gitea(f"admin user create --admin --must-change-password=false {account}")
        token = gitea("admin user generate-access-token --username agent --token-name test --scopes all --raw").stdout
        url = f"http://127.0.0.1:{port}"
        with running([programs / "gitea", "web"], Path(home, "log.txt"), f"{url}/api/healthz", **options):
            yield Gitea(url, token.decode().strip())
