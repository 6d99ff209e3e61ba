"""Which fields an agent needs most, for choosing among them before any reply is seen."""

from toolcut.conventions.fields import STATES
from toolcut.conventions.ids import IDS
from toolcut.conventions.notation import any_of

_PROSE = ("description", "body", "content", "text")
_PEOPLE = ("author", "owner", "user", "customer", "assignee")
_GROUPINGS = ("tags", "labels")
_FULL_NAME = "(full_|display_|user_?)?name"

# A GraphQL selection costs the server work, and a field that it leaves out is not in the stored reply either.
# So these are wider than a draft's.
SELECTED_LABELS = any_of(
    _FULL_NAME, r"name_with_\w+", "title|login|handle|identifier|number|key|slug|code|sku|label|message"
)
SELECTED_STATES = any_of(*STATES, "type|kind|success|ok|value|errors?|user_errors")
SELECTED_CONTENT = any_of(
    *_PROSE,
    *_PEOPLE,
    *_GROUPINGS,
    "summary|url|email|path|priority|quantity|currency|reason",
    "creator|parent|team|project|repository|node",
    "([a-z]+_)?(amount|price|cost|total)(_range)?",
    "(created|updated|closed|completed|due|start|end)_(at|date|time)|timestamp",
    "(is_)?(closed|merged|draft|done|private)",
    "(?!api|secret|private|access)[a-z]+_(name|key)",
)
SELECTED_LAST = any_of(
    r"viewer_\w+|(can|has)_\w+",
    r"\w+_(html|path|url|data|hash|sort_order)|sort_order",
    r"(body|title|description)_\w+",
    r"\w*(secret|token|password)",
)

DRAFTED_PROSE = any_of(*_PROSE, "message", "patch")
DRAFTED_BY_RANK = (
    any_of(*IDS, "uri|number|key|identifier|slug|sha|hash"),
    any_of(_FULL_NAME, "file_?name|title|subject|summary|login|path|email"),
    any_of(*STATES),
    any_of(r"(amount|total|price|balance)(_\w+)?", "currency"),
    any_of(*_PEOPLE, *_GROUPINGS, "assignees|priority|type", r"(start|end|due)(_\w+)?"),
    any_of("(created|updated)(_at|_on|_time|_date)?", "date"),
    DRAFTED_PROSE,
)
"""The `fields` that `toolcut init` proposes, the most needed first."""

DRAFTED_LABELS = ("login", "name", "displayName", "display_name", "username", "title", "email", "id")
"""The one key, as the wire has it, that a draft keeps of a nested entity."""
