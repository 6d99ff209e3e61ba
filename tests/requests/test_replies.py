"""Failures and odd replies as Results."""

import pytest

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation

SPEC = openapi({"/a": {"get": operation("getA", returns=obj(["id"], id="integer"))}})


@pytest.fixture
def answer(api, load):
    def answer(scripted):
        api.answer(scripted)
        return load(SPEC, limits={"attempts": 1}).call_sync("get_a")

    return answer


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (400, "INVALID_ARGUMENT"),
        (401, "AUTH_FAILED"),
        (403, "PERMISSION_DENIED"),
        (404, "NOT_FOUND"),
        (409, "CONFLICT"),
        (422, "INVALID_ARGUMENT"),
        (429, "RATE_LIMITED"),
        (500, "UPSTREAM_ERROR"),
    ],
)
def test_statuses_map_to_the_closed_set(answer, status, code):
    error = answer(reply(status)).error
    assert (error["code"], error["retryable"], bool(error["remediation"])) == (code, status in (429, 500), True)


def test_problem_details_give_the_message_and_field_errors(answer):
    faults = [{"pointer": "#/age", "detail": "must be positive"}]
    problem = {"type": "https://x.test/invalid", "title": "Invalid", "detail": "Age is wrong.", "errors": faults}
    error = answer(reply(422, problem, content_type="application/problem+json")).error
    assert (error["message"], error["details"]["errors"]) == ("Age is wrong.", faults)


def test_the_apis_own_code_goes_in_details(answer):
    error = answer(reply(402, {"error": {"code": "card_declined", "message": "Declined."}})).error
    assert (error["message"], error["details"]["code"]) == ("Declined.", "card_declined")


def test_an_html_error_page_becomes_its_text(answer):
    page = "<html><style>p{}</style><script>x()</script><h1>502 Bad&nbsp;Gateway</h1></html>"
    assert answer(reply(502, body=page, content_type="text/html")).error["message"] == "502 Bad Gateway"


@pytest.mark.parametrize(
    ("scripted", "data"),
    [
        (reply(204), {}),
        (reply(200, {"id": "not a number", "extra": 1}), {"id": "not a number", "extra": 1}),
        (reply(200, body='{"password": "hunter22"}', content_type="text/html"), {"password": "[toolcut:masked]"}),
        (reply(200, body=b'\xef\xbb\xbf{"id": 1}'), {"id": 1}),
    ],
)
def test_a_reply_that_is_empty_or_breaks_its_schema_still_arrives(answer, scripted, data):
    assert answer(scripted).to_dict() == {"status": "ok", "data": data}
