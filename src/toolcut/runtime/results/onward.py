"""Working out from one page whether another follows, and which request gives it."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import digest
from toolcut.common.paths import key_for, value_at
from toolcut.model.operation import Target, put
from toolcut.model.reply_plan import Paging
from toolcut.runtime.results.shelf import Onward, Step
from toolcut.runtime.results.signals import Signals
from toolcut.wire.links import own_url

_MAY_TAKE_AN_ID = ("after", "marker")
_MOST_COMPARED = 10


def asking(step: Step, target: Target, value: Any) -> Step:
    values = dict(step.values)
    put(values, target, value)
    return replace(step, values=values)


def asked(step: Step, target: Target | None) -> int | None:
    """The whole number that `step` sends for `target`."""
    value = value_at(step.values, target) if target else None
    return int(str(value)) if str(value).isdecimal() else None


def fingerprint(items: list[Any]) -> str:
    """Tells one page from another by the ids at its ends, since other fields may change between two requests."""
    ids = [item.get("id") if isinstance(item, dict) else None for item in items[:1] + items[-1:]]
    tells = None not in ids and (len(items) == 1 or ids[:1] != ids[1:])
    return digest(ids if tells else items[:_MOST_COMPARED] + items[-1:])[:16]


class Course:
    """Reads the way on from the reply to `step`. What the reply says goes before what counting suggests."""

    def __init__(self, paging: Paging, step: Step, items: list[Any], signals: Signals) -> None:
        self._paging = paging
        self._step = step
        self._items = items
        self._signals = signals
        self._seen = step.seen + len(items)

    def onward(self, own_address: Callable[[], str] | None, *, is_bare: bool) -> Onward:
        """`own_address` gives this page's URL, and is None for a tool that must not send again.

        A bare list has no place for a token.
        """
        paging, step, signals, total = self._paging, self._step, self._signals, self._signals.total
        end = Onward(False, None, total)
        if signals.more is False:
            return end
        if signals.following is not None or signals.url:
            following = self._told(own_address) if own_address else None
            if following and (following.values, following.url) == (step.values, step.url):
                return end
            if following or signals.url or not (paging.page or paging.offset or paging.last_id):
                return Onward(True, following, total)
        elif not signals.more and (signals.ended or step.url or not self._items):
            return end
        is_promised = bool(signals.more or (total is not None and self._seen < total))
        if self._items and (following := self._counted(is_bare)):
            if not signals.more and self._is_complete(following):
                return end
            return Onward(True, replace(following, is_guess=not is_promised and signals.pages is None), total)
        if is_promised:
            return Onward(True, None, total)
        may_be_capped = paging.size and len(self._items) >= (asked(step, paging.size) or 1)
        return Onward(None) if not paging.advances and total is None and (signals.hints or may_be_capped) else end

    def _ahead(self) -> Step:
        step, items = self._step, self._items
        mark = fingerprint(items)
        # Items without ids may well come again.
        opening = step.opening if step.seen else mark * any(type(each) is dict and "id" in each for each in items[:1])
        return Step(step.values, None, self._seen, max(step.full, len(items)), mark, opening)

    def _told(self, own_address: Callable[[], str]) -> Step | None:
        """The next request, where the reply spells it out."""
        paging, signals, ahead = self._paging, self._signals, self._ahead()
        target = self._input_for(signals.following_name) if signals.following is not None else None
        # A token goes before a link, since the page size can then still be chosen.
        if target and (not signals.url or (target == paging.token and not self._step.url)):
            return asking(ahead, target, signals.following)
        if signals.url is None:
            return None
        if url := own_url(own_address(), signals.url):
            return replace(ahead, url=url)
        # A link to another origin is never followed, but the position in it can be asked of our own.
        query = dict(parse_qsl(signals.url.partition("?")[2]))
        for each in (paging.token, paging.last_id, paging.page, paging.offset):
            if each and each[0] == "query" and each[-1] in query:
                return asking(ahead, each, query[each[-1]])
        return None

    def _input_for(self, name: str) -> Target | None:
        """The input that a reply field of this name is meant for."""
        paging = self._paging
        is_number = str(self._signals.following).isdecimal()
        named = None
        if name.endswith(("page", "number")):
            named = paging.page
        elif name.endswith(("offset", "start", "skip")):
            named = paging.offset
        plain = (paging.offset or paging.page) if name.endswith("next") or paging.next else None
        anchor = paging.token or paging.last_id
        return (named or anchor or plain) if is_number else (anchor or named or (plain if paging.next else None))

    def _counted(self, is_bare: bool) -> Step | None:
        """The next request, from what this one asked and got."""
        paging, step, ahead, last = self._paging, self._step, self._ahead(), self._items[-1]
        counter = paging.offset or paging.page
        anchor = paging.last_id
        if paging.token and not counter and not anchor:
            takes_id = is_bare and snake_case(paging.token[-1]) in _MAY_TAKE_AN_ID
            anchor = paging.token if self._signals.more or takes_id else None
        if anchor and isinstance(last, dict):
            # A Relay edge carries its own cursor.
            mark = last.get("cursor") if "node" in last else last.get(key_for(last, "id") or "")
            if mark is not None:
                return asking(ahead, anchor, mark)
        position = asked(step, counter)
        has_sent_token = any(value_at(step.values, each) is not None for each in (paging.token, counter) if each)
        if counter is None or (position is None and has_sent_token):
            return None
        if paging.offset:
            return asking(ahead, counter, ((paging.first or 0) if position is None else position) + len(self._items))
        if position is None:
            position = self._signals.page if self._signals.page in (0, 1) else paging.first
        if position is None:
            return replace(asking(ahead, counter, 1), may_be_first=True)
        return asking(ahead, counter, position + 1)

    def _is_complete(self, following: Step) -> bool:
        paging, step, total, pages = self._paging, self._step, self._signals.total, self._signals.pages
        if pages is not None and following.seen >= following.full * (pages - 1) + 1:
            return True
        if total is None:
            return paging.promises_link and not step.is_guess and pages is None
        # A total that equals a full first page may only count that page.
        return self._seen >= total and bool(step.seen or pages or asked(step, paging.size) != len(self._items))
