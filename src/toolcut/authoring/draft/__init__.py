"""Drafting a toolcut.yaml for a goal."""

from toolcut.authoring.draft.drafter import Draft, draft

__all__ = ["Draft", "draft"]
