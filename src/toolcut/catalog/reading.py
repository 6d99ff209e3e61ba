"""Planning how a tool's replies are read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolcut.model.errors import KeyPath
from toolcut.model.operation import Operation
from toolcut.model.reading import Reading
from toolcut.model.settings import ToolSettings
from toolcut.model.tool import Bindings

if TYPE_CHECKING:
    from toolcut.catalog import Catalog


def narrowed(operation: Operation, chosen: ToolSettings) -> Operation:
    """The operation asking for only the chosen fields, where its protocol can."""
    return operation


def plan_reading(operation: Operation, level: int, chosen: ToolSettings, catalog: Catalog, path: KeyPath) -> Reading:
    return Reading()


def complete_reading(bindings: Bindings, chosen: ToolSettings, catalog: Catalog, path: KeyPath) -> Bindings:
    """The last word on a tool's bindings, once its arguments have their final names. Composite tools pass here too."""
    return bindings
