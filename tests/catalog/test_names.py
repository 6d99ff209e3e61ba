import pytest

from tests.support.specs import obj, openapi, operation, parameter
from toolcut import ToolcutError


def names(load, *routes, **settings):
    """Tool names by route, for (route, operationId) pairs."""
    paths = {}
    for route, operation_id in routes:
        method, path = route.split()
        paths.setdefault(path, {})[method.lower()] = operation(operation_id)
    return {tool.operations[0]: tool.name for tool in load(openapi(paths), **settings).tools}


@pytest.mark.parametrize(
    ("route", "operation_id", "name"),
    [
        ("GET /a", "getThing", "get_thing"),
        ("GET /a", "issueListIssues", "list_issues"),
        ("PUT /a", "calendar.events.update", "update_calendar_events"),
        ("GET /a", "repos/codeowners-errors", "get_repos_codeowners_errors"),
        ("POST /a", "PostTaxTransactionsCreateReversal", "post_tax_transactions_create_reversal"),
        ("POST /a", "uploadCreate", "create_upload"),
        ("GET /a", "listV1beta1IPv6URLs", "list_v1beta1_ipv6_urls"),
        ("GET /a", "récupérerCommande", "recuperer_commande"),
        ("GET /a", "2faStatus", "op_2fa_status"),
        ("POST /a", "actions/re-run-job", "re_run_actions_job"),
        ("PUT /a", "agents/create-or-update-secret", "create_or_update_agents_secret"),
        ("GET /a", "actions/list-repository-access-to-runner-group", "list_actions_repo_access_to_runner_group"),
        ("PUT /a", "actions/set-fork-contributor-approval-policy", "set_fork_contributor_approval_policy"),
        ("GET /items/{item_id}", "read_item_items__item_id__get", "read_item"),
        ("GET /a", "compute.instances.list", "list_compute_instances"),
        ("GET /health", "health_health_get", "get_health"),
        ("GET /api/v1/users", None, "list_users"),
        ("GET /users/{id}", None, "get_user"),
        ("POST /users/{id}/keys", None, "create_user_key"),
        ("POST /orders/{id}/cancel", None, "cancel_order"),
        ("GET /users", "获取", "list_users"),
        ("GET /", None, "get_root"),
        ("GET /Products({ID})", None, "get_product"),
        ("GET /Users('{name}')/Trips({id})", None, "get_user_trip"),
        ("GET /Orders({ID})/Items", None, "list_orders_items"),
        ("GET /records.{format}", None, "list_records"),
        ("GET /api/tags", "get_all_api_tags_get", "list_tags"),
        ("DELETE /tags", "delete_all_tags_delete", "delete_all_tags"),
        ("POST /tags/{id}", "update_one_tags__id__post", "update_tag"),
        ("POST /backups/{name}/restore", "import_one_backups__name__restore_post", "import_backup"),
        ("POST /recipes/{id}/duplicate", "duplicate_one_recipes__id__duplicate_post", "duplicate_recipe"),
        ("POST /recipes/bulk", "bulk_delete_recipes_bulk_post", "delete_bulk_recipes"),
        ("GET /recipes/{slug}", "get_by_slug_recipes__slug__get", "get_recipe_by_slug"),
        ("GET /recipes/search", "search_recipes_search_get", "search_recipes"),
        ("POST /backups", "import_archive_backups_post", "import_archive"),
        ("POST /users/login", "login_users_login_post", "login"),
        ("GET /search", "search_search_get", "search"),
        ("DELETE /grocerylist", "GroceryList_Delete", "delete_grocery_list"),
        ("POST /grocerylist/recipe", "GroceryList_AddRecipe", "add_grocery_list_recipe"),
        ("POST /wallet/list", "walletList", "list_wallet"),
        ("GET /a", "getPerformedBy", "get_performed_by"),
    ],
)
def test_a_name_leads_with_its_verb(load, route, operation_id, name):
    assert names(load, (route, operation_id)) == {route: name}


def test_names_are_unique_short_and_independent_of_order_and_selection(load):
    long = "get" + "VeryLongWord" * 9
    routes = [
        ("GET /a", "getThing"),
        ("GET /b", "get_thing"),
        ("GET /c", "thingGet"),
        ("GET /d", long + "A"),
        ("GET /e", "getOther" + long[3:] + "A"),
        ("POST /f", "confirmCall"),
        ("GET /g/", None),
        ("GET /g", None),
    ]
    found = names(load, *routes)
    assert found == names(load, *reversed(routes))
    assert names(load, *routes, include={"operations": ["GET /b"]}) == {"GET /b": found["GET /b"]}
    assert len({*found.values(), "confirm_call"}) == len(routes) + 1
    assert max(map(len, found.values())) <= 64


def test_argument_names_that_clash_or_have_no_letters_stay_apart(api, load):
    wire_names = ["userId", "user_id", "User-Id", "名前", "姓", "+1", "-1", "3d", "x" * 90]
    tools = load(openapi({"/a": {"get": operation("getA", *map(parameter, wire_names))}}))
    arguments = list(tools.tools[0].input_schema["properties"])[: len(wire_names)]
    assert arguments[1] == "user_id" and all(name.isidentifier() and len(name) <= 64 for name in arguments)
    tools.call_sync("get_a", {name: str(index) for index, name in enumerate(arguments)})
    assert api.seen[0].query == [(name, str(index)) for index, name in enumerate(wire_names)]


def test_credentials_and_idempotency_headers_are_not_arguments(load):
    hidden = [parameter("api_key"), parameter("Authorization", "header"), parameter("Idempotency-Key", "header")]
    hidden.append(parameter("key", description="Your API key."))
    kept = [parameter("pageToken"), parameter("issueIdOrKey"), parameter("keyword"), parameter("token")]
    [tool] = load(openapi({"/a": {"post": operation("addA", *hidden, *kept, body=obj(password="string"))}})).tools
    assert list(tool.input_schema["properties"]) == ["page_token", "issue_id_or_key", "keyword", "token", "password"]


def test_a_collection_and_its_item_are_told_apart_without_a_dangling_by(load):
    routes = ["GET /series", "GET /series/{id}", "GET /Products", "GET /Products({ID})", "GET /user", "GET /users/{id}"]
    found = names(load, *((route, None) for route in routes))
    expected = ["list_series", "get_series_by_id", "list_products", "get_product", "get_user", "get_user_by_id"]
    assert list(found.values()) == expected


@pytest.mark.parametrize(
    ("returns", "name"), [(obj(theme="string"), "get_settings"), (obj(items="array"), "list_settings")]
)
def test_a_plural_that_is_one_object_is_not_listed(load, returns, name):
    assert load(openapi({"/settings": {"get": operation(None, returns=returns)}})).tools[0].name == name


def test_routers_that_share_a_function_s_name_take_the_thing_from_the_path(load):
    routes = [
        route
        for thing in ("recipes", "labels")
        for route in (
            (f"GET /{thing}", f"get_all_{thing}_get"),
            (f"PUT /{thing}/{{id}}", f"update_one_{thing}__id__put"),
            (f"PATCH /{thing}/{{id}}", f"patch_one_{thing}__id__patch"),
            (f"GET /{thing}/{{id}}/history", f"read_history_{thing}__id__history_get"),
        )
    ]
    found = list(names(load, *routes).values())
    assert found[:4] == ["list_recipes", "replace_recipe", "patch_recipe", "read_recipe_history"]
    assert found[4:] == [name.replace("recipe", "label") for name in found[:4]]


def test_a_mended_name_never_takes_another_tool_s(load):
    found = names(load, ("GET /tags", "get_all_tags_get"), ("GET /labels", "listTags"))
    assert found["GET /labels"] == "list_tags" != found["GET /tags"]


def test_a_limit_shortens_long_names_and_no_others(load):
    ids = ["getThing", "listRepositoryDeployKeys", "listRepositoryDeployKeysForTheTeam", "get" + "x" * 50]
    routes = [(f"GET /{index}", each) for index, each in enumerate(ids)]
    found = list(names(load, *routes, max_name_length=24, prefix="my").values())
    assert found[:2] == ["my_get_thing", "my_list_repo_deploy_keys"]
    assert len(set(found)) == len(ids) and max(map(len, found)) <= 24
    with pytest.raises(ToolcutError, match="longer than max_name_length"):
        names(load, *routes, max_name_length=16, tools={"get_the_very_thing": {"operation": "getThing"}})
