"""A real MinIO on loopback. It checks AWS's Signature Version 4."""

import os
import secrets
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.outside import free_port, installed, running


@dataclass
class Minio:
    url: str
    key_id: str
    secret: str

    def client(self, service="s3"):
        """AWS's own client, to look at the server without toolcut."""
        from botocore.session import Session

        keys = {"aws_access_key_id": self.key_id, "aws_secret_access_key": self.secret}
        return Session().create_client(service, "eu-west-1", endpoint_url=self.url, **keys)


@contextmanager
def running_minio(folder):
    address = f"127.0.0.1:{free_port()}"
    server = Minio(f"http://{address}", "operator", secrets.token_hex(20))
    environment = {
        **os.environ,
        "HOME": str(folder),
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_SITE_REGION": "eu-west-1",
        "MINIO_ROOT_USER": server.key_id,
        "MINIO_ROOT_PASSWORD": server.secret,
    }
    command = [installed("minio/bin/minio"), "server", folder / "data", "--address", address]
    with running(command, folder / "log.txt", f"{server.url}/minio/health/cluster", env=environment):
        yield server
