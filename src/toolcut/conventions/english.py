"""The small words of English, and the parts of a path that say nothing."""

from toolcut.conventions.notation import regex, words

ARTICLES = words("a an the")
CONJUNCTIONS = words("and or then")

ORDER_WORDS = CONJUNCTIONS | words("first next finally also please")
"""What may stand before the verb of one step in a request."""

PREPOSITIONS = words("about across as at between by for from in inside into of on onto to under with within without")

QUALIFIERS = words("by for in of with")
"""The prepositions at which a name stops saying what it gives: `users` of `usersByTeam`."""

CLAUSE_OPENERS = QUALIFIERS | words("from on that which using when if")
"""Where a summary turns to circumstances. Not `to`: in `add a user to a role`, the role is part of the point."""

NAME_PREPOSITIONS = words("for of in on about")
"""What a tool name that is too long can do without. A change here renames released tools."""

NAME_FILLERS = ARTICLES | words("controller using")
"""What frameworks add to an operation's id. A change here renames released tools."""

SUMMARY_FILLERS = ARTICLES | words("of for to in on all this specified given")
"""Two summaries that differ only in these say the same."""

DESCRIPTION_FILLERS = SUMMARY_FILLERS | words(
    "that by and or with from is it s id specific single existing new return tool endpoint"
)
"""A description that adds only these to its tool's name says nothing."""

FILLERS = (
    PREPOSITIONS
    | CONJUNCTIONS
    | SUMMARY_FILLERS
    | words(
        """after again already also any anything api are be been before being but can could did do does down each else
    every everything existing had has have he her here him his how i if is it its just let like ll m may might much
    must need no not off one other out over own particular please s several shall she should so some something
    specific such t than that their them there these they those too up us using ve very via want was we were what
    when where whether which while who whom whose why will would you your called named titled anymore really thanks"""
    )
)
"""What search passes over, in a query and in a description."""

QUESTION_WORDS = words("what who whom whose which when where why how is are was were do does did has have am any")

ABBREVIATIONS = {
    "repository": "repo",
    "repositories": "repos",
    "organization": "org",
    "organizations": "orgs",
    "configuration": "config",
    "configurations": "configs",
    "information": "info",
}
"""What a tool name that is too long is shortened by."""

FULL_WORDS = {
    **dict.fromkeys(("acct", "acc"), "account"),
    **dict.fromkeys(("txn", "tx"), "transaction"),
    "addr": "address",
    "amt": "amount",
    "cust": "customer",
    "desc": "description",
    "identifier": "id",
    "msg": "message",
    "num": "number",
    "org": "organization",
    "proj": "project",
    "qty": "quantity",
    "repo": "repository",
    "usr": "user",
}
"""The usual word for each short form that arguments are named with."""

CALLER_WORDS = words("me myself self user viewer whoami")
"""What a path calls the person who is signed in."""

PATH_NOISE = regex(r"api|rest|json|xml|v\d\w*|\d+")
"""A word of a path that names its version or its format, and no thing."""

PLURALS_OF_ONE = words("settings preferences details statistics stats analytics totals capabilities limits options")
"""Plurals that often name one thing. A change here renames released tools."""

HANDLER_WORDS = words("get list create update delete post put patch read retrieve remove all one many by id")
"""A function whose name has only these could stand in any router. A change here renames released tools."""

BULK_WORDS = words("bulk batch mass multiple many all")
"""A write that is named with one of these changes many things at once."""

PRONOUNS = words("it them one ones rest others those these")
POSSESSIVES = words("its their")
DETERMINERS = ARTICLES | PRONOUNS | POSSESSIVES | words("my our all each any some new")
"""What stands before one of these, at the start of a clause, is a verb."""

STATE_WORDS = words("new old stale open unused existing recent latest single specific current active inactive spam")
"""These say which of its kind a goal means, as `failed` does, and not which kind."""
