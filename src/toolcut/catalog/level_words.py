"""The words that level inference goes by. All are lower case and singular, as `singular` gives them."""

from toolcut.catalog.verbs import NOUN_VERBS, PLAIN_VERBS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


READS = _words(
    """get list search query find fetch read retrieve describe lookup look count show view browse enumerate return
    obtain"""
)
"""Verbs that say that a call only reads."""

ERASES = _words("delete destroy purge erase wipe expunge truncate terminate obliterate anonymize del")
"""Destructive wherever they stand."""

DESTROYS = ERASES | _words(
    """remove drop revoke reset clear flush prune empty discard deregister unregister uninstall undeploy deprovision
    decommission overwrite reimage redact forget kill burn evict invalidate dissolve teardown"""
)
"""Destructive when they are what the operation does."""

UNLINKS = _words(
    """unstar unfollow unwatch unassign unlink unpin unlike unlabel untag unsubscribe unmark unfavorite unmute unlock
    unblock unbind detach disassociate dissociate"""
)
LINKS = _words(
    """label tag star assignee reviewer watcher follower topic reaction like upvote vote favorite member membership
    collaborator participant dependency association"""
)
"""What can be removed from something while both remain."""

PAYS = _words("pay charge refund transfer capture withdraw deposit purchase buy sell trade void redeem settle donate")
MONEY = _words(
    """pay payment payout refund charge transfer purchase checkout invoice order transaction withdrawal deposit billing
    subscription booking reservation balance fund money wallet loan topup trade donation payroll bank debit credit
    dispute chargeback settlement remittance disbursement mandate bid"""
)

SENDS = _words("send resend notify broadcast dial tweet remind publish announce")
MESSAGES = _words("message sms mms mail fax tweet call campaign newsletter notification reminder")
"""Creating one of these sends it."""

GRANTS = _words("grant authorize invite share impersonate promote elevate")
ACCESS = _words(
    """permission role acl iam grant access collaborator member membership invitation invite credential password token
    apikey privilege authorization owner ownership entitlement rolebinding clusterrolebinding clusterrole sas"""
)
KEY_KINDS = _words("api ssh deploy public gpg account client secret signing auth regenerate rotate")
"""Beside one of these, a key or a secret opens something."""

CREATES = _words("create add post make new submit start schedule place reply forward insert initiate trigger")
CHANGES = _words(
    """create update modify edit insert upsert add save submit enable disable activate deactivate approve reject cancel
    rename restart reboot shutdown logout resend rotate regenerate suspend execute replace"""
)

ACTIONS = (CHANGES | DESTROYS | UNLINKS | {"send", "pay", "buy", "sell", "withdraw", "notify"}) - {"empty", "drop"}
"""A read whose name leads with one of these does not only read."""

MAYBE_ACTIONS = PAYS | GRANTS | _words("set start stop pause resume close move merge publish trigger drop subscribe")
"""These also lead the names of things (`transferHistory`), so the summary has to agree."""

VERBS = (
    PLAIN_VERBS | READS | ACTIONS | MAYBE_ACTIONS | DESTROYS | SENDS | CREATES | (NOUN_VERBS - {"filter", "link"})
) - {"new"}
