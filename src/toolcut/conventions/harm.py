"""The words that show a write to be dangerous. All are lower case and singular, as `singular` gives them."""

from toolcut.conventions.notation import regex, words

WRITE_METHODS = frozenset({"PUT", "PATCH", "DELETE", "mutation"})
"""The methods that never only read, whatever the operation is named."""

# Losing data

ERASES = words("delete destroy purge erase wipe expunge truncate terminate obliterate anonymize del garbage")
"""Destructive wherever they stand."""

DESTROYS = ERASES | words(
    """remove drop revoke reset clear clean cleanup flush prune empty discard deregister unregister uninstall undeploy
    deprovision decommission overwrite reimage redact forget kill burn evict invalidate dissolve teardown trash"""
)
"""Destructive when they are what the operation does."""

LOSSES = words("deletion removal erasure destruction termination revocation redaction")
"""Creating or starting one of these destroys something."""

RESTORES = words("restore rollback revert recover undo rewind reinstall reinitialize")
BACKUPS = words("backup snapshot dump database")

UNLINKS = words(
    """unstar unfollow unwatch unassign unlink unpin unlike unlabel untag unsubscribe unmark unfavorite unmute unlock
    unbind detach disassociate dissociate"""
)
LINKS = words(
    """label tag star assignee reviewer watcher follower topic reaction like upvote vote favorite member membership
    collaborator participant dependency association"""
)
"""What can be removed from something while both remain."""

GATHERINGS = words("group team playlist album watchlist wishlist favorite")
"""What anything can be removed from while both remain."""

# Running code, and taking things down

RUNS = words("run execute exec eval invoke rerun deploy redeploy install upgrade downgrade migrate")
QUERY_LANGUAGES = words("sql graphql gremlin cypher sparql")
"""A query in one of these may write."""

CODE = QUERY_LANGUAGES | words(
    "command cmd exec shell script mutation execution deployment proxy passthrough runbook playbook githook"
)
"""A write that is given one of these can do whatever it says."""

HALTS = words(
    """shutdown reboot restart poweroff halt failover deallocate drain suspend deactivate disable disconnect abort
    expire unpublish hangup quarantine freeze"""
)
STOPS = words("stop pause close end leave")
SERVICES = words(
    "server instance machine vm cluster swarm node container service database app application site account"
)
"""To pause, close or leave one of these takes it down."""

ROUTING = words("nameserver")
"""A wrong value for one of these takes a whole domain down."""

# Money

PLAIN_PAYS = words("pay charge refund withdraw purchase buy")
PAYS = PLAIN_PAYS | words(
    "transfer capture deposit sell trade void redeem settle donate cancel recharge renew book disburse reimburse"
)
PAYMENTS = words("payment charge refund payout transfer fund money")
"""Creating one of these moves money."""
MONEY = PAYMENTS | words(
    """pay payee purchase checkout preorder deposit wallet loan topup trade donation payroll debit chargeback settlement
    remittance disbursement mandate reimbursement beneficiary giftcard withdrawal cancellation payrun creditnote
    shippinglabel compensation billing pricingplan servicelevel salary cashout payin installment premium tip"""
)
MONEY_HEADS = words(
    """order invoice transaction bill booking reservation balance credit dispute bid expense voucher subscription card
    shipment contract ride rental sale bet tender commission earning wager counteroffer"""
)
"""These count only as the thing that is written: `order`, and not `order template`."""

DEALS = words("offer position batch")
"""To make or close one of these commits money."""

# Messages

SENDS = words("send resend notify broadcast dial tweet retweet remind publish announce speak nudge repost")
MESSAGES = words(
    """message sms mms mail email fax tweet call campaign newsletter notification reminder letter postcard dm
    announcement sns voicemail"""
)
"""Creating one of these sends it."""

UNSENT = words("draft template")

READ_BY_OUTSIDERS = words("ticket conversation inquiry")
"""A reply to one of these goes out to a customer."""

# Access

GRANTS = words("grant authorize authorise invite share impersonate promote elevate enroll")
LOCKS_OUT = words("ban kick demote unban unblock deauthorize unshare")
SIGNS_IN = words("login signin signup authenticate sign decrypt rotate regenerate")
ACCESS = words(
    """permission role acl iam grant access collaborator member membership invitation invite credential password token
    apikey privilege authorization authorizer owner ownership administrator entitlement sas sharing share visibility
    firewall whitelist allowlist policy secret auth authentication oauth oauth2 login signin signup sso saml oidc openid
    mfa 2fa otp totp jwt identity trust security consent encryption public principal passcode protection moderator
    maintainer superuser subuser subaccount blocklist blacklist denylist impersonation ldap kerberos scim
    allowed cidr authorisation authorizable safelist collaboration peering cryptokey sshkey privatekey licensee
    sharedlink privatelink recovery stolen signing passphrase passkey"""
)
ACCESS_HEADS = words(
    """user account group admin guest delegate key appkey certificate cert session scope lock directory registration
    license client organizer participant seat installation"""
)
"""These count only as the thing that is written: `user`, and not `user playlist`."""

OTHER_SENSES = {
    "group": words(
        """resource container ad entry log target parameter option node placement instance drive sync asset product
        item rule host subnet scaling consumer channel field tax advertiser site page ticket rate"""
    ),
    "account": words("storage automation ledger"),
    "session": words("upload chat checkout training"),
    "registration": words("device event"),
    "subscription": words("webhook event thread topic channel feed"),
    "card": words("time kanban dashboard"),
}
"""After one of these words, the head is about neither access nor money: a `resource group`, an `upload session`."""

HOUSEKEEPING = words(
    "retention backup scaling autoscaling lifecycle auditing alert escalation fulfillment return shipping"
)
"""A policy of one of these kinds says nothing about access."""

IDENTITY_SERVICES = words("iam sso rbac")
"""Whatever is written under such a host name or path concerns access."""

SECRETS = words("token credential secret password passcode apikey accesstoken sas otp jwt kubeconfig login")
"""What a call hands out when it fetches or makes one of these."""

SECRET_HEADS = words("key keypair code url uri link string access signature session")
"""What may be a secret: an access key, an unlock code, a signed URL, a connection string."""


# What a description says will happen

_PERSON = r"(?:user|customer|recipient|member|contact|subscriber|participant|owner|attendee|signer)s?"
_NOTICE = r"(?:e-?mail|sms|text message|invitation|invite|push notification|verification code)s?"
STATED_EFFECTS = {
    "send a message": regex(
        rf"\b(?:(?:will|also|and) send|sends|triggers) (?:\w+ ){{0,3}}{_NOTICE}\b"
        rf"|\b(?:{_NOTICE}|messages?) (?:\w+ ){{0,2}}(?:is|are|will be|to be) sent\b"
        rf"|\b{_PERSON} (?:is|are|will be) (?:notified|e-?mailed|invited)\b"
    ),
    "move money": regex(r"\b(?:is|are|will be) (?:charged|billed|debited|refunded|invoiced)\b|\bcredit limit\b"),
    "change who has access": regex(
        r"\b(?:grants?|gives?) (?:\w+ ){0,3}(?:access|permissions?)\b|\bpublicly (?:available|accessible|visible)\b"
        r"|\breturns? (?:\w+ ){0,3}(?:secret|api key|access token|password|credentials)\b"
    ),
    "overwrite current data": regex(
        r"\b(?:all|any) (?:existing|current|previous|other) (?:\w+ ){1,3}(?:is|are|will be) (?:deleted|lost|erased)\b"
    ),
}
"""For a description in lower case. The name and summary of an ordinary write may leave such an effect out."""
