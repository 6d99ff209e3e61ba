"""The words that level inference goes by. All are lower case and singular, as `singular` gives them."""

from toolcut.conventions.notation import words
from toolcut.conventions.verbs import NOUN_VERBS, PLAIN_VERBS, READ_VERBS

LEAD_INS = words(
    """this the a an use used to api endpoint method operation call request route service will allow let you can perform
    batch bulk advanced"""
)
"""What may stand before a summary's verb."""

NOT_ONLY_READ = words(
    "sql graphql gremlin cypher sparql statement mutation command token credential key secret password"
)
"""A query in one of these languages may write, and fetching one of these things may issue it."""

ERASES = words("delete destroy purge erase wipe expunge truncate terminate obliterate anonymize del garbage")
"""Destructive wherever they stand."""

DESTROYS = ERASES | words(
    """remove drop revoke reset clear clean cleanup flush prune empty discard deregister unregister uninstall undeploy
    deprovision decommission overwrite reimage redact forget kill burn evict invalidate dissolve teardown trash"""
)
"""Destructive when they are what the operation does."""

UNLINKS = words(
    """unstar unfollow unwatch unassign unlink unpin unlike unlabel untag unsubscribe unmark unfavorite unmute unlock
    unblock unbind detach disassociate dissociate"""
)
LINKS = words(
    """label tag star assignee reviewer watcher follower topic reaction like upvote vote favorite member membership
    collaborator participant dependency association"""
)
"""What can be removed from something while both remain."""

GATHERINGS = words("group team playlist album watchlist wishlist favorite")
"""What anything can be removed from while both remain."""

PLAIN_PAYS = words("pay charge refund withdraw purchase buy")
PAYS = PLAIN_PAYS | words("transfer capture deposit sell trade void redeem settle donate cancel")
PAYMENTS = words("payment charge refund payout transfer fund money")
"""Creating one of these moves money."""
MONEY = PAYMENTS | words(
    """pay payee purchase checkout invoice order preorder transaction deposit
    billing bill subscription booking reservation balance wallet loan topup trade donation payroll bank debit
    credit dispute chargeback settlement remittance disbursement mandate bid expense reimbursement beneficiary giftcard
    voucher withdrawal financial"""
)

SENDS = words("send resend notify broadcast dial tweet remind publish announce")
MESSAGES = words("message sms mms mail email fax tweet call campaign newsletter notification reminder")
"""Creating one of these sends it."""

UNSENT = words("draft template")

GRANTS = words("grant authorize authorise invite share impersonate promote elevate")
ACCESS = words(
    """permission role acl iam grant access collaborator member membership invitation invite credential password token
    apikey privilege authorization owner ownership administrator entitlement sas sharing visibility firewall whitelist
    allowlist"""
)
KEY_KINDS = words("api ssh deploy public gpg account client secret signing auth regenerate rotate")
"""Beside one of these, a key or a secret opens something."""

CREATES = words("create add post make new submit start schedule place reply forward insert initiate trigger")
CHANGES = words(
    """create update modify edit insert upsert add save submit enable disable activate deactivate approve reject cancel
    rename restart reboot shutdown logout resend rotate regenerate suspend execute replace append
    assign attach install restore unpublish"""
)

_ALSO_THINGS = words("empty drop clean trash burn")
ACTIONS = (CHANGES | DESTROYS | UNLINKS | words("send pay buy sell withdraw notify")) - _ALSO_THINGS
"""A read whose name leads with one of these does not only read."""

MAYBE_ACTIONS = PAYS | GRANTS | _ALSO_THINGS | words("set start stop pause resume close move merge publish trigger")
"""These also lead the names of things (`transferHistory`), so the summary has to agree."""

VERBS = (PLAIN_VERBS | NOUN_VERBS | READ_VERBS | ACTIONS | MAYBE_ACTIONS | SENDS | CREATES) - words("filter link new")


WRITE_METHODS = frozenset({"PUT", "PATCH", "DELETE", "mutation"})
"""The methods that never only read, whatever the operation is named."""
