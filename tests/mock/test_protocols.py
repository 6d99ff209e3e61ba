import pytest

from tests.mock.client import fetch
from tests.support.outside import ROOT
from toolcut import ToolcutError
from toolcut.authoring.example import SETTINGS
from toolcut.authoring.mock import mock_server, mocked
from toolcut.authoring.roundtrip import round_trip

SDL = """
type Query { tea(id: ID!): TeaResult, teas(first: Int, after: String): TeaConnection! }
type Mutation { addTea(input: NewTea!): AddTeaPayload! }
input NewTea { name: String!, grams: Int }
type Tea { id: ID!, name: String!, grams: Int }
type TeaNotFoundError { message: String! }
union TeaResult = TeaNotFoundError | Tea
type UserError { message: String! }
type AddTeaPayload { tea: Tea, userErrors: [UserError!]! }
type TeaConnection { nodes: [Tea!]!, pageInfo: PageInfo!, totalCount: Int! }
type PageInfo { hasNextPage: Boolean!, endCursor: String }
"""
OPENRPC = {
    "openrpc": "1.3.2",
    "info": {"title": "Chain", "version": "1"},
    "methods": [
        {
            "name": "getBlock",
            "params": [
                {"name": "number", "required": True, "schema": {"type": "string", "pattern": "^0x[0-9a-f]+$"}},
                {"name": "full", "schema": {"type": "boolean"}},
            ],
            "result": {"name": "block", "schema": {"properties": {"number": {"type": "string"}}}},
        }
    ],
}


@pytest.fixture
def sdl(tmp_path):
    (tmp_path / "teas.graphql").write_text(SDL)
    return tmp_path / "teas.graphql"


def test_graphql_documents_are_validated_and_answered(sdl):
    with mock_server(sdl) as mock:

        def ask(query, **variables):
            return fetch(f"{mock.url}/graphql", body={"query": query, "variables": variables})

        assert ask('{ tea(id: "t1") { ... on Tea { id } } }').data == {"data": {"tea": {"id": "t1"}}}
        added = ask('mutation { addTea(input: {name: "Assam"}) { tea { name } userErrors { message } } }')
        assert added.data["data"]["addTea"] == {"tea": {"name": "Assam"}, "userErrors": []}
        assert "colour" in ask("{ teas { nodes { colour } } }").data["errors"][0]["message"]
        assert ask("query($n: Int) { teas(first: $n) { totalCount } }", n="x").status == 400
        assert ask("{").status == 400


def test_a_graphql_connection_pages(sdl):
    with mocked(sdl, items=25) as tools:
        name = next(tool.name for tool in tools.tools if tool.operations == ("query teas",))
        first = tools.call_sync(name, {"limit": 20}).data
        second = tools.call_sync(name, {"cursor": first["next_cursor"]}).data
    assert len({item["id"] for item in first["items"] + second["items"]}) == 25 and not second["has_more"]


def test_json_rpc_calls_are_validated_and_answered():
    def call(params, method="getBlock", **more):
        return {"jsonrpc": "2.0", "method": method, "params": params, **more}

    with mock_server(OPENRPC) as mock:
        batch = [call(["0x1f"], id=1), call({"number": "31"}, id=2), call([], "getBlocks", id=3), call(["0x1"])]
        good, wrong, unknown = fetch(mock.url, body=batch).data
        assert fetch(mock.url, body=b"{").data["error"]["code"] == -32700
    assert good == {"jsonrpc": "2.0", "id": 1, "result": {"number": "0x1f"}}
    assert (wrong["error"]["code"], unknown["error"]["code"]) == (-32602, -32601)


def test_grpc_is_mocked_behind_its_tools_only():
    protos = ROOT / "tests/protocols/protos"
    assert round_trip(protos).ok
    with pytest.raises(ToolcutError, match="no gRPC server"), mock_server(protos):
        pass


def test_several_apis_each_get_their_own_mock(sdl):
    found = round_trip([sdl, OPENRPC, SETTINGS])
    assert found.counts["passed"] == len(found.tools) == 9
