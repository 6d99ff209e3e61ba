"""Where the values before a write are found, and what the question says where they are not."""

import pytest
from aiohttp import web

from tests.approvals.people import Person
from tests.safety.notes import outcome
from tests.support.specs import obj, openapi, operation, parameter

NAME = parameter("name", "path")
EDIT = obj(role="string", quota="integer")
USER = obj(name="string", role="string", limits=EDIT)
USERS = {"type": "array", "items": USER}
ADA, BOB = {"name": "ada", "role": "reader"}, {"name": "bob", "role": "owner"}
PROMOTE = "edit", {"name": "ada", "role": "writer"}
_PATCH = {"patch": operation("edit", NAME, body=EDIT)}
_READ = {"get": operation("read", NAME, returns=USER)}
_PAGED = {"get": operation("read", parameter("page", schema="integer"), returns=USERS)}

OWN = {"/users/{name}": _READ | _PATCH}
TWIN = {"/users/{name}": _READ, "/admin/users/{name}": _PATCH}
LISTED = {"/users": _PAGED, "/users/{name}": _PATCH}
PLACES = {
    "at its own path": (OWN, lambda user: {"/users/ada": user}),
    "under a wrapper": (OWN, lambda user: {"/users/ada": {"ok": True, "data": {"user": user}}}),
    "at a twin": (TWIN, lambda user: {"/users/ada": user}),
    "in a list": (LISTED, lambda user: {"/users": [BOB, user]}),
    "on a list's second page": (LISTED, lambda user: {"/users": [BOB], "/users?page=2": [user]}),
    "in a wrapped list": (LISTED, lambda user: {"/users": {"users": [BOB, user], "total": 2}}),
    "in the thing above": (
        {"/users/{name}": _READ, "/users/{name}/limits": _PATCH},
        lambda user: {"/users/ada": {**BOB, "name": "ada", "limits": {"role": user["role"]}}},
    ),
    "by the name that it sends": (
        {"/users/{name}": _READ, "/users": {"put": operation("edit", body=obj(name="string", role="string"))}},
        lambda user: {"/users/ada": user},
    ),
}


@pytest.fixture
def serve(api):
    """Has the API answer each read from a mapping of addresses, which the test may change."""

    def serve(reads):
        def answer(request):
            found = reads.get(request.path_qs.removesuffix("?page=1"), [] if "page" in request.query else 404)
            if request.method == "GET" and isinstance(found, int):
                return web.json_response({}, status=found)
            return found if request.method == "GET" else {}

        api.answer(answer)
        return reads

    return serve


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("meanwhile", "expected"), [("reader", "ok"), ("banned", "CONFLICT")])
def test_the_value_before_is_shown_and_checked(load, api, serve, place, meanwhile, expected):
    paths, build_reads = PLACES[place]
    reads = serve(build_reads(ADA))
    person = Person(meanwhile=lambda: reads.update(build_reads({**ADA, "role": meanwhile})))
    result = load(openapi(paths)).call_sync(*PROMOTE, approve=person)
    assert person.questions[0].details["changes"] == ['role: "reader" -> "writer"']
    assert (outcome(result), len(api.writes)) == (expected, expected == "ok")


@pytest.mark.parametrize(
    ("paths", "reads", "words"),
    [
        ({"/users/{name}": _PATCH}, {}, "No selected tool reads"),
        (OWN, {"/users/ada": 403}, "could not be read (PERMISSION_DENIED), so this goes unchecked"),
        (OWN, {}, "what this may replace is not known"),
        (OWN, {"/users/ada": {"name": "ada"}}, 'go unchecked: ["role"]'),
        (TWIN, {"/users/ada": BOB}, "goes unchecked"),
        (LISTED, {"/users": [BOB]}, "is not known"),
        (LISTED, {"/users": [ADA, {**BOB, "name": "ada"}]}, "goes unchecked"),
    ],
)
def test_what_no_read_shows_is_said_to_be_unknown(load, serve, paths, reads, words):
    serve(reads)
    text = str(load(openapi(paths)).call_sync(*PROMOTE).staged)
    assert words in text and "->" not in text and "owner" not in text


def test_a_read_that_is_not_selected_is_not_made(load, api, serve):
    serve({"/users/ada": ADA})
    staged = load(openapi(TWIN), include={"operations": ["edit"]}).call_sync(*PROMOTE).staged
    assert "unchecked" in str(staged) and api.seen == []


def test_the_values_that_are_unchecked_are_named_beside_those_that_are(load, serve):
    serve({"/users/ada": ADA})
    changed, unchecked = load(openapi(OWN)).call_sync("edit", {**PROMOTE[1], "quota": 5}).staged.details["changes"]
    assert changed == 'role: "reader" -> "writer"' and unchecked.endswith('unchecked: ["quota"]')


# Deletions of many.


def test_a_count_is_of_the_whole_list_under_the_same_filter(start, inventory):
    inventory.grow(1800)
    text = str(start().call_sync("delete_hosts", {"zone": "a"}).staged)
    assert "a list that has 600 items under the same filter" in text and "node-3" in text and '"node-1"' not in text


@pytest.mark.parametrize(("arguments", "is_warned"), [({}, True), ({"zone": ""}, True), ({"zone": "a"}, False)])
def test_an_empty_filter_may_mean_all(start, arguments, is_warned):
    assert ("may mean ALL" in str(start().call_sync("delete_hosts", arguments).staged)) == is_warned


def test_a_deletion_by_ids_is_not_about_the_rest_of_the_list(load, serve):
    serve({"/users": [ADA, BOB]})
    ids = obj(ids={"type": "array", "items": {"type": "string"}})
    tools = load(openapi({"/users": _PAGED | {"delete": operation("remove", body=ids)}}))
    text = str(tools.call_sync("remove", {"ids": ["eli"]}).staged)
    assert "eli" in text and "bob" not in text and "2 items" not in text
