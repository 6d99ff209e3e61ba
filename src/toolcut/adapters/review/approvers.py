"""Who may sign in to the page, by the `approvals` section."""

import hashlib
import logging
import os

from toolcut.common.errors import SettingError
from toolcut.model.decisions import fold_name
from toolcut.model.settings.approvals import ApprovalSettings
from toolcut.model.settings.server import SHARED_TOKEN_VARIABLE, SHORTEST_TOKEN, ServerSettings

logger = logging.getLogger("toolcut")


class Approvers:
    """The approvers, with the tokens that this process's environment holds. Raises SettingError."""

    def __init__(self, settings: ApprovalSettings, server: ServerSettings) -> None:
        self.oidc = settings.oidc
        self._names = {fold_name(name): name for name in settings.approvers}
        # By digest, so that the time a look-up takes says nothing about a token.
        self._by_token: dict[str, str] = {}
        agent_variables = [SHARED_TOKEN_VARIABLE, *(each.token_env for each in server.callers.values())]
        self._agent_tokens = {_read_variable(variable) for variable in agent_variables if variable}
        for name, approver in settings.approvers.items():
            if approver.token_env:
                self._add(name, approver.token_env)

    @property
    def have_tokens(self) -> bool:
        return bool(self._by_token)

    def find_by_token(self, token: str) -> str | None:
        return self._by_token.get(_digest(token.strip()))

    def find_by_name(self, name: str) -> str | None:
        """The name as it is listed."""
        return self._names.get(fold_name(name))

    def digest_token_of(self, name: str) -> str | None:
        return next((digest for digest, holder in self._by_token.items() if holder == name), None)

    def _add(self, name: str, variable: str) -> None:
        token = _read_variable(variable)
        if not token:
            # One file may serve a team's server and each member's own, which should not have the team's tokens.
            logger.warning("%s is not set, so %s cannot sign in to the review page with a token.", variable, name)
            return
        if len(token) < SHORTEST_TOKEN:
            fault = f"set {variable} to a random token of at least {SHORTEST_TOKEN} characters"
        elif token in self._agent_tokens:
            fault = f"{variable} holds an agent's token, with which that agent could approve its own runs"
        elif other := self.find_by_token(token):
            fault = f"{variable} holds the same token as that of '{other}'"
        else:
            self._by_token[_digest(token)] = name
            return
        raise SettingError(("approvals", "approvers", name, "token_env"), fault)


def _read_variable(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
