"""The `main` of a saved script, in its syntax tree: the arguments, the description, and the call of it."""

import ast
import re
from typing import Any

from msgspec import UNSET

from toolcut.model.operation import Schema
from toolcut.model.tool import Argument
from toolcut.schema.portable import PORTABLE_KEY
from toolcut.schema.resolve import allows_null
from toolcut.schema.validate import validator
from toolcut.scripts.parse import parse_script

_JSON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
    "NoneType": "null",
}
_SUPPORTED = "str, int, float, bool, list[T], dict[str, T], Literal[...], Any, T | None and Annotated[T, 'text']"
_ARGUMENTS_SECTION = re.compile(r"^(?:Args|Arguments|Parameters):[ \t]*\n((?:[ \t]+.*\n?|\n)*)", re.MULTILINE)
_ENTRY = re.compile(r"^([ \t]+)(\w+)(?: \(.*?\))?:(.*(?:\n\1[ \t]+.*)*)", re.MULTILINE)

MAIN = "main"
ARGUMENTS_OF_MAIN = "_arguments_of_main"
"""The variable in which the sandbox is given them."""


class BadSignature(Exception):
    """A parameter that cannot be a tool's argument."""

    def __init__(self, node: ast.AST, message: str) -> None:
        super().__init__(message)
        self.line = getattr(node, "lineno", 1)


def read_description(main: ast.AsyncFunctionDef) -> str:
    """Its docstring, without the section that describes the arguments."""
    return _ARGUMENTS_SECTION.sub("", ast.get_docstring(main) or "").strip()


def read_arguments(main: ast.AsyncFunctionDef) -> list[Argument]:
    """Raises BadSignature."""
    given = main.args
    for unnamed in filter(None, (*given.posonlyargs, given.vararg, given.kwarg)):
        raise BadSignature(unnamed, f"a tool's arguments are given by name, which '{unnamed.arg}' cannot be")
    section = _ARGUMENTS_SECTION.search(ast.get_docstring(main) or "")
    texts = {name: " ".join(text.split()) for _, name, text in _ENTRY.findall(section[1] if section else "")}
    without_default = [None] * (len(given.args) - len(given.defaults))
    pairs = zip([*given.args, *given.kwonlyargs], [*without_default, *given.defaults, *given.kw_defaults], strict=True)
    return [_read_argument(parameter, default, texts.get(parameter.arg, "")) for parameter, default in pairs]


def _read_argument(parameter: ast.arg, default: ast.expr | None, text: str) -> Argument:
    name = parameter.arg
    if not PORTABLE_KEY.fullmatch(name):
        raise BadSignature(parameter, f"'{name}' must be at most 64 ASCII letters, digits and underscores")
    if parameter.annotation is None:
        raise BadSignature(parameter, f"the parameter '{name}' needs a type")
    schema = _read_type(parameter.annotation)
    text = schema.pop("description", text)
    value = UNSET if default is None else _read_constant(default)
    if value is None:
        value = UNSET  # `main` supplies it, and a model need not be told.
    if value is not UNSET and not validator(schema, {}).is_valid(value):
        raise BadSignature(parameter, f"the default of '{name}' is not of its type")
    # Null and omitted are the same where the default is None.
    is_nullable = allows_null(schema, {}) and (default is None or value is not UNSET)
    return Argument(name, ("body", name), schema, text, required=default is None, nullable=is_nullable, default=value)


def _read_type(node: ast.expr) -> Schema:
    if isinstance(node, ast.Constant) and node.value is None:
        return {"type": "null"}
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return _join([_read_type(node.left), _read_type(node.right)])
    if isinstance(node, ast.Subscript):
        return _read_generic(node)
    name = _name_type(node)
    if name in _JSON_TYPES:
        return {"type": _JSON_TYPES[name]}
    if name == "Any":
        return {}
    raise _refuse_type(node)


def _read_generic(node: ast.Subscript) -> Schema:
    name = _name_type(node.value)
    inner = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if name == "list" and len(inner) == 1:
        return {"type": "array", "items": _read_type(inner[0])}
    if name == "dict" and len(inner) == 2 and _name_type(inner[0]) == "str":
        return {"type": "object", "additionalProperties": _read_type(inner[1])}
    if name == "Optional" and len(inner) == 1:
        return _join([_read_type(inner[0]), {"type": "null"}])
    if name == "Union" and inner:
        return _join(list(map(_read_type, inner)))
    if name == "Annotated" and len(inner) == 2 and isinstance(text := _read_constant(inner[1]), str):
        return {**_read_type(inner[0]), "description": text}
    if name == "Literal" and inner:
        values = list(map(_read_constant, inner))
        types = sorted({_JSON_TYPES[type(value).__name__] for value in values})
        return {"type": types[0] if len(types) == 1 else types, "enum": values}
    raise _refuse_type(node)


def _join(schemas: list[Schema]) -> Schema:
    return {"anyOf": [form for schema in schemas for form in schema.get("anyOf", [schema])]}


def _name_type(node: ast.expr) -> str:
    name = ast.unparse(node).removeprefix("typing.")
    return name.lower() if name in ("List", "Dict") else name


def _refuse_type(node: ast.expr) -> BadSignature:
    return BadSignature(node, f"an argument cannot have the type {ast.unparse(node)}; use {_SUPPORTED}")


def _read_constant(node: ast.expr) -> Any:
    try:
        value = ast.literal_eval(node)
        if _is_json(value):
            return value
    except (ValueError, TypeError):
        pass
    raise BadSignature(node, f"{ast.unparse(node)} must be written out as a JSON value, since the file is only read")


def _is_json(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_json(each) for key, each in value.items())
    return all(map(_is_json, value)) if isinstance(value, list) else type(value).__name__ in _JSON_TYPES


def parse_definitions(code: str) -> ast.Module:
    """A saved script without the types of `main`, which are for its schema and may be unknown to the sandbox."""
    tree = parse_script(code)
    main = find_main(tree)
    main.returns = None
    for parameter in (*main.args.args, *main.args.kwonlyargs):
        parameter.annotation = None
    return tree


def add_call_of_main(tree: ast.Module) -> None:
    call = ast.parse(f"await {MAIN}(**{ARGUMENTS_OF_MAIN})").body[0]
    tree.body.append(ast.increment_lineno(call, find_main(tree).lineno - 1))


def find_main(tree: ast.Module) -> ast.AsyncFunctionDef:
    """Raises BadSignature."""
    mains = [each for each in tree.body if isinstance(each, ast.AsyncFunctionDef) and each.name == MAIN]
    if len(mains) != 1:
        raise BadSignature(mains[1] if mains else tree, f"a saved script needs one `async def {MAIN}(...)`")
    for statement in tree.body:
        is_definition = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        for node in () if is_definition else ast.walk(statement):
            if isinstance(node, ast.Name) and node.id == MAIN:
                raise BadSignature(node, f"toolcut calls `{MAIN}`, so the file must not, or the job would run twice")
    return mains[0]
