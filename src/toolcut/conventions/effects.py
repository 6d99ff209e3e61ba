"""The words that tell a read from a write, and an ordinary write from an unknown one. All are singular."""

from toolcut.conventions import harm
from toolcut.conventions.notation import words
from toolcut.conventions.verbs import HARMLESS_VERBS, NOUN_VERBS, PLAIN_VERBS, READ_VERBS

LEAD_INS = words(
    """this the a an use used to api endpoint method operation call request route service will allow let you can perform
    batch bulk advanced is be user partially partial manually immediately asynchronously permanently force attempt try
    deprecated beta function resource it for re admin"""
)
"""What may stand before a summary's verb."""

NAME_LEAD_INS = words("batch bulk admin")
"""What may stand before a name's verb."""

DETERMINERS = words("a an the all this one your my new any every specified given existing multiple")
"""What follows a verb and does not follow a noun: `Transfers the funds`, and not `Transfers by date`."""

PARTS = words("status state item line")
"""To change one of these is to change the thing that it belongs to."""

COLLECTIONS = words("list set array batch collection")

NAME_NOISE = words("id ids using by async request api v1 v2 v3 json detail info batch bulk all new")
"""What may follow the thing that a name is about."""

# Writes

CREATES = words("create add post make new submit start schedule place reply forward insert initiate trigger register")

EDITS = words("create update modify edit insert upsert add save rename append")
ORDINARY_VERBS = (
    EDITS
    | harm.UNLINKS
    | harm.STOPS
    | words(
        """put patch set change write store post make new submit start begin initiate schedule reschedule register
        upload import export copy clone duplicate fork move reorder sort replace configure adjust assign reassign attach
        associate link bind label tag mark flag pin star favorite like vote rate react follow watch subscribe mute
        snooze comment reply annotate log record track report acknowledge dismiss resolve reopen open complete finish
        resume retry refresh reload sync synchronize index reindex rebuild build generate archive unarchive enable
        activate toggle switch select join leave hide unhide increment decrement play skip seek train test scan backup
        load initialize ignore deprecate provision supply provide"""
    )
)
"""A write earns level 3 with one of these, if it shows no danger."""

COMPUTES = HARMLESS_VERBS | words(
    """compute detect classify recognize identify extract parse predict suggest recommend summarize match simulate
    inspect discover transcribe encode decode"""
)
"""A call that is named with one of these probably changes nothing, but that is too little to open the gate."""

MORE_OFTEN_THINGS = words(
    """set list post test run view link count check log record report index build label tag flag rate store backup match
    filter schedule track comment new end book sign share scan export import copy block"""
)
"""Unless it leads a name, one of these is taken for a noun: `promoteReplicaSet` does not set."""

VAGUE_VERBS = words("process handle manage")
"""Verbs that do not say what happens."""

JOBS = words(
    """job task operation build run search scan crawl import export upload sync analysis report timer stopwatch watch
    recording tracking test"""
)
"""To stop or cancel one of these takes nothing down."""

SOCIAL_VERBS = words("follow unfollow mute unmute like unlike star unstar watch unwatch assign unassign")
"""To do one of these to a user does not change the user."""

ANNOTATIONS = words("note comment tag label attachment description category type metadata image photo logo icon draft")
"""What is written beside a thing, and leaves it as it is: a note on an order moves no money."""

# Reads that act

_ALSO_THINGS = words("empty drop clean trash burn garbage del clear update edit")

FORCEFUL_ACTIONS = (harm.DESTROYS - _ALSO_THINGS) | words(
    """send resend reboot restart shutdown poweroff cancel execute logout unsubscribe approve reject confirm activate
    deactivate disable enable regenerate rotate rollback"""
)
"""A read that is named for one of these acts, even if its summary begins with what it returns."""

ACTIONS = (
    FORCEFUL_ACTIONS
    | harm.UNLINKS
    | (EDITS - _ALSO_THINGS)
    | words(
        """submit suspend replace assign attach install restore revert unpublish pay buy sell withdraw notify subscribe
        reload accept decline abort invoke disconnect signout logoff toggle increment decrement reindex rebuild redeem
        renew reopen resume retry unblock undelete unarchive authenticate modify associate reorder reassign acknowledge
        dismiss deauthorize unshare"""
    )
)
"""Words that do not name things, so a read that is named with one acts unless it also says that it reads."""

MAYBE_ACTIONS = (
    harm.PAYS
    | harm.GRANTS
    | harm.HALTS
    | _ALSO_THINGS
    | words(
        """set start stop pause close move merge publish trigger run launch refresh sync import upload register login
        signin lock mark change copy clone connect join leave apply deploy upgrade migrate switch turn initiate write
        vote follow scan dial ban kick recover reserve put fork"""
    )
) - ACTIONS
"""These also name things (`transferHistory`), so they need more evidence."""

SENTENCE_ACTIONS = words(
    """duplicate schedule reschedule block star like mute finish end post place provision open link bind shorten tag
    flag pin store complete configure adjust hide archive favorite initialize enroll allocate release claim"""
)
"""These show an action only as a summary's verb with its object: `Schedule a call`, and not `Schedule of a team`."""

SIGN_IN_SEGMENTS = words("login signin authorize")
"""A path that ends in one of these starts a session."""

LEADING_ACTIONS = words("set update edit clear drop start stop pause move publish close")
"""With no summary to go by, a name that leads with one of these acts: `startJob`, though not `startDate`."""

READ_JOBS = words("query search report")
"""To run one of these by GET is to read."""

MAKES = words("generate issue obtain request")
"""A read that makes a chart is a read. One that makes a key is not."""

REPORTS = words(
    """status history log preview info information detail list count stat statistic analytic report summary result
    progress option setting config configuration form template example reason rule policy date time type estimate
    eligibility availability available schema state data fee page"""
)
"""An action that is followed by one of these may only name what is reported on: `purgeStatus`."""

DRY_RUNS = words("check can is has preview estimate validate")
"""A read that is named with one of these only asks about the action in its path."""

ASKS = READ_VERBS | DRY_RUNS | words("whether download display provide give inspect")
"""What a name or a summary leads with when it says that a GET only reads."""

VERB_PARAMETERS = words("action method op operation cmd command do act function func task mode")
"""The parameters of a fixed query whose value says what the call does: `/api.php?action=delete`."""

# Writes that read

NOT_ONLY_READ = harm.QUERY_LANGUAGES | words("statement mutation command script")
"""A query that is given as one of these may write."""

LISTING_SEGMENTS = words("filter paginate")
"""A POST to such a last segment lists, if its summary says that it reads."""

SURE_READS = words("getiampolicy testiampermissions checknameavailability")
"""Methods, in lower case, that Google's and Azure's API guidelines define as reads."""

AWS_LISTING_VERBS = words("list describe search lookup count")
AWS_READ_VERBS = AWS_LISTING_VERBS | words(
    "get query scan select filter is classify recognize infer compare preview estimate view analyze translate"
)
"""What AWS begins an action that only reads with. Not `retrieve`, `check` or `detect`: some of those write."""

AWS_ISSUED = words("id permission")
"""AWS has `Get` actions that create one of these if there is none."""

TAKES_WORK = words("worker poll dequeue lease")
"""A fetch that speaks of one of these takes its result off a queue."""

VERBS = (
    PLAIN_VERBS
    | NOUN_VERBS
    | ORDINARY_VERBS
    | COMPUTES
    | READ_VERBS
    | ACTIONS
    | MAYBE_ACTIONS
    | CREATES
    | VAGUE_VERBS
    | harm.RESTORES
    | harm.RUNS
    | harm.SENDS
    | harm.SIGNS_IN
    | harm.LOCKS_OUT
)
SURE_VERBS = (PLAIN_VERBS | READ_VERBS | ACTIONS) - MORE_OFTEN_THINGS
"""Words that are verbs wherever they stand."""
