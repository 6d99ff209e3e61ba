"""Reading a command's arguments: where its sources end, and standard input."""

import os
import re
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import click

from toolcut.cli.options import Source, as_source
from toolcut.sources.documents import decode_strictly
from toolcut.sources.recognition import DATA_SUFFIXES, DESCRIPTOR_SUFFIXES, GRAPHQL_SUFFIXES, is_app, suffix_of
from toolcut.sources.settings_file import describes_api

_USUAL_TASKS = "evals.yaml"
_SOURCE_SUFFIXES = (*DATA_SUFFIXES, *GRAPHQL_SUFFIXES, *DESCRIPTOR_SUFFIXES, ".proto")
_TOOL_NAME = re.compile(r"\w[\w-]*")
_URL = re.compile(r"\w+://\S+")


def read_standard_input() -> str:
    """As a file is read, whatever the system's code page."""
    return decode_strictly(sys.stdin.buffer.read(), "standard input")


def is_source(word: str) -> bool:
    """Whether a word has the form of a source: a URL, an app, or the name of a description or a settings file."""
    is_file = suffix_of(word) in _SOURCE_SUFFIXES and (" " not in word or os.path.isfile(word))
    # A query may look like an app, as `state:open` does.
    module = re.split("[.:]", word)[0]
    is_local_app = is_app(word) and (os.path.isdir(module) or os.path.isfile(f"{module}.py"))
    return is_file or is_local_app or bool(_URL.fullmatch(word))


def split_call(words: Sequence[str]) -> tuple[Source, str, str]:
    """The sources, the tool and its arguments."""
    if len(words) < 2:
        raise click.UsageError("give SOURCE and TOOL")
    follows_tool = _TOOL_NAME.fullmatch(words[-2]) and not os.path.isfile(words[-2])
    has_arguments = len(words) > 2 and (follows_tool or not _TOOL_NAME.fullmatch(words[-1]))
    *sources, name, arguments = words if has_arguments else (*words, "{}")
    return as_source(sources), name, arguments


def split_query(words: Sequence[str]) -> tuple[Source, Sequence[str]]:
    """The sources, and the words to search for."""
    if len(words) < 2:
        raise click.UsageError("give SOURCE and QUERY")
    sources = [words[0], *takewhile(is_source, words[1:-1])]
    return as_source(sources), words[len(sources) :]


def split_tasks(words: Sequence[str]) -> tuple[Source, Path]:
    """The sources and the file of tasks. Both may be YAML, so the last file's content tells which it is."""
    last = words[-1]
    may_be_tasks = suffix_of(last) in DATA_SUFFIXES and not _URL.fullmatch(last)
    if len(words) == 1 or (describes_api(last) if may_be_tasks else is_source(last)):
        return as_source(words), Path(_USUAL_TASKS)
    return as_source(words[:-1]), Path(last)
