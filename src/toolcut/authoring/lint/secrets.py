"""Rules about secrets and the caller's identity, neither of which a model may hold."""

import re
from collections.abc import Collection, Iterator

from toolcut.authoring.lint.subject import Input, Subject
from toolcut.authoring.lint.verdict import Finding
from toolcut.common.jsontext import dumps
from toolcut.conventions.credentials import is_credential
from toolcut.conventions.secrets import LIVE_CREDENTIAL, names_secret
from toolcut.conventions.verbs import HARMLESS_VERBS

_NAMES_ONE = re.compile(r"(?i)^\W*(the )?([\w']+ )?(id|identifier|name|sid|arn)\b")
_CALLER_NAME = re.compile(
    r"(x_)?(sudo|act_as|as_user|run_as|impersonate(d?_user)?|on_behalf_of(_user)?|tenant"
    r"|(current|acting|calling|authenticated|requesting|logged_in)_(user|customer)|caller_user)(_id|_email|_name)?"
)
_PERSON_ID = re.compile(r"(?:x_)?(user|customer|caller)_?id")
_SAYS_CALLER = re.compile(
    r"(?i)\b(current|authenticated|logged[- ]in|signed[- ]in|calling|requesting|acting) (user|customer)|\bcaller\b"
    r"|\b(making|performing) (the|this) (request|call|action)|\bact(s|ing)? as\b|impersonat"
)
_SAYS_OPERAND = re.compile(
    r"(?i)\b(to (add|remove|assign|invite|ban|block|follow|notify|look up|fetch|retrieve|update|delete)|assignee"
    r"|recipient|returned by|from (find|search|list)_|(user|customer) to \w)"
)
_SAYS_NOT_CALLER = re.compile(r"(?i)phone number|defaults? (to|is)|filter")
_PLACEHOLDER = re.compile(r"(?i)example|your|xxxx|0000|\.\.\.")
_DEEPEST_SECRET = 2


def check_secrets(subject: Subject, findable: Collection[str]) -> Iterator[Finding]:
    """`findable` are the entities that some tool lists or searches."""
    for each in subject.inputs:
        for secret in _secrets(each, _DEEPEST_SECRET):
            entry = f"{secret.words[-1]}: {{from: {secret.name}, " if secret is not each else f"{each.name}: {{"
            fix = subject.advice(
                f"add to arguments `{entry}context: KEY}}`, or hide it.",
                "Read it on the server, out of the model's sight.",
            )
            yield subject.found("secret-argument", f"'{secret.name}' puts a secret in the model's hands.", fix)
        if _is_identity(each, subject, findable):
            fix = subject.advice(f"set arguments.{each.name}.context.", "Take it from the session, not from the model.")
            yield subject.found("identity-argument", f"'{each.name}' lets the model choose whom it acts for.", fix)
    found = LIVE_CREDENTIAL.findall(dumps([subject.text, subject.shown_schema]))
    if any(not _PLACEHOLDER.search(each) for each in found):
        fix = "Remove it from the text, and revoke it if it is real."
        yield subject.found("secret-in-text", "Its definition holds what looks like a credential.", fix)


def _secrets(each: Input, depth: int) -> Iterator[Input]:
    name = "_".join(each.words)
    if each.types <= {"string"} and not each.has("enum"):
        is_named = names_secret(name) or is_credential(name, each.description)
        is_marked = any(form.get("format") == "password" for form in each.forms) and "token" not in each.words
        if (is_named or is_marked) and not _NAMES_ONE.match(each.description):
            yield each
    elif depth:
        for child in each.children:
            yield from _secrets(child, depth - 1)


def _is_identity(each: Input, subject: Subject, findable: Collection[str]) -> bool:
    name = "_".join(each.words)
    if not each.types <= {"string", "integer"} or _SAYS_NOT_CALLER.search(each.description):
        return False
    if _CALLER_NAME.fullmatch(name):
        # In a body, an optional one is a field of the thing that is written.
        is_field = each.location == "body" and not each.required and each.words[0] in ("tenant", "on")
        return not is_field and not ("tenant" in each.words and ("tenant" in findable or "tenant" in subject.nouns))
    person = _PERSON_ID.fullmatch(name)
    if person is None:
        return False
    if _SAYS_CALLER.search(each.description.partition(". ")[0]):
        return True
    # An id that a tool can find, or that names the very thing acted on, is an operand.
    is_target = each.location == "path" and subject.operation is not None and subject.operation.path.endswith("}")
    is_operand = is_target or _SAYS_OPERAND.search(each.description) or person[1] in findable
    # An optional one is a filter on a read, or in a body a field of the thing that is written.
    is_scope = each.required or (subject.words[0] not in HARMLESS_VERBS and each.location != "body")
    return is_scope and not is_operand and person[1] not in subject.nouns
