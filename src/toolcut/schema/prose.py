"""Descriptions made short and plain: no markup, no links, and the sentences that matter."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache

from toolcut.conventions.notation import regex

_LONGEST_READ = 20_000
_TAGS = (
    "a|abbr|aside|b|big|blockquote|br|center|code|dd|details|div|dl|dt|em|font|h[1-6]|hr|i|img|important|li|note|ol|p"
    "|pre|small|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|tt|u|ul"
)
_REWRITES = [
    (trigger, regex(pattern, re.MULTILINE), replacement)
    for trigger, pattern, replacement in (
        ("<!--", r"(?s)<!--.*?(-->|\Z)", ""),
        ("```", r"(?s)```[^\n`]*\n(.*?)```", lambda block: block[1] if len(block[1]) <= 120 else "\n\n"),
        ("<", r"(?i)</?(?:p|div|li|tr|h[1-6]|br|ul|ol)\b[^<>]*>", "\n\n"),
        ("<", r"(?i)</t[dh]>", " "),
        ("<", rf"(?i)</?(?:{_TAGS})(?:\s[^<>]*)?/?>", ""),
        ("![", r"!\[[^\[\]]*\]\([^()]*\)", ""),
        ("](", r"\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)", r"\1"),
        ("[!", r"\[!(?:NOTE|TIP|IMPORTANT)\]", ""),
        ("[!", r"\[!(?:WARNING|CAUTION)\]\s*>?", "Warning:"),
        (">", r"\n[ \t]*>+ ?", "\n"),
        ("#", r"\n[ \t]*#{1,6} +(.*)$", r"\n\n\1:\n"),
        ("--", r"\n[ \t|:-]{4,}$", "\n"),
        ("\n", r"\n[ \t]*(?:[-*+]|\d+\.) +", "\n\n"),
        ("**", r"\*\*(?<![\w/*]\*\*)(?=\S)([^*\n]+)\*\*", r"\1"),
        ("__", r"__(?<!\w__)([^_\n]+ [^_\n]+)__(?!\w)", r"\1"),
    )
]
# Starting at the space, and looking back from there, lets the search skip every other character.
_SENTENCE_END = regex(
    r"\s(?:(?<=[.!?]\s)(?<!e\.g\.\s)(?<!i\.e\.\s)(?<!etc\.\s)(?<!\bvs\.\s)\s*(?=[A-Z\"'(])|(?<=\n)\s*\n)"
)
_POINTS_ELSEWHERE = regex(
    r"^\(?(for (more|further|additional|full) (info|detail)|(to )?(learn|read|find out) more|more (info|details)"
    r"|(please )?(see|refer to|visit|check out) .*(https?://|documentation|docs\b|guide|for (more|details|info))"
    r"|related guide|https?://\S+$)",
    re.IGNORECASE,
)
_TRAILING_LINK = regex(r"[,;]? ?\(?\b(?:see|more info:?|see also:?) <?https?://\S*[^\s.]", re.IGNORECASE)
_WARNS = (
    *("warning", "caution", "irreversibl", "permanent", "deprecated", "overwrit", "erase"),
    *("cannot be undone", "can't be undone", "cannot be re"),
)
_LEANS_BACK = regex(r"(This|That|These|Those|It|Otherwise|However|But|In th\w+ case)\b")
_CONSTRAINS = regex(
    r"\b(default|format|must|required|only|cannot|max|min|at (most|least)|one of|either|values?|e\.g|example"
    r"|(milli)?seconds|minutes|hours|days|bytes|cents|unit|percent|iso|rfc|utc|unix|epoch|comma|base64|null|unset)"
)


@lru_cache(maxsize=16384)
def sentences(text: str) -> tuple[str, ...]:
    """The plain sentences of Markdown or HTML, without those that only point to other documents."""
    # With a break before the first line too, each pattern can start with a plain character, which is much faster.
    text = "\n" + text[:_LONGEST_READ].replace("\r\n", "\n")
    for trigger, pattern, replacement in _REWRITES:
        if text.find(trigger, 1) > 0:
            text = pattern.sub(replacement, text)
    text = text.replace("`", "")
    if "&" in text:
        text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    found = (_one_line(sentence) for sentence in _SENTENCE_END.split(text))
    kept = (sentence for sentence in found if sentence and not _POINTS_ELSEWHERE.match(sentence))
    return tuple(_TRAILING_LINK.sub("", sentence) if "://" in sentence else sentence for sentence in kept)


@lru_cache(maxsize=16384)
def warns(sentence: str) -> bool:
    return any(map(sentence.lower().__contains__, _WARNS))


def fit(parts: Iterable[str], aim: int, most: int) -> str:
    """Sentences in order up to `aim` characters; past it, only warnings and constraints, up to `most`."""
    parts = [part if part[-1] in ".!?:;," else f"{part}." for part in parts if part]
    if sum(map(len, parts)) + len(parts) <= aim:
        return " ".join(parts)
    kept = {0: clipped(parts[0], most)}
    size = len(kept[0])
    reserved = sum(len(part) + 1 for part in parts[1:] if warns(part))
    unbroken = True
    for index, part in enumerate(parts[1:], 1):
        grown = size + len(part) + 1
        if warns(part):
            reserved -= len(part) + 1
            wanted = grown <= most
        else:
            # A short line after a kept one is usually the next entry of a list of values.
            follows = index - 1 in kept
            stands_alone = follows or not _LEANS_BACK.match(part)
            matters = (stands_alone and _CONSTRAINS.search(part.lower())) or (follows and kept[index - 1].endswith(":"))
            wanted = bool(grown + reserved <= most and ((unbroken and grown <= aim) or matters))
        unbroken &= wanted
        if wanted:
            kept[index], size = part, grown
    return " ".join(kept.values())


@lru_cache(maxsize=16384)
def brief(text: str, aim: int, most: int) -> str:
    return fit(sentences(text), aim, most) if text else ""


def _one_line(text: str) -> str:
    if text.isprintable() and "  " not in text:
        return text.strip()
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0] + "…"
