"""Postman collections as sources."""

import json

import pytest
from click.testing import CliRunner

import toolcut
from toolcut.authoring.report import report
from toolcut.authoring.roundtrip import round_trip
from toolcut.cli import main


def request(method, url, name="", body=None, replies=(), **keys):
    raw = {"body": {"mode": "raw", "raw": body if isinstance(body, str) else json.dumps(body)}} if body else {}
    saved = [{"code": 200, "body": json.dumps(each)} for each in replies]
    return {"name": name, "request": {"method": method, "url": url, **raw, **keys}, "response": saved}


def collection(*items, **keys):
    return {"info": {"name": "Shop"}, "item": list(items), **keys}


def routes(tools):
    return sorted(route for tool in tools.tools for route in tool.operations)


def only(tools):
    [tool] = tools.tools
    return tool


@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/orders/:id", "/orders/{id}"),
        ("/orders/{{orderId}}/lines/{{orderId}}", "/orders/{orderId}/lines/{orderId_2}"),
        ("/orders/7/lines/2.json", "/orders/{order_id}/lines/{line_id}.json"),
        ("/customers/cus_NffrFeUfNV2Hib", "/customers/{customer_id}"),
        ("/runs/3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab:cancel", "/runs/{run_id}:cancel"),
        ("/issues/WEB-12", "/issues/{issue_id}"),
        ("/users/ada@example.test", "/users/{user_id}"),
        ("/People('ada')", "/People('{people_id}')"),
        ("/files/%2Fdata%2Fa", "/files/{file_id}"),
        # Words and versions stay.
        ("/api/2.0/mlflow/runs/get", None),
        ("/rest/api/3/myself", None),
        ("/2010-04-01/Accounts.json", None),
        ("/v1beta1/oauth2/s3/sha256/getUserProfileByName", None),
        ("/odata/$metadata", None),
    ],
)
def test_ids_in_a_path_become_arguments(load, path, route):
    assert routes(load(collection(request("GET", "{{baseUrl}}" + path)))) == [f"GET {route or path}"]


def test_a_word_is_an_id_when_a_reply_says_so(load):
    listing = request("GET", "{{url}}/users", replies=[[{"login": "ada"}]])
    tools = load(collection(listing, request("GET", "{{url}}/users/ada"), request("GET", "{{url}}/users/me")))
    assert routes(tools) == ["GET /users", "GET /users/me", "GET /users/{user_id}"]


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"qty": 1.5, "note": None, "gift": "maybe"},
        {"qty": "3", "note": 5, "address": None, "lines": "all"},
        {"address": {"zip": 1010, "floorNo": 2}, "lines": [{"sku": None, "other": []}, "x"]},
    ],
)
def test_an_example_refuses_no_other_body(load, api, body):
    example = {"qty": 1, "note": "a", "gift": True, "address": {"zip": "A1"}, "lines": [{"sku": "t"}]}
    tools = load(collection(request("POST", "{{url}}/notes", "Create note", example)))
    assert tools.call_sync("create_note", {**body, "extra_fields": {"unSeen": 1}}).status == "ok"
    assert api.seen[0].json == {**body, "unSeen": 1}
    shown = only(tools).input_schema["properties"]
    assert "a number" in shown["qty"]["description"]
    assert list(shown["address"]["properties"]) == ["zip"]


def test_what_was_read_goes_back_unchanged(load, api):
    stored = {"id": 1, "displayName": "a", "homeAddress": {"zipCode": "1", "floorNo": 2}, "billTo": {"vatNo": "x"}}
    update = request("PUT", "{{url}}/users/1", "Update user", {"homeAddress": {"zipCode": "2"}})
    tools = load(collection(request("GET", "{{url}}/users/1", "Get user", replies=[stored]), update))
    api.answer(stored)
    read = dict(tools.call_sync("get_user", {"user_id": 1}).data)
    address = read.pop(next(key for key in read if key.startswith("home")))
    assert tools.call_sync("update_user", {"user_id": 1, "home_address": address, "extra_fields": read}).status == "ok"
    assert api.seen[-1].json == stored


def test_examples_of_one_route_are_merged_and_no_saved_value_is_sent(load, api):
    url = {"host": ["{{url}}"], "path": ["find"], "query": [{"key": "old", "value": "1", "disabled": True}]}
    headers = [{"key": "Shop-Version", "value": "2024-01-01"}, {"key": "X-Tenant", "value": "acme"}]
    tools = load(collection(request("GET", url, header=headers), request("GET", "{{url}}/find?tag=a&tag=b")))
    assert tools.call_sync(only(tools).name, {"old": "x", "tag": ["c", "d"]}).status == "ok"
    assert api.seen[0].query == [("old", "x"), ("tag", "c"), ("tag", "d")]
    assert (api.seen[0].headers["Shop-Version"], api.seen[0].headers.get("X-Tenant")) == ("2024-01-01", None)


@pytest.mark.parametrize("query", ["offset=&limit=", "offset={{o}}&limit={{l}}", "offset=0&limit=5"])
def test_a_list_is_paged_whatever_the_example_gives(load, api, query):
    rows = [{"id": number} for number in range(12)]
    api.answer(lambda asked: rows[int(asked.query.get("offset", 0)) :][:5])
    tools = load(collection(request("GET", "{{url}}/teas?" + query)))
    pages = [tools.call_sync("list_teas").data]
    while pages[-1]["has_more"]:
        pages.append(tools.call_sync("list_teas", {"cursor": pages[-1]["next_cursor"]}).data)
    assert [row for page in pages for row in page["items"]] == rows


def test_json_as_people_type_it_and_forms(load, api):
    typed = '{\n // how many\n "qty": {{qty}}, "site": "http://a.test", /* more */ "tags": ["{{tag}}",],\n}'
    parts = {"mode": "formdata", "formdata": [{"key": "photo", "type": "file", "src": "/me.png"}, {"key": "alt"}]}
    upload = request("POST", "{{url}}/photos", "Add photo")
    upload["request"]["body"] = parts
    tools = load(collection(request("POST", "{{url}}/notes", "Add note", typed), upload))
    assert list(tools.find("add_note").input_schema["properties"]) == ["qty", "site", "tags", "extra_fields"]
    assert tools.call_sync("add_photo", {"photo": {"filename": "a.txt", "content": "hi"}, "alt": "x"}).status == "ok"
    assert {part[0]: part[3] for part in api.seen[0].parts} == {"photo": b"hi", "alt": b"x"}


def test_an_input_that_picks_the_action_is_fixed_or_needs_approval(load):
    tools = load(
        collection(
            request("GET", "{{url}}/api.php?action=list&q=a"),
            request("POST", "{{url}}/graphql", "Add label", {"query": "mutation { addLabel }"}),
            request("POST", "{{url}}/labels", "Add label", {"name": "a", "query": "is:open"}),
        )
    )
    by_route = {tool.operations[0]: tool for tool in tools.tools}
    assert "action" not in by_route["GET /api.php?action=list"].input_schema["properties"]
    assert (by_route["POST /graphql"].level, by_route["POST /labels"].level) == (4, 3)


@pytest.mark.parametrize("saved", [{"token": "old-saved-token"}, [{"key": "token", "value": "old-saved-token"}]])
def test_auth_is_inherited_and_takes_the_users_own_credential(load, api, monkeypatch, saved):
    folder = {"name": "Orders", "item": [request("GET", "{{url}}/orders")]}
    source = {"collection": collection(folder, auth={"type": "bearer", "bearer": saved})}
    tools = load(source)
    tools.call_sync("list_orders")
    monkeypatch.setenv("TOOLCUT_AUTH_BEARER", "my-own")
    tools.call_sync("list_orders")
    assert [each.headers.get("Authorization") for each in api.seen] == [None, "Bearer my-own"]


def test_the_server_comes_from_variables_and_other_sites_are_left_out(api):
    items = request("GET", "{{url}}/a"), request("GET", "{{url}}/{{version}}/b"), request("GET", "https://x.test/c")
    variables = [{"key": "url", "value": "https://api.shop.test/shop/"}, {"key": "version", "value": "v2"}]
    with toolcut.load(collection(*items, variable=variables), server_variables={"url": f"{api.url}/shop"}) as tools:
        assert routes(tools) == ["GET /a", "GET /v2/b"]
        assert "x.test" in tools.problems[0].message
        tools.call_sync("get_b")
    assert api.seen[0].path == "/shop/v2/b"


def test_one_route_on_two_hosts_is_two_tools_and_only_a_common_credential_goes_to_both():
    own = {"header": [{"key": "X-Api-Key", "value": "{{key}}"}]}
    items = [request("GET", f"https://{host}.shop.test/rooms", **own) for host in ("chat", "video")]
    with toolcut.load(collection(*items, auth={"type": "basic"})) as tools:
        assert {tool.name: (tool.operation.server, tool.operation.security[0]) for tool in tools.tools} == {
            "list_rooms": ("https://chat.shop.test", ("x_api_key", "basic")),
            "get_video_rooms": ("https://video.shop.test", ("x_api_key_video_shop_test", "basic")),
        }


def test_no_saved_secret_is_shown_or_sent(tmp_path, load, api):
    secrets = [
        f"SECRET{word}" for word in ["var", "auth", "header", "query", "body", "reply", "login", "cookie", "odd"]
    ]
    var, auth, header, query, body, reply, login, cookie, odd = secrets
    hook, key = "xK9fT2mQ7vB4nL8pZ1cR5wY3", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
    headers = {"X-Api-Key": header, "Cookie": f"sid={cookie}", "X-Odd": odd, "Authorization": "Bearer {{token}}"}
    item = request(
        "POST",
        f"{{{{url}}}}/hooks/{hook}/{{{{token}}}}?api_key={query}&q={odd}",
        f"Add with {auth}",
        {"password": body, "note": odd, "byKey": {key: 1}},
        [{"access_token": reply, "other": odd, key: {}}],
        header=[{"key": name, "value": value, "description": f"Use {header}"} for name, value in headers.items()],
        description=f"Try {var}, {body} or {reply}. curl -H 'Authorization: Basic {key[:12]}=='",
    )
    variables = [{"key": "token", "value": var}, {"key": "url", "value": f"https://me:{login}@shop.test"}]
    file = tmp_path / "shop.json"
    saved = {"type": "basic", "basic": [{"key": "password", "value": auth}]}
    file.write_text(json.dumps(collection(item, variable=variables, auth=saved)))
    tools, sent = load(file), []
    assert round_trip(file, on_request=lambda _, each: sent.append(each)).ok
    drafted = CliRunner().invoke(main, ["init", str(file), "-o", "-"])
    assert sent and drafted.exit_code == 0
    shown = repr([tools.apis[0].api.document, tools.definitions(), tools.problems, sent, drafted.output])
    assert [each for each in (*secrets, hook, key[:12]) if each in shown + report(file).html] == []


def test_odd_entries_cost_only_themselves(load):
    odd = [None, 5, {"request": None}, {"request": {"url": {"host": 5, "path": {}}, "header": 3, "body": []}}]
    tools = load(collection(*odd, {"request": "https://shop.test/teas"}))
    assert routes(tools) == ["GET /teas"]
    assert "no URL" in tools.problems[0].message
    with pytest.raises(toolcut.ToolcutError, match="`item` must be a list"):
        load({"item": "x"})


def test_a_search_that_pages_in_its_body_passes_the_round_trip():
    search = request("POST", "{{url}}/teas/search", "Search teas", {"text": "a", "limit": 5, "offset": 0})
    assert round_trip(collection(search)).ok


def auth(kind, **values):
    return {"type": kind, kind: [{"key": key, "value": value} for key, value in values.items()]}


@pytest.mark.parametrize(
    ("own", "other", "is_kept"),
    [
        ("api.shop.co.uk", "api.rates.co.uk", False),
        ("shop.herokuapp.com", "rates.herokuapp.com", False),
        ("shop.com.au", "{{region}}.rates.com.au", False),
        ("10.0.1.2", "10.9.1.2", False),
        ("[fd00::1]:8000", "[fd00::2]:8000", False),
        ("shop", "rates", False),
        ("{{host}}", "api.rates.test", False),
        ("api.shop.co.uk", "FILES.shop.co.uk.:8443", True),
        ("shop.herokuapp.com", "files.shop.herokuapp.com", True),
    ],
)
def test_a_site_is_a_registrable_domain(own, other, is_kept):
    items = [request("GET", f"https://{url}") for url in (f"{other}/rates", f"{own}/orders", f"{own}/teas")]
    with toolcut.load(collection(*items, auth=auth("bearer")), offline=True) as tools:
        assert routes(tools) == ["GET /orders", *["GET /rates"] * is_kept, "GET /teas"]
        assert any(each.code == "other-origins" for each in tools.problems) != is_kept


def test_base_url_says_which_written_host_is_the_apis_own():
    urls = ["{{url}}/a", "{{url}}/b", "https://api.shop.test/c", "https://rates.test/d"]
    source = collection(*(request("GET", url) for url in urls))
    with toolcut.load(source, base_url="https://staging.shop.test", offline=True) as tools:
        assert routes(tools) == ["GET /a", "GET /b", "GET /c"]


def test_no_auth_is_inherited_and_overridden(load, api, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_BEARER", "my-own")
    public = [request("GET", "{{url}}/status"), request("GET", "{{url}}/me", auth=auth("bearer"))]
    items = [
        {"name": "Public", "auth": auth("noauth"), "item": [{"name": "Inner", "item": public}]},
        request("GET", "{{url}}/ping", auth=auth("noauth")),
        request("GET", "{{url}}/own", auth=auth("noauth"), header=[{"key": "Authorization", "value": "Bearer {{t}}"}]),
        request("GET", "{{url}}/orders", auth={"type": "inherit"}),
        request("GET", "{{url}}/orders", "Is refused without a token", auth=auth("noauth")),
    ]
    tools = load(collection(*items, auth=auth("bearer")))
    assert [tools.call_sync(tool.name).status for tool in tools.tools] == ["ok"] * 5
    assert {each.path for each in api.seen if "Authorization" in each.headers} == {"/me", "/own", "/orders"}


def test_a_request_with_no_credential_never_gets_another_hosts(load, api, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_X_API_KEY_FILES_SHOP_TEST", "for-files")
    files = request("GET", "https://files.shop.test/files", header=[{"key": "X-Api-Key", "value": "{{key}}"}])
    tools = load(collection(*(request("GET", f"https://api.shop.test/{name}") for name in ("teas", "cups")), files))
    tools.call_sync("list_teas"), tools.call_sync("list_files")
    assert [each.headers.get("X-Api-Key") for each in api.seen] == [None, "for-files"]


@pytest.mark.parametrize(
    ("saved", "variable", "sent"),
    [
        (auth("oauth2"), "BEARER", {"Authorization": "Bearer my-own"}),
        (auth("oauth2", headerPrefix="Shop-OAuth "), "BEARER", {"Authorization": "Shop-OAuth my-own"}),
        (auth("oauth2", headerPrefix=""), "BEARER", {"Authorization": "my-own"}),
        (auth("oauth2", addTokenTo="queryParams"), "BEARER", {"access_token": "my-own"}),
        (auth("jwt", headerPrefix="{{tokenPrefix}}"), "BEARER", {"Authorization": "JWT my-own"}),
        (auth("jwt", addTokenTo="queryParam", queryParamKey="jwt"), "BEARER", {"jwt": "my-own"}),
        (auth("apikey", key="{{keyHeader}}", value="{{key}}"), "X_SHOP_KEY", {"X-Shop-Key": "my-own"}),
        (auth("apikey", key="auth.key", **{"in": "query"}), "AUTH_KEY", {"auth.key": "my-own"}),
        (auth("apikey", key="{{key}}", value="{{key}}"), "X_API_KEY", {"X-API-Key": "my-own"}),
    ],
)
def test_a_credential_goes_where_auth_puts_it(load, api, monkeypatch, saved, variable, sent):
    monkeypatch.setenv(f"TOOLCUT_AUTH_{variable}", "my-own")
    values = {"tokenPrefix": "JWT", "keyHeader": "X-Shop-Key", "key": "saved-secret"}
    variables = [{"key": key, "value": value} for key, value in values.items()]
    tools = load(collection(request("GET", "{{url}}/me", auth=saved), variable=variables))
    tools.call_sync("get_me")
    [seen] = api.seen
    assert {name: value for name, value in (*seen.headers.items(), *seen.query) if "my-own" in value} == sent
    assert "saved-secret" not in repr([tools.apis[0].api.document, tools.problems])


@pytest.mark.parametrize("name", ["host", "server", "authHost"])
def test_a_host_that_auth_also_uses_is_no_secret(api, name):
    server = "http://{{" + name + "}}"
    saved = auth("oauth2", accessTokenUrl=f"{server}/token", clientId="{{client}}")
    variables = [{"key": name, "value": api.url.removeprefix("http://")}, {"key": "client", "value": "shop-client"}]
    item = request("GET", f"{server}/me", description="As shop-client.")
    with toolcut.load(collection(item, auth=saved, variable=variables)) as tools:
        assert tools.call_sync("get_me").status == "ok"
        assert "shop-client" not in only(tools).description


@pytest.mark.parametrize("header", ["X-HTTP-Method-Override", "X-HTTP-Method", "x-method-override"])
def test_a_method_override_is_sent_as_saved_and_rated_by_what_it_means(load, api, header):
    def tunnel(method, **keys):
        return request("POST", "{{url}}/notes/:id", header=[{"key": header, "value": method, **keys}])

    source = collection(tunnel("DELETE"), tunnel("PUT", disabled=True), request("PATCH", "{{url}}/notes/:id"))
    tools = load(source)
    by_method = {tool.operation.method: tool for tool in tools.tools}
    for method in ("DELETE", "POST", "PATCH"):
        assert tools.call_sync(by_method[method].name, {"id": "1"}).status == "ok"
    sent = [(each.method, each.headers.get(header)) for each in api.seen]
    assert sent == [("POST", "DELETE"), ("POST", None), ("PATCH", None)]
    assert by_method["DELETE"].level == 5 and round_trip(source).ok


def test_a_method_in_the_query_overrides_only_a_post(load, api):
    source = collection(*(request(method, "{{url}}/notes/:id?_method=DELETE") for method in ("POST", "PUT")))
    tools = load(source)
    assert tools.call_sync("delete_note", {"id": "1"}).status == "ok" and tools.find("delete_note").level == 5
    assert [(each.method, each.raw_url) for each in api.seen] == [("POST", "/notes/1?_method=DELETE")]
    assert {tool.operation.method for tool in tools.tools} == {"DELETE", "PUT"} and round_trip(source).ok


def test_a_read_inside_a_post_keeps_its_form(load, api):
    item = request("POST", "{{url}}/teas", header=[{"key": "X-HTTP-Method-Override", "value": "GET"}])
    item["request"]["body"] = {"mode": "urlencoded", "urlencoded": [{"key": "q", "value": "a"}]}
    assert load(collection(item)).call_sync("list_teas", {"q": "green"}).status == "ok"
    assert (api.seen[0].method, api.seen[0].form) == ("POST", [("q", "green")])


@pytest.mark.parametrize(
    ("path", "titles", "name"),
    [
        ("/customers/:id", ["Update Customer by ID", "AddAddress", "ChangeEmail"], "update_customer"),
        ("/customers/{{customer-id}}", ["AddAddress", "RemoveAddress"], "update_customer"),
        ("/customers/7", [""], "update_customer"),
        ("/customers/:id", ["Customer: cancel"], "cancel_customer"),
        ("/settings", ["Updates the settings"], "update_settings"),
        ("/customers/:id", ["Create a customer", "Change email"], "create_customer"),
        ("/customers/:id", ["New customer"], "create_customer"),
        ("/likes/tracks/:track_id", ["Likes a track"], "create_likes_track"),
        ("/replies", ["Response to an update request"], "create_reply"),
        ("/comments/:id", ["Reply to a thread"], "create_comment"),
        ("/comments/:post_id", [""], "create_comment"),
        ("/status_updates", ["Status update"], "create_status_update"),
        ("/customers", ["With an address", "With a card"], "create_customer"),
    ],
)
def test_a_post_is_named_create_only_if_it_may_create(load, path, titles, name):
    assert only(load(collection(*(request("POST", "{{url}}" + path, title) for title in titles)))).name == name
