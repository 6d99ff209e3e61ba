"""What each protocol's source hands to its codec, as `Operation.detail`."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from toolcut.model.result import Code

Compose = Callable[[dict[str, Any]], tuple[str, dict[str, Any]]]
"""From a GraphQL operation's inputs to its document and variables. Raises BadValue."""

ALIAS_MARK = "__as"
"""Two members of a union may not select one key with different types, so the second is `name__as2: name`."""
LIST_MARK = f"{ALIAS_MARK}List"
"""`labels__asList1: labels` is a connection that stands for the plain list of its items."""
_ALIAS = re.compile(rf"({LIST_MARK}|{ALIAS_MARK})\d+$")


def without_alias(key: str) -> str:
    return _ALIAS.sub("", key)


class GraphqlDetail(Struct, frozen=True):
    compose: Compose
    path: tuple[str, ...] = ()
    """The keys from the reply's `data` to the operation's own value."""
    error_types: frozenset[str] = frozenset()
    """The values of `__typename` that report a failure."""
    only_type: str | None = None
    """The one other value of `__typename`, if there is just one. It says nothing, so it is taken out."""
    error_fields: tuple[str, ...] = ()
    """The fields of a mutation's payload that list its failures, such as `userErrors`."""
    null_is_missing: bool = False
    """Whether null means that nothing matched the arguments."""
    roots: Mapping[str, "GraphqlDetail"] = {}
    """For a document with several root fields: how each one's value reports a failure, by its key."""


class JsonRpcDetail(Struct, frozen=True):
    """The method's name is the operation's `route`."""

    params: tuple[str, ...]
    """Every parameter in order, credentials included."""
    by_name: bool = False
    defaults: Mapping[str, Any] = {}
    """What stands in the position of a parameter that is left out before one that is given. Otherwise null does."""
    errors: Mapping[int, Code] = {}
    is_notification: bool = False


class GrpcDetail(Struct, frozen=True):
    method: Any
    """The protobuf MethodDescriptor. Request and reply bodies are its messages in the proto3 JSON mapping."""
