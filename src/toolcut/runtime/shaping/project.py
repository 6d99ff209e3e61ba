"""The project stage: all that a model may see of a reply, with secrets masked, units converted and fields chosen.

Whatever is shown or stored passes through here, which is what makes `fields` a boundary. Nothing is trimmed yet.
"""

from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import encode
from toolcut.common.offload import offload
from toolcut.common.paths import FieldPath, Terms
from toolcut.conventions.secrets import issues_credentials
from toolcut.model.message import Payload
from toolcut.model.related import Related
from toolcut.model.result import Attachment
from toolcut.model.units import change_at, shown
from toolcut.runtime.call import Call
from toolcut.runtime.paging.page import Page
from toolcut.runtime.records import NextPage
from toolcut.runtime.shaping.declared import declared_entity
from toolcut.runtime.shaping.failure_signs import FailureSign, find_failure_signs
from toolcut.runtime.shaping.fields import FieldFilter
from toolcut.runtime.shaping.headers import pick_headers
from toolcut.runtime.shaping.mask import Masker
from toolcut.runtime.shaping.own_state import OwnState
from toolcut.runtime.shaping.respell import list_respelled_keys, respell
from toolcut.runtime.shaping.round_trip import open_round_trip


class Projection(Struct, frozen=True):
    """A reply as a model may see it, whole."""

    content: Any
    """A Page, an Attachment, text, or any other JSON value."""
    warnings: tuple[Any, ...] = ()
    secrets: list[tuple[str, Any]] = []
    """What was masked in the reply to a write, by dotted path. The API may never show it again."""
    etag: str | None = None
    headers: dict[str, str] = {}
    """The reply's headers that its description declares, and that say something of the data."""
    failures: tuple[FailureSign, ...] = ()
    """The signs of a failure that the result has to give, even if `content` does not show them."""
    path: FieldPath = ()
    """Where the reply had a `content` that is no Page."""
    size: int = 0
    """About how many bytes it came as."""


class Projector:
    """The project stage of one call."""

    def __init__(self, call: Call, terms: Terms, related: Related) -> None:
        self._call = call
        self._terms = terms
        self._related = related
        fields = call.plan.fields
        self._filter = FieldFilter(fields, terms) if fields else None
        is_about_credentials = any(map(issues_credentials, call.tool.operations))
        self._masker = Masker(fields, is_about_credentials=is_about_credentials, writes=call.writes)

    async def project(self, payload: Payload, page: Page | None = None) -> Projection:
        """A reply of the API. `page` is what the page stage made of it, if that found a list."""
        size = max(len(payload.reply.body), page.size if page else 0)
        return replace(await offload(size, partial(self._project_reply, payload, page)), size=size)

    async def project_page(self, page: Page) -> Projection:
        return replace(await offload(page.size, partial(self._project_page, page)), size=page.size)

    async def project_data(self, data: Any, warnings: tuple[Any, ...] = ()) -> Projection:
        """Data that has no further pages, such as a composite tool's."""
        size = len(encode(data))
        if isinstance(data, list):
            next_page = NextPage(None if warnings else False)
            return await self.project_page(Page(data, next_page=next_page, warnings=warnings, size=size))
        return replace(await offload(size, partial(self._project_value, data, warnings)), size=size)

    def _project_reply(self, payload: Payload, page: Page | None) -> Projection:
        call = self._call
        projection = self._project_page(page) if page else self._project_payload(payload)
        if call.writes and payload.kind == "json":
            projection = replace(projection, failures=self._find_failures(payload.data))
        if call.tool.operation and not self._filter and (headers := pick_headers(call, payload)):
            self._masker.mask(headers)
            if payload.data or payload.reply.status == 304:
                projection = replace(projection, headers=headers)
            elif page is None:
                projection = replace(projection, content=headers, secrets=self._masker.found)
        etag = payload.reply.headers.get("etag")
        # A later write may have to name this version.
        if etag and self._related.takes(call.tool, "if_match"):
            return replace(projection, etag=etag)
        return projection

    def _find_failures(self, data: Any) -> tuple[FailureSign, ...]:
        signs = find_failure_signs(data)
        if signs and self._call.writes and self._call.tool.operation:
            signs = find_failure_signs(data, OwnState(self._call).list_keys)
        Masker().mask([sign.fields for sign in signs])
        return signs

    def _project_page(self, page: Page) -> Projection:
        expression = self._filter and self._filter.list_expression(page.path)
        if self._filter and expression:
            found = self._filter.evaluate(expression, self._mask_and_convert(page.items, page.path))
            items = found if isinstance(found, list) else [found]
        else:
            items = self._project_entities(page.items, page.path)
        # `fields` speaks of the items, so it lets nothing beside them through.
        others = self._project_entities([page.others], ())[0] if page.others and not self._filter else {}
        projected = replace(page, items=items, others=others)
        failures = self._find_failures(page.others) if self._filter else ()
        return Projection(projected, page.warnings, self._masker.found, failures=failures)

    def takes_as_one_thing(self, data: Any, page: Page) -> bool:
        """Whether `fields`, or a PUT, takes the reply as one thing although it has the shape of a list."""
        if not page.path or page.next_page.request:
            return False
        if self._filter:
            return self._filter.names_key_of(data) and not self._filter.speaks_of_items(page.items, page.path)
        paging = self._call.plan.paging
        return self._related.is_written_back(self._call.tool) and not (paging and paging.advances)

    def _project_payload(self, payload: Payload) -> Projection:
        if payload.reply.status == 304:
            return Projection({"not_modified": True}, payload.warnings)
        if payload.kind in ("json", "empty"):
            return self._project_value(payload.data, payload.warnings)
        if self._filter:
            return self._project_value({}, ("The reply is not JSON, so none of this tool's fields could be read.",))
        if payload.kind == "binary":
            return Projection(Attachment(payload.reply.media_type, payload.data), payload.warnings)
        return Projection(self._masker.mask_text(payload.data), payload.warnings, self._masker.found)

    def _project_value(self, data: Any, warnings: tuple[Any, ...]) -> Projection:
        if data is None:
            return Projection({}, warnings)
        wrapper = self._filter.find_wrapped(data) if self._filter else None
        if wrapper is None:
            value = self._project_entities([data], ())[0]
        else:
            value = self._project_entities([data[wrapper]], (wrapper,))[0]
        content = Page(value) if isinstance(value, list) else value
        return Projection(content, warnings, self._masker.found, path=() if wrapper is None else (wrapper,))

    def _project_entities(self, entities: list[Any], path: FieldPath) -> list[Any]:
        entities = self._mask_and_convert(entities, path)
        if self._filter:
            selected = list(map(self._filter.select, entities))
            guard = open_round_trip(self._call.tool, self._related, path)
            entities = list(map(guard.mark, entities, selected)) if guard else selected
        return self._respell(entities, path)

    def _respell(self, entities: list[Any], path: FieldPath) -> list[Any]:
        keys = list_respelled_keys(entities, self._terms)
        if not keys:
            return entities
        tool, chosen = self._call.tool, self._call.plan.fields
        if chosen:
            fields = {key for key in keys if key not in chosen.renamed and not chosen.expression}
        else:
            declared, terms = declared_entity(tool, path), self._terms
            fields = {key for key in keys if key in declared or key in terms or snake_case(key) in terms}
        if fields and (write_back := self._related.write_back(tool)):
            # The declared keys count too, since an entity may lack a field such as `metadata` that a write takes.
            known = {*declared_entity(tool, path).keys(), *keys, *next(filter(_is_object, entities))}
            fields.difference_update(write_back.list_unrestored_keys(sorted(known)))
        return respell(entities, fields, self._terms) if fields else entities

    def _mask_and_convert(self, entities: list[Any], place: FieldPath) -> list[Any]:
        self._masker.mask(entities)
        for path, unit in self._call.plan.units.items():
            # A path may start at the entity, or at the reply that holds it.
            inside = path[len(place) :] if path[: len(place)] == place and path != place else path
            entities = change_at(entities, inside, partial(shown, unit), self._terms)
        return entities


def _is_object(value: Any) -> bool:
    return type(value) is dict
