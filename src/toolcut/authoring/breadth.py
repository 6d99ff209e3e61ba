"""Whether a write does more than a name such as `update_variable` would say."""

from itertools import takewhile

from toolcut.common.casing import singular, split_words
from toolcut.common.placeholders import BRACED
from toolcut.conventions.english import BULK_WORDS, CONJUNCTIONS
from toolcut.conventions.verbs import DELETING_VERBS, PLAIN_VERBS, READ_VERBS
from toolcut.model.operation import Operation

_LEADING_WORDS = 2
_WHEREVER_THEY_STAND = frozenset({"bulk", "batch"})


def is_bulk(operation: Operation) -> bool:
    """Whether it says that it changes many things at once."""
    if operation.read_only:
        return False
    last_segment = BRACED.sub("", operation.path.rstrip("/").rpartition("/")[2])
    summary = split_words(operation.summary)
    # In `/batches/{id}/close`, a batch is the thing.
    if "batch" in map(singular, split_words(operation.path.rpartition("{")[0])) or last_segment == "batches":
        return False
    if not _WHEREVER_THEY_STAND.isdisjoint([*split_words(f"{operation.id or ''} {last_segment}"), *summary]):
        return True
    # `POST /pipelines/{id}/cancel` acts on one pipeline, though it cancels all its builds.
    if last_segment in PLAIN_VERBS and operation.path.rstrip("/").endswith(f"}}/{last_segment}"):
        return False
    starts = (
        summary,
        split_words(operation.description[:80]),
        split_words(operation.id or ""),
        split_words(last_segment),
    )
    # `Search all orders` changes none, and `All orders` is no sentence.
    leads = [words[:_LEADING_WORDS] for words in starts if words and singular(words[0]) not in (*READ_VERBS, "all")]
    return any(not BULK_WORDS.isdisjoint(words) for words in leads)


def may_delete(operation: Operation) -> bool:
    """Whether deleting is what it does, or among the verbs that its text starts with."""
    return operation.method == "DELETE" or not DELETING_VERBS.isdisjoint(leading_verbs(operation))


def leading_verbs(operation: Operation) -> list[str]:
    """The longest run of verbs that its summary or description starts with: `Bulk create, update, and delete`."""
    runs = []
    for text in (operation.summary, operation.description[:200]):
        words = map(singular, split_words(text))
        run = takewhile(lambda word: word in PLAIN_VERBS or word in BULK_WORDS or word in CONJUNCTIONS, words)
        runs.append([word for word in run if word in PLAIN_VERBS and word not in READ_VERBS])
    return [] if operation.read_only else max(runs, key=len)
