"""`toolcut add --curl`"""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from toolcut import ToolcutError
from toolcut.cli import main

FILE = Path("toolcut.yaml")
CHROME = r"""curl 'https://shop.test/api/orders/7/notes?notify=true' \
  -H 'accept: */*' \
  -H 'authorization: Bearer SECRET' \
  -H 'content-type: application/json' \
  -H 'sec-ch-ua: "Chromium";v="130"' \
  --data-raw $'{"text":"it\'s SECRET\u0021\\n","tags":["a"]}' \
  --compressed"""
WINDOWS = (
    'curl ^"https://shop.test/api/orders/7/notes?notify=true^" ^\r\n  -H ^"authorization: Bearer SECRET^" ^\r\n'
    '  --data-raw ^"^{^\\^"text^\\^":^\\^"a^&b^\\^",^\\^"tags^\\^":^[^\\^"a^\\^"^]^}^"'
)
DOCS = """```sh
$ curl -sSL -XPOST "https://shop.test/api/orders/$ORDER_ID/notes?notify=false" \\ \n\
    -H "Authorization: Bearer $(cat "my token")" --json '{
      "text": "SECRET", "tags": ["a"]
    }' | jq .
```"""
HERE_DOCUMENT = """curl --oauth2-bearer SECRET --url=shop.test/api/orders/<order_id>/notes?notify=true -d @- <<EOF
{"text": "a", "tags": ["a"]}
EOF"""
TYPESET = """curl\u00a0“https://shop.test/api/orders/7/notes?notify=true” -H “Authorization: Bearer SECRET” \
-d ‘{“text”: “a”, “tags”: [“a”]}’"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add(command, *options):
    return CliRunner().invoke(main, ["add", "--curl", "-", *options], input=command.encode(), catch_exceptions=False)


@pytest.mark.parametrize("command", [CHROME, WINDOWS, DOCS, HERE_DOCUMENT, TYPESET])
def test_a_pasted_command_becomes_a_working_file(command, load, api, monkeypatch):
    added = add(command)
    assert "TOOLCUT_AUTH_BEARER" in added.output
    assert "SECRET" not in added.output + FILE.read_text()
    assert yaml.safe_load(FILE.read_text())["base_url"] == "https://shop.test"
    monkeypatch.setenv("TOOLCUT_AUTH_BEARER", "mine")
    assert (
        load(FILE).call_sync("create_order_note", {"order_id": 9, "notify": True, "text": "t", "tags": ["b"]}).status
        == "ok"
    )
    [seen] = api.seen
    assert (seen.method, seen.raw_url) == ("POST", "/api/orders/9/notes?notify=true")
    assert (seen.json, seen.headers["Authorization"]) == ({"text": "t", "tags": ["b"]}, "Bearer mine")


@pytest.mark.parametrize(
    ("command", "route", "keys", "auth"),
    [
        ("-G a.test/find --data-urlencode 'q=SECRET' -u me:SECRET", "GET /find", {"query": {"q": "string"}}, ["basic"]),
        (
            "https://me:SECRET@a.test/a -d b=true -d c=SECRET",
            "POST /a",
            {"form": {"b": "boolean", "c": "string"}},
            ["basic"],
        ),
        ("a.test/a -F f=@SECRET.png", "POST /a", {"form": {"f": "file"}, "content_type": "multipart/form-data"}, []),
        (
            "a.test/a?api_key=SECRET -b s=SECRET -H 'X-Auth-Token: SECRET'",
            "GET /a",
            None,
            ["api_key", "cookie", "x_auth_token"],
        ),
        ("a.test/a -H 'X-Odd: SECRET' -o out.json", "GET /a", {"headers": {"X-Odd": "string"}}, []),
        ("-X DELETE a.test/bot12345:SECRET/hook", "DELETE /{id}/hook", None, []),
        (
            """a.test/a -d '{"type": {}}'""",
            "POST /a",
            {"body": {"type": "object", "properties": {"type": "object"}}},
            [],
        ),
        (
            """a.test/rpc -d '{"method": "x"}'""",
            "POST /rpc",
            {"body": {"method": "string"}, "requires_approval": True},
            [],
        ),
    ],
)
def test_what_is_written(command, route, keys, auth):
    assert add(f"curl {command}").exit_code == 0
    written = yaml.safe_load(FILE.read_text())
    assert (written["routes"], sorted(written.get("auth", ()))) == ({route: keys}, auth)
    assert "SECRET" not in FILE.read_text()


def test_a_curated_file_keeps_its_text_and_gets_the_tool_too(load):
    before = (
        "# Mine\nbase_url: https://shop.test/api\nauth:\n  key: {type: bearer, env: KEY}\n"
        "routes:\n  GET /orders: {query: {a: int}}  # kept\ntools:\n  list_orders:\n    operation: GET /orders\n"
    )
    FILE.write_text(before)
    assert add(CHROME, "--name", "add_note").exit_code == 0
    assert [line for line in FILE.read_text().splitlines() if line in before.splitlines()] == before.splitlines()
    assert "bearer:" not in FILE.read_text()
    assert {tool.name: tool.operations for tool in load(FILE).tools} == {
        "list_orders": ("GET /orders",),
        "add_note": ("POST /orders/{order_id}/notes",),
    }


def test_the_word_before_a_credential_keeps_its_casing(load, api, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_SSWS", "mine")
    add("curl a.test/users -H 'Authorization: SSWS SECRET'")
    load(FILE).call_sync("list_users")
    assert api.seen[0].headers["Authorization"] == "SSWS mine"


def test_a_json_file_stays_json():
    assert add(CHROME, "toolcut.json").exit_code == 0
    assert list(json.loads(Path("toolcut.json").read_text())["routes"]) == ["POST /api/orders/{order_id}/notes"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("wget https://shop.test/api/a", "no curl command"),
        ("curl -H 'A: SECRET", "never closed"),
        ("curl -u me:SECRET", "no URLs"),
        ("curl shop.test/api/a shop.test/api/b", "2 URLs"),
        ("curl shop.test/other", "does not begin with /api"),
        ("curl shop.test/api/orders/5", "already"),
    ],
)
def test_a_refused_command_changes_nothing(command, cause):
    FILE.write_text(before := "base_url: https://shop.test/api\nroutes:\n  GET /orders/{id}:\n")
    refused = add(command)
    assert (refused.exit_code, FILE.read_text()) == (2, before)
    assert cause in refused.output and "SECRET" not in refused.output


@pytest.mark.parametrize(
    ("options", "key", "fields"),
    [
        ("--data-urlencode 'link=/find?a=1&b=2'", "form", {"link": "string"}),
        ("--data-urlencode text@SECRET.txt -d to=ann", "form", {"text": "string", "to": "string"}),
        ("--data-urlencode to=ann@SECRET.test", "form", {"to": "string"}),
        ("--data-urlencode SECRET --data-urlencode =SECRET -d @SECRET -d a=b", "form", {"a": "string"}),
        ("-d 'a=x&b=y'", "form", {"a": "string", "b": "string"}),
        ("--form-string to=@ann -F photo=@me.png", "form", {"to": "string", "photo": "file"}),
        ("-G --data-urlencode 'q=a&b=c'", "query", {"q": "string"}),
        ("--url-query 'q=a&b=c' --url-query '+x=y&z=w'", "query", {"q": "string", "x": "string", "z": "string"}),
        ("""--json '{"a": "x",' --json '"b": "y"}'""", "body", {"a": "string", "b": "string"}),
    ],
)
def test_each_option_gives_the_fields_that_curl_sends(options, key, fields):
    assert add(f"curl a.test/notes {options}").exit_code == 0
    [keys] = yaml.safe_load(FILE.read_text())["routes"].values()
    assert keys[key] == fields and "SECRET" not in FILE.read_text()


@pytest.mark.parametrize("method", ["DELETE", pytest.param("MERGE", id="ODATA_PARTIAL_UPDATE")])
def test_a_method_override_and_a_dialect_are_kept(load, api, method):
    dialect = "application/json;odata=verbose"
    headers = {"X-HTTP-Method": method, "Accept": dialect, "Content-Type": dialect}
    options = " ".join(f"-H '{name}: {value}'" for name, value in headers.items())
    assert add(f"""curl a.test/notes/7 {options} -d '{{"text": "a"}}'""", "--name", "change_note").exit_code == 0
    assert load(FILE).call_sync("change_note", {"note_id": "7", "text": "b"}).status == "ok"
    [seen] = api.seen
    assert (seen.method, {name: seen.headers[name] for name in headers}) == ("POST", headers)


@pytest.mark.parametrize("keys", [{"method_override": "Host"}, {"accept": "json"}])
def test_a_wrong_override_or_accept_is_refused(load, keys):
    with pytest.raises(ToolcutError, match=next(iter(keys))):
        load(None, routes={"DELETE /notes": keys})
