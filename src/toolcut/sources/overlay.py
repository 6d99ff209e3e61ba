"""OpenAPI Overlays: mending a description that the user does not own."""

from copy import deepcopy
from typing import Any

from toolcut.common.errors import ToolcutError
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.documents import parse, read_document


def apply_overlays(description: Any, settings: Settings) -> tuple[Any, list[Problem]]:
    """The mended description, and a Problem for each action that matched nothing."""
    problems = []
    if settings.overlays:
        description = _unshared(description)
    for location in settings.overlays:
        document = read_document(location, settings)
        overlay = parse(document)
        if not isinstance(overlay, dict) or "overlay" not in overlay or not isinstance(overlay.get("actions"), list):
            raise ToolcutError(f"{document.name}: not an Overlay: it needs the keys `overlay` and `actions`")
        for index, action in enumerate(overlay["actions"]):
            place = f"{document.name}#/actions/{index}"
            if not _apply(action, description, place):
                problems.append(Problem("overlay-no-match", place, f"the target {action['target']} matches nothing"))
    return description, problems


def _apply(action: Any, description: Any, place: str) -> bool:
    if not isinstance(action, dict) or not isinstance(action.get("target"), str):
        raise ToolcutError(f"{place}: an action needs a `target`")
    matches = _matches(action["target"], description, place)
    if action.get("remove") is True:
        # From the end, so that removing one item of a list does not move the next.
        for match in sorted((match for match in matches if match.parts), key=_position, reverse=True):
            del match.parent.obj[match.parts[-1]]
        return bool(matches)
    if "copy" in action:
        sources = _matches(action["copy"], description, place)
        if len(sources) != 1:
            raise ToolcutError(f"{place}: `copy` must match one node, but matches {len(sources)}")
        action = {"update": deepcopy(sources[0].obj)}
    if "update" not in action:
        return bool(matches)
    for match in matches:
        update = deepcopy(action["update"])
        if isinstance(match.obj, dict) and not isinstance(update, dict):
            raise ToolcutError(f"{place}: the target is an object, so the update must be one too")
        merged = _merged(
            match.obj, [update] if isinstance(match.obj, list) and not isinstance(update, list) else update
        )
        if match.parts:
            match.parent.obj[match.parts[-1]] = merged
    return bool(matches)


def _matches(target: str, description: Any, place: str) -> list[Any]:
    import jsonpath

    try:
        found = jsonpath.finditer(target, description, strict=True)
        return list({match.parts: match for match in found}.values())
    except jsonpath.JSONPathError as error:
        raise ToolcutError(f"{place}: '{target}' is not RFC 9535 JSONPath: {error.args[0]}") from None


def _position(match: Any) -> int:
    return match.parts[-1] if isinstance(match.parts[-1], int) else 0


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        old.update({key: _merged(old.get(key), value) for key, value in new.items()})
    elif isinstance(old, list) and isinstance(new, list):
        old.extend(new)
    else:
        return new
    return old


def _unshared(node: Any) -> Any:
    """YAML aliases share one object between places, and an action on one place must not change the others."""
    if isinstance(node, dict):
        return {key: _unshared(child) for key, child in node.items()}
    return [_unshared(item) for item in node] if isinstance(node, list) else node
