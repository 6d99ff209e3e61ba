"""A real aria2 on loopback, with peer discovery off."""

import secrets
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.outside import free_port, installed, running

QUIET = (
    "--no-conf --disable-ipv6 --enable-dht=false --enable-dht6=false --bt-enable-lpd=false --enable-peer-exchange=false"
)


@dataclass
class Aria2:
    url: str
    secret: str


@contextmanager
def running_aria2(folder):
    port, secret = free_port(), secrets.token_hex(16)
    rpc = ["--enable-rpc", "--rpc-listen-all=false", f"--rpc-listen-port={port}", f"--rpc-secret={secret}"]
    command = [installed("aria2/bin/aria2c"), *QUIET.split(), *rpc, f"--dir={folder}"]
    url = f"http://127.0.0.1:{port}/jsonrpc"
    with running(command, folder / "log.txt", f"{url}?id=1&method=system.listMethods"):
        yield Aria2(url, secret)
