"""What the schemes have in common whose credential toolcut gets or computes itself."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from msgspec import Struct

from toolcut.common.casing import letters
from toolcut.wire.auth.routing import Secrets

T_co = TypeVar("T_co", covariant=True)

CALLERS_REMEMBERED = 1024


class Parts(Struct, frozen=True):
    """What the environment or the host's callback gives for one scheme. A part that is not given is blank."""

    scheme: str
    secrets: Secrets
    forwarded: dict[str, str] = {}
    """Those of the caller's own headers that may say who they are."""

    @property
    def whole(self) -> str:
        """What is given under the scheme's own name."""
        return self.get("")

    def get(self, part: str) -> str:
        return self.secrets.get(letters(self.scheme + part), "")


class Issuer(ABC, Generic[T_co]):
    """The source of one scheme's credentials, for all callers."""

    parts: tuple[str, ...] = ()
    """What may be given as `<scheme>_<part>`."""
    public_parts: tuple[str, ...] = ()
    """Those of `parts` that are not masked."""
    takes_ready_token = True
    """Whether a value under the scheme's own name can be sent as it is, when `find` has nothing."""
    is_oauth = False

    @abstractmethod
    def find(self, given: Parts, *, is_service: bool) -> T_co | None:
        """The same parts give the same object. Only the service may use what the settings and this machine hold."""

    @property
    def needed_parts(self) -> tuple[str, ...]:
        """The parts to ask for when there is no credential."""
        return ()
