"""Which of several APIs a credential's variable is meant for, when its name has no API's prefix."""

import os
from collections.abc import Sequence

from toolcut.model.problem import Problem
from toolcut.toolset.api import LoadedApi
from toolcut.wire.auth.setup import list_stated_variables


def share_variables(apis: Sequence[LoadedApi]) -> list[Problem]:
    """Let each API keep the variables that it reads when it is alone, unless another may read them too.

    Gives a Problem for each that is withheld and missed.
    """
    wanted = {each: each.credentials.list_variables_alone() for each in apis if not each.has_own_prefix}
    # The schemes of an API that is down are not known, so it may read any of them.
    are_all_known = not any(each.outage for each in wanted)
    problems = []
    for loaded, variables in wanted.items():
        taken: set[str] = set()
        for other in apis:
            if other is not loaded:
                stated = list_stated_variables(other.settings)
                taken.update(other.credentials.variables, stated.values(), wanted.get(other, {}).values())
        kept = {name: variable for name, variable in variables.items() if are_all_known and variable not in taken}
        credentials = loaded.credentials
        credentials.fall_back_on(kept)
        for name in sorted(variables.keys() - kept.keys()):
            if credentials.source is None and not os.environ.get(own := credentials.variable(name)):
                message = f"{variables[name]} is not used, since it could be meant for another API; set {own}"
                problems.append(Problem("ambiguous-credential", loaded.api.title, message))
    return problems
