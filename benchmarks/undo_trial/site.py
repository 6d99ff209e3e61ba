"""What the trial needs of a server: direct requests, a snapshot, and a way back to its seed."""

import sqlite3
from contextlib import closing
from typing import NamedTuple
from urllib.error import HTTPError

from tests.support.outside import ask

ORDINARY_KINDS = ("update", "creation", "link", "verb pair")
KINDS = (*ORDINARY_KINDS, "deletion", "action")


class Case(NamedTuple):
    kind: str
    """One of `KINDS`, by what the user means, whatever the method."""
    request: str
    """What the user asked for."""
    route: str
    arguments: dict


class Site:
    """A running server that keeps its state in one SQLite file."""

    rights = ()
    """The parts of its snapshot that say who may do what."""

    def __init__(self, base_url, description_path, headers, database):
        self.base_url, self.headers = base_url, headers
        self._description_path, self._database = description_path, database
        self._seed = database.with_name("seed.db")

    def ask(self, path, body=None, method=None):
        try:
            return ask(self.base_url + path, body, method, self.headers)
        except HTTPError as error:
            with error:
                raise RuntimeError(f"{path}: HTTP {error.code}: {error.read()[:500]}") from None

    def fetch_description(self):
        return self.ask(self._description_path)

    def save_seed(self):
        _copy_database(self._database, self._seed)

    def restore_seed(self):
        _copy_database(self._seed, self._database)


def index_by(key, records):
    """Keyed records, so that a difference names its record whatever was added before it."""
    return {str(record[key]): record for record in records}


def _copy_database(source, target):
    with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)
