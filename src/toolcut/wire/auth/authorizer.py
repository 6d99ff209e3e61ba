"""Attaching credentials to the requests of one attempt, and learning from the replies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from toolcut.conventions.credentials import SAYS_TOKEN_HAS_ENDED
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation, Scheme
from toolcut.model.result import CallError
from toolcut.wire.auth.exchange import Route
from toolcut.wire.auth.signing import find_signatures, run_signer
from toolcut.wire.protocols import Signer, codec_for

if TYPE_CHECKING:
    from toolcut.wire.auth.renewal import RenewableToken
    from toolcut.wire.auth.sign_in.session import Session, SessionState
    from toolcut.wire.auth.sigv4 import AwsKeys, AwsSigner


class Authorizer(Struct):
    """The settings' headers and one operation's credentials. It is given requests for the API's own origin only."""

    operation: Operation
    headers: dict[str, str]
    signer: Signer | None = None
    presented: list[tuple[Scheme, str]] = []
    tokens: list[tuple[RenewableToken, str]] = []
    sessions: list[tuple[Session, SessionState]] = []
    aws_signers: list[tuple[AwsKeys, AwsSigner]] = []
    signatures: set[str] = set()
    """Those that were sent, which a reply may echo."""
    has_stale_session: bool = False

    def __call__(self, request: Request) -> Request:
        """`request` with all but the host's signature."""
        request = request.with_headers(self.headers) if self.headers else request
        for scheme, credential in self.presented:
            request = codec_for(self.operation.protocol).attach(self.operation, request, scheme, credential)
        for _, state in self.sessions:
            request = state.attach(request)
        for _, aws_signer in self.aws_signers:
            request = self._remember(request, aws_signer(request))
        return request

    async def sign(self, request: Request) -> Request:
        """`request` as it is to leave. Raises CallError."""
        request = self(request)
        return self._remember(request, await run_signer(self.signer, request)) if self.signer else request

    async def join(self, session: Session, route: Route) -> None:
        """Add a session, which is opened if it has to be. Raises CallError."""
        try:
            self.sessions.append((session, await session.current(route)))
        except CallError as error:
            self.discard_refused(error)  # The token that was to open it may be what has expired.
            raise

    def observe(self, request: Request, reply: Reply) -> None:
        """Take note of a reply from the API's own origin. Raises CallError if it asks for a sign-in."""
        for session, state in self.sessions:
            asks_to_sign_in = session.asks_to_sign_in(request, reply)
            self.has_stale_session |= session.observe(state, request, reply, asks_to_sign_in)
            if asks_to_sign_in:
                raise session.explain_sign_out(request, reply)

    def discard_refused(self, error: CallError) -> bool:
        """Give up the credentials that `error` refuses. True if the API did nothing, and fresh credentials may help."""
        if error.maybe_processed:
            return False
        says_ended = error.code == "PERMISSION_DENIED" and SAYS_TOKEN_HAS_ENDED.search(error.message)
        is_refused = error.code == "AUTH_FAILED" or says_ended
        refused = self.tokens if is_refused else []
        for source, token in refused:
            source.discard(token)
        # AWS names the cause in the body, which the reply to a HEAD lacks.
        may_be_refused = is_refused or (self.operation.method == "HEAD" and error.http_status in (400, 403))
        renewable = [source.discard(signer.keys) for source, signer in self.aws_signers if may_be_refused]
        return bool(refused) or any(renewable) or self.has_stale_session

    def _remember(self, plain: Request, signed: Request) -> Request:
        self.signatures.update(find_signatures(plain, signed))
        return signed
