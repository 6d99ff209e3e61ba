"""Rules about a tool's arguments: descriptions, units, formats, enums, `required` and structure."""

import re
from collections.abc import Iterator

from toolcut.authoring.lint.subject import Input, Subject
from toolcut.authoring.lint.verdict import Finding
from toolcut.common.casing import singular, snake_case
from toolcut.conventions.ids import KINDS_OF_REFERENCE
from toolcut.schema.files import holds_files
from toolcut.schema.portable import portability_faults
from toolcut.schema.prose import sentences

_MOST_ARGUMENTS = 20
_NUMBERS = frozenset({"integer", "number"})
_MONEY = frozenset({"amount", "price", "cost", "fee", "balance", "salary", "budget"})
_MEASURES = _MONEY | {"timeout", "duration", "delay", "interval", "ttl", "distance", "radius", "elapsed", "retention"}
_UNIT = re.compile(
    r"(?i)\b((milli|micro|nano)?sec(ond)?s?|ms|millis|min(ute)?s|minute|hours?|days?|weeks?|months?|years?|bytes?"
    r"|[kmg]i?b"
    r"|cents?|pence|dollars?|euros?|usd|eur|gbp|currency|units?|wei|gwei|satoshis?|micros|percent(age)?|points?"
    r"|credits?"
    r"|(kilo|centi)?met(er|re)s?|km|miles?|feet|pixels?|px|degrees?|number of|how many|quantity|count)\b|[%$€£]"
)
_MOMENTS = frozenset({"date", "datetime", "timestamp", "deadline", "birthday", "dob"})
_MOMENT_NAME = re.compile(
    r"(\w+_)?((start|end|begin|expir\w+)_time|(\w+ed|due|expires|starts|ends)_(at|on|before|after))"
)
_FORMAT = re.compile(
    r"(?i)iso[ _-]?8601|\biso\b|rfc[ _-]?\d|yyyy|hh:mm|unix|epoch|posix|\d{4}-\d\d|\d\d?/\d\d?/\d\d|\d\d:\d\d"
    r"|format|seconds|example|^sort"
)
_VALUE = r"""(?:`[^`\s]{1,30}`|"[^"\s]{1,30}"|'[^'\s]{1,30}'|[\w+-]{1,30})"""
_CHOICES = re.compile(
    r"(?i)\b(?:one of(?: the following)?(?: values)?|(?:possible|valid|allowed|supported|accepted|available) "
    r"(?:values|options)(?: are)?|(?:can|must|may) (?:only )?be(?: either)?(?=:? [`\"'])|either(?= [`\"']))"
    rf":? *[\[(]?(?P<values>{_VALUE}(?:(?:,? or |,? and |, ?| ?\| ?){_VALUE})+)(?=[\])]?(?:[.;\n]| \(|$))"
)
_LISTED = re.compile(rf"[:(] ?(?P<values>{_VALUE}(?:(?:, {_VALUE})*,? or {_VALUE}|(?:, {_VALUE}){{2,}}))\)?\.?$")
_OPEN_ENDED = re.compile(
    r"(?i)comma|csv|separated|e\.g|example|such as|\betc\b|\bor (an?|any|the)\b|\bany other|\blike\b|\bif\b|may change"
    r"|`\w+` (must|can) |\b(eg|common|major|typical|usual)\b|following (?!values|options)\w+s\b|delimited|\w\(\w+,"
)
_SAID_DEFAULT = re.compile(r"""(?i)\bdefaults? (?:to|is) [`"']([^`"'\s]+)""")
_SAYS_REQUIRED = re.compile(r"(?i)\W*(this (field|parameter|value) is )?(required|mandatory)\W*")
_SAYS_OPTIONAL = re.compile(r"(?i)\W*optional(\W*$|[.:)\]])")
_HAS_FALLBACK = re.compile(r"(?i)default|optional|if (not|omitted)|new name")
_ROUTING = frozenset({"operation", "endpoint", "action", "method"})
_REQUEST_PARTS = frozenset(
    {"body", "params", "parameters", "payload", "data", "args", "arguments", "kwargs", "options", "input", "request"}
)
_REQUEST_TEXTS = frozenset({"params", "json", "args", "kwargs", "query_string", "request_body", "raw_body"})
_SAYS_ENCODED = re.compile(
    r"(?i)\b(raw json|json[ -](string|encoded|body|payload|object)|as json|request (body|payload)"
    r"|(url )?query[ -]string)"
)


def check_arguments(subject: Subject) -> Iterator[Finding]:
    has_currency = any("currency" in each.words for each in subject.inputs)
    for each in subject.inputs:
        for rule, message, setting, otherwise in _faults(each, subject, has_currency):
            fix = subject.advice(f"set arguments.{each.name}.{setting}", otherwise)
            yield subject.found(rule, f"'{each.name}' {message}", fix)
    yield from _check_whole(subject)


def _faults(each: Input, subject: Subject, has_currency: bool) -> Iterator[tuple[str, str, str, str]]:
    """For each fault: its rule, its message, the setting that mends it, and the fix where there are no settings."""
    told = f"{each.description} {_mentions(subject, each)}"
    if not told.strip() and not each.has("enum") and not _is_file(each):
        yield "undescribed-argument", "has no description.", "description.", "Say what it means, with an example."
    if _lacks_unit(each, told):
        yield "missing-unit", "has no unit.", "description, and name the unit.", "Name the unit in its description."
    if each.words[-1] in _MONEY and each.types == {"number"} and not has_currency and not _UNIT.search(told):
        fix = "Take {value, currency}, or whole minor units."
        yield "float-money", "is money with no currency.", "description, and name the currency.", fix
    if _lacks_format(each, told):
        fix = "Add `format: date` or `date-time`, or give the layout in its description."
        yield "missing-format", "is a date or a time with no format.", "format, such as date or date-time.", fix
    if values := _choices_in_prose(each):
        listed = f"[{', '.join(values)}]"
        yield "enum-in-prose", f"lists {listed} only in prose.", f"enum to {listed}.", f"Declare `enum: {listed}`."
    if doubt := _required_doubt(each):
        yield "doubtful-required", doubt, "required, if the API agrees.", "Make `required` and the text agree."
    yield from _structure_faults(each, subject)


def _structure_faults(each: Input, subject: Subject) -> Iterator[tuple[str, str, str, str]]:
    if _is_free_form(each) or _routes_by_text(each, subject):
        setting = "value, or declare its properties in an Overlay."
        yield "free-form-argument", "has no declared structure.", setting, "Give each field a typed argument."
    elif not each.types and not each.has("not"):
        yield "untyped-argument", "has no type.", "type.", "Give it a `type`."
    if each.required and _required_depth(each, 3) == 3:
        setting = "hidden, and lift its fields out with NAME: {from: a.dotted.path}."
        yield "deep-nesting", "is nested three objects deep.", setting, "Take its inner fields as arguments."
    if subject.tool is None and each.name != (plain := snake_case(each.name)):
        yield "argument-casing", "is not snake_case.", "", f"Rename it to {plain or 'a word'}."


def _check_whole(subject: Subject) -> Iterator[Finding]:
    for fault in subject.faults:
        yield subject.found("invalid-definition", f"It is not valid: {fault}.", "Mend the definition's JSON.")
    if not subject.faults and (faults := portability_faults("name", subject.text or "-", subject.shown_schema)):
        fix = "Inline each $ref, give arrays `items`, and keep descriptions within 1,024 characters."
        yield subject.found("unportable-definition", f"Some hosts refuse it: {faults[0]}.", fix)
    if len(subject.inputs) > _MOST_ARGUMENTS:
        fix = subject.advice("list the useful ones and set only_listed_arguments.", "Keep those that the task needs.")
        yield subject.found("too-many-arguments", f"It has {len(subject.inputs)} arguments.", fix)
    if (
        subject.tool is None
        and not subject.inputs
        and subject.shown_schema.get("additionalProperties", False) is not False
    ):
        yield subject.found("free-form-argument", "It takes any arguments.", "Declare each as a typed property.")
    yield from _check_creation(subject)


def _check_creation(subject: Subject) -> Iterator[Finding]:
    """A tool that creates something and requires nothing has most likely lost its `required`."""
    fields = [each for each in subject.inputs if each.location in ("body", "")]
    is_plain = subject.tool is None or not (subject.tool.bindings.note or subject.tool.bindings.fixed)
    creates = subject.words[0] == "create" and not {"update", "session"} & subject.nouns
    named = next(
        (f.name for f in fields if f.name in ("name", "title") and not _HAS_FALLBACK.search(f.description)), ""
    )
    if creates and is_plain and named and len(fields) > 2 and not any(each.required for each in fields):
        fix = subject.advice(
            f"set arguments.{named}.required, if the API needs it.", "List the needed ones in `required`."
        )
        yield subject.found(
            "doubtful-required", f"It creates something, yet requires no field, not even '{named}'.", fix
        )


def _mentions(subject: Subject, each: Input) -> str:
    """What a docstring's `Args:` section says about an argument."""
    if subject.tool:
        return ""
    match = re.search(rf"(?m)^[\s*`-]*(?::param )?{re.escape(each.name)}`?(?: \([^)\n]*\))?: *(.+)", subject.text)
    return match[1] if match else ""


def _is_file(each: Input) -> bool:
    return any(map(holds_files, each.forms))


def _lacks_unit(each: Input, told: str) -> bool:
    is_measure = each.words[-1] in _MEASURES and each.types and each.types <= _NUMBERS and not each.has("enum")
    return bool(is_measure) and not _UNIT.search(f"{' '.join(each.words)} {told}")


def _lacks_format(each: Input, told: str) -> bool:
    name = "_".join(each.words)
    is_moment = each.words[-1] in _MOMENTS or name in ("date_from", "date_to") or _MOMENT_NAME.fullmatch(name)
    if (
        not is_moment
        or not each.types
        or not each.types <= {"string", *_NUMBERS}
        or each.has("enum", "pattern", "examples")
    ):
        return False
    formats = {form.get("format") for form in each.forms} - {None, "int32", "int64", "uint64", "double", "float"}
    return not formats and not _FORMAT.search(told)


def _choices_in_prose(each: Input) -> list[str]:
    if each.types != {"string"} or each.has("enum", "pattern", "format"):
        return []
    text = " ".join(each.description[:2000].split())
    match = _CHOICES.search(text) or _LISTED.search(text)
    if not match or _OPEN_ENDED.search(text[: match.end()]):
        return []
    values = [value.strip("`\"'") for value in re.findall(_VALUE, match["values"]) if value not in ("or", "and")]
    if each.name in values or any("=" in value for value in values):  # These are inputs, and not this one's values.
        return []
    if match.re is _LISTED and any(map(_tells_form, values)):
        return []
    # An enum would refuse a value that the schema or the prose itself gives.
    given = [value for form in each.forms for value in (form.get("default"), *form.get("examples", ()))]
    given += _SAID_DEFAULT.findall(text)
    return values if all(value in values for value in given if value) else []


def _tells_form(value: str) -> bool:
    """Whether it says what a value looks like, as in "name or URI" or `projects/{id}`, and is no value itself."""
    last_word = singular(snake_case(value).rpartition("_")[2])
    return last_word in KINDS_OF_REFERENCE or value.endswith("/") or not set(value).isdisjoint("{<")


def _required_doubt(each: Input) -> str | None:
    told = sentences(each.description)
    if not each.required and any(map(_SAYS_REQUIRED.fullmatch, told)) and not each.has("default"):
        return "is optional, but its description says that it is required."
    if each.required and each.location != "path" and told and _SAYS_OPTIONAL.match(told[0]):
        return "is required, but its description says that it is optional."
    return None


def _is_free_form(each: Input) -> bool:
    is_empty_body = each.location == "body" and each.name == "body" and each.has("properties")
    if each.has("enum") or _is_file(each) or is_empty_body:
        return False
    if each.types == {"string"}:
        is_encoded = each.name in _REQUEST_PARTS and _SAYS_ENCODED.search(each.description)
        return bool(is_encoded) or snake_case(each.name) in _REQUEST_TEXTS
    is_open = all(
        not form.get("properties") and not form.get("patternProperties") and form.get("additionalProperties", {}) == {}
        for form in each.forms
    )
    # An optional bag, such as `metadata`, is free-form on purpose.
    return (
        is_open and each.types <= {"object"} and (each.name in _REQUEST_PARTS or (each.required and bool(each.types)))
    )


def _routes_by_text(each: Input, subject: Subject) -> bool:
    """One tool for a whole API: a text picks the operation, and a bag holds its arguments."""
    is_open_text = each.name in _ROUTING and each.types == {"string"} and not each.has("enum")
    return is_open_text and any(other.name in _REQUEST_PARTS and not other.children for other in subject.inputs)


def _required_depth(each: Input, most: int) -> int:
    if most == 0 or not each.children:
        return 0
    return 1 + max((_required_depth(child, most - 1) for child in each.children if child.required), default=0)
