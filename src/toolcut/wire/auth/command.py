"""A token that a program prints, as cloud providers' command lines do."""

import asyncio
import shutil
import subprocess

from toolcut.common.clock import Clock
from toolcut.model.result import CallError
from toolcut.wire.auth.exchange import Route
from toolcut.wire.auth.issuer import Issuer, Parts
from toolcut.wire.auth.renewal import RenewableToken
from toolcut.wire.auth.tokens import Token

_SECONDS = 60


class CommandToken(RenewableToken):
    """Runs the program with no shell. Neither its output nor its arguments are quoted, since they may be secret."""

    def __init__(self, scheme: str, command: list[str], clock: Clock) -> None:
        super().__init__(clock, command, Token(), [])
        self._scheme = scheme
        self._command = command

    async def _request_token(self, route: Route) -> Token:
        output = await asyncio.to_thread(self._run)
        if len(output.splitlines()) != 1:
            raise self._failed("printed no token on one line", "Ask the user to make it print the token alone.")
        return Token.issued(output, None, self._clock.time())

    def _run(self) -> str:
        program = shutil.which(self._command[0])
        if program is None:
            fix = "Ask the user to install it, and to write it as a list: [program, argument, ...]."
            raise self._failed("names a program that was not found", fix)
        fix = "Ask the user to run it in a terminal, where it may ask them to sign in."
        try:
            # Our own standard input may be an MCP connection.
            ended = subprocess.run(
                [program, *self._command[1:]], stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise self._failed(f"did not end within {_SECONDS} seconds", fix) from None
        except OSError as error:
            raise self._failed(f"could not start: {error.strerror}", fix) from None
        if ended.returncode:
            raise self._failed(f"ended with status {ended.returncode}", fix)
        return ended.stdout.decode("utf-8-sig", "replace").strip()

    def _failed(self, cause: str, fix: str) -> CallError:
        return CallError("AUTH_FAILED", f"auth.{self._scheme}.command {cause}.", fix)


class CommandIssuer(Issuer[CommandToken]):
    """The program speaks for the service, so it never stands in for a caller."""

    def __init__(self, scheme: str, command: list[str], clock: Clock) -> None:
        self._token = CommandToken(scheme, command, clock)

    def find(self, given: Parts, *, is_service: bool) -> CommandToken | None:
        return self._token if is_service and not given.whole else None
