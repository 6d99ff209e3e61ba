"""How a command that made a call ends."""

import shlex
import sys
from typing import NoReturn

from toolcut.cli.exit_codes import FAILED, LEFT_STAGED
from toolcut.cli.output import say
from toolcut.common import jsontext
from toolcut.model.result import Result


def exit_with(result: Result) -> NoReturn:
    """Exit with the code for this result, after saying how to go on with a call that is left staged."""
    if result.staged:
        _say_how_to_send(result.staged.key)
    if result.status == "pending_confirmation" or result.staged:
        sys.exit(LEFT_STAGED)
    sys.exit(FAILED if result.is_error else 0)


def _say_how_to_send(key: str) -> None:
    approve = shlex.join(["toolcut", "approve", "SOURCE", key])
    confirm = shlex.join(["toolcut", "call", "SOURCE", "confirm_call", jsontext.dumps({"idempotency_key": key})])
    say(f"The call is staged. A person approves it with: {approve}", err=True)
    say(f"Then this sends it: {confirm}", err=True)
