"""The level of an operation that is taken to write. Level 3 has to be earned: what is not recognized is 4."""

from collections.abc import Set
from itertools import pairwise

from toolcut.catalog.levels.evidence import Evidence
from toolcut.catalog.levels.phrases import Phrase, path_segments
from toolcut.catalog.levels.reading_writes import fetches_secret
from toolcut.common.casing import singular, split_words
from toolcut.conventions import effects, harm
from toolcut.conventions.notation import regex
from toolcut.conventions.verbs import READ_VERBS
from toolcut.model.operation import Operation
from toolcut.model.tool import CHANGE, IRREVERSIBLE, SENSITIVE

UNRECOGNIZED = "its verb is not recognized as that of an ordinary write"

_FOREVER = regex(
    r"(?:cannot|can not|can't) be (?:undone|reversed)|irreversibl|permanently (?:delet|remov)|is (?:a )?destructive"
)
_LONGEST_DESCRIPTION = 600
_KNOWN_AS_SAFE = effects.ORDINARY_VERBS | effects.COMPUTES | READ_VERBS - {"return"}


def rate_write(operation: Operation, evidence: Evidence, action: str | None = None) -> tuple[int, str]:
    """The level and its reason. `action` is the verb that showed a read to be a write."""
    verbs = evidence.verbs | {action} if action else evidence.verbs
    subject = evidence.subject
    unlinks = _undoes_link(operation, evidence)
    if reason := _find_loss(operation, evidence, verbs, unlinks):
        return IRREVERSIBLE, reason
    if not action and _may_only_read(operation, evidence):
        return _rate_likely_read(operation, evidence)
    if found := verbs & harm.RESTORES or subject & {"restore", "rollback"}:
        level = IRREVERSIBLE if subject & harm.BACKUPS else SENSITIVE
        return level, f"it says '{min(found)}', so it may overwrite current data"
    if _only_cancels_job(evidence, verbs):
        return CHANGE, "it only stops a job"
    if evidence.name.lead in READ_VERBS and fetches_secret(operation, evidence):
        return SENSITIVE, "it may hand out a secret or access"
    if reason := _find_danger(operation, evidence, verbs):
        return SENSITIVE, reason
    if reason := _find_stated_effect(operation):
        return SENSITIVE, reason
    if unlinks:
        return CHANGE, "it undoes a link between two things that both remain"
    if action in _KNOWN_AS_SAFE or (not action and _is_ordinary(operation, evidence)):
        return CHANGE, "an ordinary write that nobody has reviewed"
    return SENSITIVE, UNRECOGNIZED


def _find_loss(operation: Operation, evidence: Evidence, verbs: frozenset[str], unlinks: bool) -> str | None:
    """The reason why it destroys something, if there is one."""
    if operation.method == "DELETE" and not unlinks:
        return "DELETE destroys"
    if _FOREVER.search(operation.description.lower()):
        return "its description says that it cannot be undone"
    found = verbs & harm.DESTROYS or evidence.subject & harm.ERASES or evidence.heads & harm.LOSSES
    return f"'{min(found)}' destroys" if found and not unlinks else None


def _only_cancels_job(evidence: Evidence, verbs: frozenset[str]) -> bool:
    # The summary may say that it starts the cancellation.
    if verbs - {"start"} not in ({"cancel"}, {"abort"}):
        return False
    head = evidence.name.head or evidence.path.head
    return head in effects.JOBS and evidence.subject.isdisjoint(harm.MONEY | harm.MONEY_HEADS)


def _may_only_read(operation: Operation, evidence: Evidence) -> bool:
    is_named_so = (evidence.name.verbs | evidence.path.verbs) & READ_VERBS - {"return", "read"}
    return bool(is_named_so) and evidence.verbs <= READ_VERBS and operation.method not in harm.WRITE_METHODS


def _rate_likely_read(operation: Operation, evidence: Evidence) -> tuple[int, str]:
    if found := {word for each in evidence for word in each.words} & effects.NOT_ONLY_READ:
        return SENSITIVE, f"it says '{min(found)}', so it may run a command"
    if fetches_secret(operation, evidence) or "permission" in evidence.heads:
        return SENSITIVE, "it may hand out a secret or access"
    return CHANGE, "it may only read, but its path and its summary do not both say so"


def _list_telling_nouns(evidence: Evidence, verbs: frozenset[str]) -> tuple[set[str], set[str]]:
    """Its subject and its heads, without the nouns that say nothing about harm here."""
    subject, heads = evidence.subject, evidence.heads
    if _annotates(evidence):
        subject = heads = set()
    if heads & effects.PARTS:
        heads |= subject
    names_caller = not {"current", "authenticated"}.isdisjoint(evidence.summary.words) and evidence.path.head != "user"
    if names_caller or (verbs and verbs <= effects.SOCIAL_VERBS):
        heads -= {"user", "account"}
    for phrase in evidence:
        heads -= {word for before, word in pairwise(phrase.subject) if before in harm.OTHER_SENSES.get(word, ())}
    if subject & harm.HOUSEKEEPING:
        subject -= {"policy"}
    return subject, heads


def _find_danger(operation: Operation, evidence: Evidence, verbs: frozenset[str]) -> str | None:
    subject, heads = _list_telling_nouns(evidence, verbs)
    for found, effect in (
        (_list_money_words(verbs, subject, heads), "move money"),
        (_list_message_words(operation, evidence, verbs, subject), "send a message"),
        (_list_command_words(evidence, verbs, subject, heads), "run a command"),
        (_list_outage_words(verbs, subject), "take something down"),
        (verbs & (harm.GRANTS | harm.LOCKS_OUT | harm.SIGNS_IN), "change who has access"),
        (subject & harm.ACCESS or heads & harm.ACCESS_HEADS, "change who has access"),
        (_services(operation) & harm.IDENTITY_SERVICES, "change who has access"),
    ):
        if found:
            return f"it says '{min(found)}', so it may {effect}"
    return None


def _list_money_words(verbs: frozenset[str], subject: set[str], heads: set[str]) -> Set[str]:
    deals = heads & harm.DEALS if verbs & {"make", "close"} else set()
    return verbs & harm.PAYS or subject & harm.MONEY or heads & harm.MONEY_HEADS or deals


def _list_message_words(operation: Operation, evidence: Evidence, verbs: frozenset[str], subject: set[str]) -> Set[str]:
    if verbs & harm.SENDS:
        return verbs & harm.SENDS
    said = {word for phrase in evidence for word in phrase.words}
    if "reply" in said and said & harm.READ_BY_OUTSIDERS:
        return {"reply"}
    is_creating = verbs & effects.CREATES or verbs & {"test", "resume"} or (operation.method == "POST" and not verbs)
    return subject & harm.MESSAGES if is_creating and not subject & harm.UNSENT else set()


def _list_command_words(evidence: Evidence, verbs: frozenset[str], subject: set[str], heads: set[str]) -> Set[str]:
    languages = set(evidence.summary.words) & harm.QUERY_LANGUAGES if "query" in subject else set()
    return verbs & harm.RUNS or heads & harm.CODE or subject & {"exec", "shell", "githook"} or languages


def _list_outage_words(verbs: frozenset[str], subject: set[str]) -> Set[str]:
    is_service = subject & harm.SERVICES or ("stop" in verbs and subject.isdisjoint(effects.JOBS))
    stopped = verbs & harm.STOPS if is_service else set()
    return verbs & harm.HALTS or stopped or subject & ({"failover", "shutdown", "reboot"} | harm.ROUTING)


def _find_stated_effect(operation: Operation) -> str | None:
    text = operation.description[:_LONGEST_DESCRIPTION].lower()
    for effect, pattern in harm.STATED_EFFECTS.items():
        if found := pattern.search(text):
            return f"its description says '{found[0]}', so it may {effect}"
    return None


def _annotates(evidence: Evidence) -> bool:
    """Whether it writes a note or a tag, so that its other nouns only name the parent."""
    is_annotation = (evidence.path.head or evidence.name.head) in effects.ANNOTATIONS
    return is_annotation and (not evidence.name.head or evidence.name.head in effects.ANNOTATIONS)


def _services(operation: Operation) -> set[str]:
    """The first label of its host, and the first segments of its path."""
    host = (operation.server or "").partition("//")[2]
    return {host.partition(".")[0], *path_segments(operation)[:2]}


def _is_ordinary(operation: Operation, evidence: Evidence) -> bool:
    name, path, summary, _ = evidence
    if (name.verbs | path.verbs) - _KNOWN_AS_SAFE:
        return False
    last = (path_segments(operation) or ("",))[-1].lower()
    is_collection = singular(last) != last
    # `post` alone often only repeats the method, and then says nothing of what the call does.
    if operation.method == "POST" and evidence.verbs == {"post"} and not is_collection:
        return bool(evidence.heads & effects.ANNOTATIONS)
    if _has_clear_verb(path) or summary.lead in _KNOWN_AS_SAFE:
        return True
    if _leads_with_unknown_verb(summary):
        return False
    if operation.protocol != "http":
        return _has_clear_verb(name)
    # Generators end the name of any POST with `create`, also that of `/servers/{id}/wreck`.
    is_generated = name.words[-2:] == (last, "create") and "}/" in operation.path and not is_collection
    if _has_clear_verb(name):
        return not is_generated
    # With no verb anywhere, the method has its usual meaning on a collection or on one of its items.
    if operation.method != "POST":
        return is_collection or operation.path.rstrip("/").endswith("}")
    own_words = {"", *map(singular, split_words(operation.path))} - effects.VAGUE_VERBS
    return is_collection and name.lead in own_words and summary.lead in own_words


def _has_clear_verb(name: Phrase) -> bool:
    """Whether it has a verb where one would stand. `upload` is none in `wreckUploadQueue`."""
    return any(verb in effects.SURE_VERBS or verb in (name.lead, name.words[-1]) for verb in name.verbs)


def _leads_with_unknown_verb(summary: Phrase) -> bool:
    if not summary.words or summary.lead == "return":
        return False
    after = summary.words[summary.words.index(summary.lead) + 1 :]
    return summary.lead in effects.SURE_VERBS or (bool(after) and after[0] in effects.DETERMINERS)


def _undoes_link(operation: Operation, evidence: Evidence) -> bool:
    if _says_unlink(operation, evidence.summary):
        return True
    return not evidence.summary.verbs & harm.ERASES and _says_unlink(operation, evidence.name)


def _says_unlink(operation: Operation, said: Phrase) -> bool:
    if said.verbs != {"remove"}:
        return bool(said.verbs) and said.verbs <= harm.UNLINKS
    if "from" in said.words:
        return said.subject[-1] in harm.LINKS or said.words[-1] in harm.GATHERINGS
    # `DELETE /labels/{id}` removes the label itself, however its summary puts it.
    has_other_end = operation.protocol != "http" or "{" in operation.path.rpartition("/")[0]
    return has_other_end and said.subject[-1] in harm.LINKS
