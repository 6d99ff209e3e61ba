"""The words that show a write to be dangerous. All are lower case and singular, as `singular` gives them."""

from toolcut.conventions.notation import words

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
    unblock unbind detach disassociate dissociate"""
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

CODE = QUERY_LANGUAGES | words("command cmd exec shell script mutation execution deployment proxy passthrough")
"""A write that is given one of these can do whatever it says."""

HALTS = words(
    """shutdown reboot restart poweroff halt failover deallocate drain suspend deactivate disable disconnect abort
    expire unpublish"""
)
STOPS = words("stop pause close end")
SERVICES = words("server instance machine vm cluster node container service database app application site account")
"""To pause or close one of these takes it down."""

# Money

PLAIN_PAYS = words("pay charge refund withdraw purchase buy")
PAYS = PLAIN_PAYS | words("transfer capture deposit sell trade void redeem settle donate cancel recharge renew book")
PAYMENTS = words("payment charge refund payout transfer fund money")
"""Creating one of these moves money."""
MONEY = PAYMENTS | words(
    """pay payee purchase checkout preorder deposit wallet loan topup trade donation payroll debit chargeback settlement
    remittance disbursement mandate reimbursement beneficiary giftcard withdrawal cancellation payrun creditnote
    shippinglabel"""
)
MONEY_HEADS = words(
    """order invoice transaction billing bill booking reservation balance credit dispute bid expense voucher
    subscription card shipment contract ride rental sale bet"""
)
"""These count only as the thing that is written: `order`, and not `order template`."""

# Messages

SENDS = words("send resend notify broadcast dial tweet retweet remind publish announce")
MESSAGES = words(
    """message sms mms mail email fax tweet call campaign newsletter notification reminder letter postcard dm
    announcement"""
)
"""Creating one of these sends it."""

UNSENT = words("draft template")

# Access

GRANTS = words("grant authorize authorise invite share impersonate promote elevate")
LOCKS_OUT = words("ban kick demote")
SIGNS_IN = words("login signin signup authenticate sign decrypt rotate regenerate")
ACCESS = words(
    """permission role acl iam grant access collaborator member membership invitation invite credential password token
    apikey privilege authorization authorizer owner ownership administrator entitlement sas sharing share visibility
    firewall whitelist allowlist policy secret auth authentication oauth oauth2 login signin signup sso saml oidc openid
    mfa 2fa otp totp jwt identity trust security consent encryption public principal passcode protection moderator
    maintainer superuser subuser subaccount blocklist blacklist denylist impersonation ldap kerberos scim
    allowed cidr"""
)
ACCESS_HEADS = words(
    """user account group admin guest delegate key appkey certificate cert session scope lock directory registration
    license"""
)
"""These count only as the thing that is written: `user`, and not `user playlist`."""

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
