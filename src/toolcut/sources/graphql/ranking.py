"""Which fields of a type an agent needs most, judged by their names."""

import re

from graphql import GraphQLField, get_named_type, is_enum_type

from toolcut.common.casing import snake_case
from toolcut.conventions.field_ranks import SELECTED_CONTENT, SELECTED_LABELS, SELECTED_LAST, SELECTED_STATES
from toolcut.conventions.ids import GRAPHQL_IDS
from toolcut.sources.graphql.kinds import is_list

IDENTITY, LABEL, STATE, CONTENT, OTHER, MINOR = range(6)

_WORDS_OF_A_DETAIL = 4
_UNSTABLE = re.compile(r"\W*(internal|alpha|experimental|deprecated)\b\s*[]:)]", re.IGNORECASE)


def rank(name: str, field: GraphQLField) -> int:
    words = snake_case(name)
    if name in GRAPHQL_IDS:
        return IDENTITY
    if _UNSTABLE.match(field.description or ""):
        return MINOR
    if SELECTED_LABELS.fullmatch(words):
        return LABEL
    if SELECTED_STATES.fullmatch(words):
        return STATE
    if SELECTED_CONTENT.fullmatch(words):
        return CONTENT
    if SELECTED_LAST.fullmatch(words) or words.count("_") + 1 >= _WORDS_OF_A_DETAIL:
        return MINOR
    is_choice = is_enum_type(get_named_type(field.type)) and not is_list(field.type)
    return CONTENT if is_choice and words.count("_") < 2 else OTHER


def by_need(fields: dict[str, GraphQLField]) -> list[tuple[int, str]]:
    """Ranks and names, most needed first. Within a rank, single values and plainer names come first."""
    ranked = [(rank(name, field), name) for name, field in fields.items()]
    return sorted(ranked, key=lambda each: (each[0], is_list(fields[each[1]].type), snake_case(each[1]).count("_")))
