"""Reading a sloppy document: a value of the wrong type counts as absent, and what is weakened is reported."""

from collections.abc import Callable
from typing import Any

from toolcut.model.problem import Problem


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def reporter(problems: list[Problem], place: str) -> Callable[[str], None]:
    """A function that adds to `problems` what had to be weakened, once for each message."""

    def report(message: str) -> None:
        if (problem := Problem("weakened", place, message)) not in problems:
            problems.append(problem)

    return report
