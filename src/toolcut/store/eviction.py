"""Choosing what a full table gives up: the oldest rows of whoever holds the most."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, func, select

Rows = list[tuple[str, int]]
"""The key and the size of each row."""


def choose_evicted(connection: Connection, rows: Any, room: int, incoming: Mapping[str, int]) -> Rows:
    """The rows that must go to leave at most `room` bytes. Those of one owner and time go together.

    `rows` selects a `key`, an `owner`, a time `at` and a `size`. `incoming` are bytes that owners are about to add.
    """
    table = rows.subquery()
    excess = (connection.scalar(select(func.sum(table.c.size))) or 0) - room
    if excess <= 0:
        return []
    held: ColumnElement[Any] = func.sum(table.c.size).over(partition_by=table.c.owner, order_by=table.c.at.desc())
    for owner, size in incoming.items():
        held += case((table.c.owner == owner, size), else_=0)
    chosen: Rows = []
    last = None
    with connection.execute(select(table).order_by(held.desc(), table.c.at, table.c.owner)) as most_held_first:
        for row in most_held_first:
            if excess <= 0 and (row.owner, row.at) != last:
                break
            chosen.append((row.key, row.size))
            excess, last = excess - row.size, (row.owner, row.at)
    return chosen
