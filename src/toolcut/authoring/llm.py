"""The one client for language models: OpenAI-compatible and Anthropic endpoints, with or without tools."""

import asyncio
import os
from collections.abc import Sequence
from typing import Any, Literal, Self

from msgspec import Struct

from toolcut.common import jsontext
from toolcut.common.background_loop import BackgroundLoop
from toolcut.common.errors import ToolcutError
from toolcut.model.message import Reply, Request
from toolcut.model.result import CallError
from toolcut.model.settings.auth import TlsSettings
from toolcut.wire.auth.redaction import Redactor
from toolcut.wire.styles import checked_header
from toolcut.wire.transport import HttpTransport
from toolcut.wire.urls import for_display, is_url

Provider = Literal["openai", "anthropic"]
Message = dict[str, Any]
"""One message of a conversation, in the provider's own shape."""

KEY_VARIABLE = "TOOLCUT_MODEL_KEY"
_OWN_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_ATTEMPTS, _LONGEST_WAIT, _LARGEST_REPLY = 4, 60.0, 20_000_000
_ANTHROPIC_MAX_TOKENS = 4096


class ModelError(ToolcutError):
    """The model's endpoint could not be reached, refused, or answered in an unknown shape."""


class Model(Struct, frozen=True):
    """Which model to ask, and where. `timeout` is the seconds that one answer may take."""

    name: str
    provider: Provider = "openai"
    url: str | None = None
    key_env: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    timeout: float = 300


class Answer(Struct, frozen=True):
    text: str
    message: Message
    """To append to the conversation. It holds any tool calls."""
    input_tokens: int = 0
    output_tokens: int = 0


def complete(model: Model, prompt: str, system: str = "") -> str:
    """One plain answer, from synchronous code. Raises ModelError."""

    async def ask() -> str:
        async with Llm(model) as llm:
            return (await llm.answer([{"role": "user", "content": prompt}], system=system)).text

    bridge = BackgroundLoop()
    try:
        return bridge.run(ask())
    finally:
        bridge.stop()


class Llm:
    """Connections to one model. Use it with `async with`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._is_anthropic = model.provider == "anthropic"
        self._url = _endpoint(model)
        self._key_variable, key = _key(model)
        self._redactor = Redactor([key])
        self._headers = {"Content-Type": "application/json"}
        if self._is_anthropic:
            self._headers["anthropic-version"] = "2023-06-01"
        if key:
            self._headers |= {"x-api-key": key} if self._is_anthropic else {"Authorization": f"Bearer {key}"}
        self._transport = HttpTransport(TlsSettings(), _LARGEST_REPLY)

    async def answer(
        self, messages: Sequence[Message], *, system: str = "", tools: Sequence[dict[str, Any]] = ()
    ) -> Answer:
        """The model's next message. `tools` is `toolset.definitions(model.provider)`. Raises ModelError."""
        body: dict[str, Any] = {"messages": messages, "tools": tools or None, "max_tokens": self.model.max_tokens}
        if self._is_anthropic:
            body |= {"system": system or None, "max_tokens": self.model.max_tokens or _ANTHROPIC_MAX_TOKENS}
        elif system:
            body["messages"] = [{"role": "system", "content": system}, *messages]
        body |= {"model": self.model.name, "temperature": self.model.temperature}
        reply = await self._post(jsontext.encode({key: value for key, value in body.items() if value is not None}))
        try:
            return (_anthropic_answer if self._is_anthropic else _openai_answer)(jsontext.decode(reply.body))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._failure(f"the reply is not in {self.model.provider}'s shape: {_excerpt(reply)}") from None

    async def _post(self, body: bytes) -> Reply:
        request = Request("POST", self._url, self._headers, body)
        for attempt in range(_ATTEMPTS):
            wait = 0.25 * 4.0**attempt
            try:
                async with asyncio.timeout(self.model.timeout) as limit:
                    reply = self._redactor.reply(await self._transport.send(None, request, limit.when() or 0))
            except TimeoutError:
                raise self._failure(f"no answer within {self.model.timeout:g} seconds") from None
            except CallError as error:
                cause, is_transient = error.message, error.retryable and error.maybe_processed
            else:
                if reply.status == 200:
                    return reply
                hint = f" Check {self._key_variable}." if reply.status in (401, 403) else ""
                cause = f"HTTP {reply.status}: {_excerpt(reply)}{hint}"
                is_transient = reply.status in (408, 429) or reply.status >= 500
                if (asked := reply.headers.get("retry-after", "")).isdecimal():
                    wait = min(float(asked), _LONGEST_WAIT)
            if not is_transient or attempt == _ATTEMPTS - 1:
                break
            await asyncio.sleep(wait)
        raise self._failure(cause)

    def _failure(self, cause: str) -> ModelError:
        return ModelError(f"model {self.model.name} at {for_display(self._url)}: {cause}")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()


def _endpoint(model: Model) -> str:
    if model.provider not in _OWN_URLS:
        raise ModelError(f"unknown provider '{model.provider}'; use {' or '.join(_OWN_URLS)}")
    base = model.url or os.environ.get(f"{model.provider.upper()}_BASE_URL") or _OWN_URLS[model.provider]
    if not is_url(base):
        raise ModelError("the model's URL must start with http:// or https://")
    base, mark, query = base.partition("?")
    if model.provider == "anthropic":
        return f"{base.rstrip('/').removesuffix('/messages').removesuffix('/v1')}/v1/messages{mark}{query}"
    return f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"


def _key(model: Model) -> tuple[str, str]:
    """The variable that holds the key, and the key, which an endpoint of one's own may do without."""
    # The provider's own key is never sent to a URL that was typed in, unless `key_env` names it.
    usual = KEY_VARIABLE if model.url or KEY_VARIABLE in os.environ else f"{model.provider.upper()}_API_KEY"
    variable = model.key_env or usual
    key = os.environ.get(variable, "").strip()
    if not key and model.key_env:
        raise ModelError("the variable that is named as holding the model's key is not set")  # It may be a pasted key.
    if not key and _endpoint(model).startswith(_OWN_URLS[model.provider]):
        raise ModelError(f"model {model.name}: set {variable}, or give the URL of your own endpoint")
    try:
        return variable, checked_header(key)
    except ValueError as error:
        raise ModelError(f"{variable} {error}") from None


def _openai_answer(reply: Any) -> Answer:
    message, usage = reply["choices"][0]["message"], reply.get("usage") or {}
    # Some compatible servers give a call no id, though its result must name one.
    calls = [{**call, "id": call.get("id") or f"call_{n}"} for n, call in enumerate(message.get("tool_calls") or ())]
    text = message.get("content") or ""
    text = text if isinstance(text, str) else "".join(part.get("text", "") for part in text)
    kept = {"role": "assistant", "content": text, **({"tool_calls": calls} if calls else {})}
    return Answer(text, kept, int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0))


def _anthropic_answer(reply: Any) -> Answer:
    blocks, usage = reply["content"], reply.get("usage") or {}
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    read = sum(int(usage.get(f"{kind}input_tokens") or 0) for kind in ("", "cache_read_", "cache_creation_"))
    # An empty message is refused when it is sent back.
    kept = {"role": "assistant", "content": blocks or "(no answer)"}
    return Answer(text, kept, read, int(usage.get("output_tokens") or 0))


def _excerpt(reply: Reply) -> str:
    return " ".join(reply.body[:2000].decode(errors="replace").split())[:300]
