"""Finding the tool of a call that an earlier release staged under a name which is no longer generated."""

import re
from urllib.parse import urlsplit

from toolcut.common.placeholders import BRACED
from toolcut.model.tool import Tool
from toolcut.store.entry import EARLIER_RELEASE, Entry


def find_renamed_tool(entry: Entry, tools: list[Tool]) -> Tool | None:
    """The one whose route fits the entry's request best. The gate still checks that it makes the same request."""
    if entry.tool_digest != EARLIER_RELEASE:
        return None
    method, _, url = entry.shown.details.get("request", "").partition(" ")
    by_fixed_length: dict[int, list[Tool]] = {}
    for tool in tools:
        if tool.operation is None or tool.operation.method != method:
            continue
        fixed = BRACED.split(tool.operation.path)[::2]
        if re.search("[^/]+".join(map(re.escape, fixed)) + "$", urlsplit(url).path):
            by_fixed_length.setdefault(sum(map(len, fixed)), []).append(tool)
    best = by_fixed_length[max(by_fixed_length)] if by_fixed_length else []
    return best[0] if len(best) == 1 else None
