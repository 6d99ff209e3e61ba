"""Which fields of a type an agent needs most, judged by their names."""

import re

from graphql import GraphQLField, get_named_type, is_enum_type

from toolcut.common.casing import snake_case
from toolcut.sources.graphql.kinds import IDS, is_list

IDENTITY, LABEL, STATE, CONTENT, OTHER, MINOR = range(6)

_LABELS = re.compile(
    r"(full_|display_|user_?)?name|name_with_\w+|title|login|handle|identifier|number|key|slug|code|sku|label|message"
)
_STATES = re.compile(r"state|status|type|kind|success|ok|value|errors?|user_errors")
_CONTENT = re.compile(
    r"description|body|content|text|summary|url|email|path|priority|quantity|currency|reason"
    r"|([a-z]+_)?(amount|price|cost|total)(_range)?"
    r"|(created|updated|closed|completed|due|start|end)_(at|date|time)|timestamp"
    r"|(is_)?(closed|merged|draft|done|private)|(?!api|secret|private|access)[a-z]+_(name|key)"
)
_RELATIONS = re.compile(r"author|owner|assignee|creator|user|customer|parent|team|project|repository|tags|labels|node")
_MINOR = re.compile(
    r"viewer_\w+|\w+_(html|path|url|data|hash|sort_order)|sort_order|(body|title|description)_\w+|(can|has)_\w+"
    r"|\w*(secret|token|password)"
)
_WORDS_OF_A_DETAIL = 4
_UNSTABLE = re.compile(r"\W*(internal|alpha|experimental|deprecated)\b\s*[]:)]", re.IGNORECASE)


def rank(name: str, field: GraphQLField) -> int:
    words = snake_case(name)
    if name in IDS:
        return IDENTITY
    if _UNSTABLE.match(field.description or ""):
        return MINOR
    if _LABELS.fullmatch(words):
        return LABEL
    if _STATES.fullmatch(words):
        return STATE
    if _CONTENT.fullmatch(words) or _RELATIONS.fullmatch(words):
        return CONTENT
    if _MINOR.fullmatch(words) or words.count("_") + 1 >= _WORDS_OF_A_DETAIL:
        return MINOR
    is_choice = is_enum_type(get_named_type(field.type)) and not is_list(field.type)
    return CONTENT if is_choice and words.count("_") < 2 else OTHER


def by_need(fields: dict[str, GraphQLField]) -> list[tuple[int, str]]:
    """Ranks and names, most needed first. Within a rank, single values and plainer names come first."""
    ranked = [(rank(name, field), name) for name, field in fields.items()]
    return sorted(ranked, key=lambda each: (each[0], is_list(fields[each[1]].type), snake_case(each[1]).count("_")))
