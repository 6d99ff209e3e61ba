"""The socket of an HTTP server."""

import socket

from toolcut.common.errors import ToolcutError


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes a free one. Raises ToolcutError."""
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ToolcutError(f"cannot listen on {host}:{port}: {error.strerror or error}") from None
    # Accepted connections inherit this. Without it, a reply's body waits for the client to acknowledge its head.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def write_origin(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
