"""The store's one exception."""


class StoreError(Exception):
    """The store cannot be reached or written."""
