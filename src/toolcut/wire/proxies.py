"""Which proxy the environment names for a server."""

import os
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from toolcut.model.settings.server import is_loopback


def find_proxy(scheme: str, authority: str) -> str | None:
    """The proxy's URL, or None to connect directly."""
    # aiohttp's own `trust_env` also reads ~/.netrc, and does so in a thread on every request.
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy:
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    host = urlsplit(f"//{authority}").hostname or ""
    if proxy_bypass(authority) or _is_in_networks(host, proxies.get("no", "")):
        return None
    # Another machine cannot reach our loopback. A local proxy can, for a user who sets NO_PROXY and leaves it out.
    has_exceptions = "no_proxy" in os.environ or "NO_PROXY" in os.environ
    if is_loopback(host) and not (has_exceptions and is_loopback(urlsplit(proxy).hostname)):
        return None
    return proxy


def _is_in_networks(host: str, exceptions: str) -> bool:
    """Whether NO_PROXY has this address in a range such as 10.0.0.0/8, which the standard library does not read."""
    for entry in exceptions.replace(",", " ").split():
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.replace("[", "").replace("]", ""), strict=False):
                return True
    return False
