import pytest

import toolcut
from toolcut.catalog.levels import UNRECOGNIZED, infer_level, shared_summaries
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
    ("POST /query", None, "Query the database with SQL", 4),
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
SENSES = [
    ("POST /groups", "createGroup", "", 4),
    ("POST /resource-groups", "createResourceGroup", "", 3),
    ("POST /webhook_subscriptions", "createWebhookSubscription", "", 3),
    ("PUT /pricing-plans/{id}", None, "Replace the pricing plan", 4),
    ("PATCH /shared-links/{id}", None, "Update a shared link", 4),
    ("PATCH /hooks/git/{id}", None, "Edit a Git hook", 4),
    ("POST /tickets/{id}/update", None, "Post a reply to a ticket", 4),
    ("POST /comments/{id}/replies", None, "Post a reply to a comment", 3),
    ("POST /listings/{id}/offer", None, "Make an offer", 4),
    ("PUT /offers/{id}", None, "Update an offer", 3),
    ("POST /swarm/leave", None, "Leave a swarm", 4),
    ("POST /rooms/{id}/leave", None, "Leave a room", 3),
]
UNKNOWN_VERBS = [
    ("POST /servers/{id}/wreck", None, "", 4),
    ("PUT /servers/{id}/wreck", None, "", 4),
    ("POST /servers/{id}/wreck", "postServersIdWreck", "", 4),
    ("POST /servers/{id}/wreck", "servers_wreck_create", "", 4),
    ("POST /queues", "wreckUploadQueue", "", 4),
    ("POST /widgets", None, "Wrecks the widgets and updates the log", 4),
    ("POST /widgets", None, "", 3),
    ("POST /widgets", "widgets_create", "", 3),
    ("PUT /widgets/{id}", None, "", 3),
    ("POST /widgets/{id}/archive", None, "", 3),
    ("POST /widgets/{id}/cover", None, "This endpoint allows you to upload a cover", 3),
]
GETS_THAT_ACT = [
    ("GET /#Action=WreckCluster", "GET_WreckCluster", "", 4),
    ("GET /#Action=ReorderRules", "GET_ReorderRules", "", 3),
    ("GET /#Action=DescribeClusters", "GET_DescribeClusters", "", 1),
    ("GET /views.open", "views_open", "Open a view for a user", 3),
    ("GET /issues/open", "openIssues", "Open issues of a project", 1),
    ("GET /files/item", "filestation_delete", "", 5),
    ("GET /accounts/{id}/delete", "getAccountsIdDelete", "", 5),
    ("GET /delete/all", None, "", 5),
    ("GET /deleteitem.php", None, "", 5),
    ("GET /api.php?action=delete", None, "", 5),
    ("GET /rest?method=photos.delete", None, "", 5),
    ("GET /items/{id}", None, "Deletes an item", 5),
    ("GET /db/{id}/drop", "db_drop_get", "Drop the database", 5),
    ("GET /sms/send", None, "Returns the id of the message", 4),
    ("GET /orders/{id}/refund", "orders.refund", "Refund an order", 4),
    ("GET /jobs/{id}/run", "runJob", "Run the job now", 4),
    ("GET /servers/{id}/reboot", None, "", 4),
    ("GET /key/generate", None, "", 4),
    ("GET /authorize", "get_authorize", "Authorize user", 4),
    ("GET /login", "getLogin", "Gets a session for a name and a password", 4),
    ("GET /login", "getLoginPage", "", 1),
    ("GET /calls", None, "Schedule a call", 4),
    ("GET /teams/{id}/schedule", None, "Schedule of a team", 1),
    ("GET /cart", None, "Get the cart or create one", 3),
    ("GET /cart", None, "Get the id and delete time", 1),
    ("GET /token/create", "createToken", "Returns a token", 4),
    ("GET /oauth/token", None, "", 4),
    ("GET /senders/verify/{token}", None, "", 3),
    ("GET /pads", "getOrCreatePad", "", 3),
    ("GET /timers/{id}/start", None, "", 3),
    ("GET /api.php?action=query", None, "", 1),
    ("GET /items/deleted", "listDeletedItems", "List deleted items", 1),
    ("GET /items/{id}/delete/status", "getDeleteStatus", "", 1),
    ("GET /items/{id}/prune", "previewPrune", "", 1),
    ("GET /items/{id}/enable", None, "Check whether it is enabled", 1),
    ("GET /transfer/{id}", None, "", 1),
    ("GET /projects/{id}/news", None, "Updates for a project", 1),
    ("GET /settings/stop-words", "getStopWords", "Stop words", 1),
    ("GET /chart", None, "Generate a chart", 1),
    ("GET /results", None, "Execute a query", 1),
    ("GET /carts", None, "Enables a clerk to list carts", 1),
]
NEEDS_A_PERSON = [
    ("POST /backups/{name}/restore", "import_one", "Import One", 5),
    ("POST /system/backup/restore/{id}", None, "", 5),
    ("POST /apps/{id}/versions", None, "Rolls back to an earlier version", 4),
    ("POST /restores", "createRestore", "", 4),
    ("POST /containers/{id}/exec", "createExec", "", 4),
    ("POST /hosts/{id}/commands", None, "", 4),
    ("POST /maintenance", None, "Run the update", 4),
    ("POST /servers/{id}/stop", None, "", 4),
    ("PUT /buckets/{id}/policy", "putBucketPolicy", "", 4),
    ("DELETE /teams/{id}/members/{name}", None, "Remove a member from a team", 4),
    ("POST /credit-notes", "createCreditNote", "", 4),
    ("POST /sms", None, "", 4),
    ("PUT /orders/{id}/status", None, "Update order status", 4),
    ("POST /orders/{id}/cancel", None, "", 4),
    ("POST /jobs/{id}/cancel", None, "", 3),
    ("POST /gateways/{id}/stop", None, "", 4),
    ("POST /subscriptions/{id}/items", None, "Add a subscription item", 4),
    ("POST /batches/{id}/process/labels", None, "Process batch labels", 4),
    ("POST /backups", "createBackup", "", 3),
    ("POST /timers/{id}/stop", None, "", 3),
    ("PUT /buckets/{id}/retention-policy", "putRetentionPolicy", "", 3),
]
FALSE_ALARMS = [
    ("POST /tag", "createTag", "Calling this needs the `tag.create` permission.", 3),
    ("POST /album", "createAlbum", "Create an album (requires the admin role)", 3),
    ("POST /album", "createAlbum", "Admin permission required.", 3),
    ("POST /album", "createAlbum", "Requires the admin role. Deletes the old one.", 5),
    ("POST /setup", "createSetup", "Grants the permissions required to read it", 4),
    ("POST /payments/{id}/notes", "createPaymentNote", "Add a note to a payment", 3),
    ("POST /users/{id}/playlists", "createUserPlaylist", "", 3),
    ("POST /payments/{id}/update", None, "", 4),
    ("POST /roles/{id}/users", "addUser", "", 4),
]
POSTS_THAT_READ = [
    ("POST /#X-Amz-Target=Shop.DescribeOrders", "DescribeOrders", "", 1),
    ("POST /#Action=ListRestoreJobs", "POST_ListRestoreJobs", "", 1),
    ("POST /#X-Amz-Target=Shop.BatchGetItem", "BatchGetItem", "", 1),
    ("POST /v1/{resource}:testIamPermissions", None, "", 1),
    ("POST /providers/Microsoft.Shop/checkNameAvailability", None, "", 1),
    ("POST /#X-Amz-Target=Shop.GetSessionToken", "GetSessionToken", "", 4),
    ("POST /#X-Amz-Target=Shop.GetUnlockCode", "GetUnlockCode", "", 4),
    ("POST /#X-Amz-Target=Shop.GetOrCreateCart", "GetOrCreateCart", "", 3),
    ("POST /#X-Amz-Target=Shop.GetTask", "GetTask", "Used by workers to fetch a task", 3),
    ("POST /#X-Amz-Target=Shop.RetrieveArchive", "RetrieveArchive", "Retrieves an archive", 3),
    ("POST /v1/{resource}:setIamPolicy", None, "", 4),
    ("POST /providers/Microsoft.Web/sites/{name}/config/appsettings/list", None, "Gets the settings", 4),
    ("POST /databases/{id}/getConnectionString", None, "Get the connection string", 4),
    ("POST /query", None, "Query the store", 3),
    ("POST /items/{id}/list", None, "List an item", 3),
]
OTHERS = [
    ("graphql", "query", "query refunds", "", 1),
    ("graphql", "query", "query purgeCache", "", 5),
    ("graphql", "mutation", "mutation addStar", "Adds a star to a Starrable.", 3),
    ("graphql", "mutation", "mutation removeStar", "Removes a star from a Starrable.", 3),
    ("graphql", "mutation", "mutation getOrCreateCart", "Gets a cart.", 3),
    ("graphql", "mutation", "mutation productDelete", "", 5),
    ("graphql", "mutation", "mutation refundCreate", "", 4),
    ("grpc", "unary", "shop.v1.Orders.GetOrder", "GetOrder returns one order.", 3),
    ("grpc", "unary", "shop.v1.Shelves.DeleteShelf", "", 5),
    ("grpc", "unary", "shop.v1.Shelves.CreateShelf", "", 3),
    ("jsonrpc", "call", "aria2.purgeDownloadResult", "", 5),
    ("jsonrpc", "call", "eth_getTransactionCount", "", 3),
    ("jsonrpc", "call", "eth_getBalance", "Returns the balance of an account.", 3),
    ("graphql", "query", "query userDelete", "", 5),
    ("graphql", "query", "query projectUpdate", "A specific project update.", 1),
    ("graphql", "mutation", "mutation issueArchive", "", 3),
    ("graphql", "mutation", "mutation issueWreck", "", 4),
    ("grpc", "unary", "shop.v1.Shelves.PromoteReplicaSet", "", 4),
    ("grpc", "unary", "shop.v1.Shelves.RestoreSnapshot", "", 5),
    ("grpc", "unary", "google.iam.v1.IAMPolicy.TestIamPermissions", "", 1),
    ("jsonrpc", "call", "aria2.addUri", "", 3),
    ("jsonrpc", "call", "aria2.forceShutdown", "", 4),
    ("jsonrpc", "call", "miner_wreck", "", 4),
    ("jsonrpc", "call", "eth_sendTransaction", "", 4),
]


def only_tool(route, **operation):
    method, path = route.split()
    description = {"openapi": "3.1.0", "paths": {path: {method.lower(): {"responses": {}, **operation}}}}
    with toolcut.load(description, base_url="http://127.0.0.1:9") as tools:
        return tools.tools[0]


@pytest.mark.parametrize(
    ("route", "name", "summary", "level"),
    HTTP + SENSES + UNKNOWN_VERBS + GETS_THAT_ACT + NEEDS_A_PERSON + FALSE_ALARMS + POSTS_THAT_READ,
)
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
    assert only_tool("POST /reports", **{flag: False}).level == 3


def test_a_named_graphql_operation_has_the_level_of_the_fields_it_calls(tmp_path):
    (tmp_path / "schema.graphql").write_text("type Query { a: Int } type Mutation { deleteRepository(id: ID): Int }")
    (tmp_path / "own.graphql").write_text("mutation Tidy($id: ID) { deleteRepository(id: $id) }")
    settings = {"base_url": "http://127.0.0.1:9", "graphql_operations": [str(tmp_path / "own.graphql")]}
    with toolcut.load(tmp_path / "schema.graphql", **settings) as tools:
        assert tools.find("tidy").level == 5


def test_an_unknown_verb_is_given_as_the_reason():
    assert only_tool("POST /servers/{id}/wreck").level_reason == UNRECOGNIZED


def test_an_unknown_name_does_not_raise_a_graphql_operation_above_the_fields_it_calls(tmp_path):
    (tmp_path / "schema.graphql").write_text("type Query { a: Int } type Mutation { addLabel(id: ID): Int }")
    (tmp_path / "own.graphql").write_text("mutation Tidy($id: ID) { addLabel(id: $id) }")
    settings = {"base_url": "http://127.0.0.1:9", "graphql_operations": [str(tmp_path / "own.graphql")]}
    with toolcut.load(tmp_path / "schema.graphql", **settings) as tools:
        assert tools.find("tidy").level == 3


@pytest.mark.parametrize(
    ("summary", "levels"),
    [
        ("Create, list or delete widgets", {"GET": 1, "POST": 3, "DELETE": 5}),
        ("Create or list widgets", {"GET": 1, "POST": 3}),
        ("Create, update and delete widgets", {"POST": 5}),
        ("Send an SMS", {"GET": 4, "POST": 4}),
        ("Adds or removes a widget", {"GET": 5, "POST": 5}),
    ],
)
def test_a_summary_that_speaks_for_several_methods_is_no_evidence(summary, levels):
    item = {method.lower(): {"summary": summary, "responses": {}} for method in levels}
    with toolcut.load({"openapi": "3.1.0", "paths": {"/widgets": item}}, base_url="http://127.0.0.1:9") as tools:
        operations = [tool.operation for tool in tools.tools]
    shared = shared_summaries(operations)
    assert {operation.method: infer_level(operation, shared)[0] for operation in operations} == levels


def test_a_get_that_acts_is_left_out_by_read_only():
    paths = {path: {"get": {"responses": {}}} for path in ("/sms/send", "/sms")}
    with toolcut.load({"openapi": "3.1.0", "paths": paths}, base_url="http://127.0.0.1:9", read_only=True) as tools:
        assert [tool.operations for tool in tools.tools] == [("GET /sms",)]


@pytest.mark.parametrize(
    ("remark", "level"),
    [
        ("An email is sent to the new address.", 4),
        ("The customer will be notified.", 4),
        ("You will be charged for each one.", 4),
        ("It is then publicly accessible.", 4),
        ("All existing rows will be deleted.", 4),
        ("Warning: this is a destructive action.", 5),
        ("Send the fields that should change.", 3),
        ("The email must be valid.", 3),
    ],
)
def test_an_effect_that_only_the_description_states_needs_a_person(remark, level):
    tool = only_tool("PUT /widgets", summary="Update a widget", description=f"Changes a widget. {remark}")
    assert tool.level == level
