"""Text that matches a regular expression."""

import re
import string
import warnings
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from re import _parser  # type: ignore[attr-defined]  # The standard library has no public parser.
from typing import Any

_PLAIN = string.ascii_lowercase + string.digits
_ALPHABETS = (_PLAIN, string.ascii_letters + string.digits, string.ascii_letters + string.digits + "!#$%&*+-./:=@_ ")
_CATEGORIES = {"DIGIT": string.digits, "WORD": f"{string.ascii_letters}{string.digits}_", "SPACE": " \t\n"}
_PROPERTIES = {"Lu": "A-Z", "Upper": "A-Z", "Ll": "a-z", "N": "0-9", "Digit": "0-9", "Z": " ", "P": "_.", "S": "+="}
_ESCAPE_OR_BRACKET = re.compile(r"\\[pP]\{[^}]*\}|\\[xu]\{[0-9a-fA-F]+\}|\\.|\(\?<(?=\w)|[\[\]]", re.DOTALL)
_TRIES, _LONGEST = 60, 100_000


def candidates(pattern: str, shortest: int, longest: int, random: Random) -> Iterator[str]:
    """Texts of a fitting length that follow the pattern. Lookarounds are left to chance, so check each."""
    tree = _parsed(pattern)
    if tree is not None and tree.getwidth()[0] > _LONGEST:
        return
    repeats = max(shortest, min(6, longest))
    for attempt in range(_TRIES if tree is not None else 0):
        text = _Writer(random, repeats, _ALPHABETS[min(attempt // 4, 2)]).write(tree)
        if shortest <= len(text) <= longest:
            yield text
            repeats = random.randint(max(repeats - 2, 0), repeats + 3)
        elif len(text) > longest:
            repeats = max(repeats - (len(text) - longest), repeats // 2) if repeats > 1 else random.randint(0, 1)
        else:
            yield text.ljust(shortest, "a")  # A pattern need not reach the end of the text.
            repeats = min(repeats + random.choice((1, shortest - len(text))), _LONGEST)


@lru_cache(maxsize=4096)
def _parsed(pattern: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _parser.parse(_in_python_syntax(pattern))
    except (re.error, RecursionError, OverflowError, ValueError):
        return None


def _in_python_syntax(pattern: str) -> str:
    in_class = False

    def respell(match: re.Match[str]) -> str:
        nonlocal in_class
        token = match[0]
        if token in "[]":
            in_class = token == "["
        elif token[1] in "pP" and len(token) > 2:
            name = token[3:-1]
            # A short name such as `Nd` falls back to its general category.
            category = name[:1] if len(name) < 3 else name
            members = "a-z" if token[1] == "P" else _PROPERTIES.get(name) or _PROPERTIES.get(category)
            members = members or (r"\x00" if name.startswith("C") else "a-z")
            return members if in_class else f"[{members}]"
        elif token[1] in "xu" and len(token) > 2:
            return f"\\U{int(token[3:-1], 16):08x}"
        return {"(?<": token if in_class else "(?P<", r"\z": r"\Z"}.get(token, token)

    return _ESCAPE_OR_BRACKET.sub(respell, pattern)


class _Writer:
    def __init__(self, random: Random, repeats: int, alphabet: str) -> None:
        self._random = random
        self._repeats = repeats
        self._alphabet = alphabet
        self._groups: dict[int, str] = {}
        self._written = 0

    def write(self, tree: Any) -> str:
        return "".join(self._node(str(code), value) for code, value in tree)

    def _node(self, kind: str, value: Any) -> str:
        self._written += 1
        if kind == "LITERAL":
            return chr(value)
        if kind in ("IN", "ANY", "NOT_LITERAL"):
            return self._one_of(value if kind == "IN" else [("NEGATE", None), ("LITERAL", value or 10)])
        if kind == "BRANCH":
            return self.write(self._random.choice([each for each in value[1] if len(each)] or value[1]))
        if kind == "SUBPATTERN":
            self._groups[value[0]] = text = self.write(value[3])
            return text
        if kind.endswith("_REPEAT"):
            least, most, inner = value
            is_character = len(inner) == 1 and str(inner[0][0]) in ("IN", "ANY", "NOT_LITERAL")
            wanted = self._repeats if is_character else self._random.randint(0, max(1, self._repeats // 4))
            count = max(least, min(most, wanted))
            return "".join(self.write(inner) for _ in range(min(count, _LONGEST)) if self._written < 10 * _LONGEST)
        if kind == "ATOMIC_GROUP":
            return self.write(value)
        repeated = self._groups.get(value, "") if kind == "GROUPREF" else ""
        self._written += len(repeated)
        return repeated if self._written < 10 * _LONGEST else ""

    def _one_of(self, members: Any) -> str:
        frozen = tuple((str(kind), value) for kind, value in members)
        return self._random.choice(_choices(frozen, self._alphabet))


@lru_cache(maxsize=4096)
def _choices(members: tuple[tuple[str, Any], ...], alphabet: str) -> str:
    """The characters of a class, the most ordinary that it has."""
    is_negated = members[0][0] == "NEGATE"
    edges = "".join(chr(v if k == "LITERAL" else v[0]) for k, v in members if k in ("LITERAL", "RANGE"))
    for pool in (alphabet, _ALPHABETS[1], string.punctuation, f" {edges}é"):
        if found := "".join(char for char in pool if any(_holds(*each, char) for each in members) != is_negated):
            return found.encode(errors="replace").decode()
    return "a"


def _holds(kind: str, value: Any, char: str) -> bool:
    if kind == "CATEGORY":
        return (char in _CATEGORIES[str(value).rpartition("_")[2]]) != ("_NOT_" in str(value))
    return bool(value[0] <= ord(char) <= value[1]) if kind == "RANGE" else kind == "LITERAL" and ord(char) == value
