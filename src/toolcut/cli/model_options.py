"""The options that choose a language model, for the commands that can use one."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_OPTIONS = (
    click.option("--model", "model_name", metavar="NAME", help="The model to ask."),
    click.option(
        "--provider",
        "model_provider",
        type=click.Choice(["openai", "anthropic"]),
        help="The endpoint's protocol. Default: anthropic for a claude model, else openai.",
    ),
    click.option("--model-url", metavar="URL", help="The endpoint, such as http://127.0.0.1:8080/v1."),
    click.option("--model-key-env", metavar="VARIABLE", help="The environment variable that holds the model's key."),
    click.option("--temperature", "model_temperature", type=click.FloatRange(0), help="Default: the endpoint's."),
    click.option("--max-tokens", "model_max_tokens", type=click.IntRange(1), help="The longest answer."),
    click.option(
        "--model-timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="How long one answer may take. Default: 300.",
    ),
)
_FIELDS = ("name", "provider", "url", "key_env", "temperature", "max_tokens", "timeout")


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options, and passes them as `model`: an `authoring.llm.Model`, or None without --model."""

    @wraps(command)
    def with_model(**given: Any) -> Any:
        chosen = {field: value for field in _FIELDS if (value := given.pop(f"model_{field}")) is not None}
        if not chosen:
            return command(model=None, **given)
        if "name" not in chosen:
            raise click.UsageError("the options for a model need --model NAME")
        from toolcut.authoring.llm import Model

        chosen.setdefault("provider", "anthropic" if chosen["name"].startswith("claude") else "openai")
        return command(model=Model(**chosen), **given)

    for option in reversed(_OPTIONS):
        with_model = option(with_model)
    return with_model
