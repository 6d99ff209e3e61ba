"""The manual's loops, through each provider's real SDK, against a loopback server that speaks its wire format."""

import base64
import json

import pytest

import toolcut
from tests.hosts.rules import filled
from tests.hosts.story import TURNS, check_story, run_example
from tests.hosts.wires import REPLIES, RESULTS, numbered
from tests.support.api import reply
from toolcut.adapters.providers import run_tool_calls_sync
from toolcut.authoring.example import SETTINGS

pytestmark = pytest.mark.real

each_sdk = pytest.mark.parametrize(
    ("format", "sdk", "heading"),
    [
        ("openai", "openai", "OpenAI Chat Completions"),
        ("openai-responses", "openai", "OpenAI Responses"),
        ("anthropic", "anthropic", "Anthropic"),
        ("gemini", "google.genai", "Gemini"),
        ("bedrock", "boto3", "Bedrock"),
    ],
)


@pytest.fixture
def provider(other_api, monkeypatch, tmp_path):
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AWS_ENDPOINT_URL"):
        monkeypatch.setenv(name, other_api.url)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "unused")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.chdir(tmp_path)
    return other_api


@each_sdk
def test_a_read_an_error_a_rejected_write_and_an_approved_patch(format, sdk, heading, provider, shop, tmp_path):
    pytest.importorskip(sdk)
    turns = numbered(TURNS)
    if format.startswith("openai"):
        with toolcut.load(SETTINGS, base_url=shop.url) as tools:
            schemas = {each["name"]: each["parameters"] for each in tools.definitions("openai-responses", strict=True)}
        turns = [[(id, name, filled(schemas[name], given)) for id, name, given in turn] for turn in turns]
    provider.answer(*map(REPLIES[format], [*turns, []]))

    person = run_example(heading, tmp_path, shop, "scripted")

    assert len(provider.seen) == 4
    assert b"update_order" in provider.seen[0].body and b"gift_wrap" in provider.seen[0].body
    ids, texts, flags = zip(*RESULTS[format](provider.seen[-1].json), strict=True)
    assert ids == ("call_0_0", "call_0_1", "call_1_0", "call_2_0")
    assert format.startswith("openai") or flags == (False, True, True, False)
    check_story(shop, person, texts)


@each_sdk
def test_an_image_goes_back_where_the_provider_takes_one(format, sdk, heading, provider, api, tmp_path):
    pytest.importorskip(sdk)
    image = b"\x89PNG\r\n\x1a\n" + bytes(range(90))
    api.answer(reply(body=image, content_type="image/png"))
    provider.answer(*map(REPLIES[format], [numbered(TURNS)[0][:1], []]))

    run_example(heading, tmp_path, api, "scripted")

    sent = json.dumps(provider.seen[-1].json)
    encodings = (base64.b64encode(image).decode(), base64.urlsafe_b64encode(image).decode())
    assert any(each in sent for each in encodings) == (format != "openai")


def test_anthropics_loop_goes_on_after_a_paused_turn(provider, shop, tmp_path):
    pytest.importorskip("anthropic")
    paused = {**REPLIES["anthropic"]([]), "stop_reason": "pause_turn"}
    provider.answer(paused, REPLIES["anthropic"]([]))

    run_example("Anthropic", tmp_path, shop, "scripted")

    first, second = (seen.json for seen in provider.seen)
    assert [each["role"] for each in second["messages"]] == ["user", "assistant"]
    assert first["tools"][-1]["cache_control"] == {"type": "ephemeral"}


def test_bedrock_takes_the_cache_breakpoint(provider, shop, tmp_path):
    pytest.importorskip("boto3")
    provider.answer(REPLIES["bedrock"]([]))

    run_example("Bedrock", tmp_path, shop, "scripted")

    assert provider.seen[0].json["toolConfig"]["tools"][-1] == {"cachePoint": {"type": "default"}}


def test_geminis_interactions_are_answered_in_their_own_format(provider, load, shop):
    genai = pytest.importorskip("google.genai")
    call = {"type": "function_call", "id": "c1", "name": "get_order", "arguments": {"order_id": 7}}
    provider.answer({"id": "i1", "status": "requires_action", "steps": [call]}, {"id": "i2", "status": "completed"})

    with genai.Client() as client:
        first = client.interactions.create(model="scripted", input="Go.")
        results = run_tool_calls_sync(load(SETTINGS, base_url=shop.url), first)
        last = client.interactions.create(model="scripted", input=results, previous_interaction_id=first.id)

    [sent] = provider.seen[1].json["input"]
    assert (sent["type"], sent["call_id"]) == ("function_result", "c1")
    assert json.loads(sent["result"][0]["text"])["data"]["id"] == 7
    assert run_tool_calls_sync(load(SETTINGS), last) == []
