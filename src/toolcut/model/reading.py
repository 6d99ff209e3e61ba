"""How a tool's replies are read: the catalog plans it, and the runtime carries it out."""

from msgspec import Struct

from toolcut.model.operation import Schema, Target


class Reading(Struct, frozen=True):
    options: dict[str, Schema] = {}
    """Arguments that toolcut itself answers, such as `cursor`, with the schema shown for each."""
    hidden: frozenset[Target] = frozenset()
    """Inputs that the runtime fills, and that are therefore not arguments."""
