"""The project stage: all that a model may see of a reply, with secrets masked, units converted and fields chosen.

Whatever is shown or stored passes through here, which is what makes `fields` a boundary. Nothing is trimmed yet.
"""

from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.paths import FieldPath, Terms
from toolcut.conventions.secrets import issues_credentials
from toolcut.model.message import Payload
from toolcut.model.related import Related
from toolcut.model.result import Attachment
from toolcut.model.units import change_at, shown
from toolcut.runtime.call import Call
from toolcut.runtime.paging.page import Page
from toolcut.runtime.shaping.fields import FieldFilter
from toolcut.runtime.shaping.mask import Masker
from toolcut.runtime.shaping.respell import respell


class Projection(Struct, frozen=True):
    """A reply as a model may see it, whole."""

    content: Any
    """A Page, an Attachment, text, or any other JSON value."""
    warnings: tuple[Any, ...] = ()
    secrets: list[tuple[str, Any]] = []
    """What was masked in the reply to a write, by dotted path. The API may never show it again."""
    etag: str | None = None


class Projector:
    """The project stage of one call."""

    def __init__(self, call: Call, terms: Terms, related: Related) -> None:
        self._call = call
        self._terms = terms
        self._related = related
        fields = call.plan.fields
        self._filter = FieldFilter(fields, terms) if fields else None
        is_issued = call.writes and any(map(issues_credentials, call.tool.operations))
        self._masker = Masker(fields, is_issued=is_issued, collects=call.writes)

    def project(self, payload: Payload, page: Page | None = None) -> Projection:
        """A reply of the API. `page` is what the page stage made of it, if that found a list."""
        projection = self.project_page(page) if page else self._project_payload(payload)
        etag = payload.reply.headers.get("etag")
        # A later write may have to name this version.
        if etag and self._related.takes(self._call.tool, "if_match"):
            return replace(projection, etag=etag)
        return projection

    def project_page(self, page: Page) -> Projection:
        expression = self._filter and self._filter.list_expression(page.path)
        if self._filter and expression:
            found = self._filter.evaluate(expression, self._mask_and_convert(page.items, page.path))
            items = found if isinstance(found, list) else [found]
        else:
            items = self._project_entities(page.items, page.path)
        # `fields` speaks of the items, so it lets nothing beside them through.
        others = self._project_entities([page.others], ())[0] if page.others and not self._filter else {}
        return Projection(replace(page, items=items, others=others), page.warnings, self._masker.found)

    def project_data(self, data: Any) -> Projection:
        """Data that has no further pages, such as a composite tool's."""
        return self.project_page(Page(data)) if isinstance(data, list) else self._project_value(data, ())

    def takes_as_one_thing(self, data: Any, page: Page) -> bool:
        """Whether `fields`, or a PUT, takes the reply as one thing although it has the shape of a list."""
        if not page.path or page.next_page.request:
            return False
        if self._filter:
            return self._filter.names_key_of(data) and not self._filter.speaks_of_items(page.items, page.path)
        paging = self._call.plan.paging
        return self._related.is_written_back(self._call.tool) and not (paging and paging.advances)

    def _project_payload(self, payload: Payload) -> Projection:
        location = payload.reply.headers.get("location")
        if self._call.writes and location and not payload.data and not self._filter:
            return self._project_value({"location": location}, payload.warnings)  # It holds the new id.
        if payload.kind in ("json", "empty"):
            return self._project_value(payload.data, payload.warnings)
        if self._filter:
            return self._project_value({}, ("The reply is not JSON, so none of this tool's fields could be read.",))
        if payload.kind == "binary":
            return Projection(Attachment(payload.reply.media_type, payload.data), payload.warnings)
        return Projection(payload.data, payload.warnings)

    def _project_value(self, data: Any, warnings: tuple[Any, ...]) -> Projection:
        if data is None:
            return Projection({}, warnings)
        wrapper = self._filter.find_wrapped(data) if self._filter else None
        if wrapper is None:
            value = self._project_entities([data], ())[0]
        else:
            value = self._project_entities([data[wrapper]], (wrapper,))[0]
        return Projection(Page(value) if isinstance(value, list) else value, warnings, self._masker.found)

    def _project_entities(self, entities: list[Any], path: FieldPath) -> list[Any]:
        entities = self._mask_and_convert(entities, path)
        if self._filter:
            entities = list(map(self._filter.select, entities))
        return respell(entities, path, self._call.tool, self._terms)

    def _mask_and_convert(self, entities: list[Any], place: FieldPath) -> list[Any]:
        self._masker.mask(entities)
        for path, unit in self._call.plan.units.items():
            # A path may start at the entity, or at the reply that holds it.
            inside = path[len(place) :] if path[: len(place)] == place and path != place else path
            entities = change_at(entities, inside, partial(shown, unit), self._terms)
        return entities
