"""Which runs a person may see, and what they may do with them."""

from collections.abc import Sequence

from toolcut.model.decisions import Need, Verdict, counts_for, fold_name, would_count
from toolcut.model.staged import Staged
from toolcut.store.decisions import Decider
from toolcut.toolset.reviews import ASKED, Review


def may_decide(heading: Staged, person: Decider) -> bool:
    """Whether the rules ask for this person, for any step. Where they ask for nobody, anyone can stand in."""
    needs = [need for need in heading.needs if need.people] or [Need()]
    if any(need.by and not need.steps for need in needs):
        # An undo also needs "a person", whom those that a rule names will supply. It must not open the run to all.
        needs = [need for need in needs if need.by or need.people > 1]
    return any(counts_for(need, person.name, is_approver=person.is_approver) for need in needs)


def may_see(heading: Staged, person: Decider) -> bool:
    has_made_it = bool(person.name) and fold_name(heading.caller) == fold_name(person.name)
    return has_made_it or may_decide(heading, person)


def may_open(review: Review, person: Decider) -> bool:
    """As `may_see`. Whoever has asked for an undo has made it too."""
    askers = [fold_name(act.actor) for act in review.acts if act.event == ASKED]
    return fold_name(person.name) in askers or may_see(review.run.heading, person)


def may_approve(heading: Staged, verdicts: Sequence[Verdict], person: Decider) -> bool:
    """Whether a pending run still waits for this person's approval."""
    is_wanted = would_count(heading.needs, verdicts, person.name, is_approver=person.is_approver)
    return is_wanted and may_decide(heading, person)
