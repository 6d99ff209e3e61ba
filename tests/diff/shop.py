"""A description with recursion, `allOf` and unions, for changes to be seeded in."""

from tests.support.specs import obj, openapi, operation, parameter, ref


def tagged(kind, **properties):
    return obj(["kind"], kind={"type": "string", "const": kind}, **properties)


def description():
    order_id = parameter("id", "path", "integer")
    state = parameter("state", schema={"type": "string", "enum": ["paid", "packed", "shipped"]})
    page = obj(data={"type": "array", "items": ref("Order")}, shop="string")
    paths = {
        "/orders": {
            "get": operation(
                "listOrders", state, parameter("weight", schema="number"), returns=page, summary="List them"
            ),
            "post": operation("createOrder", body=ref("NewOrder"), returns=ref("Order"), summary="Place an order"),
        },
        "/orders/{id}": {"get": operation("getOrder", order_id, returns=ref("Order"), summary="Get an order")},
        "/wrappings": {
            "put": operation(
                "setWrapping", body={"oneOf": [obj(["paper"], paper="string"), obj(["box"], box="string")]}
            )
        },
    }
    schemas = {
        "Noted": obj(note={"type": ["string", "null"], "maxLength": 200, "description": "For the packers."}),
        "NewOrder": {
            "allOf": [
                ref("Noted"),
                obj(
                    ["lines"],
                    lines={"type": "array", "items": ref("Line")},
                    delivery={"oneOf": [ref("Post"), ref("Pickup")]},
                ),
            ]
        },
        "Line": obj(
            ["tea"],
            tea="string",
            grams={"type": "integer", "minimum": 10},
            blend={"type": "array", "items": {"allOf": [ref("Line"), obj(share="number")]}},
        ),
        "Post": tagged("post", address=obj(city="string", country={"type": "string", "enum": ["DE", "FR"]})),
        "Pickup": tagged("pickup", shop="string"),
        "Order": obj(
            ["id"], id="integer", total="integer", customer=ref("Customer"), state={"type": "string", "enum": ["paid"]}
        ),
        "Customer": obj(name="string", email="string", orders={"type": "array", "items": ref("Order")}),
    }
    schemes = {
        "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
        "bearer": {"type": "http", "scheme": "bearer"},
    }
    return openapi(
        paths, schemas=schemas, schemes=schemes, servers=[{"url": "https://shop.example"}], security=[{"key": []}]
    )


GONE = object()


def changed(path, value, base=None):
    """The description with one place set, or removed. `S` stands for the schemas."""
    node = result = base or description()
    *keys, last = path.replace("S ", "components schemas ", 1).split()
    for key in keys:
        node = node[int(key) if isinstance(node, list) else key]
    if value is GONE:
        del node[int(last) if isinstance(node, list) else last]
    elif last == "+":
        node.append(value)
    else:
        node[int(last) if isinstance(node, list) else last] = value
    return result
