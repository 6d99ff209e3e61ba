"""Reading a script's text, as models really write it."""

import ast
import re
import textwrap
import warnings

from toolcut.model.result import CallError

LONGEST_SCRIPT = 200_000
_FENCED = re.compile(r"\s*```\w*\r?\n(.*?)```\s*", re.DOTALL)
_F_STRING_START = re.compile(r"""(?<![\w"'])(?:[fF][rR]?|[rR][fF])(["'])(?!\1)""")


def parse_script(code: str) -> ast.Module:
    """Raises CallError."""
    if len(code) > LONGEST_SCRIPT:
        raise CallError("SCRIPT_FAILED", f"A script may have at most {LONGEST_SCRIPT:,} characters.")
    code = code.removeprefix("\ufeff").replace("\r\n", "\n")
    fenced = _FENCED.fullmatch(code)
    code = fenced[1] if fenced else code
    try:
        return _parse(code)
    except SyntaxError as error:
        try:
            return _parse("\n".join(map(_with_other_inner_quotes, textwrap.dedent(code).split("\n"))))
        except SyntaxError:
            place = f"Line {error.lineno}: " if error.lineno else ""
            raise CallError("SCRIPT_FAILED", f"{place}SyntaxError: {error.msg}.") from None


def _parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as for "\d" outside a raw string.
            return ast.parse(code)
    except (RecursionError, MemoryError, ValueError):
        raise CallError("SCRIPT_FAILED", "The script is nested too deeply, or holds a null byte.") from None


def _with_other_inner_quotes(line: str) -> str:
    """`f"{row["id"]}"` as Python 3.11 reads it."""
    characters = list(line)
    for start in _F_STRING_START.finditer(line):
        quote, depth = start[1], 0
        for at in range(start.end(), len(line)):
            depth += {"{": 1, "}": -1}.get(line[at], 0)
            if line[at] == quote and depth <= 0:
                break
            if line[at] == quote:
                characters[at] = "'" if quote == '"' else '"'
    return "".join(characters)
