import pytest

import toolcut
from toolcut.catalog.levels import infer_level
from toolcut.model.operation import Operation

HTTP = [
    ("GET /refunds", "listRefunds", "List refunds", 1),
    ("GET /refunds", None, "", 1),
    ("GET /updates", None, "", 1),
    ("GET /transfers/history", "transferHistory", "Past transfers", 1),
    ("GET /stops/{id}", "StopPoint_Get", "", 1),
    ("GET /cache/purge", "purgeCache", "", 5),
    ("GET /cache/purge", None, "", 5),
    ("GET /appendText", "appendTextUsingGET", "", 3),
    ("POST /getAccessToken", "getAccessToken", "Get an access token", 4),
    ("POST /index/reindex-search", None, "Rebuilds the search index of a project", 3),
    ("GET /sms", "sendSms", "", 4),
    ("GET /#Action=DeleteQueue", "GET_DeleteQueue", "", 5),
    ("POST /issues/search", "searchIssues", "Search issues", 1),
    ("POST /issues/search", "searchIssues", "", 3),
    ("POST /issues", "searchIssues", "Search issues", 3),
    ("POST /text/search", None, "Search and replace", 3),
    ("POST /query", None, "Query the database with SQL", 3),
    ("POST /lists", None, "Create a list", 3),
    ("POST /issues", "createIssue", "Create an issue", 3),
    ("PATCH /issues/{id}", "editIssue", "Edit an issue", 3),
    ("POST /issues/{id}/comments", "createComment", "Add a comment to an issue", 3),
    ("POST /refunds", None, "", 4),
    ("POST /charges/{id}/capture", "PostChargesChargeCapture", "", 4),
    ("POST /Messages.json", "CreateMessage", "", 4),
    ("POST /chat.postMessage", "chat_postMessage", "", 4),
    ("PUT /repos/{id}/collaborators/{name}", None, "Add a collaborator", 4),
    ("POST /user/keys", None, "Create an SSH key", 4),
    ("DELETE /repos/{id}", "deleteRepo", "Delete a repository", 5),
    ("DELETE /repos/{id}/labels/{name}", "deleteLabel", "Delete a label", 5),
    ("DELETE /labels/{name}", "removeLabel", "Remove a label", 5),
    ("DELETE /disks/{id}/files/{name}", None, "Remove a file from a disk", 5),
    ("DELETE /issues/{id}/labels/{name}", "issueRemoveLabel", "Remove a label from an issue", 3),
    ("DELETE /user/starred/{repo}", "userDeleteStar", "Unstar the given repo", 3),
    ("POST /messages:batchDelete", "mail.messages.batchDelete", "", 5),
    ("POST /instances/{id}/terminate", None, "", 5),
]
OTHERS = [
    ("graphql", "query", "query refunds", "", 1),
    ("graphql", "query", "query purgeCache", "", 5),
    ("graphql", "mutation", "mutation addStar", "Adds a star to a Starrable.", 3),
    ("graphql", "mutation", "mutation removeStar", "Removes a star from a Starrable.", 3),
    ("graphql", "mutation", "mutation getOrCreateUser", "Gets a user.", 3),
    ("graphql", "mutation", "mutation productDelete", "", 5),
    ("graphql", "mutation", "mutation refundCreate", "", 4),
    ("grpc", "unary", "shop.v1.Orders.GetOrder", "GetOrder returns one order.", 3),
    ("grpc", "unary", "shop.v1.Shelves.DeleteShelf", "", 5),
    ("grpc", "unary", "shop.v1.Shelves.CreateShelf", "", 3),
    ("jsonrpc", "call", "aria2.purgeDownloadResult", "", 5),
    ("jsonrpc", "call", "eth_getTransactionCount", "", 3),
    ("jsonrpc", "call", "eth_getBalance", "Returns the balance of an account.", 3),
    ("jsonrpc", "call", "eth_sendTransaction", "", 4),
]


def only_tool(route, **operation):
    method, path = route.split()
    description = {"openapi": "3.1.0", "paths": {path: {method.lower(): {"responses": {}, **operation}}}}
    with toolcut.load(description, base_url="http://127.0.0.1:9") as tools:
        return tools.tools[0]


@pytest.mark.parametrize(("route", "name", "summary", "level"), HTTP)
def test_an_http_operation_gets_its_level(route, name, summary, level):
    tool = only_tool(route, operationId=name, summary=summary)
    assert tool.level == level, tool.level_reason


@pytest.mark.parametrize(("protocol", "method", "route", "description", "level"), OTHERS)
def test_other_protocols_go_by_name_and_description_alone(protocol, method, route, description, level):
    name = route.split()[-1]
    operation = Operation(
        route=route,
        id=name,
        protocol=protocol,
        method=method,
        path=name,
        read_only=method == "query",
        description=description,
        place="",
        definitions={},
        read_signature=pytest.fail,
        read_output=pytest.fail,
    )
    assert infer_level(operation)[0] == level


@pytest.mark.parametrize("flag", ["x-agent-requires-approval", "x-openai-isConsequential"])
def test_a_flag_raises_to_four_and_never_lowers(flag):
    assert only_tool("GET /report", **{flag: True}).level == 4
    assert only_tool("DELETE /report", **{flag: True}).level == 5
    assert only_tool("POST /report", **{flag: False}).level == 3


def test_a_named_graphql_operation_has_the_level_of_the_fields_it_calls(tmp_path):
    (tmp_path / "schema.graphql").write_text("type Query { a: Int } type Mutation { deleteRepository(id: ID): Int }")
    (tmp_path / "own.graphql").write_text("mutation Tidy($id: ID) { deleteRepository(id: $id) }")
    settings = {"base_url": "http://127.0.0.1:9", "graphql_operations": [str(tmp_path / "own.graphql")]}
    with toolcut.load(tmp_path / "schema.graphql", **settings) as tools:
        assert tools.find("tidy").level == 5
