"""A description of an issue tracker, large enough to be searched and to draft from."""

from tests.support.specs import obj, openapi, operation, parameter, ref

STATE = {"type": "string", "enum": ["open", "closed"]}
TICKET = obj(
    id="integer",
    number="integer",
    title="string",
    body="string",
    state=STATE,
    author=obj(login="string", avatar_url="string"),
    **dict.fromkeys(("url", "html_url", "events_url", "created_at"), "string"),
)
PROJECT, NUMBER = parameter("project", "path"), parameter("number", "path", "integer")


def tracker(padding=30, **root):
    """`padding` adds that many reads of unrelated things."""
    tickets, one = "/projects/{project}/tickets", "/projects/{project}/tickets/{number}"
    listed = {"type": "array", "items": ref("Ticket")}
    changes = obj(title="string", state=STATE)
    paths = {
        "/projects": {"get": operation("projectList", summary="List projects", tags=["projects"])},
        "/projects/{project}": {
            "delete": operation("projectDelete", PROJECT, summary="Delete a project", tags=["projects"])
        },
        tickets: {
            "get": operation("ticketList", PROJECT, parameter("q"), returns=listed, summary="List tickets"),
            "post": operation("ticketCreate", PROJECT, body=obj(["title"], title="string"), summary="Create a ticket"),
        },
        one: {
            "get": operation("ticketGet", PROJECT, NUMBER, returns=ref("Ticket"), summary="Get a ticket"),
            "patch": operation("ticketEdit", PROJECT, NUMBER, body=changes, summary="Edit a ticket"),
            "delete": operation("ticketDelete", PROJECT, NUMBER, summary="Delete a ticket"),
        },
        f"{one}/comments": {
            "get": operation("commentList", PROJECT, NUMBER, parameter("q"), summary="List a ticket's comments"),
            "post": operation("commentCreate", PROJECT, NUMBER, body=obj(text="string"), summary="Create a comment"),
        },
        "/milestones": {"get": operation("milestoneList", summary="List milestones")},
        "/burndown": {
            "get": operation("burndownGet", parameter("milestone_id", required=True), summary="Get a burndown chart")
        },
        **{f"/gauge{n}": {"get": operation(f"getGauge{n}", summary=f"Read gauge {n}")} for n in range(padding)},
    }
    return openapi(paths, schemas={"Ticket": TICKET}, **root)
