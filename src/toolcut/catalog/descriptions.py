"""A tool's description: what it does, when to use it, and its level."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

from toolcut.common.jsontext import dumps
from toolcut.conventions.english import SUMMARY_FILLERS
from toolcut.conventions.notation import regex
from toolcut.model.operation import Operation
from toolcut.model.tool import CHANGE, Tool
from toolcut.schema.portable import LONGEST_DESCRIPTION
from toolcut.schema.prose import fit, sentences, warns

LEVEL_NOTES = {
    1: "Level 1: reads.",
    2: "Level 2: runs at once.",
    3: "Level 3: needs confirmation.",
    4: "Level 4: needs a person's approval.",
    5: "Level 5: destructive, needs a person's approval.",
}
_NOTES_WHERE_ASKED = {
    3: "Level 3: asks the user, then runs.",
    4: "Level 4: asks the user, then runs.",
    5: "Level 5: destructive; asks the user, then runs.",
}
_AIMED_LENGTH, _LONGEST_PROSE = 340, 620
_REPEATS_OF_BOILERPLATE = 5
_SAMPLED_OPERATIONS = 1500
_WORD = regex(r"\w+")
_VARIABLE_SIGN = regex(r"[\d:_/]")
_VARIABLE_PART = regex(r"(?<!\S)[^\s\d:_/]*+\S++")


def level_note(tool: Tool, *, asks: bool = False) -> str:
    """The sentence that ends a description. `asks` says that the host asks a person within the call."""
    note = (_NOTES_WHERE_ASKED if asks else LEVEL_NOTES).get(tool.level, LEVEL_NOTES[tool.level])
    return f"{note[:-1]}; up to {tool.highest_level} by its arguments." if tool.highest_level > tool.level else note


def strip_notes(tool: Tool) -> str:
    """The tool's description without its level and its deprecation."""
    return tool.description.removesuffix(level_note(tool)).removeprefix("Deprecated. ")


def describe_rise(level: int, highest_level: int) -> str:
    """A sentence to follow a level's reason, with its leading space; or nothing."""
    return f" Its arguments can raise it to {highest_level}." if highest_level > level else ""


def describe_for_host(tool: Tool, *, asks: bool) -> str:
    """The tool's description, saying what a call will lead to on this host."""
    if not asks or tool.is_built_in or tool.level < CHANGE:
        return tool.description
    return tool.description.removesuffix(level_note(tool)) + level_note(tool, asks=True)


class Describer:
    """Describes the operations of one API, leaving out what most of them repeat."""

    def __init__(self, operations: Sequence[Operation]) -> None:
        self._operations = operations

    def describe(self, tool: Tool) -> str:
        chosen = tool.settings
        guidance = [f"Use when: {_sentence(chosen.use_when)}"] if chosen.use_when else []
        if isinstance(chosen.not_for, str):
            guidance.append(f"Not for: {_sentence(chosen.not_for)}")
        elif chosen.not_for:
            guidance += [f"Use {other} instead when {_sentence(why)}" for other, why in chosen.not_for.items()]
        guidance += [tool.bindings.note] if tool.bindings.note else []
        guidance += [f"Example: {dumps(example)}" for example in chosen.examples]
        own = _sentence(chosen.description) if chosen.description else self.prose(tool)
        text, level = " ".join([own, *guidance]), level_note(tool)
        room = LONGEST_DESCRIPTION - max(len(level), len(level_note(tool, asks=True))) - 1
        return f"{text if len(text) <= room else text[: room - 1] + '…'} {level}"

    def prose(self, tool: Tool) -> str:
        operation = tool.operation
        if operation is None:
            return _sentence(tool.name.replace("_", " ").capitalize())
        summary, told = sentences(operation.summary), sentences(operation.description)
        told = (*told[:1], *(each for each in told[1:] if _pattern(each) not in self._boilerplate or warns(each)))
        if told and summary and _pattern(told[0]) in self._boilerplate and not warns(told[0]) and told[0][-1] != ":":
            told = told[1:]
        if told and len(summary) == 1 and _words(summary[0]) <= _words(told[0]):
            summary = ()
        elif told and summary and _words(told[0]) <= _words(" ".join(summary)):
            told = told[1:]
        lead = ["Deprecated."] if operation.deprecated else []
        parts = list(dict.fromkeys([*summary, *told])) or [operation.route[:200].encode(errors="replace").decode()]
        return " ".join([*lead, fit(parts, _AIMED_LENGTH, _LONGEST_PROSE)])

    @cached_property
    def _boilerplate(self) -> set[str]:
        # A sample bounds the cost on the largest APIs; sorting keeps it independent of the document's order.
        step = len(self._operations) // _SAMPLED_OPERATIONS + 1
        sample = sorted(self._operations, key=lambda operation: operation.route)[::step]
        counts = Counter(pattern for each in sample for pattern in set(map(_pattern, sentences(each.description))))
        return {pattern for pattern, count in counts.items() if count >= _REPEATS_OF_BOILERPLATE}


@lru_cache(maxsize=16384)
def _pattern(sentence: str) -> str:
    """A sentence without its numbers and identifiers, so that the variants of one template count together."""
    if not _VARIABLE_SIGN.search(sentence):
        return sentence
    return _VARIABLE_PART.sub("", sentence) or sentence


@lru_cache(maxsize=8)
def _words(sentence: str) -> set[str]:
    return {word.rstrip("s") for word in _WORD.findall(sentence.lower()) if word not in SUMMARY_FILLERS}


def _sentence(text: str) -> str:
    text = " ".join(text.split())
    return text if text.endswith((".", "!", "?")) else f"{text}."
