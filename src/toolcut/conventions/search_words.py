"""Everyday English beside the words that APIs use for the same things. Nothing here belongs to one API."""

from typing import Literal

from toolcut.conventions.notation import words

Kind = Literal["get", "list", "create", "update", "delete", "act"]
"""What a tool does, or what a request asks for. `act` is any other write, such as merging or refunding."""


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.replace("\n", ",").split(",") if group.strip()]


ME = "me"
"""Stands for the caller: `my`, `the authenticated user`."""

PHRASES = {
    r"who am i|whoami": "get me user",
    r"(?:authenticated|current|logged in|signed in|calling) user(?: s)?": "me user",
    r"(?:show|give|tell|get|find|bring) (?:me|us)": "show",
    r"(make|play|send) me": r"\1",
    r"my|mine|myself|self|viewer|our|(?:am|do|did|have) i|i (?:am|m|have|ve)": ME,
    r"(?:get rid of|throw away|take down|tear down|clean up)": "delete",
    r"(?:set|spin) up": "create",
    r"look (?:for|up)|lookup": "find",
    r"look at|pull up|find out": "show",
    r"(?:turn|switch) on": "enable",
    r"(?:turn|switch) off": "disable",
    r"(?:stop|quit) (\w{3,}?)(?:(?<=r)r|(?<=n)n)?ing(?<!running)": r"un\1",
    r"undo (?:an?|the|my) (\w+)": r"un\1",
    r"rm|del": "delete",
    r"ls": "list",
    r"mk": "create",
    r"put (?:out|together)": "create",
    r"hand (?:over|off)": "transfer",
    r"hand ((?:\w+ ){1,3})(?:over|off)": r"transfer \1",
    r"(?:run|try|do)(?:ning|ing)? ((?:\w+ ){0,3})again": r"rerun \1",
    r"kick off": "trigger",
    r"how many|number of": "list count",
    r"right now|at the moment": "current",
    r"(?:log|sign) (in|out|up)": r"log\1",
    r"(re|un|de|e|sub) (?=[a-z]{3})(\w+)": r"\1\2",
    r"prs?": "pull request",
    r"(?:2fa|mfa)": "two factor",
    r"(?:money|funds) back": "refund",
    r"on file": "saved",
    r"(?:every|any)(?:one|body)": "users",
    r"some(?:one|body)": "person",
    r"dms?": "direct message",
}
"""Patterns over lower-case words, and what to read in their place."""


GENERIC_VERBS: dict[Kind, frozenset[str]] = {
    "get": words("get show see view read fetch retrieve display describe inspect check obtain return access tell"),
    "list": words("list search find browse enumerate query filter gather"),
    "create": words("create add make new insert post generate register provision append write"),
    "update": words("update edit change modify set patch put alter adjust amend replace configure fix correct revise"),
    "delete": words("delete remove destroy erase drop purge wipe discard clear disband dissolve scrap nuke eliminate"),
}
"""Verbs that say little beyond the kind of operation."""

SPECIFIC_VERBS: dict[Kind, frozenset[str]] = {
    "get": words("download compare preview count review monitor track verify analyze calculate recommend export"),
    "create": words(
        """open file send submit upload invite book schedule start launch attach leave record log raise issue draft
        compose comment reply react place order save store grant share provide give ask cut ship propose"""
    ),
    "update": words(
        """close reopen rename mark move reschedule postpone complete finish resolve assign reassign archive publish
        hide promote demote increase decrease raise lower extend resize switch toggle turn reorder upgrade downgrade"""
    ),
    "delete": words(
        "cancel revoke kick leave dismiss terminate withdraw detach disconnect trash forget empty end kill"
    ),
    "act": words(
        """accept acknowledge activate apply approve authorize ban bill block cancel capture charge clone confirm
        connect convert copy deactivate decline deploy disable duplicate email enable execute finalize flag follow fork
        import install join label link lock merge message migrate mute notify pause pay pin play protect push reboot
        refresh refund reject release remind renew report request rerun resend reset restart restore resume retry revert
        rotate run sign skip snooze star start stop subscribe suspend sync tag test text transfer trigger validate void
        vote watch"""
    ),
}
"""Verbs that are looked for as words, and that also hint at a kind. One may stand under several kinds."""

ALSO_NOUNS = words(
    """archive bill block book charge comment copy deploy draft email end file flag fork import invite issue label link
    lock log merge message open order pin place post push record refund release reply report request review run schedule
    share star store sync tag test text track transfer trigger upload vote"""
)
"""Verbs that, with no article after them, may as well begin a name: `issue comments`, `order status`."""

ATTRIBUTES = words("status state detail info information history count total number summary content size url id")
"""Before one of these, a word that may be a verb is a noun: `order status`, but `refund charge`."""

SEARCHING = words("search find query")
"""A tool that is named with one of these is a variant of the plain list."""

SYNONYMS = _groups(
    """repository repo, organization organisation org company, configuration config setting preference option
    information info detail metadata, statistic stat metric analytics insight, application app, environment env
    administrator admin, database db, directory folder dir, document doc file, authentication auth login
    user person people member account, member membership collaborator teammate coworker colleague participant
    attendee participant guest invitee registrant, customer client buyer, employee staff worker, vendor supplier
    profile account bio, team group, organization workspace tenant, contact recipient subscriber, author creator owner
    issue bug ticket problem, task todo, comment reply note remark, label tag, reaction react emoji
    message chat text sms, email mail message, channel conversation room chat, thread reply conversation
    notification alert inbox, alert alarm warning, reminder remind, webhook hook callback, invitation invite
    meeting event appointment, meeting call, booking reservation appointment, calendar schedule agenda
    song track music, artist singer band musician, movie film, photo picture image pic, avatar photo picture icon
    video clip recording, playback player play, favorite favourite star like bookmark save, top favorite popular best
    payment charge transaction, invoice bill, price cost rate pricing, coupon discount promotion promo voucher
    order purchase, product item, inventory stock, shipment shipping delivery, dispute chargeback, payout withdrawal
    balance money fund, subscription plan, refund reimburse, quote estimate, cart basket
    server instance machine vm host node, volume disk storage, snapshot backup, domain dns, certificate cert ssl tls
    job run build, workflow pipeline ci, deployment deploy, release version, history log activity audit
    version revision history, attachment file asset upload, content file, diff compare difference change
    secret credential password, token key credential, permission access role privilege right, policy rule
    vulnerability security advisory, limit quota, usage consumption, status state health, traffic visitor view
    address location place, phone telephone mobile, link url, column field, row record entry, category type kind
    latest newest recent last, current now, next skip, previous back, private visibility public, search find
    start begin launch trigger run, trigger dispatch run execute invoke, stop cancel abort halt end terminate kill
    restart reboot, rerun retry restart, resume continue play unpause, pause suspend, enable activate
    disable deactivate suspend, copy duplicate clone, move transfer, send post, approve accept, approve review
    reject decline deny, close resolve complete finish done, restore recover undelete, verify validate confirm
    watch subscribe follow, block ban, mute silence snooze, assign assignee, download export, upload import
    sync synchronize, recommend suggest, forecast predict, share permission collaboration, archive zip
    ask request, give grant, branch ref reference, avatar icon logo, log journal, lock freeze, due deadline
    copy clone fork, revoke remove, happen event timeline history, ship publish release, ci check, lately recent
    mute ignore unsubscribe, hide private, unpaid outstanding overdue, cheap expensive price, feedback review rating"""
)
"""Each word of a group can stand for the others."""

IMPLIED = {
    "rename": ("name", "title"),
    "reopen": ("open", "state"),
    "close": ("state", "status"),
    "reschedule": ("start", "time", "date"),
    "move": ("parent",),
    "who": ("user", "member"),
    "give": ("add",),
    "kick": ("member",),
    "leave": ("member",),
    "join": ("member",),
}
"""Words that a request implies without saying them. This holds in one direction only."""
