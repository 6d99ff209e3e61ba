"""Measuring how well a model uses a toolset."""

from toolcut.authoring.evals.drafts import draft_tasks
from toolcut.authoring.evals.junit import junit_xml
from toolcut.authoring.evals.runner import evaluate
from toolcut.authoring.evals.scores import Evaluation
from toolcut.authoring.evals.tasks import Tasks, coverage, load_tasks
from toolcut.authoring.llm import Model

__all__ = ["Evaluation", "Model", "Tasks", "coverage", "draft_tasks", "evaluate", "junit_xml", "load_tasks"]
