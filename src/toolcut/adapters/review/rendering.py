"""The templates. Whatever goes into one stays text, and shows its invisible characters as escapes."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from toolcut.common import jsontext
from toolcut.common.printable import printable, shorten
from toolcut.model.plan import name_steps
from toolcut.model.staged import timestamp

STATIC = Path(__file__).with_name("static")


def render(template: str, **context: Any) -> str:
    return _environment.get_template(template).render(context)


def render_app(**context: str) -> str:
    """The MCP App's document. Its frame can fetch nothing, so the style and the scripts are within."""
    script = "\n".join((STATIC / name).read_text("utf-8") for name in ("view.js", "app.js"))
    style = (STATIC / "review.css").read_text("utf-8")
    return render("app.html", style=Markup(style), script=Markup(script), **context)


def _show_invisible(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _write_count(count: int, noun: str = "") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if noun else f"{count:,}"


def _write_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    finalize=_show_invisible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {
    "amount": _write_count,
    "json": jsontext.dumps,
    "name_steps": lambda numbers: shorten(name_steps(sorted(numbers)), 120),
    "numbers": lambda numbers: ",".join(map(str, sorted(numbers))),
    "time": _write_time,
    "timestamp": timestamp,
}
