"""Outside text made safe for a terminal or a prompt."""


def printable(text: str) -> str:
    """One line, with control, invisible and direction-changing characters spelled as escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def shorten(text: str, length: int) -> str:
    """`text`, cut to `length` characters and an ellipsis if it is longer."""
    return text if len(text) <= length else f"{text[:length]}…"
