"""The OAuth2 scopes that operations ask for."""

from collections.abc import Iterable
from typing import Any

from toolcut.model.operation import Api, Operation


def list_needed_scopes(api: Api, operations: Iterable[Operation], scheme: str) -> list[str] | None:
    """Enough scopes for all of `operations`. None when the description's own file does not say for one of them."""
    choices = []
    for operation in operations:
        if not any(scheme in names for names in operation.security or ()):
            continue
        requirements = _find_requirements(api.document, operation)
        if requirements is None:
            return None
        named = (each[scheme] for each in requirements if isinstance(each, dict) and scheme in each)
        choices.append([list(map(str, scopes)) if isinstance(scopes, list) else [] for scopes in named])
    needed: dict[str, None] = {}
    # Operations with no choice come first, since what they need may serve the others too.
    for alternatives in sorted(filter(None, choices), key=len):
        if not any(needed.keys() >= set(scopes) for scopes in alternatives):
            needed.update(dict.fromkeys(alternatives[0]))
    return list(needed)


def _find_requirements(document: Any, operation: Operation) -> list[Any] | None:
    method, _, path = operation.route.partition(" ")
    try:
        described = document["paths"][path][method.lower()]
        requirements = None if "$ref" in described else described.get("security", document.get("security"))
    except (KeyError, TypeError):
        return None
    return requirements if isinstance(requirements, list) else None
