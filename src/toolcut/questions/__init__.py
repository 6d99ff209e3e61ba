"""Putting a plan into words for a person. It works on StepViews alone, and no model is involved."""
