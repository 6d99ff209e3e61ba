"""Body fields that only repeat an id of the path, which a model should not have to give twice."""

from msgspec.structs import replace

from toolcut.common.casing import singular, snake_case, split_words
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.conventions.ids import IDS, NATURAL_KEYS
from toolcut.model.operation import Operation, Parameter
from toolcut.model.tool import Argument
from toolcut.schema.resolve import resolve, types_of


def filled_from_path(arguments: list[Argument], operation: Operation) -> list[Argument]:
    """`arguments`, with each required field that repeats a path value made optional."""
    in_path = [each for each in operation.signature.parameters if each.location == "path"]
    fields = [each for each in arguments if each.target[0] == "body" and len(each.target) == 2]
    changed = {}
    for field in fields:
        repeated = [each for each in in_path if field.required and _repeats(field, each, operation, len(fields))]
        if len(repeated) == 1:
            text = f"By default, the same as in the path. {field.description}".strip()
            changed[field.target] = replace(field, required=False, description=text, same_as=("path", repeated[0].name))
    return [changed.get(each.target, each) for each in arguments]


def _repeats(field: Argument, parameter: Parameter, operation: Operation, field_count: int) -> bool:
    """Only where both surely name one thing. The `id` in `POST /users/{id}/posts` is the post's."""
    kinds = [set(types_of(resolve(each.schema, operation.definitions))) - {"null"} for each in (field, parameter)]
    if kinds[0] != kinds[1]:
        return False
    before, _, after = operation.path.rstrip("/").partition(f"/{{{parameter.name}}}")
    entity = singular(snake_case(before.rpartition("/")[2]))
    own, given = snake_case(parameter.name), snake_case(field.target[-1])
    bare = own.removeprefix(f"{entity}_")
    if operation.method in ("PUT", "PATCH") and not after:
        # In `PUT /comments/{comment}`, the field `comment` is the text.
        is_key = own.rpartition("_")[2] in (*IDS, *NATURAL_KEYS)
        return is_key and given in (own, bare, f"{entity}_{bare}")
    names_the_owner = bare in IDS and given == f"{entity}_{bare}"
    # In `POST /users/{id}/friends` a lone `user_id` is the friend's, and in `/lists/{id}/move` a `list_id` the target.
    collections = [word for segment in after.split("/") for word in split_words(PLACEHOLDER.sub("", segment))[-1:]]
    is_part = bool(collections) and all(singular(word) not in (word, entity) for word in collections)
    is_written_whole = operation.method in ("POST", "PUT", "PATCH") and field_count > 1
    return names_the_owner and is_part and is_written_whole
