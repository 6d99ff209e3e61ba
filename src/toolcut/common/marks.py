"""The marks that stand in a result for text that was hidden or cut."""

MARK_START = "[toolcut:"
MASK = "[toolcut:masked]"
CUT_KEY = "…"
"""The key under which an object holds its cut mark."""


def cut_mark(left_out: int, unit: str) -> str:
    return f"[toolcut:cut {left_out} more {unit}]"


def cut_text(text: str, length: int) -> str:
    return text[:length] + cut_mark(len(text) - length, "chars")


def holds_mark(text: str) -> bool:
    """Whether writing `text` back would overwrite real data with one of our marks."""
    return MARK_START in text
