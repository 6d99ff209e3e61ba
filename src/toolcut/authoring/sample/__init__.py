"""Seeded, plausible values that a schema accepts."""

from toolcut.authoring.sample.sampler import Sampler, sample

__all__ = ["Sampler", "sample"]
