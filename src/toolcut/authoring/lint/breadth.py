"""The rule that a name which toolcut.yaml gives says all that its tool can do."""

from collections.abc import Iterator

from msgspec import UNSET

from toolcut.authoring.breadth import is_bulk, may_delete
from toolcut.authoring.lint.subject import Subject
from toolcut.authoring.lint.verdict import Finding
from toolcut.common.casing import singular, split_words
from toolcut.conventions.english import BULK_WORDS
from toolcut.conventions.verbs import CREATING_VERBS, DELETING_VERBS, READ_VERBS, SAME_VERBS
from toolcut.model.operation import Operation
from toolcut.model.settings import ToolSettings
from toolcut.model.tool import READ

_KEEPING_VERBS = CREATING_VERBS | READ_VERBS | SAME_VERBS.keys() | {"patch"}


def check_breadth(subject: Subject) -> Iterator[Finding]:
    tool, operation = subject.tool, subject.operation
    if not (tool and operation and subject.key) or tool.level == READ:
        return
    is_narrowed = _is_narrowed(tool.settings) and operation.method != "DELETE"
    if not is_narrowed and (hidden := _what_it_hides(subject.words, operation)):
        fix = "Choose the operation on one thing, pin or narrow what this one takes, or give it a name that says so."
        yield subject.found("narrow-name", f"'{subject.name}' does not say that {operation.route} {hidden}.", fix)


def _what_it_hides(name: list[str], operation: Operation) -> str | None:
    # `Add or remove labels` is a fair `update_labels`. Only a bulk write deletes the things themselves.
    deletes = operation.method == "DELETE" or (is_bulk(operation) and may_delete(operation))
    if deletes and name[0] in _KEEPING_VERBS and DELETING_VERBS.isdisjoint(name):
        return "can delete"
    names_one = all(singular(word) == word for word in name) and BULK_WORDS.isdisjoint(name)
    # `POST /sheets/{id}:batchUpdate` makes many changes, but to one sheet.
    picked = set(map(singular, split_words(operation.path.rpartition("{")[0])))
    return "changes many things at once" if is_bulk(operation) and names_one and name[-1] not in picked else None


def _is_narrowed(chosen: ToolSettings) -> bool:
    """Whether the author has limited what it can be asked to do."""
    limits = (
        each.value is not UNSET or each.hidden or each.enum or each.max_items or each.schema is not None
        for each in chosen.arguments.values()
    )
    return chosen.variant is not None or chosen.split or chosen.only_listed_arguments or any(limits)
