"""Writing a command's output file."""

from pathlib import Path

import click

from toolcut.common.errors import ToolcutError

STANDARD_OUTPUT = "-"


def write_file(path: str | Path, text: str) -> None:
    """As UTF-8 with Unix line ends on every system, since these files are committed and compared."""
    try:
        with click.open_file(str(path), "wb") as file:
            file.write(text.encode())
    except OSError as error:
        raise ToolcutError(f"{path}: cannot be written: {error.strerror}") from None
