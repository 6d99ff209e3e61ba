"""Tokens of every tool's name, description and input schema, beside FastMCP's with every tool listed.

python -m benchmarks.definitions
"""

import json
import subprocess
from pathlib import Path

import toolcut
from benchmarks.inputs import GITHUB, KUBERNETES, STRIPE, UNUSED_URL, count_tokens
from benchmarks.peers import interpreter

DESCRIPTIONS = {"GitHub": GITHUB, "Stripe": STRIPE, "Kubernetes": KUBERNETES}


def definition_tokens(path):
    """One count for each operation, deprecated ones too."""
    with toolcut.load(path, base_url=UNUSED_URL, include={"operations": ["*"]}) as toolset:
        return [
            count_tokens({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema})
            for tool in toolset.tools
        ]


def count_peer_tokens(path):
    command = [interpreter("FastMCP"), "-P", Path(__file__).with_name("peer_definitions.py"), path, UNUSED_URL]
    return sum(count_tokens(json.loads(line)) for line in subprocess.check_output(command).splitlines())


if __name__ == "__main__":
    for name, path in DESCRIPTIONS.items():
        counts, peers = definition_tokens(path), count_peer_tokens(path)
        print(
            f"{name}: {len(counts):,} tools, {sum(counts):,} tokens, largest {max(counts):,}; "
            f"{sum(counts) / peers:.0%} of FastMCP's {peers:,}"
        )
