"""An issue tracker with state, for scripts to work on."""

import re

from aiohttp import web

from tests.support.specs import obj, openapi, operation, parameter

NUMBER = parameter("number", "path", "integer")
ISSUE = obj(number="integer", title="string", state="string", locked="boolean", salary="integer")
CHANGES = obj(title="string", state={"type": "string", "enum": ["open", "closed"]})
PAGING = [parameter("page", schema="integer"), parameter("per_page", schema="integer")]
SPEC = openapi(
    {
        "/issues": {
            "get": operation("listIssues", parameter("state"), parameter("team"), *PAGING),
            "post": operation("createIssue", body=obj(["title"], title="string", parent="integer"), returns=ISSUE),
        },
        "/issues/{number}": {
            "get": operation("getIssue", NUMBER, returns=ISSUE),
            "patch": operation("editIssue", NUMBER, body=CHANGES, returns=ISSUE),
            "delete": operation("deleteIssue", NUMBER),
        },
        "/issues/{number}/comments": {"post": operation("createComment", NUMBER, body=obj(text="string"))},
    }
)


class Tracker:
    """Give it to the recording API as its answer."""

    def __init__(self, count=70):
        self.issues = {number: self._make(number, f"Issue {number}") for number in range(1, count + 1)}
        self.before_write = None

    async def __call__(self, request):
        body = await request.json() if await request.read() else {}
        if request.method != "GET" and self.before_write and (answer := await self.before_write(request)):
            return answer
        found = re.fullmatch(r"/issues/(\d+)(/comments)?", request.path)
        if found is None:
            return self._list(request.query) if request.method == "GET" else self._create(body)
        number = int(found[1])
        if number not in self.issues:
            return web.json_response({"message": "No such issue."}, status=404)
        if request.method == "DELETE":
            return self.issues.pop(number)
        if request.method == "PATCH":
            self.issues[number].update(body)
        if request.method == "GET":
            return {**self.issues[number], "password": "hunter22"}
        return {"id": 1, **body} if found[2] else self.issues[number]

    def _list(self, query):
        size, page = min(int(query.get("per_page", 10)), 25), int(query.get("page", 1))
        issues = [each for each in self.issues.values() if query.get("state", each["state"]) == each["state"]]
        return {"issues": issues[(page - 1) * size :][:size], "total_count": len(issues), "sprint": "s1"}

    def _create(self, body):
        number = max(self.issues, default=0) + 1
        self.issues[number] = self._make(number, body["title"])
        return self.issues[number]

    def _make(self, number, title):
        hidden = {"salary": 90_000}
        return {
            "id": number,
            "number": number,
            "title": title,
            "state": "open",
            "locked": False,
            "body": "b" * 400,
            **hidden,
        }


class Person:
    """An `approve` that gives these answers in turn, and then the last one."""

    def __init__(self, *answers):
        self.answers = list(answers or [True])
        self.asked = []

    def __call__(self, staged):
        self.asked.append(staged)
        return self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
