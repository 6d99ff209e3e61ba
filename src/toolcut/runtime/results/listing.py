"""Gathering several of the API's pages into one."""

from toolcut.model.result import CallError
from toolcut.runtime.results.pages import Page, Pager

MOST_AUTO_PAGED = 200
_MOST_AUTO_REQUESTS = 20
_MOST_STEP_ITEMS, _MOST_STEP_REQUESTS = 5000, 200


async def auto_paged(pager: Pager, page: Page, wanted: int) -> Page:
    """`page` and those after it, up to `wanted` items. A later page that fails is left to the cursor."""
    for _ in range(_MOST_AUTO_REQUESTS):
        if page.onward.step is None or len(page.items) >= wanted:
            break
        try:
            following = await pager.fetch(pager.sized(page.onward.step, wanted - len(page.items)))
        except CallError:
            break
        page = _joined(page, following)
    return page


async def every_item(pager: Pager, page: Page, limit: int | None) -> list[object]:
    """The whole list for a composite tool's step, which would act wrongly on a part of it. Raises CallError."""
    for _ in range(_MOST_STEP_REQUESTS):
        if limit and len(page.items) >= limit:
            return page.items[:limit]
        if page.onward.step is None or len(page.items) > _MOST_STEP_ITEMS:
            break
        page = _joined(page, await pager.fetch(page.onward.step, looks_ahead=False))
    if page.onward.has_more:
        message = f"A step needs a whole list, and only its first {len(page.items):,} items could be read."
        raise CallError("RESPONSE_TOO_LARGE", message, "Narrow the request, or tell the user.")
    if page.warnings:
        raise CallError("UPSTREAM_ERROR", "A step's list is incomplete.", details={"warnings": list(page.warnings)})
    return page.items


def _joined(page: Page, following: Page) -> Page:
    return page._replace(
        items=page.items + following.items, onward=following.onward, warnings=page.warnings + following.warnings
    )
