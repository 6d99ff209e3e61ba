"""Measuring how well a model uses a toolset."""

from toolcut.authoring.evals.tasks import Tasks, coverage, load_tasks

__all__ = ["Tasks", "coverage", "load_tasks"]
