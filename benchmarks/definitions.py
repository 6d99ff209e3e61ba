"""Tokens of every tool's name, description and input schema.

python -m benchmarks.definitions
"""

import toolcut
from benchmarks.inputs import GITHUB, KUBERNETES, STRIPE, UNUSED_URL, count_tokens

# Each description, the tokens of FastMCP 4.2.12's definitions for it, and the share of those that we allow ourselves.
TARGETS = {
    "GitHub": (GITHUB, 367_000, 0.70),
    "Stripe": (STRIPE, 263_000, 0.60),
    "Kubernetes": (KUBERNETES, 3_251_000, 0.15),
}


def definition_tokens(path):
    """One count for each operation, deprecated ones too."""
    with toolcut.load(path, base_url=UNUSED_URL, include={"operations": ["*"]}) as toolset:
        return [
            count_tokens({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema})
            for tool in toolset.tools
        ]


if __name__ == "__main__":
    for name, (path, peer_tokens, _) in TARGETS.items():
        counts = sorted(definition_tokens(path))
        share = sum(counts) / peer_tokens
        print(
            f"{name}: {len(counts):,} tools, {sum(counts):,} tokens, {share:.0%} of FastMCP's; largest {counts[-1]:,}"
        )
