"""The marks that stand in a result for text that was hidden or cut."""

MASK = "[toolcut:masked]"


def holds_mark(text: str) -> bool:
    """Whether writing `text` back would overwrite real data with one of our marks."""
    return "[toolcut:" in text
