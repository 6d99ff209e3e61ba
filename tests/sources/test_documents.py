"""Descriptions as people save them, and files that are no description."""

import json

import pytest
from aiohttp import web

import toolcut
from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter

YAML = """\
openapi: 3.0.3
info: {title: Café, version: 1}
x-shared: &paging
  name: since
  in: query
paths:
  /crêpes:
    get:
      operationId: listCrepes
      summary: Liste des crêpes
      parameters:
        - <<: *paging
          schema: {type: string, default: 2024-01-01, enum: [2024-01-01, no, on, 007, 1]}
      responses:
        200:\t{description: OK}
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_any_unicode_encoding_and_line_end_loads_alike(api, load, tmp_path, encoding, line_end):
    path = tmp_path / "api.yaml"
    path.write_bytes(YAML.replace("\n", line_end).encode(encoding))
    tools = load(path)
    [tool] = tools.tools
    assert tool.description.startswith("Liste des crêpes.")
    assert tool.input_schema["properties"]["since"]["enum"] == ["2024-01-01", "no", "on", "007", "1"]
    tools.call_sync("list_crepes")
    assert api.seen[0].path == "/cr%C3%AApes"


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("<!DOCTYPE html><html><body>Swagger UI</body></html>", "an HTML page"),
        ('{"id": "1", "requests": []}', "Postman collection in format v1"),
        ("just some words", "not an API description"),
        ('{"openapi": "3.1.0",\n "paths": {,}}', r"api.yaml:2:\d+: not valid JSON"),
        ("openapi: 3.1.0\npaths:\n\t/a: {}", "api.yaml:3: .*spaces, not tabs"),
        ('{"openapi": "3.1.0",\n}', "comma"),
        ('{\n// mine\n"openapi": "3.1.0"}', "JSON has no comments"),
        ("```yaml\nopenapi: 3.1.0\n```", "Markdown fence"),
        ("openapi:\u00a03.1.0\ninfo: {}", "no-break space"),
        ("openapi: 4.0.0", "version 4.0.0 is not supported"),
        ("openapi: 3.1.0\npaths: [a]", "must be a mapping"),
        ("a: &a [*a]", "no finished anchor"),
        (BOMB, "aliases expand to over"),
        ("a: " + "[" * 250 + "]" * 250, "nested more than 200"),
        ('{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_description_gets_one_line_with_the_cause(tmp_path, content, cause):
    with pytest.raises(toolcut.ToolcutError, match=cause) as raised:
        toolcut.load(write(tmp_path / "api.yaml", content))
    assert "\n" not in str(raised.value) and "api.yaml" in str(raised.value)


def test_a_legacy_encoding_is_named_and_not_guessed(tmp_path):
    (tmp_path / "api.yaml").write_bytes(YAML.encode("cp1252"))
    with pytest.raises(toolcut.ToolcutError, match=r"api\.yaml:2: .*save it as UTF-8"):
        toolcut.load(tmp_path / "api.yaml")


def test_a_broken_operation_is_a_located_problem_and_the_rest_work(load):
    paths = {
        "/good": {"get": operation("getGood", parameter("a", schema=obj(b={"$ref": "#/nowhere"})))},
        "/ref": {"put": operation("putRef", {"$ref": "#/components/parameters/missing"})},
        "/body": {"post": operation("createBody", body={"$ref": "#/components/schemas/Missing"})},
        "/place": {"get": operation("getPlace", {"name": "a", "in": "nowhere"})},
        "/text": {"get": "oops"},
    }
    tools = load(openapi(paths))
    assert [tool.name for tool in tools.tools] == ["get_good"]
    broken = sorted(problem.place.partition("#")[2] for problem in tools.problems if problem.severity == "error")
    assert broken == ["/paths/~1body/post", "/paths/~1place/get", "/paths/~1ref/put", "/paths/~1text/get"]
    assert any("#/nowhere" in problem.message for problem in tools.problems)
    assert tools.call_sync("get_good").status == "ok"
    assert tools.call_sync("put_ref").error["code"] == "UNKNOWN_TOOL"


def test_path_items_operations_and_schemas_may_live_in_other_files(api, load, tmp_path):
    write(tmp_path / "paths/pets.json", {"post": {"$ref": "../operations/add%20pet.json"}})
    write(tmp_path / "operations/add pet.json", operation("addPet", body={"$ref": "../schemas.json#/Pet"}))
    write(tmp_path / "schemas.json", {"Pet": obj(["name"], name={"$ref": "#/Name"}), "Name": {"type": "string"}})
    tools = load(write(tmp_path / "api.json", openapi({"/pets": {"$ref": "paths/pets.json"}})), approve=lambda _: True)
    assert tools.call_sync("add_pet", {"name": 5}).error["code"] == "INVALID_ARGUMENT"
    tools.call_sync("add_pet", {"name": "Rex"})
    assert api.seen[0].json == {"name": "Rex"}


def referring_to(reference):
    return openapi({"/a": {"put": operation("putA", {"$ref": reference})}})


def test_a_local_description_reads_only_its_folder_or_repository(load, tmp_path):
    write(tmp_path / "shared.json", parameter("outside"))
    description = write(tmp_path / "api" / "api.json", referring_to("../shared.json"))
    assert "allow_refs" in load(description).problems[0].message
    assert len(load(description, allow_refs=[tmp_path]).tools) == 1
    (tmp_path / ".git").mkdir()
    assert len(load(description).tools) == 1


def test_a_remote_description_reads_only_its_origin(api, other_api, load, tmp_path):
    local = write(tmp_path / "secret.json", parameter("secret"))
    other_api.answer(parameter("far"))
    for reference in (f"{other_api.url}/p.json", local.as_uri()):
        api.answer(referring_to(reference))
        assert load(f"{api.url}/api.json").tools == []
    assert other_api.seen == []
    api.answer(referring_to("p.json"), parameter("near"))
    assert "near" in load(f"{api.url}/api.json").tools[0].input_schema["properties"]
    api.answer(referring_to(f"{other_api.url}/p.json"))
    assert len(load(f"{api.url}/api.json", allow_refs=[other_api.url]).tools) == 1


def test_the_apis_headers_do_not_go_to_another_host_that_serves_the_description(other_api, load):
    other_api.answer(openapi({}))
    load(f"{other_api.url}/api.json", headers={"X-Api-Key": "for-the-api"}, source_headers={"X-Docs": "for-docs"})
    assert ("X-Api-Key" in other_api.seen[0].headers, other_api.seen[0].headers["X-Docs"]) == (False, "for-docs")


def test_a_description_behind_a_login_is_fetched_with_the_headers(api):
    api.answer(lambda request: openapi({}) if "Authorization" in request.headers else web.Response(status=401))
    toolcut.load(f"{api.url}/api.json", headers={"Authorization": "Basic YTpi"}).close()
    api.answer(reply(401))
    with pytest.raises(toolcut.ToolcutError, match=r"HTTP 401.*source_headers"):
        toolcut.load(f"{api.url}/api.json")


def test_servers_may_be_relative_templated_or_per_operation(api, other_api):
    own = operation("getOwn", servers=[{"url": other_api.url + "/{stage}", "variables": {"stage": {"default": "v2"}}}])
    paths = {"/own": {"get": own}, "/things?kind=a#first": {"get": operation("listThings", parameter("q"))}}
    api.answer(openapi(paths, servers=[{"url": "../v1"}]), {})
    with toolcut.load(f"{api.url}/docs/api.json") as tools:
        tools.call_sync("list_things", {"q": "x"})
        tools.call_sync("get_own")
    assert (api.seen[1].raw_url, other_api.seen[0].raw_url) == ("/v1/things?kind=a&q=x", "/v2/own")


def test_with_no_usable_server_a_call_says_to_set_the_base_url():
    with toolcut.load(openapi({"/a": {"get": operation("getA")}})) as tools:
        assert "base_url" in tools.call_sync("get_a").error["remediation"]


def test_openapi_32_methods_and_querystring(api, load):
    whole = {
        "name": "q",
        "in": "querystring",
        "content": {"application/x-www-form-urlencoded": {"schema": obj(a="string")}},
    }
    paths = {"/f": {"get": operation("findFiles", whole), "additionalOperations": {"COPY": operation("copyFile")}}}
    tools = load(openapi(paths, version="3.2.0"), approve=lambda _: True)
    tools.call_sync("find_files", {"q": {"a": "b c"}})
    tools.call_sync("copy_file")
    assert [(seen.method, seen.raw_url) for seen in api.seen] == [("GET", "/f?a=b%20c"), ("COPY", "/f")]
