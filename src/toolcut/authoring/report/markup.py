"""Building HTML in which text cannot become markup: only what `tag` returns is left unescaped."""

import html
from collections.abc import Iterable

from toolcut.common.printable import printable


class Html(str):
    """Markup that is safe as it is."""


Child = str | int | None | Iterable["Child"]


def tag(name: str, /, *children: Child, **attributes: str | int | float) -> Html:
    """An attribute's underscores become hyphens, and one at its end is dropped: `class_`, `data_level`."""
    spelled = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(str(value))}"' for key, value in attributes.items()
    )
    is_void = name in ("meta", "input", "link")
    return Html(f"<{name}{spelled}>" if is_void else f"<{name}{spelled}>{_joined(children)}</{name}>")


def _joined(child: Child) -> str:
    if child is None:
        return ""
    if isinstance(child, Html):
        return child
    if isinstance(child, str):
        return _escaped(child)
    return f"{child:,}" if isinstance(child, int) else "".join(map(_joined, child))


def _escaped(text: str) -> str:
    """Invisible and direction-changing characters are spelled out, since a reviewer must see what a model reads."""
    return html.escape(text if text.isprintable() else "\n".join(map(printable, text.split("\n"))))
