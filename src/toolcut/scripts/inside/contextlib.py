"""The part of `contextlib` that needs no generator."""

from _gaps import check_caught


class suppress:
    def __init__(self, *kinds):
        self._kinds = kinds

    def __enter__(self):
        return None

    def __exit__(self, kind, error, traceback):
        if not isinstance(error, self._kinds):
            return False
        check_caught(error, self._kinds)
        return True
