"""Conversation as plain commands: `hey, this should be locked` is `lock this`."""

import re
from collections.abc import Callable
from difflib import get_close_matches

from toolcut.catalog.search.terms import is_meaningful, stem
from toolcut.conventions.search_words import GENERIC_VERBS, SPECIFIC_VERBS

_VERBS = sorted(frozenset().union(*GENERIC_VERBS.values(), *SPECIFIC_VERBS.values()))
_VERBS_BY_STEM = {stem(verb): verb for verb in _VERBS}

_ASKING = (
    r"please|pls|plz|kindly|help me|let s|let me|go ahead|(?:can|could|would|will) (?:you|u|we|person)"
    r"|(?:i|we)(?: d| would)?(?: just| really| also)? (?:want|need|like|love|have) to|(?:i|we) (?:should|must|wanna)"
    r"|(?:would it be|is it) possible to|is there (?:a|any) way to|if you could"
)
_SMALL_TALK = (
    r"also|then|finally|first|next|now|and|just|so|ok|okay|hi|hey|hello|there(?= $)|well|alright|hm+|um+|ugh|oh|oops"
    r"|thanks|thank you|sorry|actually|maybe|probably|quickly|quick question|mind|i think|i was wondering"
    r"|me wondering|do you know|how (?:(?:do|can|would|should) (?:i|me|we|you)|to|me)"
    r"|(?:i|we) (?:want|need|would like|d like)(?! an? )|(?:i|we) (?:want|need|would like|d like) an?(?= list )"
)
_OPENING = re.compile(rf"(?:(?:{_ASKING}|{_SMALL_TALK}) )*")
_LATER_ASKING = re.compile(rf"(?<= )(?:{_ASKING}) (?=\w)")
_PASSIVE = re.compile(r"(.+?) (?:should|must|can|could|needs? to|has to|have to) (?:be|get) (\w+ed) (.*)")
_COMPLAINTS = {
    "update": re.compile(r" (?:(?:is|are|s|looks?) (?:wrong|incorrect|outdated|misspel\w+)|be different|a typo) "),
    "delete": re.compile(
        r" (?:(?:no longer|not|t) (?:need|want)(?:ed)?(?! to )|(?:has|have|needs?) to go|(?:is|are) obsolete) "
    ),
    "create": re.compile(r"^ (?:i|we) (?:want|need|would like|d like)(?= an? (?:new )?\w+ (?!of ))"),
}
"""What someone who states a fault or a lack wants done about it."""


def as_commands(words: list[str], is_known: Callable[[str], bool]) -> list[list[str]]:
    """One phrase, or a remark and then what is asked, each with its verb first. `is_known` knows the API's words."""
    text = _without_opening(" ".join(words) + " ")
    pieces = map(_without_opening, _LATER_ASKING.split(text, maxsplit=1))
    phrases = (_verb_first(piece).split() for piece in pieces)
    return [[_plain_verb(phrase[0], is_known), *phrase[1:]] for phrase in phrases if phrase]


def _without_opening(text: str) -> str:
    return _OPENING.sub("", text, count=1)


def _verb_first(text: str) -> str:
    if text.partition(" ")[0] in _VERBS:
        return text
    if (passive := _PASSIVE.fullmatch(text)) and (verb := _VERBS_BY_STEM.get(stem(passive[2]))):
        return f"{verb} the {passive[1]} {passive[3]}"
    for verb, complaint in _COMPLAINTS.items():
        if complaint.search(f" {text}"):
            return f"{verb} {complaint.sub(' ', f' {text}')}"
    return text


def _plain_verb(word: str, is_known: Callable[[str], bool]) -> str:
    """The verb that a leading word misspells, unless the API has that word."""
    if len(word) < 4 or word in _VERBS or not is_meaningful(word) or is_known(word):
        return word
    alike = [verb for verb in _VERBS if verb[0] == word[0] and abs(len(verb) - len(word)) < 2]
    shuffled = [verb for verb in alike if sorted(verb) == sorted(word)]
    return next(iter(shuffled or get_close_matches(word, alike, 1, 0.85)), word)
