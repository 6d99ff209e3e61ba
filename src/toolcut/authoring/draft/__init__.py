"""Drafting a toolcut.yaml for a goal."""

from toolcut.authoring.draft.connection import choose_prefixes
from toolcut.authoring.draft.drafter import Draft, draft

__all__ = ["Draft", "choose_prefixes", "draft"]
