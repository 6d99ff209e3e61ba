"""A real etcd on loopback, with authentication on."""

import json
import secrets
import subprocess
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.outside import free_port, installed, running


@dataclass
class Etcd:
    url: str
    token: str
    proto: Path
    proto_path: Path


@contextmanager
def running_etcd(folder):
    sources = installed("etcd-protos/usr/share/gocode/src")
    client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    options = (
        f"--name t --listen-client-urls {client} --advertise-client-urls {client} "
        f"--listen-peer-urls {peer} --initial-advertise-peer-urls {peer} --initial-cluster t={peer}"
    )
    command = [installed("etcd/bin/etcd"), *options.split(), "--data-dir", folder / "data"]
    with running(command, folder / "log.txt", f"{client}/health"):
        password = secrets.token_hex(16)
        for step in (f"user add root:{password}", "user grant-role root root", "auth enable"):
            control = [installed("etcd/bin/etcdctl"), "--endpoints", client, *step.split()]
            subprocess.run(control, check=True, capture_output=True)
        login = json.dumps({"name": "root", "password": password}).encode()
        with urllib.request.urlopen(f"{client}/v3/auth/authenticate", login) as answer:
            token = json.load(answer)["token"]
        proto = sources / "go.etcd.io/etcd/etcdserver/etcdserverpb/rpc.proto"
        yield Etcd(client.replace("http", "grpc"), token, proto, sources / "github.com/gogo/protobuf")
