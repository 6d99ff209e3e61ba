"""Large published descriptions, whole."""

import pytest

from benchmarks.protocols import check
from tests.support.outside import data_file, npm_file

pytestmark = pytest.mark.real


@pytest.mark.parametrize(
    ("find", "relative", "at_least"),
    [
        (npm_file, "@octokit/graphql-schema/schema.graphql", 250),
        (data_file, "specs/linear-graphql/packages/sdk/src/schema.graphql", 535),
        (data_file, "specs/ethereum-openrpc/refs-openrpc.json", 86),
        (data_file, "specs/temporal", 134),
    ],
)
def test_every_operation_becomes_a_portable_tool(find, relative, at_least):
    outcome = check(find(relative))
    assert outcome.faults == []
    assert outcome.tools == outcome.operations >= at_least
