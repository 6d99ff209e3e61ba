"""Splitting a pasted command into its words, as bash or Windows' cmd would. Nothing is run or expanded."""

import re

from toolcut.common.errors import ToolcutError

_PIECE = re.compile(
    r"""(?P<space>\s+)|(?P<comment>(?<!\S)\#[^\n]*)|(?P<end>[|;]|&&|&(?!\S)|(?<!\S)\d?>)
    |\$'(?P<ansi>(?:[^'\\]|\\.)*+)'|'(?P<single>[^']*)'|"(?P<double>(?:\$\([^()]*\)|[^"\\]|\\.)*+)"
    |\\(?P<escaped>.)|(?P<bare>\$\([^()]*\)|[^'"])""",
    re.VERBOSE | re.DOTALL,
)
_CONTINUATION = re.compile(r"(?:\\|(?<=\s)[\^`])[ \t]*\n|(?<=\s)\\(?=\s)")
_HERE_DOCUMENT = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n(.*?)\n\s*\1\s*$", re.DOTALL | re.MULTILINE)
_ANSI_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)", re.DOTALL)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
# What a web page or a word processor makes of a command.
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'"})


def split_command(command: str) -> tuple[list[str], str]:
    """The words up to a pipe or the like, and the text of a here-document."""
    command = re.sub(r"\r\n?", "\n", command).replace("\u00a0", " ")
    if re.search(r"(?<!\S)(-\w+|curl) +[“‘]", command):
        command = command.translate(_TYPOGRAPHY)
    given = ""
    if here := _HERE_DOCUMENT.search(command):
        command, given = command[: here.start()], here[2]
    if re.search(r'\s\^"', command):
        # "Copy as cURL (cmd)": a caret escapes the next character, and before a line break continues the line.
        command = re.sub(r"\^\n?(.)", r"\1", command, flags=re.DOTALL)
    return _words(_CONTINUATION.sub(" ", command)), given


def _words(command: str) -> list[str]:
    words: list[list[str]] = [[]]
    position = 0
    while position < len(command):
        piece = _PIECE.match(command, position)
        if piece is None:
            line = command.count("\n", 0, position) + 1
            raise ToolcutError(f"the curl command has a quote that is never closed, in line {line}")
        kind, position = piece.lastgroup or "", piece.end()
        if kind == "end":
            break
        if kind in ("space", "comment"):
            words.append([])
        elif kind == "ansi":
            words[-1].append(_ANSI_ESCAPE.sub(_unescaped, piece[kind]))
        else:
            words[-1].append(re.sub(r'\\(["\\$`])', r"\1", piece[kind]) if kind == "double" else piece[kind])
    return ["".join(pieces) for pieces in words if pieces]


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else _CONTROLS.get(match[1], match[1])
