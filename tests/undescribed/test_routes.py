"""`routes` in toolcut.yaml."""

import pytest

import toolcut
from tests.support.api import reply
from toolcut.authoring.roundtrip import round_trip

DESCRIPTION = {
    "swagger": "2.0",
    "info": {"title": "Runs", "version": "1"},
    "paths": {"/runs/{id}": {"post": {"operationId": "editRun", "x-agent-requires-approval": True}}},
}


@pytest.fixture
def write(tmp_path):
    def write(routes):
        file = tmp_path / "runs.yaml"
        file.write_text("routes:\n" + "".join(f"  {line}\n" for line in routes.splitlines()))
        return file

    return write


def test_routes_alone_are_an_api(load, api, write):
    file = write(
        "GET /health:\n"
        "get /runs/:id: Get one run\n"
        "GET /find?kind=run&q={q}: {name: find_runs, query: {tag: [string]}, headers: [X-Team]}\n"
        "POST /runs: {body: {name: string!, type: str, owner: {id: int}}}\n"
        "POST /notes: {form: {text: string, file: file}, required: text}"
    )
    tools = load(file)
    assert [tool.name for tool in tools.tools] == ["get_health", "get_run", "find_runs", "create_run", "create_note"]
    assert tools.call_sync("find_runs", {"q": "a b", "tag": ["x", "y"], "x_team": "t"}).status == "ok"
    assert (api.seen[0].raw_url, api.seen[0].headers["X-Team"]) == ("/find?kind=run&tag=x&tag=y&q=a%20b", "t")
    assert tools.call_sync("create_run", {"name": "n", "type": "t", "owner": {"id": 1}}).status == "ok"
    assert api.seen[1].json == {"name": "n", "type": "t", "owner": {"id": 1}}
    for name, wrong in (("create_run", {}), ("create_run", {"name": "n", "owner": {"id": "x"}}), ("create_note", {})):
        assert tools.call_sync(name, wrong).status == "error"
    assert len(api.seen) == 2
    assert round_trip(file).ok


@pytest.mark.parametrize(
    ("written", "taken", "refused"),
    [
        ("{a: int required}", {"a": 1}, {}),
        ("{a!: integer, b?: bool}", {"a": 1}, {"b": True}),
        ("{a: {type: int, required: true, minimum: 1}}", {"a": 1}, {"a": 0}),
        ("{a: {enum: [x, y]}}", {"a": "x"}, {"a": "z"}),
        ("{a: 'string[]'}", {"a": ["x"]}, {"a": [1]}),
        ("{a: [{key: string!}]}", {"a": [{"key": "k"}]}, {"a": [{}]}),
        ("{a: string|null}", {"a": None}, {"a": 1}),
        ("{a: {title: string, description: string}}", {"a": {"title": "t"}}, {"a": {"title": 1}}),
        ("{type: string, description: string}", {"type": "t"}, {"type": 1}),
        ("{type: object, properties: {a: int}, required: [a]}", {"a": 1}, {}),
        ("[a, b]", {"a": "x"}, {"c": "x"}),
    ],
)
def test_the_ways_to_write_a_body(load, api, write, written, taken, refused):
    tools = load(write(f"POST /notes: {{body: {written}}}"))
    assert tools.call_sync("create_note", taken).status == "ok"
    assert tools.call_sync("create_note", refused).status == "error"
    assert [each.json for each in api.seen] == [taken]


@pytest.mark.parametrize(
    ("routes", "error"),
    [
        ("/runs: List", r":2: routes./runs: write a route as 'GET /runs/\{id\}'"),
        ("GET https://a.test/runs:", ":2: .*`base_url`"),
        ("GET /runs/{id:", ":2: .*stray brace"),
        ("GET /a:\n  querry: {}", ":3: .*Did you mean 'query'"),
        ("GET /a:\n  query:\n    n: intger", ":4: .*query.n: unknown type. Did you mean 'integer'"),
        ("GET /a:\n  query:\n    n: 5", ":4: .*not a value"),
        ("GET /a:\n  path: {id: int}", r":3: .*the path has no \{id\}"),
        ("GET /a:\n  required: [b]", ":3: .*no input 'b'"),
        ("POST /a:\n  body: {b: {$ref: x}}", ":3: .*not followed"),
        ("POST /a: {body: {}, form: {}}", ":2: .*not both"),
        ("GET /a/{x}:\nGET /a/{y}:", ":3: .*same route"),
        ("GET /a: [b]", ":2: routes.GET /a: expected"),
    ],
)
def test_a_mistake_names_its_line(load, write, routes, error):
    with pytest.raises(toolcut.ToolcutError, match=rf"runs.yaml{error}"):
        load(write(routes))


def test_routes_join_a_description_and_keep_its_server_digest_and_flags(api):
    source = {**DESCRIPTION, "host": api.url.removeprefix("http://"), "schemes": ["http"], "basePath": "/v1"}
    routes = {"GET /queue": None, "POST /runs/{run}": {"body": {"note": "string"}}}
    with toolcut.load(source, routes=routes) as tools:
        assert tools.call_sync("get_queue").status == "ok"
        assert list(tools.find("edit_run").input_schema["properties"]) == ["run", "note"]
        assert tools.find("edit_run").level == 4
        assert tools.apis[0].api.document == source
    assert api.seen[0].path == "/v1/queue"


def test_settings_at_a_url_are_refused_and_run_no_command(api, tmp_path):
    ran = tmp_path / "ran"
    text = f"routes: {{GET /a: }}\nauth: {{a: {{type: bearer, command: [touch, {ran}]}}}}"
    api.answer(reply(body=text, content_type="application/yaml"))
    with pytest.raises(toolcut.ToolcutError, match="read only from a local"):
        toolcut.load(f"{api.url}/toolcut.yaml")
    assert not ran.exists()
