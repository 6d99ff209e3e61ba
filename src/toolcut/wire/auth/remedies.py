"""What a user can do about a refusal. Each remedy has to be one that works for that kind of scheme."""

from toolcut.conventions.credentials import SAYS_AWS_SIGNATURE, SAYS_CSRF
from toolcut.model.operation import Scheme
from toolcut.model.result import CallError
from toolcut.wire.auth.setup import Setup

NONE_DECLARED = (
    "The description declares no credential. Ask the user to add one to toolcut.yaml, such as "
    "`auth: {api: {type: basic, env: API_LOGIN}}`, or with the type `bearer` or `header`. Do not retry."
)


def explain_missing(credentials: Setup, wanted: list[str]) -> str:
    """For a request that went without the schemes in `wanted`."""
    if credentials.source:
        issuer = credentials.issuers.get(wanted[0])
        parts = issuer.needed_parts if issuer and wanted[0] not in credentials.oauth else ()
        names = [f"{wanted[0]}_{part}" for part in parts] or wanted[:1]
        listed = " and ".join(map(credentials.callback_name, names))
        return f"No credential was sent. Tell the user that the host has none of theirs for {listed}."
    ways = " and ".join(_tell_how_to_give(credentials, name) for name in wanted)
    return f"No credential was sent. Ask the user to {ways}. Do not retry."


def explain_refused(credentials: Setup, given: list[Scheme], issued: list[Scheme], error: CallError) -> str | None:
    """For a request whose credentials were `given` ready, or `issued` to toolcut."""
    stated = {each.name: auth for each in issued if (auth := credentials.settings.auth.get(each.name))}
    if SAYS_CSRF.search(error.message):
        session = next((name for name, auth in stated.items() if auth.sign_in or auth.csrf), None)
        place = f"check auth.{session}.csrf" if session else "add a scheme with `type: session` and `csrf` under `auth`"
        return f"The API wants a CSRF value. Ask the user to {place} in toolcut.yaml. Do not retry."
    if given and not credentials.source:
        variables = " and ".join(credentials.variable(each.name) for each in given)
        return f"The API refused the credential in {variables} for this. Tell the user, and do not retry."
    for name, auth in stated.items():
        if auth.type == "aws_sigv4":
            fix = f"the AWS keys and what they may do, and the service and region in auth.{name}"
            return f"Ask the user to check {fix}. Do not retry."
        if (auth.sign_in or auth.command) and error.code == "AUTH_FAILED":
            key = "sign_in" if auth.sign_in else "command"
            return f"The API refused what auth.{name}.{key} gave. Ask the user to check it, and do not retry."
    return None


def _tell_how_to_give(credentials: Setup, name: str) -> str:
    scheme, issuer = credentials.schemes.get(name), credentials.issuers.get(name)
    ready = f"set {credentials.variable(name)}"
    if scheme and SAYS_AWS_SIGNATURE.search(scheme.description):
        return f"give auth.{name} `type: aws_sigv4` and its `service` in toolcut.yaml"
    if issuer is None:
        is_cookie = scheme is not None and scheme.location == "cookie"
        return f"{ready}, or give auth.{name} a `sign_in` in toolcut.yaml" if is_cookie else ready
    if issuer.needed_parts:
        parts = "set " + " and ".join(credentials.variable(f"{name}_{part}") for part in issuer.needed_parts)
        return f"{ready}, or {parts}" if issuer.takes_ready_token else parts
    if name in credentials.oauth and credentials.oauth[name].grants.provider.serves_people:
        return f"{ready}, or run `toolcut login`"
    return ready
