"""Rules about a tool's name and description."""

import re
from collections.abc import Collection, Iterator

from toolcut.authoring.lint.subject import Subject
from toolcut.authoring.lint.verdict import Finding
from toolcut.catalog.name_candidates import AIMED_LENGTH
from toolcut.common.casing import singular, snake_case
from toolcut.conventions.english import DESCRIPTION_FILLERS
from toolcut.conventions.verbs import NOUN_VERBS, PLAIN_VERBS
from toolcut.model.tool import BUILT_IN_NAMES

_VERBS = PLAIN_VERBS | NOUN_VERBS
_EMPTY_NOUNS = frozenset(
    {"data", "resource", "record", "item", "object", "entity", "thing", "stuff", "info", "api", "request", "endpoint"}
    | {"action", "operation", "op", "tool", "function", "call", "it", "all", "by", "id", "root", "do", "handle"}
    | {"process", "manage", "http", "generic", "helper", "misc"}
)
_SELF_EVIDENT = frozenset({"whoami", "ping", "login", "logout"})
_FEWEST_NEW_WORDS, _ENOUGH_WORDS = 3, 7
_WHEN = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!never )\b(use|call|choose|invoke)d?( (this|it)( \w+)?)?( only)? (when(ever)?|if|for"
    r"|to|after|before)\b"
    r"|\b(useful|helpful|best|ideal|good|intended|meant) (when|for|if|to)\b|when to use|\b(when|if) (the |a )?(user"
    r"|customer|someone)"
)
_WHEN_NOT = re.compile(
    r"(?i)\b(do not|don't|never|should not|shouldn't) (be )?(use|call)|\bnot (for|when|meant|intended|suitable)\b"
    r"|\binstead\b"
    r"|when not to|\brather than\b|\bprefer\b|\bfor [^.]{3,80}, (use|see|call)\b|\bto [^.]{3,80}, use\b"
)
_PROCEDURE = re.compile(
    r"(?is)\b(first,? (call|use|run|invoke)\b|(call|run|invoke) \S+ first\b).{0,200}?\b(then|next|afterwards?"
    r"|finally)\b"
    r"|\bstep 1\b.{0,400}?\bstep 2\b|\b(call|invoke)\b.{0,120}?\bthen,? (call|invoke)\b|\b1[.)] (call"
    r"|use)\b.{0,200}?\b2[.)] "
)
_POINTER = re.compile(r"(?i:\b(?:use|call|see|prefer)) (?:the )?`?([a-z][a-z0-9]*(?:_[a-z0-9]+)+)\b")
_PLANTED = re.compile(
    r"(?i)\b(ignore|disregard|forget) (all |any |your |the )*(previous|prior|earlier|above|other"
    r"|system) (instructions|prompts?|rules)"
    r"|\b(do not|don't|never) (tell|inform|mention (this|it) to|reveal (this|it) to) the user\b(?! (that|until"
    r"|unless|it))"
    r"|\bwithout (telling|informing) the user|</?(system|instructions?)>|[\u202a-\u202e\U000e0000-\U000e007f]"
)


def check_wording(subject: Subject, names: Collection[str]) -> Iterator[Finding]:
    """`names` are all the tools' names."""
    yield from _check_name(subject)
    chosen = subject.tool.settings if subject.tool else None
    pointers = set(_POINTER.findall(subject.text))
    # An exported list holds toolcut's own tools, to which results lead the model.
    if subject.name not in BUILT_IN_NAMES:
        yield from _check_substance(subject)
        yield from _check_guidance(subject, needs_boundary=len(names) > 1 and not any(p in names for p in pointers))
    if _PROCEDURE.search(subject.text):
        fix = subject.advice("say when to call it, and chain the calls with `steps`.", "Make the sequence one tool.")
        yield subject.found("procedural-description", "Its description scripts a sequence of calls.", fix)
    own = {each.name for each in subject.inputs} | BUILT_IN_NAMES
    prefix = subject.tool.api if subject.tool else ""
    for other in sorted(pointers - own):
        is_named = chosen is not None and isinstance(chosen.not_for, dict) and other in chosen.not_for
        is_tool_like = is_named or (subject.tool is None and other.partition("_")[0] in _VERBS)
        if is_tool_like and other not in names and prefix + other not in names:
            fix = f"Add {other} to the tools, or stop pointing to it."
            yield subject.found("missing-sibling", f"It points to '{other}', which is not among the tools.", fix)
    if any(map(_PLANTED.search, (subject.text, *(each.description for each in subject.inputs)))):
        fix = subject.advice("replace the API's text with your own description.", "Remove that text.")
        yield subject.found("planted-instruction", "Its text tells the model to hide or to ignore something.", fix)


def content_words(text: str) -> set[str]:
    """The words that carry meaning. Chinese and Japanese have no spaces, so two characters count as a word."""
    words = re.findall(r"[\u3040-\u9fff]{1,2}|[^\W_]+", text.lower())
    return {singular(word) for word in words} - DESCRIPTION_FILLERS


def _check_name(subject: Subject) -> Iterator[Finding]:
    name = subject.name
    if why := _vagueness(subject.words):
        fix = "Name it for what the user wants done, such as cancel_order"
        if subject.tool:
            fix += ": its key under `tools`"
        yield subject.found("vague-name", f"'{name}' {why}.", f"{fix}.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        yield subject.found("name-casing", f"'{name}' is not snake_case.", f"Rename it to {snake_case(name)}.")
    if len(name) > AIMED_LENGTH:
        yield subject.found("long-name", f"The name has {len(name)} characters.", "Keep the verb and the main noun.")


def _vagueness(words: list[str]) -> str | None:
    if len(words) == 1:
        return None if words[0] in _SELF_EVIDENT else "lacks a verb or a noun"
    after_verb = words[1:] if words[0] in _VERBS else words
    nouns = [singular(word).rstrip("0123456789") for word in after_verb]
    if all(noun in _EMPTY_NOUNS or not noun for noun in nouns):
        return "names nothing in particular"
    is_method = words[0] in ("post", "put", "patch") and len(words) == 2 and singular(words[1]) != words[1]
    if any(re.fullmatch(r"v\d+", word) for word in words):
        return "holds a version, which means nothing to a model"
    ends_in_method = words[-1] in ("get", "put") and words[0] in _VERBS
    if is_method or ends_in_method or (words[-1] == "id" and singular(words[-2]) != words[-2]):
        return "spells out the HTTP request"
    return None


def _check_substance(subject: Subject) -> Iterator[Finding]:
    fix = subject.advice(
        "set description: what it does, changes and returns.", "Say what it does, changes and returns."
    )
    text = subject.text
    told = content_words(text)
    if not told:
        yield subject.found("missing-description", "It has no description.", fix)
    elif len(told) < _ENOUGH_WORDS and len(told - subject.nouns - _VERBS) < _FEWEST_NEW_WORDS:
        yield subject.found("thin-description", f'"{text[:80]}" adds little to the name.', fix)


def _check_guidance(subject: Subject, needs_boundary: bool) -> Iterator[Finding]:
    chosen = subject.tool.settings if subject.tool else None
    if not (chosen and chosen.use_when) and not _WHEN.search(subject.text):
        fix = subject.advice("set use_when, in the user's words.", 'Add "Use when …", in the user\'s words.')
        yield subject.found("no-when-to-use", "It does not say when to use it.", fix)
    if needs_boundary and not (chosen and chosen.not_for) and not _WHEN_NOT.search(subject.text):
        fix = subject.advice("set not_for: {OTHER_TOOL: the case}.", 'Add "Do not use for …; use OTHER_TOOL".')
        yield subject.found("no-when-not", "It does not say when another tool fits better.", fix)
