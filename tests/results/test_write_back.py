"""What a model reads and sends back unchanged reaches the API unchanged, or the call is refused."""

import json
import random

import pytest

import toolcut
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.model.message import Reply

ID = parameter("id", "path", "integer")
WORDS = ["viewCount", "DATABASE_HOST", "iPhone", "max-retries", "ttl_seconds", "OwnerName", "note", "port", "x"]
CLUTTER = {
    "url": "http://127.0.0.1/v1/things/9",
    "avatar_url": "https://pictures.example/9.png",
    "etag": "W/9",
    "node_id": "MDU6SXNzdWUx",
    "_links": {"self": {"href": "/v1/things/9"}},
}


class Store:
    """A transport that gives `answer` to a read, and records the body of a write."""

    def __init__(self, answer):
        self.answer = answer
        self.sent = []

    async def send(self, operation, request, deadline):
        if operation.id == "write":
            self.sent.append(json.loads(request.body))
        return Reply(200, {"content-type": "application/json"}, json.dumps(self.answer).encode())

    async def close(self):
        pass


def make_scalar(pick):
    return pick.choice([None, "", 0, False, 2.0, 7, "text", "long " * 90, [], list(range(pick.choice([3, 40])))])


def make_entity(pick, keys, depth, number=1):
    """The same `keys` seed gives the same shape, with other values."""
    shape = random.Random(keys)
    entity = {"id": number, "name": f"thing {number}"}
    for word in shape.sample(WORDS, shape.randint(2, 7)):
        entity[word] = make_scalar(pick if shape.random() < 0.6 else random.Random(word))
    entity |= dict(shape.sample(list(CLUTTER.items()), shape.randint(0, 3)))
    if depth:
        entity["mainRule"] = make_entity(pick, keys + 1, depth - 1)
        entity["rules"] = [make_entity(pick, keys + 2, depth - 1, at) for at in range(shape.choice([1, 6, 12]))]
    return entity


def describe(value, depth):
    """A schema that declares keys down to `depth`, and lets any scalar be any other."""
    if isinstance(value, dict):
        return obj(**{key: describe(each, depth - 1) for key, each in value.items()}) if depth else {"type": "object"}
    if value and isinstance(value, list) and isinstance(value[0], dict):
        return {"type": "array", "items": describe(value[0], depth)}
    return {"type": ["string", "number", "boolean", "array", "null"], "items": {"type": "integer"}}


READS = {
    "one": ("/things/{id}", lambda entities: entities[0], lambda data: data),
    "wrapped": ("/things/{id}", lambda entities: {"data": entities[0]}, lambda data: data["data"]),
    "list": ("/things", lambda entities: entities, lambda data: data["items"][0]),
    "page": ("/search/things", lambda entities: {"hits": entities, "total": 6}, lambda data: data["items"][0]),
}
WRITES = [
    "PUT /things/{id}",
    "PATCH /things/{id}",
    "POST /things/{id}",
    "PUT /things",
    "POST /things/{id}/save",
    "POST /apply",
]
BODIES = {
    "flat": (lambda schema: schema, lambda body: body),
    "wrapped": (lambda schema: obj(thing=schema), lambda body: body["thing"]),
    "array": (lambda schema: {"type": "array", "items": schema}, lambda body: body[0]),
}


def send_back(tools, entity, body_kind):
    names = tools.find("write").input_schema["properties"]
    if body_kind == "wrapped":
        arguments = {"thing": entity}
    elif "body" in names:
        arguments = {"body": [entity] if body_kind == "array" else entity}
    else:
        arguments = {**entity, "body_id": entity["id"]} if "body_id" in names else dict(entity)
    return tools.call_sync("write", {**arguments, **({"id": 1} if "id" in names else {})})


@pytest.mark.parametrize("seeds", [range(start, start + 100) for start in range(0, 400, 100)], ids=str)
def test_what_is_sent_back_unchanged_arrives_unchanged_or_is_refused(seeds):
    arrived = 0
    for seed in seeds:
        pick = random.Random(seed)
        depth = pick.choice([0, 1, 1, 2])
        entities = [make_entity(pick, seed * 10, depth, number + 1) for number in range(6)]
        read_path, wrap, unwrap = READS[pick.choice(list(READS))]
        method, write_path = pick.choice(WRITES).split()
        body_kind = pick.choice(list(BODIES))
        read_depth, write_depth = pick.choice([0, 2, 9]), pick.choice([0, 1, 9])
        paths = {read_path: {}, write_path: {}}
        returns = describe(wrap(entities), read_depth) if read_depth else None
        paths[read_path]["get"] = operation("read", *[ID] * ("{" in read_path), returns=returns)
        body = BODIES[body_kind][0](describe(entities[0], write_depth))
        paths[write_path][method.lower()] = operation("write", *[ID] * ("{" in write_path), body=body)
        store = Store(wrap(entities))
        entries = {"read": {"operation": "read"}, "write": {"operation": "write", "level": 2}}
        with toolcut.load(openapi(paths), base_url="http://127.0.0.1/v1", transport=store, tools=entries) as tools:
            read = tools.call_sync("read", {"id": 1} if "{" in read_path else {})
            written = send_back(tools, unwrap(read.data), body_kind)
        if written.is_error:
            assert (written.error["code"], store.sent) == ("INVALID_ARGUMENT", []), seed
            continue
        sent, stored = BODIES[body_kind][1](store.sent[0]), entities[0]
        if method == "PATCH":  # It leaves alone the fields that it is not given.
            sent = {**stored, **sent}
        assert json.dumps(sent, sort_keys=True) == json.dumps(stored, sort_keys=True), seed
        arrived += 1
    assert arrived > len(seeds) // 3


def rule(number):
    return {"id": number, "name": "rule", "action": "deny", "cidr": "10.0.0.0/8", "port": 22, "note": "n" * 200}


POLICY = {
    "id": 1,
    "name": "edge",
    "rules": [rule(1), rule(2)],
    "owner": {**dict.fromkeys("abcde", "x" * 30), "id": 4, "login": "ada"},
}


def policies(load, write_path="/policies/{id}", body=None, **settings):
    paths = {"/policies/{id}": {"get": operation("getPolicy", ID, returns=describe(POLICY, 9))}}
    body = body or obj(rules=describe(POLICY["rules"], 9))
    paths.setdefault(write_path, {})["patch"] = operation("updatePolicy", ID, body=body)
    return load(openapi(paths), approve=lambda _: True, **settings)


def test_only_what_a_write_takes_is_kept_whole(api, load):
    api.answer(POLICY)
    data = policies(load).call_sync("get_policy", {"id": 1}).data
    assert (data["rules"], data["owner"]) == (POLICY["rules"], {"id": 4, "login": "ada"})
    data = policies(load, read_only=True).call_sync("get_policy", {"id": 1}).data
    assert data["rules"][0] == {"id": 1, "name": "rule"}


def test_a_part_is_kept_whole_for_a_write_on_another_resource(api, load):
    api.answer(POLICY)
    tools = policies(load, "/firewall/{id}", obj(entry=describe(rule(1), 9)))
    assert tools.call_sync("get_policy", {"id": 1}).data["rules"] == POLICY["rules"]


def test_what_fields_leaves_of_a_nested_value_cannot_be_written_back(api, load):
    api.answer(POLICY)
    entries = {
        "get": {"operation": "getPolicy", "fields": ["rules.name", "owner.login"]},
        "update": {"operation": "updatePolicy"},
    }
    tools = policies(load, tools=entries)
    data = tools.call_sync("get", {"id": 1}).data
    assert data["owner"] == {"login": "ada"}
    assert tools.call_sync("update", {"id": 1, "rules": data["rules"]}).error["code"] == "INVALID_ARGUMENT"


def test_the_short_result_of_a_write_cannot_be_written_back(api, load):
    api.answer(POLICY)
    tools = policies(load)
    short = tools.call_sync("update_policy", {"id": 1, "rules": POLICY["rules"]}).data
    assert tools.call_sync("update_policy", {"id": 1, "rules": short["rules"]}).error["code"] == "INVALID_ARGUMENT"


def test_a_part_of_a_list_cannot_replace_the_whole(api, load):
    listed = [rule(number) for number in range(200)]
    api.answer(listed)
    schema = describe(listed, 9)
    spec = openapi(
        {"/rules": {"get": operation("listRules", returns=schema), "put": operation("setRules", body=schema)}}
    )
    tools = load(spec, approve=lambda _: True)
    assert tools.call_sync("set_rules", {"body": tools.call_sync("list_rules").data["items"]}).is_error


@pytest.mark.parametrize(
    ("returns", "body", "shown"),
    [
        (obj(viewCount="integer"), obj(viewCount="integer"), {"view_count": 7, "iPhone": True}),
        (None, obj(viewCount="integer"), {"viewCount": 7, "iPhone": True}),
        (obj(viewCount="integer"), {"type": "object"}, {"viewCount": 7, "iPhone": True}),
    ],
)
def test_a_key_is_respelled_only_if_it_is_declared_and_can_be_spelled_back(api, load, returns, body, shown):
    api.answer({"viewCount": 7, "iPhone": True})
    spec = openapi({"/doc": {"get": operation("getDoc", returns=returns), "post": operation("updateDoc", body=body)}})
    assert load(spec).call_sync("get_doc").data == shown


def test_graphql_selects_all_that_a_mutation_takes_back(api, load, tmp_path):
    fields = "id: ID name: String " + " ".join(f"limit{number}: Int" for number in range(9))
    schema = tmp_path / "schema.graphql"
    schema.write_text(
        f"""type Rule {{ {fields} }} input RuleData {{ {fields} }} type Policy {{ id: ID rules: [Rule] backup: Rule }}
        type Query {{ policy(id: ID!): Policy }} type Mutation {{ updatePolicy(id: ID!, rules: [RuleData]): Policy }}"""
    )
    api.answer({"data": {"policy": {"id": "1"}}})
    load(schema, tools={"get": {"operation": "policy"}}).call_sync("get", {"id": "1"})
    assert api.seen[0].json["query"].count("limit8") == 1


def test_a_write_with_too_many_objects_to_read_is_taken_to_accept_anything(api, load):
    note = {"id": 1, "dueDate": "soon", "options": {"url": "http://127.0.0.1/notes/1", "maxRetries": None}}
    api.answer(note)
    body = obj(**{f"part{n}": obj(size="integer") for n in range(6000)})
    reply = obj(id="integer", dueDate="string", options="object")
    methods = {"get": operation("getNote", returns=reply), "patch": operation("editNote", body=body)}
    assert load(openapi({"/note": methods})).call_sync("get_note").data == note
