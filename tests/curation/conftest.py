import json
import textwrap

import pytest

from tests.support.specs import obj, openapi, operation, parameter, ref

OWNER, INDEX = parameter("owner", "path"), parameter("index", "path", "integer")
STATE = {"type": "string", "enum": ["open", "closed", "all"]}
ADDRESS = obj(["city", "country"], city="string", country="string", zip="string")
FORGE = openapi(
    {
        "/{owner}/issues": {
            "get": operation(
                "issueListIssues",
                OWNER,
                *map(parameter, ("q", "type")),
                parameter("state", schema=STATE),
                tags=["issue"],
            ),
            "post": operation(
                "issueCreateIssue", OWNER, body=obj(["title"], title="string", body="string"), tags=["issue"]
            ),
        },
        "/{owner}/issues/{index}": {
            "get": operation("issueGetIssue", OWNER, INDEX, tags=["issue"]),
            "patch": operation(
                "issueEditIssue", OWNER, INDEX, body=obj(state=STATE, labels={"type": "array"}), tags=["issue"]
            ),
            "delete": operation("issueDelete", OWNER, INDEX, tags=["issue"]),
        },
        "/{owner}/labels": {"get": operation("listLabels", OWNER, tags=["label"])},
        "/{owner}/search": {"post": operation("searchAll", OWNER, summary="Search everything", tags=["label"])},
        "/shops/{id}": {
            "patch": operation("updateShop", parameter("id", "path"), body=obj(["address"], address=ADDRESS))
        },
        "/hooks": {"post": operation("createHook", body={"oneOf": [ref("Mail"), ref("Web")]})},
        "/old": {"get": operation("getOld", deprecated=True)},
        "/inner": {"get": operation("getInner", **{"x-internal": True})},
    },
    schemas={
        "Mail": obj(["kind", "to"], kind={"const": "mail"}, to="string"),
        "Web": obj(["kind", "url"], kind={"const": "web"}, url="string"),
    },
)


@pytest.fixture
def write(tmp_path):
    """Writes a toolcut.yaml whose first line names the forge's description."""
    (tmp_path / "forge.json").write_text(json.dumps(FORGE))

    def write(text):
        (tmp_path / "toolcut.yaml").write_text("source: ./forge.json\n" + textwrap.dedent(text).lstrip("\n"))
        return tmp_path / "toolcut.yaml"

    return write


@pytest.fixture
def cut(write, load):
    return lambda text, **settings: load(write(text), **settings)
