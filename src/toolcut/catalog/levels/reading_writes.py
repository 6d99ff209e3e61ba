"""Finding the POSTs that only read, such as a search. A mistake here opens the gate, so each rule is narrow."""

from toolcut.catalog.levels.evidence import Evidence
from toolcut.catalog.levels.phrases import path_segments
from toolcut.common.casing import split_words
from toolcut.conventions import effects, harm
from toolcut.conventions.notation import regex
from toolcut.conventions.verbs import PATH_READ_VERBS, READ_VERBS
from toolcut.model.operation import Operation

_AWS_ROUTE = regex(r"#(?:X-Amz-Target|Action)=")
_AWS_SERVER = regex(r"https?://[^/]+\.amazonaws\.com(?:\.cn)?(?:/|$)")
_AZURE_RESOURCE = regex(r"(?i)/providers/Microsoft\.")
_ANY_CHANGE = effects.ACTIONS | effects.MAYBE_ACTIONS


def why_only_reads(operation: Operation, evidence: Evidence) -> str | None:
    """The reason to take it for a read, though its protocol does not promise that."""
    segments = path_segments(operation)
    if operation.method in harm.WRITE_METHODS:
        return None
    if segments and segments[-1].lower() in effects.SURE_READS:
        return "by convention, a method of this name only reads"
    # An RPC method's name is its whole path, and its summary often only repeats that, so the two are not two witnesses.
    if operation.protocol != "http" or not segments:
        return None
    if is_aws_action(operation) or _AWS_SERVER.match(operation.server or ""):
        return "by AWS's convention, an action of this name only reads" if _is_aws_read(evidence) else None
    if not _path_says_read(operation, evidence) or not _summary_says_read(evidence):
        return None
    return None if fetches_secret(operation, evidence) else "both its path and its summary say that it only reads"


def is_aws_action(operation: Operation) -> bool:
    """Whether its route names an action, which AWS then takes by GET and by POST alike."""
    return bool(_AWS_ROUTE.search(operation.route))


def fetches_secret(operation: Operation, evidence: Evidence) -> bool:
    """Whether what it fetches may be a secret."""
    # Azure lists by POST what its Reader role must not see.
    if _AZURE_RESOURCE.search(operation.path) and "list" in evidence.path.words + evidence.name.words:
        return True
    subject = evidence.subject
    return bool(subject & harm.SECRETS or "key" in subject or evidence.heads & harm.SECRET_HEADS)


def _is_aws_read(evidence: Evidence) -> bool:
    name = evidence.name
    if name.lead not in effects.AWS_READ_VERBS or len(name.verbs) > 1:
        return False
    things = set(name.subject)
    if name.lead in effects.AWS_LISTING_VERBS:
        # AWS lists keys and secrets by their ids, but the keys of an API and credentials whole.
        return name.head not in ("credential", "token") and not {"api", "key"} <= things
    if name.head in harm.SECRET_HEADS or name.words[-1] in effects.AWS_ISSUED or "access" in things:
        return False
    return things.isdisjoint(harm.SECRETS) and effects.TAKES_WORK.isdisjoint(evidence.summary.words)


def _path_says_read(operation: Operation, evidence: Evidence) -> bool:
    segments = path_segments(operation)
    words = split_words(segments[-1])
    # A bare `/query` takes a query language, which may write.
    if len(segments) == 1 and words == ["query"]:
        return False
    if segments[-1].lower() in effects.LISTING_SEGMENTS:
        return True
    if not words or evidence.path.verbs - READ_VERBS or effects.NOT_ONLY_READ.intersection(words):
        return False
    # The verb may follow a namespace, as in `eth_getBalance`, or come last, as in `productList`.
    return not PATH_READ_VERBS.isdisjoint((*words[:2], words[-1])) or "/search/" in operation.path


def _summary_says_read(evidence: Evidence) -> bool:
    summary, name = evidence.summary, evidence.name
    # A bare `Query` does not say whether the query may write.
    if not summary.words or (summary.lead == summary.words[-1] == "query"):
        return False
    if summary.lead not in READ_VERBS and summary.words[-1] != "search":
        return False
    # To list an item is to offer it for sale.
    if summary.subject[:2] in (("list", "a"), ("list", "an")):
        return False
    every_word = {*summary.words, *name.words, *evidence.title.words}
    return not (
        (summary.verbs | evidence.title.verbs) - READ_VERBS
        or name.verbs & _ANY_CHANGE
        or every_word & (effects.NOT_ONLY_READ | effects.TAKES_WORK | harm.ERASES | harm.SECRETS)
    )
