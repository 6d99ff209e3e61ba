"""Reading tools into a snapshot. No credential, header or pinned value is ever read."""

import re
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from toolcut.authoring.diff.snapshots import InputRecord, Snapshot, ToolRecord
from toolcut.catalog import Catalog
from toolcut.catalog.arguments import OWN_RULE, bind_operation
from toolcut.catalog.descriptions import strip_notes
from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.model.operation import Definitions, Operation, Schema, Scheme
from toolcut.model.reply_plan import ReplyPlan
from toolcut.model.settings import Settings
from toolcut.model.tool import Argument, Tool
from toolcut.schema.resolve import REF_PREFIX, map_children, properties_of, ref_key, resolve, types_of, variants
from toolcut.sources.documents import parse, read_document
from toolcut.sources.settings_file import Origin
from toolcut.wire.urls import for_display

_UNCOMPARED = ("examples", "title")
_SPANNING = frozenset(
    {"anyOf", "oneOf", "allOf", "if", "not", "dependentRequired", "dependentSchemas", "minProperties"}
)
_DEEPEST_ENVELOPE = 3
_VARIABLE_DEFAULT = re.compile(r":-[^}]*(?=\})")

Chosen = Sequence[tuple[str, ...]]
Selection = tuple[Catalog, Origin, str | None]
"""A catalog, where its settings came from, and a scope."""


def record(selections: Sequence[Selection]) -> Snapshot:
    found: list[tuple[str, Tool, Set[str] | None, Catalog, str | None]] = []
    homes = {
        catalog.prefix: (catalog, _written_base_url(catalog.settings, origin)) for catalog, origin, _ in selections
    }
    for catalog, _, scope in selections:
        for tool in catalog.defined(catalog.in_scope(scope)):
            for name, each, used in _with_members(tool.name, tool, None):
                found.append((name, each, used, *homes.get(each.api, homes[catalog.prefix])))
    found.sort(key=lambda entry: entry[0])
    copier = _Copier()
    # Inputs go first, because only they keep their descriptions, and a schema may serve both ways.
    inputs = {name: (_inputs(tool, used, copier), _body(tool, used, copier)) for name, tool, used, *_ in found}
    copier.finish()
    copier.keeps_text = False
    tools = {
        name: _record(tool, catalog, base_url, *inputs[name], _reply(tool, catalog.settings, copier))
        for name, tool, _, catalog, base_url in found
    }
    copier.finish()
    file = selections[0][1].file
    return Snapshot(tools=tools, definitions=copier.definitions, config=Path(file).name if file else None)


class _Copier:
    """Copies schemas in a fixed order, and gathers the definitions that they reach under names of its own."""

    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}
        self.keeps_text = True
        self._names: dict[tuple[int, str], str] = {}
        self._pending: list[tuple[str, Schema, Definitions]] = []

    def copy(self, schema: Schema, definitions: Definitions) -> Schema:
        kept = {key: schema[key] for key in sorted(schema) if key not in _UNCOMPARED}
        if kept.get("propertyNames", {}).get("$comment") == OWN_RULE:
            del kept["propertyNames"]
        if "properties" in kept:
            kept["properties"] = dict(sorted(kept["properties"].items()))
        if (text := kept.pop("description", None)) and self.keeps_text:
            kept["description"] = _one_line(text)
        copied = map_children(kept, lambda child: self.copy(child, definitions))
        if "$ref" in copied:
            copied["$ref"] = REF_PREFIX + self._name(ref_key(schema), definitions)
        for key in copied.keys() & {"required", "enum", "type", "anyOf", "oneOf"}:
            if isinstance(copied[key], list):
                copied[key] = sorted(copied[key], key=jsontext.encode)
        return copied

    def finish(self) -> None:
        while self._pending:
            name, schema, definitions = self._pending.pop()
            self.definitions[name] = self.copy(schema, definitions)

    def _name(self, key: str, definitions: Definitions) -> str:
        if (id(definitions), key) not in self._names:
            # A source numbers clashing names in the order in which it met them.
            name = stem = re.sub(r"[^\w.-]", "_", re.sub(r"\.\d+$", "", key))
            count = 1
            while name in self.definitions:
                count += 1
                name = f"{stem}.{count}"
            self._names[id(definitions), key], self.definitions[name] = name, {}
            self._pending.append((name, definitions[key], definitions))
        return self._names[id(definitions), key]


def _with_members(name: str, tool: Tool, used: Set[str] | None) -> Iterator[tuple[str, Tool, Set[str] | None]]:
    """With each step come the only arguments that it is given."""
    yield name, tool, used
    steps = zip(tool.members, tool.settings.steps, strict=False)
    given = tool.script.mentions if tool.script else {key: {*step.arguments, *step.values} for key, step in steps}
    for key, member in tool.members.items():
        yield from _with_members(f"{name}.{key}", member, given.get(key))


def _inputs(tool: Tool, used: Set[str] | None, copier: _Copier) -> dict[str, InputRecord]:
    if tool.is_group:  # A group's arguments are its actions'.
        return {}
    bindings = tool.bindings
    # toolcut's own options are not the API's to change. The paging inputs that they stand for are.
    arguments = {name: each for name, each in bindings.arguments.items() if not each.is_option}
    if tool.operation and bindings.reply_plan.hidden:
        for name, each in bind_operation(tool.operation, ReplyPlan(), Settings()).arguments.items():
            if each.target in bindings.reply_plan.hidden:
                arguments[".".join(each.target) if name in arguments else name] = each
    inputs = {
        name: InputRecord(
            target=".".join(each.target),
            schema=copier.copy(each.schema, bindings.definitions),
            required=each.required,
            description=_argument_text(each, tool),
        )
        for name, each in sorted(arguments.items())
        if used is None or name in used or each.required
    }
    for fixed in sorted((each for each in bindings.fixed if each.schema), key=lambda each: each.target):
        # A snapshot has a pinned option under this key.
        target = ".".join(("options", *fixed.target) if fixed.is_option else fixed.target)
        supplied = f"context {fixed.context}" if fixed.context else "pinned"
        schema = copier.copy(fixed.schema, bindings.definitions)
        inputs[target] = InputRecord(target=target, schema=schema, supplied=supplied)
    return inputs


def _argument_text(argument: Argument, tool: Tool) -> str:
    """With no text of its own, an input is told by its first variant or media type, whose order must not matter."""
    if argument.target == ("body",) and tool.operation and (body := tool.operation.signature.body):
        argument = replace(argument, description=argument.description.replace(body.media_type, body.kind))
    borrowed = {form.get("description", "") for form in variants(argument.schema, tool.bindings.definitions)} - {""}
    return _one_line(" ".join(sorted(borrowed)) if argument.description in borrowed else argument.description)


def _body(tool: Tool, used: Set[str] | None, copier: _Copier) -> Schema | None:
    body = tool.operation.signature.body if tool.operation and used is None else None
    if body is None:
        return None
    keywords = resolve(body.schema, tool.bindings.definitions)
    # What an optional body requires is needed only along with its other fields, so no argument shows it.
    spans = _SPANNING & keywords.keys() or (keywords.get("required") and not body.required)
    return copier.copy(body.schema, tool.bindings.definitions) if spans else None


def _reply(tool: Tool, settings: Settings, copier: _Copier) -> Schema | None:
    if tool.operation is None or not (schema := tool.operation.output.schema):
        return None
    fields, definitions = tool.bindings.reply_plan.fields, tool.operation.definitions
    if fields and not fields.words:
        wire_names = {term: snake_case(name) for name, term in settings.terms.items()}
        chosen = [tuple(map(snake_case, path)) for path in fields.paths]
        chosen += [tuple(wire_names.get(key, key) for key in path) for path in chosen]
        schema = _only_chosen(schema, chosen, definitions, _DEEPEST_ENVELOPE)
    return copier.copy(schema, definitions)


def _only_chosen(
    schema: Schema, chosen: Chosen, definitions: Definitions, envelopes: int, in_list: bool = False
) -> Schema:
    """The part of a reply that `fields` lets through. Its entities may lie inside that many `envelopes`."""
    if () in chosen:
        return schema
    forms = []
    for form in variants(schema, definitions):
        kept: Schema = {"type": types_of(form)} if types_of(form) else {}
        if "items" in form and not in_list:
            kept["items"] = _only_chosen(form["items"], chosen, definitions, envelopes, in_list=True)
        if "properties" in form:
            kept["properties"] = _chosen_properties(form, chosen, definitions, envelopes)
            kept["required"] = [name for name in form.get("required", ()) if name in kept["properties"]]
        forms.append(kept)
    return forms[0] if len(forms) == 1 else {"anyOf": forms}


def _chosen_properties(form: Schema, chosen: Chosen, definitions: Definitions, envelopes: int) -> dict[str, Schema]:
    def hits(schema: Schema, depth: int) -> int:
        """How many of the chosen keys the best-fitting object in `schema` has."""
        inner = [each.get("items", each) for each in variants(schema, definitions)]
        children = {name: child for each in inner for name, child in properties_of(each, definitions).items()}
        own = len({path[0] for path in chosen} & set(map(snake_case, children)))
        return own or max((hits(child, depth - 1) for child in children.values() if depth > 1), default=0)

    kept = {}
    own = hits(form, 1)
    for name, child in form["properties"].items():
        if inside := [path[1:] for path in chosen if path[0] == snake_case(name)]:
            kept[name] = _only_chosen(child, inside, definitions, 0)
        elif envelopes > 0 and hits(child, 1 if own else envelopes) > own:
            kept[name] = _only_chosen(child, chosen, definitions, envelopes - 1)
    return kept


def _record(
    tool: Tool,
    catalog: Catalog,
    base_url: str | None,
    inputs: dict[str, InputRecord],
    body: Schema | None,
    reply: Schema | None,
) -> ToolRecord:
    text = strip_notes(tool)
    text = _one_line(text.replace(tool.bindings.note, ""))
    operation = tool.operation
    if operation is None:
        return ToolRecord(level=tool.level, operations=sorted(tool.operations), description=text, inputs=inputs)
    return ToolRecord(
        level=tool.level,
        operations=[operation.route],
        description=text,
        described=jsontext.digest(_one_line(operation.summary), _one_line(operation.description))[:12],
        deprecated=operation.deprecated,
        server=_without_secrets(operation.server) if operation.server else None,
        base_url=base_url,
        security=_security(operation, catalog),
        encoding=operation.signature.body.kind if operation.signature.body else None,
        inputs=inputs,
        body=body,
        reply=reply,
    )


def _security(operation: Operation, catalog: Catalog) -> list[list[str]]:
    schemes, always = catalog.api.schemes, [_scheme_text(each) for each in operation.signature.credentials]
    alternatives = {
        tuple(sorted({*always, *(_scheme_text(schemes[name]) if name in schemes else name for name in names)}))
        for names in operation.security or [()]
    }
    return [] if alternatives == {()} else sorted(map(list, alternatives))


def _scheme_text(scheme: Scheme) -> str:
    flows = [flow for flow in scheme.flows.values() if isinstance(flow, dict) and isinstance(flow.get("tokenUrl"), str)]
    issuers = sorted({f" from {_without_secrets(flow['tokenUrl'])}" for flow in flows})
    return f"{scheme.name} ({scheme.kind} in {scheme.location} {scheme.field.lower()}{''.join(issuers)})"


def _written_base_url(settings: Settings, origin: Origin) -> str | None:
    """A variable's value differs between machines and may be secret, so its name is recorded."""
    written: Any = parse(read_document(origin.file, settings)).get("base_url") if origin.file else None
    if isinstance(written, str) and "${" in written:
        return _without_secrets(_VARIABLE_DEFAULT.sub("", written))
    return _without_secrets(settings.base_url) if settings.base_url else None


def _without_secrets(url: str) -> str:
    return (for_display(url) if "://" in url else url.partition("?")[0]).rstrip("/")


def _one_line(text: str) -> str:
    return " ".join(text.split())
