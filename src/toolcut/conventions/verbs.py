"""The verbs that operations are named with, and where a name has its verb."""

from toolcut.conventions.notation import words

PLAIN_VERBS = words(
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
    unsubscribe unsuspend update upsert validate verify wipe withdraw"""
)
"""Words that are verbs wherever they stand."""

NOUN_VERBS = words(
    """archive block browse capture change check clone commit complete connect copy count deploy download export filter
    fork grant import install invite join link lock login logout mark merge migrate open pay pin ping post preview query
    redeem refresh refund release replay revert run scan share sign star sync test transfer trigger upgrade upload view
    void watch"""
)
"""Words that also name things, and so count as the verb only when no plain verb is present."""

MOSTLY_NOUNS = words("run test query view post filter check count")
"""At the end of a mutation's name, these are more often its object than its verb."""

CRUD_VERBS = words("get list create update delete")
METHOD_VERBS = words("get post put patch delete")
"""HTTP's methods, which generated names use in place of a verb."""

MAKING_VERBS = words("create reply upload send")
"""A summary that starts with one of these makes a new thing, whatever its object."""

CREATING_VERBS = words("create add new register")
UPDATING_VERBS = words("update edit modify patch")
SETTING_VERBS = UPDATING_VERBS | words("change replace rename set")
"""A write that is named with one of these sets fields of a thing, and does not make it act."""

SIGN_IN_VERBS = words("login logout register authenticate authorize")
"""These need no object. A change to this list or to those of making and setting renames released tools."""

SAVING_VERBS = words("apply batch bulk import put replace restore save set store sync update upsert write")
"""A write that is named with one of these may overwrite what exists with what it is given."""

SEARCH_VERBS = words("search find query lookup")
FINDING_WORDS = SEARCH_VERBS | words("list all")
"""A read that is named with one of these finds things whose ids the caller does not have."""

LISTING_WORDS = FINDING_WORDS - {"lookup"}
"""A read that is named with one of these gives a list. A lookup gives one thing as often."""

FETCH_VERBS = words("get list search find describe fetch")
"""The verbs that a read's name is turned around for: `projectList` is `list_project`."""

PATH_READ_VERBS = FETCH_VERBS | SEARCH_VERBS | words("retrieve count calculate estimate geocode autocomplete")
"""What a path says when a POST only reads. Not `read` or `return`: one marks a message, the other sends goods back."""

READ_VERBS = PATH_READ_VERBS | words("read look show view browse enumerate return obtain")
"""What a name or a summary says when a call only reads."""

HARMLESS_VERBS = (READ_VERBS - {"return"}) | words(
    """check compare preview download validate convert translate analyze render evaluate verify ping filter export
    resolve"""
)
"""What lint takes for a read in a tool that was written elsewhere. It is too wide to open the gate."""

PLAIN_WRITE_VERBS = (CRUD_VERBS - READ_VERBS) | words("remove add edit set cancel send close")
"""A tool that is named with one of these cannot be a read."""

SAME_VERBS = {
    **dict.fromkeys(("get", "fetch", "retrieve", "read", "show", "view", "lookup"), "get"),
    **dict.fromkeys(("list", "browse"), "list"),
    **dict.fromkeys(("search", "find", "query"), "search"),
    **dict.fromkeys(("update", "edit", "modify", "change"), "update"),
}
"""Verbs that can stand for each other in a tool's name, each with the usual one."""

DELETING_VERBS = words("delete remove destroy erase purge wipe drop discard revoke kick terminate")
"""A goal that has one of these asks for a deletion. Not `clear`, `cancel` or `trash`, which often keep the thing."""

EVERYDAY_VERBS = words(
    """buy purchase sell like unlike receive pull scale provision promote rate grade enrol enroll reserve refuse
    escalate silence drain redeploy favorite bookmark retweet boost reimburse tally lend borrow dispatch ship"""
)
"""Verbs that goals use, beside those that operations are named with."""

ENDING_VERBS = words("end cancel close kill expire invalidate withdraw")
ENDED_BY_DELETING = words("session token invitation invite subscription membership")
"""To end one of these is to delete it. To end a meeting or close an account is not."""

API_WORDS = {"buy": "purchase", "fire": "trigger", "redeploy": "deploy", "kick": "remove", "rescale": "resize"}
"""What APIs say for a verb of everyday speech."""

LIGHT_VERBS = words("take record log issue file place leave raise open give")
"""In a goal these only mean to create their object, though an API may have a thing of the same name."""


def verb_index(name: list[str]) -> int | None:
    """Where the words of a name have their verb, if it is a known one."""
    # `uploadDataSet` has its verb first, and `uploadCreate` second.
    if name and name[0] in NOUN_VERBS and CRUD_VERBS.isdisjoint(name[1:2]):
        return 0
    for verbs in (PLAIN_VERBS, NOUN_VERBS):
        for index, word in enumerate(name):
            # In `markAsRead`, the second verb is a state.
            if word in verbs and name[index - 1 : index] not in (["as"], ["is"], ["to"]):
                return index
    return None


def verb_span(name: list[str], index: int) -> tuple[int, int]:
    """Where the verb at `index` starts and ends, with what belongs to it: `re run`, `create or update`."""
    start = end = index
    if start and name[start - 1] in ("re", "un", "force"):
        start -= 1
    while end + 2 < len(name) and name[end + 1] in ("or", "and") and name[end + 2] in PLAIN_VERBS | NOUN_VERBS:
        end += 2
    return start, end + 1
