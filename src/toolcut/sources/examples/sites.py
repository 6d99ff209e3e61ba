"""Which hosts belong to one site, and so may share a credential."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

UNKNOWN_SITE = ""
_HOST = re.compile(r"(?:[^/]*://)?(?:[^/]*@)?(\[[^\]]*\]|[^/:?]*)")
_IP_ADDRESS = re.compile(r"[\d.]+|\[.*\]")


def find_sites(servers: Collection[str]) -> dict[str, str]:
    """Each server's registrable domain, such as `shop.co.uk`. It is UNKNOWN_SITE where a `{variable}` hides it."""
    hosts = {server: _read_host(server) for server in servers}
    if len(set(hosts.values())) == 1:  # One host is one site, which spares reading the list.
        return hosts
    return {server: _find_site(host) for server, host in hosts.items()}


def _read_host(server: str) -> str:
    match = _HOST.match(server)
    assert match is not None
    return match[1].lower().rstrip(".")


def _find_site(host: str) -> str:
    if _IP_ADDRESS.fullmatch(host):
        return host
    # A host that is itself a public suffix, as `localhost` is, has no registrable domain.
    site = _load_suffixes().privatesuffix(host) or host
    return UNKNOWN_SITE if "{" in site else site


@cache
def _load_suffixes() -> PublicSuffixList:
    """The copy of the Public Suffix List that comes with the package. Nothing is fetched."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
