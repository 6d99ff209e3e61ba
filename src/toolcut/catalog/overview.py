"""An API in one line: its nouns, and how its tools are named. It reads only names and paths, and builds no index."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from toolcut.common.casing import singular, split_words
from toolcut.conventions.english import NAME_FILLERS, NAME_PREPOSITIONS, PATH_NOISE
from toolcut.conventions.search_words import GENERIC_VERBS, Kind
from toolcut.conventions.verbs import FINDING_WORDS, PLAIN_VERBS
from toolcut.model.tool import Tool

# In characters. Every conversation pays for these.
_ROOM_FOR_NOUNS, _LONGEST_NOUN, _LONGEST_PATTERN = 60, 24, 24
_MOST_READ = 2000
_USUAL_SHARE = 0.7
_LEAST_FOR_A_PATTERN = 4
_NO_NOUNS = FINDING_WORDS | PLAIN_VERBS | NAME_FILLERS | NAME_PREPOSITIONS
# By method, and by whether the path ends in an id.
_KINDS: dict[tuple[str, bool], Kind] = {
    ("GET", False): "list",
    ("GET", True): "get",
    ("POST", False): "create",
    ("PATCH", True): "update",
    ("PUT", True): "update",
    ("DELETE", True): "delete",
}


def write_overview(tools: Sequence[Tool]) -> str:
    """Such as `Nouns: order customer. Names: list_Xs update=amend_X.` A part is left out where there is none."""
    sample = tools[:: len(tools) // _MOST_READ + 1]
    nouns, patterns = _write_nouns(sample), _list_patterns(sample)
    parts = [f"Nouns: {nouns}" if nouns else "", f"Names: {' '.join(patterns)}." if len(patterns) > 1 else ""]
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
    segments = [each for each in reversed((before_id or path).split("/")) if "{" not in each]
    # A plural comes first, since `filter` in `/flows/filter` is no collection.
    for segment in sorted(segments, key=lambda each: singular(each) == each):
        if words := _list_nouns(segment):
            return "_".join(words)
    return next(iter(_list_nouns(tool.name.removeprefix(tool.api).partition("_")[2])), "")


@lru_cache(maxsize=4096)
def _list_nouns(text: str) -> tuple[str, ...]:
    words = [word for word in split_words(text) if word not in _NO_NOUNS and not PATH_NOISE.fullmatch(word)]
    return (*words[:-1], *map(singular, words[-1:]))


def _list_patterns(tools: Sequence[Tool]) -> list[str]:
    """For each kind of tool, the form that most of their names have. A model can then call them without a search."""
    collections = {path.rpartition("/")[0] for path in map(_path_of, tools) if path.endswith("}")}
    forms = defaultdict[Kind, Counter[str]](Counter)
    for tool in tools:
        path = _path_of(tool)
        ends_in_id = path.endswith("}")
        collection = path.rpartition("/")[0] if ends_in_id else path
        if tool.operation and collection in collections and (kind := _KINDS.get((tool.operation.method, ends_in_id))):
            forms[kind][_blank_noun(tool.name, collection.rpartition("/")[2])] += 1
    patterns = []
    for kind in dict.fromkeys(_KINDS.values()):
        for form, count in forms[kind].most_common(1):
            is_usual = count >= max(_LEAST_FOR_A_PATTERN, forms[kind].total() * _USUAL_SHARE)
            if is_usual and 0 < len(form) <= _LONGEST_PATTERN:
                says_its_kind = not set(form.split("_")).isdisjoint(GENERIC_VERBS[kind])
                patterns.append(form if says_its_kind else f"{kind}={form}")
    return patterns


def _blank_noun(name: str, collection: str) -> str:
    """`amend_X` for `amend_order` and `orders`. Empty if the name does not have that noun."""
    plural = "_".join(split_words(collection))
    for noun, blank in ((singular(plural), "X"), (plural, "Xs")):
        if noun and f"_{noun}_" in f"_{name}_":
            return f"_{name}_".replace(f"_{noun}_", f"_{blank}_", 1).strip("_")
    return ""


def _path_of(tool: Tool) -> str:
    return tool.operation.path.rstrip("/") if tool.operation and tool.operation.protocol == "http" else ""
