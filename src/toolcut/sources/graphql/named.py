"""An operation for each named query and mutation in the user's own .graphql files."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from graphql import (
    DocumentNode,
    FragmentDefinitionNode,
    GraphQLArgument,
    GraphQLDefaultInput,
    GraphQLError,
    NoUnusedFragmentsRule,
    OperationDefinitionNode,
    SelectionSetNode,
    Source,
    VariableNode,
    Visitor,
    concat_ast,
    parse,
    print_ast,
    separate_operations,
    specified_rules,
    type_from_ast,
    validate,
    visit,
)
from msgspec.structs import replace

from toolcut.common.errors import ToolcutError
from toolcut.model.operation import Operation, Schema
from toolcut.sources.documents import Document
from toolcut.sources.graphql import kinds
from toolcut.sources.graphql.outputs import Outputs, Selected, inside
from toolcut.sources.graphql.reader import Reader
from toolcut.sources.graphql.schema import located
from toolcut.sources.graphql.selection import Selection
from toolcut.sources.graphql.selector import page_info

_RULES = [rule for rule in specified_rules if rule is not NoUnusedFragmentsRule]


def named_documents(
    files: Sequence[Document], reader: Reader
) -> Iterator[tuple[OperationDefinitionNode, DocumentNode]]:
    """Each operation, and a document of it and its fragments, which any of the files may hold."""
    try:
        whole = concat_ast([parse(Source(file.text, file.name)) for file in files])
        for error in validate(reader.schema, whole, _RULES):
            raise error
    except GraphQLError as error:
        raise located(error, error.source.name if error.source else files[0].name) from None
    separate = separate_operations(whole)
    for node in whole.definitions:
        if isinstance(node, OperationDefinitionNode):
            if node.name is None:
                raise ToolcutError(f"{place_of(node)}: the operation needs a name, which becomes its tool's")
            yield node, separate[node.name.value]


def named_operation(node: OperationDefinitionNode, document: DocumentNode, reader: Reader) -> Operation:
    assert node.name
    kind, root = node.operation.value, reader.schema.get_root_type(node.operation)
    if root is None:
        raise ToolcutError(f"{place_of(node)}: the schema has no {kind} type")
    fragments = {each.name.value: each for each in document.definitions if isinstance(each, FragmentDefinitionNode)}
    outputs = Outputs(reader.schema, fragments)
    steps = _steps(outputs, [(root, node.selection_set)])
    selected = steps[-1][1] if steps else []
    field = kinds.fields_of(selected[0][0])[selected[0][1].name.value] if selected else None
    value_type = field.type if field else root
    variables = {each.variable.name.value: _variable(each, reader) for each in node.variable_definitions or ()}
    paging = _paging(selected, variables) if kind == "query" and kinds.is_connection(value_type) else {}
    completed = _completed(document, selected, value_type, kind, reader)
    roots = {} if steps else _list_roots(outputs, root, node)
    for root_selected, root_type in roots.values():
        completed = _completed(completed, root_selected, root_type, kind, reader)
    text = print_ast(completed)

    def value() -> Schema:
        sent: Any = completed.definitions
        own = next(each for each in sent if isinstance(each, OperationDefinitionNode))
        again = Outputs(reader.schema, {each.name.value: each for each in sent if each is not own})
        selections = [(root, own.selection_set)]
        for key, _ in steps:
            selections = inside(again.keys(selections)[key])
        return again.value(value_type, selections)

    def compose(body: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return text, reader.with_page_size(body, paging)

    detail = reader.detail(kind, compose, tuple(key for key, _ in steps), value_type, bool(variables))
    of_roots = {key: reader.detail(kind, compose, (key,), root_type, False) for key, (_, root_type) in roots.items()}
    return reader.operation(
        kind,
        node.name.value,
        lambda: reader.variables_schema(kind, variables, paging),
        value,
        place=place_of(node),
        description=_about(node) or (field.description if field else "") or "",
        called_fields=tuple(_root_fields(outputs, root, node)),
        detail=replace(detail, roots=of_roots),
    )


def place_of(node: OperationDefinitionNode) -> str:
    assert node.loc
    return f"{node.loc.source.name}:{node.loc.start_token.line}"


def _root_fields(outputs: Outputs, root: Any, node: OperationDefinitionNode) -> list[str]:
    return [selected[0][1].name.value for selected in outputs.keys([(root, node.selection_set)]).values()]


def _list_roots(outputs: Outputs, root: Any, node: OperationDefinitionNode) -> dict[str, tuple[Selected, Any]]:
    """By key, each root field whose value could report a failure, with its type."""
    roots = {}
    for key, selected in outputs.keys([(root, node.selection_set)]).items():
        field = kinds.fields_of(selected[0][0]).get(selected[0][1].name.value)
        if field and selected[0][1].selection_set and not kinds.is_connection(field.type):
            roots[key] = selected, field.type
    return roots


def _steps(outputs: Outputs, selections: list[tuple[Any, SelectionSetNode]]) -> list[tuple[str, Selected]]:
    """The way to the value: the only root field, or the connection that single fields lead to from there."""
    steps: list[tuple[str, Selected]] = []
    while len(keys := outputs.keys(selections)) == 1:
        key, selected = next(iter(keys.items()))
        field = kinds.fields_of(selected[0][0]).get(selected[0][1].name.value)
        if field is None:
            break
        steps.append((key, selected))
        if kinds.is_connection(field.type):
            return steps
        if kinds.is_list(field.type) or not kinds.fields_of(field.type):
            break
        selections = inside(selected)
    return steps[:1]


def _variable(node: Any, reader: Reader) -> GraphQLArgument:
    kind: Any = type_from_ast(reader.schema, node.type)
    default = GraphQLDefaultInput(literal=node.default_value) if node.default_value else None
    return GraphQLArgument(kind, default=default, description=_about(node))


def _paging(selected: Selected, variables: dict[str, GraphQLArgument]) -> dict[str, str]:
    """The variables behind a connection's paging arguments, unless the document itself gives a page size."""
    values = {each.name.value: each.value for each in selected[0][1].arguments or ()}
    paging = {
        name: value.name.value
        for name, value in values.items()
        if name in ("first", "last", "before") and isinstance(value, VariableNode)
    }
    sizes = values.keys() & {"first", "last"}
    return {} if any(name not in paging or variables[paging[name]].default for name in sizes) else paging


def _completed(document: DocumentNode, selected: Selected, value_type: Any, kind: str, reader: Reader) -> DocumentNode:
    """The document, also selecting what paging and telling a failure from a value depend on."""
    if kinds.is_connection(value_type):
        needed = Selection({"pageInfo": page_info(value_type)})
    else:
        needed = reader.selector.with_errors(Selection(), value_type, kind == "mutation")
    if not selected or not (needed or needed.with_typename):
        return document
    # The errors' own fields may clash with keys that the document uses, and then their type has to do.
    completed = _also_selecting(document, selected[0][1].selection_set, needed)
    is_valid = not validate(reader.schema, completed)
    return completed if is_valid else _also_selecting(document, selected[0][1].selection_set, Selection())


def _also_selecting(document: DocumentNode, target: SelectionSetNode | None, more: Selection) -> DocumentNode:
    extra: Any = parse(more.text()).definitions[0]

    class Completer(Visitor):
        def leave_selection_set(self, node: SelectionSetNode, *_: object) -> SelectionSetNode | None:
            selections = (*node.selections, *extra.selection_set.selections)
            return SelectionSetNode(selections=selections) if node is target else None

    completed: DocumentNode = visit(document, Completer())
    return completed


def _about(node: Any) -> str:
    """The `#` comment on the lines just above an operation or a variable."""
    above = node.loc.source.body[: node.loc.start].split("\n")
    if above[-1].strip():
        return ""
    lines = takewhile(lambda line: line.lstrip().startswith("#"), reversed(above[:-1]))
    return " ".join(line.strip(" \t\r#") for line in reversed(list(lines)))
