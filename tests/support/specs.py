"""Small descriptions, written inline."""


def openapi(paths, *, version="3.1.0", schemas=None, schemes=None, **root):
    components = {"schemas": schemas or {}, "securitySchemes": schemes or {}}
    return {
        "openapi": version,
        "info": {"title": "Sample", "version": "1"},
        "paths": paths,
        "components": components,
        **root,
    }


def operation(operation_id, *parameters, body=None, media_type="application/json", returns=None, **rest):
    """`body` and `returns` are schemas."""
    described = {
        "operationId": operation_id,
        "parameters": list(parameters),
        "responses": {"200": {"description": "OK"}},
    }
    if body is not None:
        described["requestBody"] = {"required": True, "content": {media_type: {"schema": body}}}
    if returns is not None:
        described["responses"]["200"]["content"] = {"application/json": {"schema": returns}}
    return {**described, **rest}


def parameter(name, location="query", schema="string", **rest):
    schema = {"type": schema} if isinstance(schema, str) else schema
    return {"name": name, "in": location, "schema": schema, "required": location == "path", **rest}


def obj(required=(), /, **properties):
    """An object schema. A property is a type's name or a schema."""
    children = {name: {"type": child} if isinstance(child, str) else child for name, child in properties.items()}
    return {"type": "object", "properties": children, **({"required": list(required)} if required else {})}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}
