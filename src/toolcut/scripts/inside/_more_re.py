"""`re`. The sandbox's engine gets the work on which it agrees with Python's, and the host gets the rest."""

import re

import _library

__all__ = [
    *("L", "LOCALE", "U", "UNICODE", "VERBOSE", "X", "Pattern"),
    *("compile", "findall", "finditer", "fullmatch", "match", "search", "split", "sub", "subn"),
]

L = LOCALE = 4
U = UNICODE = 32
X = VERBOSE = 64

_PLAIN_FLAGS = re.I | re.M | re.S | U
_ESCAPE = r"\\(?:[dDsSwWnrt]|[ -/:;=?@\[-`{-~])"
_CLASS = rf"\[\^?(?:{_ESCAPE}|[^\[\]\\&~-]|-(?!-)|&(?!&)|~(?!~))+\]"
_REPEAT = r"(?:[*+?]|\{\d+(?:,\d*)?\})\??(?![*+?{])"
_GROUP_START = r"\((?:\?(?::|P<\w+>|<?[=!])|(?!\?))"
_PLAIN_PATTERN = re.compile(rf"(?:\(\?[ims]+\))?(?:{_ESCAPE}|\\[AbZ]|{_CLASS}|{_REPEAT}|{_GROUP_START}|[^\\\[({{*+?])*")
# The engines keep different groups from a repeat that may match nothing, and from a lookaround.
_DOUBTFUL_GROUP = re.compile(r"[*?|}(^$AbZ:](?:\)|\|.*\))+[*+{]|\(\?<?[=!].*(?:\((?!\?[:=!<])|\)[*+{])")
_ASSERTION = re.compile(r"\\.|\(\?<?[=!]")
_CHARACTER_KINDS = re.compile(r"\\[wWbsSdD]|\(\?[ms]*i")
# Both engines know which of these are letters, digits or spaces, and their cases.
_UNUSUAL_CHARACTER = re.compile("[^\\x00-\\x1b -\\x7fÀ-ÿ‐-‧]")
_REPLACEMENT_PART = re.compile(r"\\([1-9])(?![0-9])|\\g<(\w+)>|\\([nt\\])|([^\\]+)|\\")
_ESCAPED = {"n": "\n", "t": "\t", "\\": "\\"}
_MOST_KEPT = 500
_compiled = {}


def _call_host(*arguments):
    return _library.call("use_pattern", *arguments)


def _without_assertions(pattern):
    """A pattern that matches the empty text if `pattern` can match nothing anywhere."""
    pieces, done = [], 0
    for found in _ASSERTION.finditer(pattern):
        if found[0] == "\\b" or found[0][0] == "(":
            pieces += [pattern[done : found.start()], "" if found[0] == "\\b" else "(?:|"]
            done = found.end()
    return "".join([*pieces, pattern[done:]])


class Match:
    """One that the host found."""

    def __init__(self, pattern, string, found):
        self.re = pattern
        self.string = string
        self._spans, self._names, self.lastindex, self.lastgroup = found

    def span(self, group=0):
        number = self._names.get(group, group)
        if not isinstance(number, int) or not 0 <= number < len(self._spans):
            raise IndexError("no such group")
        return self._spans[number]

    def start(self, group=0):
        return self.span(group)[0]

    def end(self, group=0):
        return self.span(group)[1]

    def _read(self, group, default):
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]

    def __getitem__(self, group):
        return self._read(group, None)

    def group(self, *groups):
        return tuple([self[each] for each in groups]) if len(groups) > 1 else self[groups[0] if groups else 0]

    def groups(self, default=None):
        return tuple([self._read(number, default) for number in range(1, len(self._spans))])

    def groupdict(self, default=None):
        return {name: self._read(name, default) for name in self._names}

    def __repr__(self):
        return f"<re.Match object; span={self.span()}, match={self[0]!r}>"


class Pattern:
    def __init__(self, pattern, flags):
        self.pattern = pattern
        self._flags = flags
        self._own = None
        self._replacements = {}
        if isinstance(pattern, str) and not flags & ~_PLAIN_FLAGS:
            self._compile_own(pattern, flags & ~U)
        if self._own is None:
            _call_host(pattern, flags, "search", [pattern[:0]])  # For Python's own error.

    def _compile_own(self, pattern, flags):
        if not _PLAIN_PATTERN.fullmatch(pattern) or _DOUBTFUL_GROUP.search(pattern):
            return
        self._minds_kinds = bool(flags & re.I or _CHARACTER_KINDS.search(pattern))
        if self._minds_kinds and _UNUSUAL_CHARACTER.search(pattern):
            return
        try:
            self._may_be_empty = re.compile(_without_assertions(pattern), flags).match("") is not None
            self._own = re.compile(pattern, flags)
        except re.error:
            pass

    def _is_own(self, string, repeats):
        """Whether the sandbox's engine gives Python's answer. `repeats` says that every match is wanted."""
        if self._own is None or not isinstance(string, str) or (repeats and self._may_be_empty):
            return False
        if string.endswith("\n") and "$" in self.pattern:  # Python's `$` also matches before a last line end.
            return False
        return not (self._minds_kinds and _UNUSUAL_CHARACTER.search(string))

    def _ask(self, method, *arguments):
        return _call_host(self.pattern, self._flags, method, arguments)

    def _find(self, method, string, places):
        found = self._ask(method, string, *places)
        return found and Match(self, string, found)

    def search(self, string, *places):
        is_own = not places and self._is_own(string, False)
        return self._own.search(string) if is_own else self._find("search", string, places)

    def match(self, string, *places):
        is_own = not places and self._is_own(string, False)
        return self._own.match(string) if is_own else self._find("match", string, places)

    def fullmatch(self, string, *places):
        is_own = not places and self._is_own(string, False)
        return self._own.fullmatch(string) if is_own else self._find("fullmatch", string, places)

    def finditer(self, string, *places):
        if not places and self._is_own(string, True):
            return iter(self._own.finditer(string))
        return iter([Match(self, string, found) for found in self._ask("finditer", string, *places)])

    def findall(self, string, *places):
        is_own = not places and self._is_own(string, True)
        return self._own.findall(string) if is_own else self._ask("findall", string, *places)

    def split(self, string, maxsplit=0):
        is_own = self._is_own(string, True)
        return self._own.split(string, maxsplit) if is_own else self._ask("split", string, maxsplit)

    def sub(self, repl, string, count=0):
        if isinstance(repl, str) and "\\" not in repl and self._is_own(string, True):
            return self._own.sub(repl, string, count)
        return self.subn(repl, string, count)[0]

    def subn(self, repl, string, count=0):
        replace = repl
        if isinstance(repl, (str, bytes)):
            replace = self._read_replacement(repl) if isinstance(repl, str) and self._is_own(string, True) else None
            if replace is None:
                return self._ask("subn", repl, string, count)
        matches = list(self.finditer(string))[: max(count, 0) if count else None]
        pieces, done = [], 0
        for found in matches:
            new = replace(found)
            pieces += [string[done : found.start()], string[:0] if new is None else new]
            done = found.end()
        return string[:0].join([*pieces, string[done:]]), len(matches)

    def _read_replacement(self, template):
        """A function that fills it in from a match. None for a template with a rarer escape, or a wrong group."""
        if template not in self._replacements:
            self._replacements[template] = self._parse_replacement(template)
        parts = self._replacements[template]
        return parts and (lambda found: "".join([text or found.group(group) or "" for group, text in parts]))

    def _parse_replacement(self, template):
        empty, parts = re.compile(self.pattern + "|").match(""), []
        for number, name, escaped, text in _REPLACEMENT_PART.findall(template):
            group = int(number or name) if (number or name).isdigit() else name
            if not (escaped or text or group in empty.groupdict() or group in range(len(empty.groups()) + 1)):
                return None
            parts.append((group, _ESCAPED.get(escaped, text)))
        return parts or None

    def __eq__(self, other):
        return isinstance(other, Pattern) and (self.pattern, self._flags) == (other.pattern, other._flags)

    def __hash__(self):
        return hash(self.pattern)

    def __repr__(self):
        return f"re.compile({self.pattern!r})"


def compile(pattern, flags=0):
    if isinstance(pattern, Pattern):
        if flags:
            raise ValueError("cannot process flags argument with a compiled pattern")
        return pattern
    if not isinstance(pattern, (str, bytes)):
        raise TypeError("first argument must be string or compiled pattern")
    known = _compiled.get((pattern, flags))
    if known is None:
        if len(_compiled) >= _MOST_KEPT:
            _compiled.clear()
        known = _compiled[pattern, flags] = Pattern(pattern, flags)
    return known


def search(pattern, string, flags=0):
    return compile(pattern, flags).search(string)


def match(pattern, string, flags=0):
    return compile(pattern, flags).match(string)


def fullmatch(pattern, string, flags=0):
    return compile(pattern, flags).fullmatch(string)


def finditer(pattern, string, flags=0):
    return compile(pattern, flags).finditer(string)


def findall(pattern, string, flags=0):
    return compile(pattern, flags).findall(string)


def split(pattern, string, maxsplit=0, flags=0):
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).subn(repl, string, count)
