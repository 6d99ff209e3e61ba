"""The peers, each installed outside the project at the version that the figures name."""

import subprocess
import sys

from benchmarks.inputs import TOOLS

_PYTHON_PEERS = {
    "FastMCP": ("peers", "fastmcp==4.2.12"),
    "FastMCP code mode": ("code-mode", "fastmcp[code-mode]==4.2.12"),
    "ADK": ("adk", "google-adk==2.17.1"),
}
_NODE_PEER = "@ivotoby/openapi-mcp-server@1.16.1"


def interpreter(peer):
    folder, requirement = _PYTHON_PEERS[peer]
    python = TOOLS / folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", TOOLS / folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", requirement], check=True)
    return python


def node_server(description, base_url):
    """The command that serves a description with the Node peer."""
    program = TOOLS / "node-peer" / "node_modules" / ".bin" / "openapi-mcp-server"
    if not program.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", TOOLS / "node-peer", _NODE_PEER], check=True)
    return [program, "--openapi-spec", description, "--api-base-url", base_url]
