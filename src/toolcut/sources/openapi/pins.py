"""Whether a read can do without a parameter that its description has lost."""

from collections.abc import Iterable

from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.common.errors import BrokenOperation
from toolcut.model.operation import Parameter
from toolcut.model.settings import Settings


def list_pins(settings: Settings) -> list[str]:
    """The inputs that the file's `arguments` make every tool send, if it has them."""
    return [
        chosen.source or name
        for name, chosen in settings.arguments.items()
        if chosen.context is not None or chosen.value is not UNSET or chosen.required
    ]


def check_pins(pins: list[str], parameters: Iterable[Parameter], loss: str) -> None:
    """Raise BrokenOperation unless each pin has its parameter. The lost one could be the filter for a tenant."""
    names = {name for each in parameters for name in (each.name, snake_case(each.name))}
    for pin in pins:
        if pin not in names:
            raise BrokenOperation(f"{loss}, and that parameter may be '{pin}', which `arguments` sets for every tool")
