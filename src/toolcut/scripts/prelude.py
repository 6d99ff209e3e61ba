"""The names that every script starts with. This file is not imported: its text runs inside the sandbox.

A script may bind any of them, or any built-in, anew. So the code behind them is in the modules of `inside/`.
"""

# ruff: noqa: F401
import asyncio
import base64
import json
import re
from collections import Counter, defaultdict

import _iteration
from _builtins import all, any, callable, enumerate, filter, map, max, min, next, reversed, sorted, zip
from _calls import (
    _as_reply,
    _counted,
    _derived,
    _error_code,
    _error_message,
    _known,
    _last_result,
    _marks,
    _not_awaited,
    _outline,
    _tool,
)
from _iteration import _END, _PULL

CallError = ToolError = RuntimeError
