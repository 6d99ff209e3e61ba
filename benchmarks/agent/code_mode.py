"""FastMCP's code mode on standard input and output. It runs in the peer's own interpreter."""

import json
import os
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP
from fastmcp.experimental.transforms.code_mode import CodeMode, MontySandboxProvider

if __name__ == "__main__":
    description, base_url = sys.argv[1:]
    client = httpx2.AsyncClient(base_url=base_url, headers=json.loads(os.environ["API_HEADERS"]), timeout=60)
    server = FastMCP.from_openapi(
        json.loads(Path(description).read_bytes()), client=client, validate_output=False, allow_path_slashes=True
    )
    sandbox = MontySandboxProvider()
    sandbox.limits["max_suspensions"] = 1_000_000  # The sandbox's own limit on calls.
    server.add_transform(CodeMode(sandbox_provider=sandbox, max_tool_calls=None))
    server.run(show_banner=False)
