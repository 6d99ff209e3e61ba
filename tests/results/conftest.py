import json
from pathlib import Path

import pytest

from tests.support.specs import obj, openapi, operation, parameter

_ID = parameter("id", "path", "integer")
THINGS = openapi(
    {
        "/things": {
            "get": operation("listThings"),
            "post": operation("createThing", body=obj(title="string", password="string")),
        },
        "/things/{id}": {
            "get": operation("getThing", _ID),
            "patch": operation("editThing", _ID, body=obj(note="string")),
        },
    }
)


@pytest.fixture
def things(load):
    """Loads four tools whose replies have no schema. `own` holds settings by tool, and writes run at once."""

    def things(own=None, **settings):
        names = {"list_things": "listThings", "get_thing": "getThing", "create_thing": "createThing"}
        tools = {
            name: {"operation": each, **(own or {}).get(name, {})}
            for name, each in {**names, "edit_thing": "editThing"}.items()
        }
        return load(THINGS, tools=tools, **{"levels": {"createThing": 2}, **settings})

    return things


@pytest.fixture
def recorded():
    """Replies of Gitea 1.25.5, each with the fields that an agent needed (model-labelled)."""
    return {path.stem: json.loads(path.read_text()) for path in Path(__file__).with_name("replies").glob("*.json")}
