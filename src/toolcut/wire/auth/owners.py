"""`<scheme>_owner`, by which the host's callback says whose a credential is, so that a new one voids nothing."""

from collections.abc import Collection, Mapping

from toolcut.common.casing import letters
from toolcut.wire.auth.issuer import Issuer
from toolcut.wire.auth.routing import Secrets

_OWNER = "owner"
# The callback may also serve other APIs, whose schemes' parts are not known here.
_USUAL_PARTS = ("", "refreshtoken", "password", "accesskeyid", "secretaccesskey", "sessiontoken")


def find_owners(given: Secrets, schemes: Collection[str]) -> dict[str, str]:
    """For each name in `given` that states an owner, the name of the credential that it is about."""
    taken = set(map(letters, schemes))
    return {
        name: name.removesuffix(_OWNER)
        for name in given
        if name.endswith(_OWNER) and name != _OWNER and name not in taken
    }


def without_renewable(given: Secrets, owners: dict[str, str], issuers: Mapping[str, Issuer[object]]) -> Secrets:
    """`given`, with the value blanked of each credential that has an owner. That there is one still counts."""
    if not owners:
        return given
    parts = {*_USUAL_PARTS, *(letters(part) for issuer in issuers.values() for part in issuer.parts)}
    owned = {scheme + part for scheme in owners.values() for part in parts}
    return {name: "" if name in owned else secret for name, secret in given.items()}
