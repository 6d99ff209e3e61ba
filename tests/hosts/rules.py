"""The providers' documented rules for strict schemas, stated apart from the code that has to meet them."""

import re

FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
STRUCTURE = {"type", "description", "enum", "anyOf", "items", "properties", "required", "additionalProperties"}
OPENAI_CONSTRAINTS = {
    *("pattern", "format", "multipleOf", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}


def nodes(schema, depth=1):
    yield schema, depth
    for child in schema.get("anyOf", ()):
        yield from nodes(child, depth)
    for child in (*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])):
        yield from nodes(child, depth + 1)


def check_closed(schema, keywords, formats):
    assert schema["type"] == "object" and "anyOf" not in schema
    for node, _ in nodes(schema):
        assert node.keys() <= STRUCTURE | keywords
        assert ("type" in node) != ("anyOf" in node)
        assert "anyOf" not in node or (node.keys() <= {"anyOf", "description"} and node["anyOf"])
        assert node.get("format", "date") in formats
        assert not re.search(r"\(\?<?[=!]|\\[1-9]", node.get("pattern", ""))
        assert len(node.get("description", "")) <= 1024
        assert all(isinstance(value, str | int | float) for value in node.get("enum", ()))
        assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in node.get("properties", ()))
        if "object" in node.get("type", ""):
            assert node["additionalProperties"] is False
        if "array" in node.get("type", ""):
            assert "items" in node


def check_openai(schema):
    check_closed(schema, OPENAI_CONSTRAINTS, FORMATS)
    found = list(nodes(schema))
    names = [name for node, _ in found for name in node.get("properties", ())]
    enums = [node["enum"] for node, _ in found if "enum" in node]
    for node, depth in found:
        if "object" in node.get("type", ""):
            assert node["required"] == list(node["properties"]) and depth <= 10
    assert len(names) <= 5000 and sum(map(len, enums)) <= 1000
    assert sum(len(str(each)) for group in (names, *enums) for each in group) <= 120_000
    assert all(len(enum) <= 250 or sum(len(str(each)) for each in enum) <= 15_000 for enum in enums)


def check_anthropic(schemas):
    """The strict schemas of one request."""
    for schema in schemas:
        check_closed(schema, {"format", "default"}, FORMATS | {"uri"})
    found = [node for schema in schemas for node, _ in nodes(schema)]
    assert len(schemas) <= 20
    assert sum(len(node.get("properties", ())) - len(node.get("required", ())) for node in found) <= 24
    assert sum("anyOf" in node or isinstance(node["type"], list) for node in found) <= 16


def filled(schema, given):
    """What a model in OpenAI's strict mode writes to say `given`: null for every other key."""
    forms = schema.get("anyOf", [schema])
    if isinstance(given, list):
        return [filled(next(form["items"] for form in forms if "items" in form), item) for item in given]
    if isinstance(given, dict):
        keys = next(form["properties"] for form in forms if given.keys() <= form.get("properties", {}).keys())
        return {key: filled(child, given.get(key)) for key, child in keys.items()}
    return given
