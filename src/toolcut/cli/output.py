"""Printing. Text from a description, an API or a model is escaped, so that it cannot drive the terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import click
import msgspec

from toolcut.common import jsontext
from toolcut.common.printable import printable
from toolcut.model.problem import Problem

# JSON leaves these raw, but terminals act on them or reorder text around them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_MOST_PROBLEMS = 10


def say(text: str = "", *, err: bool = False) -> None:
    """Print one line."""
    click.echo(printable(text), err=err)


def print_json(value: Any) -> None:
    click.echo(format_json(value, indent=2).encode())


def format_json(value: Any, indent: int = -1) -> str:
    """Without an `indent`, on one line."""
    text = msgspec.json.format(jsontext.encode(value), indent=indent).decode()
    return _UNSAFE_IN_JSON.sub(lambda char: f"\\u{ord(char[0]):04x}", text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def print_problems(problems: Sequence[Problem], *, with_info: bool = False) -> None:
    problems = [problem for problem in problems if with_info or problem.severity != "info"]
    for problem in problems[:_MOST_PROBLEMS]:
        say(f"{problem.severity}: {problem}", err=True)
    if len(problems) > _MOST_PROBLEMS:
        say(f"… and {len(problems) - _MOST_PROBLEMS} more; `toolcut lint` lists them all", err=True)
