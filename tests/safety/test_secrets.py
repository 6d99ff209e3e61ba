"""Credentials and secret arguments stay out of results, logs, spans and the store."""

import base64
import json
import logging
import os
import subprocess
import sys
from urllib.parse import quote

import pytest

from tests.safety.notes import HARMLESS, PATHS, SPEC, key_of, outcome, stored_bytes
from tests.support.api import reply
from tests.support.specs import openapi, operation, parameter

CORE = "4f9a7c21e8d3b6"
KEY = f"sk/{CORE}+&<="
ECHOES = {
    "json": lambda key: reply(401, {"message": f"Bad key {key}", "sent": {key: [key]}}),
    "escaped json": lambda key: reply(401, body=json.dumps({"message": key}).replace("/", "\\u002f")),
    "percent": lambda key: reply(400, body=f"bad url ?k={quote(key, safe='')}", content_type="text/plain"),
    "lower percent": lambda key: reply(400, body=quote(key, safe="").lower(), content_type="text/plain"),
    "entities": lambda key: reply(400, body="<p>" + "".join(f"&#{ord(c)};" for c in key), content_type="text/html"),
    "utf-16": lambda key: reply(400, body=key.encode("utf-16"), content_type="text/plain; charset=utf-16"),
    "success": lambda key: reply(200, {"echo": key}),
}


@pytest.mark.parametrize("echo", ECHOES)
def test_an_echoed_key_reaches_no_result_log_or_store(api, load, monkeypatch, caplog, home, echo):
    caplog.set_level(logging.DEBUG, "toolcut")
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", KEY)
    api.answer(ECHOES[echo](KEY))
    tools = load(SPEC, approve=lambda _: True)
    texts = [tools.call_sync("get_note", {"id": "7"}).text, tools.call_sync("create_note", {"text": "a"}).text]
    assert [seen.headers["X-Key"] for seen in api.seen] == [KEY, KEY]
    assert all("[toolcut:masked]" in text and CORE not in text for text in texts)
    assert CORE not in caplog.text and CORE.encode() not in stored_bytes(home)


@pytest.mark.parametrize(
    ("settings", "variable"),
    [
        ({"auth": {"key": {"type": "basic"}}}, f"ada:{CORE}"),
        ({"auth": {"key": {"type": "basic"}}}, f"{CORE}:X"),
        ({"auth": {"key": {"type": "bearer"}}}, f"Bearer {CORE}"),
        ({"headers": {"Authorization": "Basic " + base64.b64encode(f"ada:{CORE}".encode()).decode()}}, ""),
        ({"headers": {"Cookie": f"theme=dark; session={CORE}"}}, ""),
        ({"headers": {"Circle-Token": CORE}}, ""),
    ],
)
def test_the_secret_part_of_a_credential_is_masked_alone(api, load, monkeypatch, settings, variable):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", variable)
    api.answer(reply(401, {"message": f"ada gave {CORE}, dark"}))
    assert (
        load(SPEC, **settings).call_sync("get_note", {"id": "7"}).error["message"] == "ada gave [toolcut:masked], dark"
    )


def test_a_header_that_names_a_thing_is_not_masked(api, load):
    api.answer({"project": "SHOP"})
    assert load(SPEC, headers={"X-Project-Key": "SHOP"}).call_sync("get_note", {"id": "7"}).data == {"project": "SHOP"}


def test_secret_arguments_are_sent_but_never_shown_or_stored(api, load, home, caplog):
    caplog.set_level(logging.DEBUG, "toolcut")
    api.answer(reply(422, {"message": f"The password one-{CORE} is weak"}))
    tools = load(SPEC)
    profile = {"smtp": [{"password": f"two-{CORE}"}], "card": {"number": f"three-{CORE}", "cvc": "123"}}
    arguments = {"new_password": f"one-{CORE}", "name": "ada", "profile": profile}

    staged = tools.call_sync("create_user", arguments)
    while_waiting = stored_bytes(home)
    refused = tools.call_sync("confirm_call", key_of(staged), approve=lambda _: True)

    assert api.seen[0].json == arguments
    assert (outcome(refused), staged.staged.key_detail) == ("INVALID_ARGUMENT", "ada")
    assert CORE not in f"{staged.text} {staged.staged} {refused.text} {caplog.text}"
    assert CORE.encode() not in while_waiting + stored_bytes(home)


def test_a_key_among_the_arguments_is_not_shown_or_stored(load, monkeypatch, home):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", CORE)
    staged = load(SPEC).call_sync("delete_note", {"id": CORE})
    assert CORE not in f"{staged.text} {staged.staged!r}" and CORE.encode() not in stored_bytes(home)


def test_an_exception_that_quotes_the_key_is_logged_without_it(load, monkeypatch, caplog):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", CORE)

    def fail() -> None:
        raise RuntimeError(f"could not use {os.environ['TOOLCUT_AUTH_KEY']}")

    tools = load(SPEC, approve=lambda _: fail())
    tools.add(fail, level=1)
    texts = [tools.call_sync("fail").text, tools.call_sync("create_note", {"text": "a"}).text]
    assert caplog.text.count("could not use [toolcut:masked]") == 2
    assert CORE not in f"{caplog.text} {texts}"


def test_a_credential_declared_as_a_parameter_is_no_argument(api, load, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_API_KEY", CORE)
    inputs = parameter("issueIdOrKey", "path"), parameter("api_key"), parameter("pageToken")
    tools = load(openapi({"/issues/{issueIdOrKey}": {"put": operation("editIssue", *inputs)}}), approve=lambda _: True)
    assert list(tools.tools[0].input_schema["properties"]) == ["issue_id_or_key", "page_token"]
    tools.call_sync("edit_issue", {"issue_id_or_key": "A-1"})
    assert api.seen[0].query == [("api_key", CORE)]


async def test_each_caller_gets_their_own_credential_and_never_the_environments(api, load, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", "the-service-key")

    async def credentials(context):
        return {"key": {"ada": "adas-own-key", "eve": None}[context["user"]]}

    tools = load(SPEC, credentials=credentials)
    results = [await tools.call("get_note", {"id": "7"}, context={"user": user}) for user in ("ada", "eve", "nobody")]
    assert [seen.headers.get("X-Key") for seen in api.seen] == ["adas-own-key", None]
    assert outcome(results[2]) == "AUTH_FAILED"


def test_a_missing_credential_is_named(api, load):
    api.answer(reply(401))
    assert "set TOOLCUT_AUTH_KEY." in load(SPEC).call_sync("get_note", {"id": "7"}).error["remediation"]


def test_a_context_binding_without_a_value_refuses_the_call(api, load):
    tools = load(openapi(PATHS), arguments={"id": {"context": "note"}}, **HARMLESS)
    assert (tools.call_sync("get_note").status, api.seen) == ("error", [])


TRACED = """
import json, sys, toolcut
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

provider, spans = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
with toolcut.load(json.loads(sys.argv[1]), base_url=sys.argv[2]) as tools:
    with trace.get_tracer("host").start_as_current_span("turn"):
        tools.call_sync("get_note", {"id": "private-id"})
        tools.call_sync("delete_note", {"id": "private-id"})
print(json.dumps([json.loads(span.to_json()) for span in spans.get_finished_spans()]))
"""


def test_each_call_is_a_span_without_arguments_or_data(api):
    api.answer(reply(401, {"message": f"Bad key {CORE}"}))
    # A process of its own, because a tracer provider can be set only once.
    environment = {**os.environ, "OTEL_SDK_DISABLED": "false", "TOOLCUT_AUTH_KEY": CORE}
    output = subprocess.check_output(
        [sys.executable, "-c", TRACED, json.dumps(SPEC), api.url], env=environment, text=True
    )
    read, delete, turn = json.loads(output)
    assert (read["name"], read["attributes"]["error.type"]) == ("execute_tool get_note", "AUTH_FAILED")
    assert (delete["attributes"]["toolcut.level"], delete["attributes"]["toolcut.status"]) == (
        5,
        "pending_confirmation",
    )
    assert read["parent_id"] == delete["parent_id"] == turn["context"]["span_id"]
    assert CORE not in output and "private-id" not in output
