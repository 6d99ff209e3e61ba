"""The ways in which a run ends that its script cannot catch.

They are no Exceptions, so that they pass the call path, which turns any of those into an error for the script.
"""

from toolcut.model.result import CallError


class Stopped(BaseException):
    """The run has failed."""

    def __init__(self, error: CallError) -> None:
        self.error = error


def fail(message: str, hint: str | None = None) -> Stopped:
    return Stopped(CallError("SCRIPT_FAILED", message, hint))


class Paused(BaseException):
    """The run's time is up between two approved writes. `confirm_call` goes on from there."""


class PlanEnds(BaseException):
    """The script can go on only with the real results of the writes so far."""
