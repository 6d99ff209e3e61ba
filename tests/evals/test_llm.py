import pytest

from tests.support.api import reply
from toolcut.authoring.llm import Model, ModelError, complete

OPENAI = {"choices": [{"message": {"content": "Hello."}}]}
ANTHROPIC = {"content": [{"type": "text", "text": "Hello."}]}


def test_openai_endpoint(api, monkeypatch):
    monkeypatch.setenv("TOOLCUT_MODEL_KEY", "model-key-1234")
    api.answer(OPENAI)
    assert complete(Model("m", url=f"{api.url}/v1"), "Hi", system="Be brief.") == "Hello."
    seen = api.seen[0]
    assert (seen.path, seen.headers["Authorization"]) == ("/v1/chat/completions", "Bearer model-key-1234")
    assert [message["role"] for message in seen.json["messages"]] == ["system", "user"]


def test_anthropic_endpoint_from_the_environment(api, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "model-key-1234")
    api.answer(ANTHROPIC)
    assert complete(Model("m", "anthropic"), "Hi", system="Be brief.") == "Hello."
    seen = api.seen[0]
    assert (seen.path, seen.headers["x-api-key"], seen.json["system"]) == (
        "/v1/messages",
        "model-key-1234",
        "Be brief.",
    )


def test_the_providers_key_is_not_sent_to_a_typed_url(api, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "model-key-1234")
    api.answer(OPENAI)
    complete(Model("m", url=api.url), "Hi")
    assert "Authorization" not in api.seen[0].headers


def test_an_echoed_key_is_masked(api, monkeypatch):
    monkeypatch.setenv("MINE", "model-key-1234")
    api.answer(reply(401, {"error": "bad key model-key-1234"}))
    with pytest.raises(ModelError, match=r"HTTP 401.*Check MINE") as caught:
        complete(Model("m", url=api.url, key_env="MINE"), "Hi")
    assert "model-key-1234" not in str(caught.value)


def test_a_rate_limit_is_waited_out(api):
    api.answer(reply(429, {}, headers={"Retry-After": "0"}), OPENAI)
    assert complete(Model("m", url=api.url), "Hi") == "Hello."


def test_a_reply_of_another_shape_is_named(api):
    api.answer(ANTHROPIC)
    with pytest.raises(ModelError, match="not in openai's shape"):
        complete(Model("m", url=api.url), "Hi")
