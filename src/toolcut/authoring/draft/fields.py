"""The fields of a reply that a model most likely needs."""

import re

from toolcut.authoring.draft.outline import Outline
from toolcut.common.casing import snake_case
from toolcut.conventions.field_ranks import DRAFTED_BY_RANK, DRAFTED_LABELS, DRAFTED_PROSE
from toolcut.conventions.lists import find_items
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.replies import schema_at, skeleton
from toolcut.schema.resolve import properties_of, types_of, variants

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_FEW_ENOUGH, _MOST_FIELDS = 8, 10


def propose_fields(outline: Outline, wanted: set[str]) -> list[str]:
    """Dotted paths; none where the reply is small or undescribed. `wanted` are the ids that other tools take."""
    schema, definitions = outline.operation.output.schema or {}, outline.operation.definitions
    items = find_items(skeleton(schema, definitions), lists=outline.kind == "list") or ()
    properties = properties_of(schema_at(schema, items, definitions), definitions)
    if len(properties) <= _FEW_ENOUGH:
        return []
    ranks = {}
    for name in filter(_NAME.fullmatch, properties):
        word = snake_case(name)
        worth = (rank for rank, pattern in enumerate(DRAFTED_BY_RANK) if pattern.fullmatch(word))
        if (rank := 0 if word in wanted else next(worth, None)) is not None:
            ranks[name] = rank
    # Long text is for the single read, unless it is all that an item has to say.
    is_brief = outline.kind != "get" and not {"title", "name", "subject", "summary"}.isdisjoint(ranks)
    texts = [] if is_brief else [name for name in ranks if DRAFTED_PROSE.fullmatch(name)]
    short = [name for name in sorted(ranks, key=ranks.__getitem__) if not DRAFTED_PROSE.fullmatch(name)]
    paths = [_path(name, properties[name], definitions) for name in (*short[:_MOST_FIELDS], *texts)]
    return paths if 0 in ranks.values() and len(paths) > 2 else []


def _path(name: str, schema: Schema, definitions: Definitions) -> str:
    """A nested thing goes by its label: `user.login`. One that may also be a bare id is kept as it comes."""
    value = schema_at(schema, (), definitions)
    may_be_text = any("string" in types_of(form) for form in variants(value, definitions))
    inner = {} if may_be_text else properties_of(value, definitions)
    return next((f"{name}.{label}" for label in DRAFTED_LABELS if label in inner), name)
