from pathlib import Path

import pytest
from graphql import build_schema, graphql_sync

TRACKER = Path(__file__).with_name("tracker.graphql")
ANN = {"__typename": "User", "id": "u1", "login": "ann", "name": None, "bio": "Tester"}


def labels(_, first):
    return {"nodes": [{"name": "bug"}, {"name": "ui"}][:first], "pageInfo": {"hasNextPage": first < 2}}


class Tracker:
    """A graphql-core server for tracker.graphql. A test may replace any entry of `root`."""

    def __init__(self, api):
        self.sdl = TRACKER
        self.schema = build_schema(TRACKER.read_text())
        self.api = api
        self.issues = [
            {
                "__typename": "Issue",
                "id": f"i{n}",
                "title": f"Crash {n}",
                "state": "OPEN",
                "author": ANN,
                "labels": labels,
            }
            for n in range(1, 46)
        ]
        missing = {"__typename": "IssueNotFoundError", "message": "There is none."}
        self.root = {
            "viewer": ANN,
            "issue": lambda _, id: self.find(id),
            "findIssue": lambda _, key: self.find(key.get("id")) or missing,
            "issues": self.page,
            "owners": [ANN, {"__typename": "Team", "id": "t1", "name": "Core"}],
            "version": lambda _, long: "1.0.0" if long else "1",
            "admin": {"users": lambda _, **filters: [ANN], "banUser": lambda _, id: True},
            "project": lambda _, id: {"rename": lambda _, name, **own: {"id": f"{id}/{own.get('id')}", "name": name}},
            "createIssue": lambda _, input: {"issue": {**self.issues[0], "title": input["title"]}, "userErrors": []},
            "closeIssue": lambda _, id, **rest: self.find(id) or missing,
        }
        api.answer(self.answer)

    def find(self, id):
        return next((issue for issue in self.issues if issue["id"] == id), None)

    def page(self, _, first=None, after="0", filter=None):
        assert first, "You must provide a `first` value."
        end = int(after) + first
        edges = [{"cursor": "x", "node": issue} for issue in self.issues[int(after) : end]]
        info = {"hasNextPage": end < len(self.issues), "endCursor": str(end)}
        return {"edges": edges, "pageInfo": info, "totalCount": len(self.issues)}

    async def answer(self, request):
        if request.method != "POST":
            return {"errors": [{"message": "Must provide query string."}]}
        sent = await request.json()
        return graphql_sync(
            self.schema, sent.get("query", ""), self.root, variable_values=sent.get("variables")
        ).formatted

    @property
    def sent(self):
        return self.api.seen[-1].json


@pytest.fixture
def tracker(api):
    return Tracker(api)


@pytest.fixture
def call():
    """Calls the tool of a route, with a person who approves everything."""

    def call(tools, route, **arguments):
        name = next(tool.name for tool in tools.tools if tool.operations == (route,))
        return tools.call_sync(name, arguments, approve=lambda staged: True)

    return call
