"""The names under which a thing is identified."""

from toolcut.conventions import vendors
from toolcut.conventions.notation import any_of

IDS = ("id", "uuid", "guid", "gid", "sid", "uid", "oid")
"""Opaque ids, the most usual first. Every other list here starts from these."""

NUMBERS = ("number", "index")
NATURAL_KEYS = (*NUMBERS, "key", "name", "slug", "code")
"""What identifies a thing and also means something to a person."""

OWN_IDS = (*IDS, "sha", "arn", "key", "slug")
"""The fields that make an object in a reply an entity of its own."""

SECOND_IDS = frozenset({"number", "iid", "identifier", "code", "sku", "ref"})
"""These identify an entity beside its id. Alone, they are as often plain data."""

IDENTITY_SIGNS = frozenset({*IDS, "sha", "name", "title", "login"})
"""A reply with one of these is one thing, even if it holds a list. A page may have a `key` too, so that is none."""

REFERENCES = frozenset({*IDS, "uri", "urn", "arn"})
"""The last word of an input that takes another entity's id, as in `owner_id` or `role_arn`."""

KINDS_OF_REFERENCE = REFERENCES | {"identifier", "name", "slug", "url", "path", "alias", "username", "hostname", "ip"}
"""What prose calls the ways to name a thing, as in "its name or URI"."""

BARE_PATH_IDS = frozenset({"id", "uuid", *NATURAL_KEYS}) - {"code"}
"""Path values that `qualify_ids` renames. A change here renames released arguments."""

GRAPHQL_IDS = frozenset({*IDS, "_id", "ID", "nodeId"})
"""As a GraphQL schema spells them."""


IDEMPOTENCY_HEADER = any_of(
    "[a-z]*idempoten(cy|ce|t)(key|token|id)", "repeatabilityrequestid", vendors.PAYPAL_IDEMPOTENCY_HEADER
)
"""The headers that identify a request, in lower case and without hyphens."""


REPEATABILITY_ID, REPEATABILITY_TIME = "repeatability-request-id", "Repeatability-First-Sent"
"""The pair of headers by which OASIS identifies a request."""


SAME_VERSION = {"branch": "ref"}
"""An input by which a write picks a version of a thing, with the input by which a read picks the same."""
