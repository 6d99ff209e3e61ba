"""Starting afresh in a forked process, which inherits its parent's objects and none of its threads."""

import os
from typing import Protocol
from weakref import WeakSet


class Renewable(Protocol):
    def renew(self) -> None:
        """Let go of the threads, locks and connections that are the parent's."""


_renewables: WeakSet[Renewable] = WeakSet()
_inherited: list[object] = []


def renew_after_fork(renewable: Renewable) -> None:
    _renewables.add(renewable)


def abandon(resource: object) -> None:
    """Keep a parent's resource from being finalized, which would end the connections that the parent still uses."""
    _inherited.append(resource)


def _renew_all() -> None:
    for renewable in list(_renewables):
        renewable.renew()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_all)
