"""The verbs that operations are named with."""

PLAIN_VERBS = frozenset(
    """abort accept acknowledge activate add adjust allocate analyze append apply approve assign associate attach
    authenticate authorize calculate cancel cleanup clear close compare compute configure confirm convert create
    deactivate decline decrypt deduct delete deliver deprecate deregister describe destroy detach disable
    disassociate discard disconnect dismiss edit enable encrypt enumerate evaluate execute expire fetch finalize
    find flush follow generate get initialize initiate insert inspect interrupt invalidate invoke kill launch leave list
    lookup modify move notify patch pause prune publish purge put reactivate read reboot rebuild recover
    redeliver regenerate register reindex reject reload remove rename render renew reopen replace rerequest
    rerun resend reset resolve restart restore resume retrieve retry revoke rollback rotate save search send set
    show shutdown simulate start stop submit subscribe suspend terminate toggle translate truncate unarchive
    unassign unblock undelete unfollow uninstall unlink unlock unmute unpin unpublish unregister unstar
    unsubscribe unsuspend update upsert validate verify wipe withdraw""".split()  # noqa: SIM905
)
"""Words that are verbs wherever they stand."""

NOUN_VERBS = frozenset(
    """archive block browse capture change check clone commit complete connect copy count deploy download export filter
    fork grant import install invite join link lock login logout mark merge migrate open pay pin ping post preview query
    redeem refresh refund release replay revert run scan share sign star sync test transfer trigger upgrade upload view
    void watch""".split()  # noqa: SIM905
)
"""Words that also name things, and so count as the verb only when no plain verb is present."""

_STANDARD = frozenset({"get", "list", "create", "update", "delete"})


def verb_index(words: list[str]) -> int | None:
    """Where an identifier's verb stands, if it has a known one."""
    # `uploadDataSet` has its verb first, and `uploadCreate` second.
    if words and words[0] in NOUN_VERBS and not _STANDARD.intersection(words[1:2]):
        return 0
    for verbs in (PLAIN_VERBS, NOUN_VERBS):
        for index, word in enumerate(words):
            # In `markAsRead`, the second verb is a state.
            if word in verbs and words[index - 1 : index] not in (["as"], ["is"], ["to"]):
                return index
    return None


def verb_span(words: list[str], index: int) -> tuple[int, int]:
    """Where the verb at `index` starts and ends, with what belongs to it: `re run`, `create or update`."""
    start = end = index
    if start and words[start - 1] in ("re", "un", "force"):
        start -= 1
    while words[end + 1 : end + 2] in (["or"], ["and"]) and (PLAIN_VERBS | NOUN_VERBS).intersection(
        words[end + 2 : end + 3]
    ):
        end += 2
    return start, end + 1
