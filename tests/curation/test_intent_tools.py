"""Tools made of several operations: `steps`, and Python functions."""

from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

import toolcut
from tests.support.api import reply, reset

FILE_ISSUE = """
    tools:
      file_issue:
        description: Open an issue with labels.
        arguments:
          labels: {type: array, items: {type: string}, description: Label names.}
        steps:
          - id: known
            operation: listLabels
            arguments: {owner: args.owner}
            expect: {"lookup(known, 'name', args.labels)": Give at least one label.}
          - id: issue
            operation: issueCreateIssue
            arguments: {owner: args.owner, title: args.title, body: args.body}
          - operation: issueEditIssue
            arguments: {owner: args.owner, index: issue.number, labels: "lookup(known, 'name', args.labels)[].id"}
            values: {state: open}
        result: "{number: issue.number}"
"""
LABELS = [{"id": 1, "name": "bug"}, {"id": 2, "name": "docs"}]
ARGUMENTS = {"owner": "o", "title": "Crash", "labels": ["docs", "bug"]}


def methods(api):
    return [seen.method for seen in api.seen]


def answer_writes(api, *answers):
    """The forge knows its labels and issue 7, and gives writes these answers in turn."""
    waiting = list(answers)

    def answer(request):
        if request.method == "GET":
            return LABELS if request.path.endswith("/labels") else {"number": 7}
        given = waiting.pop(0)
        return given(request) if callable(given) else given

    api.answer(answer)


def written(api):
    return [seen.method for seen in api.writes]


def test_steps_pass_the_gate_once_at_their_highest_level(api, cut):
    asked = []
    answer_writes(api, {"number": 7}, {})
    tools = cut(FILE_ISSUE, approve=lambda staged: asked.append(staged) or True)
    assert tools.tools[0].input_schema["required"] == ["owner", "title", "labels"]

    assert tools.call_sync("file_issue", ARGUMENTS).data == {"number": 7}
    assert (api.writes[1].path, api.writes[1].json) == ("/o/issues/7", {"state": "open", "labels": [2, 1]})
    [question] = asked
    assert (question.level, question.steps[1]["request"]) == (3, f"PATCH {api.url}/o/issues/<step 1.number>")


def test_nothing_is_written_while_a_composite_is_staged_and_its_steps_are_not_tools(api, cut):
    answer_writes(api)
    tools = cut(FILE_ISSUE)
    assert tools.call_sync("file_issue", ARGUMENTS).status == "pending_confirmation"
    for name in ("issue", "file_issue.issue", "create_issue"):
        assert tools.call_sync(name, {"owner": "o", "title": "t"}).error["code"] == "UNKNOWN_TOOL"
    assert api.writes == []


def test_an_unknown_name_fails_before_any_write(api, cut):
    api.answer(LABELS)
    error = cut(FILE_ISSUE, approve=lambda _: True).call_sync("file_issue", {**ARGUMENTS, "labels": ["bugs"]}).error
    assert (error["code"], "Did you mean 'bug'" in error["message"], methods(api)) == ("NOT_FOUND", True, ["GET"])


@pytest.mark.parametrize("settings", [{"approve": lambda _: True}, {"levels": {"issue*Issue": 2}}])
def test_a_failure_midway_names_the_done_steps_and_a_retry_skips_them(api, cut, settings):
    answer_writes(api, {"number": 7}, reply(409, {"message": "Locked."}), {})
    error = cut(FILE_ISSUE, **settings).call_sync("file_issue", ARGUMENTS).error
    assert error["details"]["steps_done"] == ["issue (POST /{owner}/issues)"]
    assert error["details"]["failed_step"].startswith("step3")

    assert cut(FILE_ISSUE, **settings).call_sync("file_issue", ARGUMENTS).data == {"number": 7}
    assert written(api) == ["POST", "PATCH", "PATCH"]


def test_after_an_unknown_outcome_a_confirmed_retry_skips_the_done_steps(api, cut):
    answer_writes(api, {"number": 7}, reset, {})
    tools = cut(FILE_ISSUE, approve=lambda _: True)
    assert tools.call_sync("file_issue", ARGUMENTS).error["code"] == "OUTCOME_UNKNOWN"
    key = tools.call_sync("file_issue", ARGUMENTS).confirmation["confirmation_method"]["params"]
    assert tools.call_sync("confirm_call", key).status == "ok"
    assert written(api) == ["POST", "PATCH", "PATCH"]


def test_steps_may_repeat_and_be_conditional(api, cut):
    text = """
        arguments: {owner: {context: org}}
        tools:
          get_issues:
            arguments: {numbers: {type: array}, with_labels: {type: boolean, default: false}}
            steps:
              - {id: issues, operation: issueGetIssue, for_each: args.numbers, arguments: {index: item}}
              - {operation: listLabels, when: args.with_labels}
    """
    api.answer({"number": 1}, {"number": 2})
    result = cut(text).call_sync("get_issues", {"numbers": [1, 2]}, context={"org": "o"})
    assert (result.data["items"], [seen.path for seen in api.seen]) == (
        [{"number": 1}, {"number": 2}],
        ["/o/issues/1", "/o/issues/2"],
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("issue.number, labels", "isue.number, labels", "Did you mean 'issue'"),
        ("title: args.title", "titel: args.title", "Did you mean 'title'"),
        ("title: args.title, ", "", "also needs: title"),
        ("args.labels)[].id", "args.label)[].id", "Did you mean 'labels'"),
        ("args.labels)[].id", "args.labels)[.id", "not valid JMESPath"),
        ("description: Open", "level: 2\n        description: Open", "is level 3"),
    ],
)
def test_a_mistake_in_the_steps_stops_loading(cut, old, new, message):
    with pytest.raises(toolcut.ToolcutError, match=rf"toolcut.yaml:\d+: .*{message}"):
        cut(FILE_ISSUE.replace(old, new))


def test_a_function_is_a_validated_tool_that_calls_its_declared_operations(api, cut):
    tools = cut("tools: {}")

    @tools.add(operations=["listLabels"])
    def count_labels(
        client: toolcut.Client, owner: Annotated[str, Field(description="Whose.")], kind: Literal["a", "b"] = "a"
    ):
        """Count the labels."""
        return {"count": len(client.call_sync("listLabels", {"owner": owner})), "kind": kind}

    @tools.add(operations=["listLabels"])
    async def overreach(client: toolcut.Client):
        return await client.call("issueDelete", {"owner": "o", "index": 1})

    api.answer(LABELS)
    assert (tools.tools[0].level, tools.tools[0].description) == (1, "Count the labels. Level 1: reads.")
    assert tools.tools[0].input_schema["properties"]["owner"] == {"type": "string", "description": "Whose."}
    assert tools.call_sync("count_labels", {"owner": "o"}).data == {"count": 2, "kind": "a"}
    assert tools.call_sync("count_labels", {"owner": "o", "kind": "c"}).error["code"] == "INVALID_ARGUMENT"
    assert (tools.call_sync("overreach").error["code"], methods(api)) == ("INTERNAL_ERROR", ["GET"])


class Closing(BaseModel):
    owner: str
    numbers: list[int]


def test_a_function_that_writes_is_gated_and_resumes_after_a_failure(api, cut):
    tools = cut("tools: {}")

    @tools.add(operations=["issueEditIssue"])
    async def close_issues(closing: Closing, client: toolcut.Client) -> Closing:
        for number in closing.numbers:
            await client.call("issueEditIssue", {"owner": closing.owner, "index": number, "state": "closed"})
        return closing

    api.answer({}, reply(409), {})
    key = tools.call_sync("close_issues", {"owner": "o", "numbers": [1, 2]}).confirmation["confirmation_method"][
        "params"
    ]
    assert tools.call_sync("confirm_call", key, approve=lambda _: True).error["code"] == "CONFLICT"
    assert tools.call_sync("confirm_call", key).data == {"owner": "o", "numbers": [1, 2]}
    assert [seen.path for seen in api.seen] == ["/o/issues/1", "/o/issues/2", "/o/issues/2"]


def test_a_function_of_unknown_effect_is_staged_and_cannot_be_set_below_its_operations(cut):
    tools = cut("tools: {}")

    def ring(times: int):
        return times

    tools.add(ring)
    assert tools.call_sync("ring", {"times": 1}).status == "pending_confirmation"
    with pytest.raises(toolcut.ToolcutError, match="must be from 5"):
        tools.add(ring, name="other", level=2, operations=["issueDelete"])
