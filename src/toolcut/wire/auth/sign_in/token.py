"""A token that a sign-in gives."""

from contextlib import suppress
from typing import Any

from toolcut.common.clock import Clock
from toolcut.conventions.credentials import LIFETIME_KEYS, TOKEN_KEYS
from toolcut.model.message import Reply
from toolcut.wire.auth.exchange import Route, read_answer
from toolcut.wire.auth.renewal import RenewableToken
from toolcut.wire.auth.sign_in.login import Login
from toolcut.wire.auth.tokens import Token

_SHORTEST_BARE_TOKEN = 16


class SignInToken(RenewableToken):
    def __init__(self, login: Login, clock: Clock) -> None:
        super().__init__(clock, login.identity, Token(), login.secrets)
        self._login = login

    async def _request_token(self, route: Route) -> Token:
        login = self._login
        reply = await login.site.send(login.build_request({}), route)
        login.check(reply)
        answer = read_answer(reply)
        token = self._find_token(reply, answer)
        if not token or not isinstance(token, str):
            # Many servers refuse a password with a status of success.
            key = "token_header" if login.settings.token_header else "token"
            raise login.refused(f"HTTP {reply.status} with no token", f"sign_in.{key}")
        lifetime = pick(answer, login.settings.expires_in or " || ".join(LIFETIME_KEYS))
        return Token.issued(token.strip(), lifetime, self._clock.time())

    def _find_token(self, reply: Reply, answer: Any) -> Any:
        settings = self._login.settings
        if settings.token_header:
            return reply.headers.get(settings.token_header.lower())
        if isinstance(answer, str) and not settings.token:
            is_bare_token = len(answer.split()) == 1 and len(answer) >= _SHORTEST_BARE_TOKEN and "<" not in answer
            return answer if is_bare_token and reply.status < 300 else None
        return pick(answer, settings.token or " || ".join(TOKEN_KEYS))


def pick(answer: Any, expression: str) -> Any:
    """The value of a JMESPath expression, or None where it does not fit."""
    from toolcut.common.expressions import evaluate

    with suppress(ValueError):
        return evaluate(expression, answer)
    return None
