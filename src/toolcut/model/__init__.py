"""Frozen data and pure helpers, with no I/O."""
