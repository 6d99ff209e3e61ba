"""An XML reply as plain data, so that its outcome can be judged as JSON's is."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

_DEEPEST = 4


def read_xml(text: str) -> tuple[str, Any] | None:
    """The root's name and content, or None if `text` is no whole document. One with a DTD is not read."""
    if "<!DOCTYPE" in text:
        return "", {}
    try:
        root = fromstring(text.strip())
    except (ParseError, ValueError):
        return None
    return _name_of(root), _content_of(root, 0)


def _name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _content_of(element: Element, depth: int) -> Any:
    """Text, or the attributes and children by name. Children of one name make a list."""
    text = (element.text or "").strip()
    if depth == _DEEPEST or not (len(element) or (element.attrib and not text)):
        return {"true": True, "false": False}.get(text, text)
    children: dict[str, list[Any]] = {name: [value] for name, value in element.attrib.items() if "}" not in name}
    for child in element:
        children.setdefault(_name_of(child), []).append(_content_of(child, depth + 1))
    return {name: values[0] if len(values) == 1 else values for name, values in children.items()}
