"""Rules about levels, confirmation and idempotency."""

import re
from collections.abc import Iterator

from toolcut.authoring.lint.subject import Subject
from toolcut.authoring.lint.verdict import Finding
from toolcut.catalog.descriptions import describe_rise
from toolcut.catalog.levels import UNRECOGNIZED, infer_level
from toolcut.conventions.harm import PAYMENTS, PLAIN_PAYS, WRITE_METHODS
from toolcut.conventions.verbs import HARMLESS_VERBS, PLAIN_WRITE_VERBS, verb_index
from toolcut.model.operation import Operation, Output, Signature
from toolcut.model.tool import HARMLESS, IRREVERSIBLE, READ, SENSITIVE, Tool

_STATES_LEVEL = re.compile(
    r"(?i)\blevel:? [1-5]\b|\bread[- ]only\b|\birreversibl|\bpermanent|cannot be undone|\bdestructive|\bside effects?"
)
_PASS_A_LEVEL = "Pass the right `level` to Toolset.add."
_ASKS_FIRST = re.compile(r"(?i)confirm|approv|\bstage[sd]\b")
_CONFIRMING_FLAGS = frozenset({"confirm", "confirmed", "user_confirmed", "approved_by_user", "are_you_sure"})
_ISSUED = re.compile(r"(?i)\b(returned|issued|given|echo|from (the )?(pending|server|confirmation|staged|previous))")


def check_safety(subject: Subject, has_confirming_tool: bool) -> Iterator[Finding]:
    if subject.tool:
        for tool in subject.senders:
            yield from _check_own_level(subject, tool)
    else:
        yield from _check_declared_level(subject, has_confirming_tool)
    names = {"_".join(each.words): each for each in subject.inputs}
    for name in sorted(names.keys() & _CONFIRMING_FLAGS):
        if names[name].types == {"boolean"} and subject.words[0] not in ("create", "update", "post", *HARMLESS_VERBS):
            fix = subject.advice(
                f"pin arguments.{name}.value; its level asks a person.", "Stage the call, and ask a person."
            )
            yield subject.found("self-confirmation", f"The model can set '{names[name].name}' by itself.", fix)
    key = next((each for each in subject.inputs if {"idempotency", "idempotence"} & set(each.words)), None)
    if key and not _ISSUED.search(key.description) and subject.words[0] not in ("confirm", "cancel"):
        fix = subject.advice(f"set arguments.{key.name}.context, or hide it.", "Issue the key on the server.")
        yield subject.found("model-made-key", f"'{key.name}' is the model's to invent, and models repeat keys.", fix)
    if not key and _pays(subject) and not _has_key(subject, has_confirming_tool):
        fix = "Set `idempotency_header` if the API takes one." if subject.tool else "Issue a key when staging the call."
        yield subject.found("no-idempotency", "A payment whose reply is lost cannot be repeated safely.", fix)


def _check_own_level(subject: Subject, tool: Tool) -> Iterator[Finding]:
    assert tool.operation and subject.tool and subject.loaded
    operation, whole = tool.operation, subject.tool
    inferred, why = infer_level(operation, subject.loaded.catalog.builder.shared_summaries)
    # A step runs at its composite's level.
    level = whole.level if whole.has_steps else tool.level
    changes = operation.method in WRITE_METHODS or subject.words[0] in PLAIN_WRITE_VERBS
    # Inference leans to caution, so an author may lower it; but not this far.
    if level == READ and inferred > READ and changes:
        fix = subject.advice(f"set level to {inferred}.", _PASS_A_LEVEL)
        yield subject.found("understated-level", f"{operation.route} writes, but is declared a read.", fix)
    elif level <= HARMLESS and (inferred == IRREVERSIBLE or (inferred == SENSITIVE and _pays(subject))):
        fix = subject.advice(f"set level to {inferred}, or to 3 at least.", _PASS_A_LEVEL)
        yield subject.found("understated-level", f"It runs unasked at level {level}, though: {why}.", fix)
    elif level > READ and not whole.settings.level and level == inferred and tool.level_reason == why:
        fix = subject.advice(f"set level, to {level} if that is right.", _PASS_A_LEVEL)
        raised = describe_rise(level, tool.highest_level)
        yield subject.found("unreviewed-level", f"Level {level} is inferred for {operation.route}: {why}.{raised}", fix)


def _check_declared_level(subject: Subject, has_confirming_tool: bool) -> Iterator[Finding]:
    index = verb_index(subject.words)
    if index is not None and subject.words[index] in HARMLESS_VERBS:
        return
    inferred, why = infer_level(_as_write(subject))
    # A name with no known verb closes the gate, but shows no fault in a tool that was written elsewhere.
    is_harmful = inferred >= SENSITIVE and why != UNRECOGNIZED
    writes = subject.words[index or 0] in PLAIN_WRITE_VERBS or is_harmful
    if subject.hints.get("readOnlyHint") is True:
        if writes:
            yield subject.found(
                "understated-level", "It writes, but is marked readOnlyHint.", "Set readOnlyHint to false."
            )
        return
    asks = bool(_ASKS_FIRST.search(subject.text))
    is_stated = subject.hints.keys() & {"readOnlyHint", "destructiveHint"} or _STATES_LEVEL.search(subject.text)
    if (writes or index is not None) and not is_stated and not asks:
        fix = "Say what it changes and whether that can be undone; in MCP, set readOnlyHint and destructiveHint."
        yield subject.found("unreviewed-level", "Nothing says how much harm it can do.", fix)
    if is_harmful and not (asks or has_confirming_tool or subject.hints.get("destructiveHint")):
        fix = "Stage the call, and run it only once a person has approved."
        yield subject.found("no-confirmation", f"Nothing says that it asks first, though: {why}.", fix)


def _as_write(subject: Subject) -> Operation:
    """A tool from elsewhere as an RPC method, so that its name is judged as an operation's would be."""
    return Operation(
        route=subject.name,
        id=subject.name,
        protocol="rpc",
        method="DELETE" if "delete" in subject.words else "call",
        path="",
        read_only=False,
        place=subject.place,
        definitions={},
        read_signature=Signature,
        read_output=Output,
    )


def _pays(subject: Subject) -> bool:
    verb, noun = subject.words[0], subject.words[-1].removesuffix("s")
    return verb in PLAIN_PAYS or (verb in ("create", "send", "make", "transfer", "issue") and noun in PAYMENTS)


def _has_key(subject: Subject, has_confirming_tool: bool) -> bool:
    if subject.loaded is None:
        return has_confirming_tool or bool(subject.hints.get("idempotentHint")) or "idempoten" in subject.text.lower()
    writes = [tool.operation for tool in subject.senders if tool.operation and tool.level > READ]
    return bool(subject.loaded.settings.idempotency_header) or all(
        each.protocol != "http" or each.method != "POST" or each.signature.idempotency_header for each in writes
    )
