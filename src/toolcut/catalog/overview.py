"""An API in one line: its nouns, and how its tools are named. It reads only names and paths, and builds no index."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from toolcut.common.casing import singular, split_words
from toolcut.conventions.english import NAME_FILLERS, NAME_PREPOSITIONS, PATH_NOISE
from toolcut.conventions.verbs import FINDING_WORDS, PLAIN_VERBS
from toolcut.model.tool import Tool

# In characters. Every conversation pays for these.
_ROOM_FOR_NOUNS, _LONGEST_NOUN = 130, 24
_MOST_READ = 2000
_USUAL_SHARE = 0.6
_LEAST_FOR_A_PATTERN = 4
_NO_NOUNS = FINDING_WORDS | PLAIN_VERBS | NAME_FILLERS | NAME_PREPOSITIONS


def write_overview(tools: Sequence[Tool]) -> str:
    """Such as `Nouns: order customer. Names: get/edit_noun.` Either part is left out where there is none."""
    sample = tools[:: len(tools) // _MOST_READ + 1]
    nouns, verbs = _write_nouns(sample), _list_usual_verbs(sample)
    parts = [f"Nouns: {nouns}" if nouns else "", f"Names: {'/'.join(verbs)}_noun." if verbs else ""]
    return " ".join(filter(None, parts))


def _write_nouns(tools: Sequence[Tool]) -> str:
    """Those with the most tools first."""
    counts = Counter(noun for noun in map(_find_noun, tools) if 0 < len(noun) <= _LONGEST_NOUN)
    text = " ".join(noun for noun, count in counts.most_common() if count > 1)
    if len(text) > _ROOM_FOR_NOUNS:
        return text[: _ROOM_FOR_NOUNS + 1].rpartition(" ")[0] + "…"
    return f"{text}." if text else ""


def _find_noun(tool: Tool) -> str:
    """What a tool is about: the last collection of its path, or else the first noun of its name."""
    path = _path_of(tool)
    before_id = path.rpartition("/{")[0]
    for segment in reversed((before_id or path).split("/")):
        if "{" not in segment and (words := _list_nouns(segment)):
            return "_".join(words)
    return next(iter(_list_nouns(tool.name.removeprefix(tool.api).partition("_")[2])), "")


@lru_cache(maxsize=4096)
def _list_nouns(text: str) -> tuple[str, ...]:
    words = [word for word in split_words(text) if word not in _NO_NOUNS and not PATH_NOISE.fullmatch(word)]
    return (*words[:-1], *map(singular, words[-1:]))


def _list_usual_verbs(tools: Sequence[Tool]) -> list[str]:
    """The first word of most names, for reading one thing and for changing one. These differ most between APIs."""
    on_one_thing = [tool for tool in tools if _path_of(tool).endswith("}")]
    usual = []
    for methods in (("GET",), ("PATCH", "PUT")):
        alike = [tool for tool in on_one_thing if tool.operation and tool.operation.method in methods]
        starts = Counter(tool.name.partition("_")[0] for tool in alike if not tool.api)
        for verb, count in starts.most_common(1):
            if count >= max(_LEAST_FOR_A_PATTERN, len(alike) * _USUAL_SHARE):
                usual.append(verb)
    return [] if usual == ["get"] else usual  # Which is what a model would guess.


def _path_of(tool: Tool) -> str:
    return tool.operation.path.rstrip("/") if tool.operation and tool.operation.protocol == "http" else ""
