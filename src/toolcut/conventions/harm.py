"""The words that level inference goes by. All are lower case and singular, as `singular` gives them."""

from toolcut.conventions.verbs import NOUN_VERBS, PLAIN_VERBS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PATH_READS = _words(
    "get list search query find fetch retrieve describe lookup count calculate estimate geocode autocomplete"
)
"""What a path says when a POST only reads. Not `read` or `return`: one marks a message, the other sends goods back."""

READS = PATH_READS | _words("read look show view browse enumerate return obtain")
"""What a name or a summary says when a call only reads."""

LEAD_INS = _words(
    """this the a an use used to api endpoint method operation call request route service will allow let you can perform
    batch bulk advanced"""
)
"""What may stand before a summary's verb."""

NOT_ONLY_READ = _words(
    "sql graphql gremlin cypher sparql statement mutation command token credential key secret password"
)
"""A query in one of these languages may write, and fetching one of these things may issue it."""

ERASES = _words("delete destroy purge erase wipe expunge truncate terminate obliterate anonymize del garbage")
"""Destructive wherever they stand."""

DESTROYS = ERASES | _words(
    """remove drop revoke reset clear clean cleanup flush prune empty discard deregister unregister uninstall undeploy
    deprovision decommission overwrite reimage redact forget kill burn evict invalidate dissolve teardown trash"""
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

GATHERINGS = _words("group team playlist album watchlist wishlist favorite")
"""What anything can be removed from while both remain."""

PAYS = _words(
    "pay charge refund transfer capture withdraw deposit purchase buy sell trade void redeem settle donate cancel"
)
MONEY = _words(
    """pay payment payout payee refund charge transfer purchase checkout invoice order preorder transaction deposit
    billing bill subscription booking reservation balance fund money wallet loan topup trade donation payroll bank debit
    credit dispute chargeback settlement remittance disbursement mandate bid expense reimbursement beneficiary giftcard
    voucher withdrawal financial"""
)

SENDS = _words("send resend notify broadcast dial tweet remind publish announce")
MESSAGES = _words("message sms mms mail email fax tweet call campaign newsletter notification reminder")
"""Creating one of these sends it."""

UNSENT = _words("draft template")

GRANTS = _words("grant authorize authorise invite share impersonate promote elevate")
ACCESS = _words(
    """permission role acl iam grant access collaborator member membership invitation invite credential password token
    apikey privilege authorization owner ownership administrator entitlement sas sharing visibility firewall whitelist
    allowlist"""
)
KEY_KINDS = _words("api ssh deploy public gpg account client secret signing auth regenerate rotate")
"""Beside one of these, a key or a secret opens something."""

CREATES = _words("create add post make new submit start schedule place reply forward insert initiate trigger")
CHANGES = _words(
    """create update modify edit insert upsert add save submit enable disable activate deactivate approve reject cancel
    rename restart reboot shutdown logout resend rotate regenerate suspend execute replace append
    assign attach install restore unpublish"""
)

_ALSO_THINGS = _words("empty drop clean trash burn")
ACTIONS = (CHANGES | DESTROYS | UNLINKS | _words("send pay buy sell withdraw notify")) - _ALSO_THINGS
"""A read whose name leads with one of these does not only read."""

MAYBE_ACTIONS = PAYS | GRANTS | _ALSO_THINGS | _words("set start stop pause resume close move merge publish trigger")
"""These also lead the names of things (`transferHistory`), so the summary has to agree."""

VERBS = (PLAIN_VERBS | NOUN_VERBS | READS | ACTIONS | MAYBE_ACTIONS | SENDS | CREATES) - _words("filter link new")
