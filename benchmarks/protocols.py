"""Load published GraphQL, OpenRPC and protobuf descriptions, and check that each operation becomes a usable tool.

python -m benchmarks.protocols
"""

import subprocess
import sys
from dataclasses import dataclass, field
from statistics import median

from graphql import FieldNode, Visitor, parse, validate, visit

import toolcut
from benchmarks.inputs import DATA, NPM, UNUSED_URL, count_tokens
from toolcut.schema.portable import portability_faults
from toolcut.schema.validate import validator
from toolcut.sources.graphql import build_schema

SOURCES = {
    "GitHub, SDL": NPM / "@octokit/graphql-schema/schema.graphql",
    "GitHub, introspection": NPM / "@octokit/graphql-schema/schema.json",
    "Linear": DATA / "specs/linear-graphql/packages/sdk/src/schema.graphql",
    "Ethereum": DATA / "specs/ethereum-openrpc/refs-openrpc.json",
    "Temporal": DATA / "specs/temporal",
}
_COLD_LOAD = """
import os, sys, time
start = time.perf_counter()
import toolcut
toolcut.load(sys.argv[1], base_url=sys.argv[2]).definitions()
print(time.perf_counter() - start, sum(os.times()[:4]))
"""


@dataclass
class Outcome:
    operations: int
    tools: int = 0
    faults: list = field(default_factory=list)
    tokens: list = field(default_factory=list)
    fields: list = field(default_factory=list)


def check(path):
    """Deprecated operations count too. A GraphQL document is validated with all of its arguments given."""
    with toolcut.load(path, base_url=UNUSED_URL, listing="all", include={"operations": ["*"]}) as toolset:
        api = toolset.apis[0].api
        schema = build_schema(api.document) if api.protocol == "graphql" else None
        declared = len(schema.query_type.fields) + len(schema.mutation_type.fields) if schema else len(api.operations)
        outcome = Outcome(declared, len(toolset.tools), [str(p) for p in toolset.problems if p.severity == "error"])
        for tool in toolset.tools:
            faults = portability_faults(tool.name, tool.description, tool.input_schema)
            validator(tool.bindings.values_schema, tool.bindings.definitions)
            outcome.tokens.append(count_tokens([tool.name, tool.description, tool.input_schema]))
            if schema:
                arguments = dict.fromkeys(tool.operation.signature.body.schema["properties"], 1)
                document = parse(tool.operation.detail.compose(arguments)[0])
                faults += [error.message for error in validate(schema, document)]
                outcome.fields.append(_count_fields(document))
            outcome.faults += [f"{tool.name}: {fault}" for fault in faults]
    return outcome


def cold_load(path):
    """Wall and CPU seconds in a new process, imports and protoc included. The best of three."""
    command = [sys.executable, "-c", _COLD_LOAD, path, UNUSED_URL]
    return min(tuple(map(float, subprocess.check_output(command).split())) for _ in range(3))


def _count_fields(document):
    nodes = []

    class Counter(Visitor):
        def enter(self, node, *_):
            nodes.append(node)

    visit(document, Counter())
    return sum(isinstance(node, FieldNode) for node in nodes)


def main():
    print("| Description | Operations | Tools | Faults | Load, wall | Load, CPU | Tokens a tool | Fields selected |")
    print("|---|---|---|---|---|---|---|---|")
    faults = []
    for name, path in SOURCES.items():
        outcome, (wall, cpu) = check(path), cold_load(path)
        fields = f"{median(outcome.fields):.0f} (most: {max(outcome.fields)})" if outcome.fields else ""
        counts = f"{outcome.operations} | {outcome.tools} | {len(outcome.faults)}"
        print(f"| {name} | {counts} | {wall:.1f} s | {cpu:.1f} s | {median(outcome.tokens):.0f} | {fields} |")
        faults += outcome.faults
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
