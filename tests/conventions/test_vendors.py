"""The quirks in `conventions.vendors`. A case's id is the name of the quirk that it needs."""

from pathlib import Path

import pytest

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.conventions import vendors

ROWS = [{"id": 1}, {"id": 2}]
LONG_ENOUGH_TO_TRIM = {"id": 7, "title": "Crash", "body": "x" * 600}
OPAQUE = "QUJDREVG" * 20


def cases(**by_name):
    return [pytest.param(*values, id=name) for name, values in by_name.items()]


@pytest.fixture
def reader(load):
    def reader(*inputs, **settings):
        tools = load(openapi({"/things": {"get": operation("listThings", *inputs)}}), **settings)
        return lambda **arguments: tools.call_sync("list_things", arguments)

    return reader


@pytest.fixture
def writer(load):
    def writer(*inputs, level=2, **settings):
        spec = openapi({"/things": {"post": operation("createThing", *inputs, body=obj(card="object"))}})
        tools = load(spec, levels={"createThing": level}, **settings)
        return lambda **arguments: tools.call_sync("create_thing", arguments)

    return writer


def test_every_quirk_has_a_case():
    tests = "".join(path.read_text() for path in Path(__file__).parents[1].rglob("test_*.py"))
    assert [name for name in vars(vendors) if name.isupper() and name not in tests] == []


@pytest.mark.parametrize(
    ("answer",),
    cases(
        ALGOLIA_TOTAL=[{"hits": ROWS, "nbHits": 12}],
        ELASTICSEARCH_TOTAL_KEY=[{"hits": {"total": {"value": 12}, "hits": ROWS}}],
        ODATA_TOTAL=[{"value": ROWS, "@odata.count": 12}],
        SOLR_TOTAL=[{"response": {"numFound": 12, "docs": ROWS}}],
        WORDPRESS_HEADER_PREFIX=[reply(200, ROWS, headers={"X-WP-Total": "12"})],
    ),
)
def test_the_total_is_read(api, reader, answer):
    api.answer(answer)
    data = reader(parameter("offset", schema="integer"))().data
    assert (data["items"], data["total_count"], data["has_more"]) == (ROWS, 12, True)


@pytest.mark.parametrize(
    ("token_input", "answer"),
    cases(
        AZURE_COSMOS_TOKEN_HEADER=["pageToken", reply(200, ROWS, headers={"x-ms-continuation": "T"})],
        KUBERNETES_TOKEN=["continue", {"items": ROWS, "metadata": {"continue": "T"}}],
        MATRIX_TOKEN=["pageToken", {"chunk": ROWS, "next_batch": "T", "resume_hint": "other"}],
        ORACLE_HEADER_PREFIX=["pageToken", reply(200, ROWS, headers={"opc-next-page": "T"})],
    ),
)
def test_the_token_is_sent_back(api, reader, token_input, answer):
    api.answer(answer, [])
    read = reader(parameter(token_input))
    read(cursor=read().data["next_cursor"])
    assert api.seen[1].query == [(token_input, "T")]


@pytest.mark.parametrize(("answer",), cases(MATRIX_TOKEN=[{"chunk": ROWS, "next_batch": "T"}]))
def test_a_token_says_that_more_exists_even_where_it_cannot_be_sent(api, reader, answer):
    api.answer(answer)
    assert reader()().data["has_more"] is True


@pytest.mark.parametrize(("link_key",), cases(ODATA_NEXT_LINK=["@odata.nextLink"]))
def test_the_link_is_followed(api, reader, link_key):
    api.answer({"value": ROWS, link_key: f"{api.url}/things?at=2"}, {"value": []})
    read = reader()
    read(cursor=read().data["next_cursor"])
    assert api.seen[1].raw_url == "/things?at=2"


@pytest.mark.parametrize(
    ("key",), cases(DYNAMODB_NEXT_KEY=[{"pk": {"S": "b"}}], DYNAMODB_START_KEY=[{"n": {"N": "2"}}])
)
def test_a_token_may_be_an_object(api, load, key):
    api.answer({"Items": ROWS, "LastEvaluatedKey": key}, {"Items": []})
    spec = openapi({"/": {"post": operation("listThings", body=obj(ExclusiveStartKey="object"))}})
    tools = load(spec, levels={"listThings": 1})
    tools.call_sync("list_things", {"cursor": tools.call_sync("list_things").data["next_cursor"]})
    assert api.seen[1].json == {"ExclusiveStartKey": key}


@pytest.mark.parametrize(
    ("answer",),
    cases(
        ALGOLIA_PAGE_COUNT=[{"hits": ROWS, "page": 0, "nbPages": 1}],
        PIPEDRIVE_HAS_MORE=[{"data": ROWS, "pagination": {"more_items_in_collection": False}}],
        SALESFORCE_LAST_PAGE=[{"records": ROWS, "totalSize": 2, "done": True}],
        SENTRY_EMPTY_PAGE=[reply(200, ROWS, headers={"Link": '</things?page=2>; rel="next"; results="false"'})],
    ),
)
def test_the_last_page_is_known_without_asking_for_another(api, reader, answer):
    api.answer(answer)
    data = reader(parameter("page", schema="integer"))().data
    data.pop("total_count", None)
    assert (data, len(api.seen)) == ({"items": ROWS, "has_more": False}, 1)


@pytest.mark.parametrize(("answer",), cases(ODATA_2_WRAPPER=[{"d": {"results": ROWS}}]))
def test_the_list_is_found(api, reader, answer):
    api.answer(answer)
    assert reader()().data["items"] == ROWS


@pytest.mark.parametrize(
    ("clutter",),
    cases(
        ATLASSIAN_BOOKKEEPING=[{"expand": OPAQUE, "_expandable": {"history": OPAQUE}}],
        GITHUB_BOOKKEEPING=[{"node_id": OPAQUE, "gravatar_id": OPAQUE}],
        KUBERNETES_BOOKKEEPING=[{"managedFields": [{"manager": OPAQUE}], "selfLink": OPAQUE}],
        ODATA_BOOKKEEPING=[{"@odata.context": OPAQUE, "@odata.etag": OPAQUE}],
        SLACK_PICTURE=[{"image_48": f"https://pictures.example/{OPAQUE}"}],
    ),
)
def test_clutter_is_trimmed(api, reader, clutter):
    api.answer({**LONG_ENOUGH_TO_TRIM, **clutter})
    assert reader()().data == LONG_ENOUGH_TO_TRIM


@pytest.mark.parametrize(("id_key",), cases(ATLASSIAN_USER_ID=["accountId"]))
def test_a_nested_user_becomes_a_reference(api, reader, id_key):
    user = {id_key: "5b10a", "name": "Ada", "zone": "UTC", "active": True, "locale": "en", "bio": OPAQUE}
    api.answer({**LONG_ENOUGH_TO_TRIM, "assignee": user})
    assert list(reader()().data["assignee"].values()) == ["5b10a", "Ada"]


@pytest.mark.parametrize(
    ("header", "polls"),
    cases(
        AZURE_JOB_HEADERS=["Operation-Location", [{"status": "Succeeded", "rows": 3}]],
        AZURE_JOB_RESULT_LINK=["Location", [{"status": "Succeeded", "resourceLocation": "/made"}, {"rows": 3}]],
        GOOGLE_JOB_DONE=["Location", [{"done": False}, {"done": True, "rows": 3}]],
    ),
)
def test_the_job_is_followed_to_its_result(api, writer, header, polls):
    api.answer(reply(202, {}, headers={header: "/jobs/9"}), *polls)
    data = writer()().data
    assert (data["status"], data["result"]["rows"]) == ("succeeded", 3)


@pytest.mark.parametrize(
    ("body",),
    cases(
        ATLASSIAN_ERROR_LIST=[{"errorMessages": ["No such thing."]}],
        ODATA_2_MESSAGE_KEYS=[{"error": {"message": {"lang": "en", "value": "No such thing."}}}],
    ),
)
def test_the_message_is_found(api, reader, body):
    api.answer(reply(404, body))
    assert reader()().error["message"] == "No such thing."


def aws_error(status, code):
    return reply(status, body=f"<Error><Code>{code}</Code><Message>No.</Message></Error>", content_type="text/xml")


@pytest.mark.parametrize(
    ("answer",),
    cases(
        AWS_ERROR_CODE=[reply(400, {"__type": "com.amazonaws.kinesis#LimitExceededException"})],
        AWS_ERROR_HEADER=[reply(400, {}, headers={"x-amzn-ErrorType": "ProvisionedThroughputExceededException:x"})],
        AWS_THROTTLED=[aws_error(400, "PriorRequestNotComplete")],
    ),
)
def test_throttling_is_recognized(api, reader, answer):
    api.answer(answer, ROWS)
    assert reader()().data["items"] == ROWS


@pytest.mark.parametrize(
    ("status", "stated", "code"),
    [
        pytest.param(400, "ExpiredToken", "AUTH_FAILED", id="AWS_KEYS_REFUSED"),
        (400, "AccessDeniedException", "PERMISSION_DENIED"),
        (400, "ValidationError", "INVALID_ARGUMENT"),
        (409, "LimitExceeded", "CONFLICT"),
    ],
)
def test_the_cause_is_read_from_its_code(api, reader, status, stated, code):
    api.answer(aws_error(status, stated))
    assert (reader()().error["code"], len(api.seen)) == (code, 1)


@pytest.mark.parametrize(("header",), cases(STRIPE_RETRY_HEADER=["Stripe-Should-Retry"]))
def test_a_server_can_forbid_a_retry(api, reader, header):
    api.answer(reply(500, {}, headers={header: "false"}), ROWS)
    assert (reader()().status, len(api.seen)) == ("error", 1)


@pytest.mark.parametrize(("key",), cases(AWS_KEY_ID_PREFIX=["AKIA" + "EXAMPLE0" * 2]))
def test_the_name_of_a_key_is_no_secret(api, reader, key):
    api.answer({"id": 1, "key": key})
    assert reader()().data["key"] == key


@pytest.mark.parametrize(("name",), cases(AWS_SIGNED_LINK_TOKEN=["X-Amz-Security-Token"]))
def test_a_signed_link_stays_whole(api, reader, name):
    link = f"https://files.test/a.pdf?{name}={'Ab1' * 12}&X-Amz-Expires=60"
    api.answer({"id": 1, "link": link})
    assert reader()().data["link"] == link


@pytest.mark.parametrize(("header",), cases(PAYPAL_IDEMPOTENCY_HEADER=["PayPal-Request-Id"]))
def test_the_idempotency_key_is_filled_in(api, writer, header):
    writer(parameter(header, "header"))()
    assert api.seen[0].headers.get(header)


@pytest.mark.parametrize(("card",), cases(STRIPE_CARD_KEYS=[{"number": "4242424242424242", "exp_month": 7}]))
def test_a_prompt_hides_the_number_of_a_card(writer, card):
    question = str(writer(level=4)(card=card).staged)
    assert "exp_month" in question and card["number"] not in question
