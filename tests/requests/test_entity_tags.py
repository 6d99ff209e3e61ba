"""The tag that a read shows has to work in `If-Match`, though compression weakens it."""

import gzip

import pytest

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter

READ = {"get": operation("getNote")}
WRITE = {"patch": operation("updateNote", parameter("If-Match", "header"), body=obj(text="string"))}


def compress_as_nginx(request):
    if "gzip" not in request.headers["Accept-Encoding"]:
        return reply(data={"text": "a"}, headers={"ETag": '"v1"'})(request)
    return reply(body=gzip.compress(b'{"text": "a"}'), headers={"ETag": 'W/"v1"', "Content-Encoding": "gzip"})(request)


def test_a_read_gives_the_strong_tag_and_asks_twice_only_once(api, load):
    api.answer(compress_as_nginx)
    tools = load(openapi({"/note": READ | WRITE}))
    assert [tools.call_sync("get_note").metadata["etag"] for _ in range(2)] == ['"v1"'] * 2
    assert len(api.seen) == 3


def test_a_read_whose_tag_no_write_takes_stays_compressed(api, load):
    api.answer(compress_as_nginx)
    assert load(openapi({"/note": READ})).call_sync("get_note").data == {"text": "a"}
    assert len(api.seen) == 1


@pytest.mark.parametrize(("tag", "is_explained"), [('W/"v1"', True), ('"v1"', False)])
def test_a_412_names_a_weak_tag(api, load, tag, is_explained):
    api.answer(reply(412))
    result = load(openapi({"/note": WRITE}), levels={"*": 2}).call_sync("update_note", {"if_match": tag})
    assert ("weak" in result.error["remediation"]) == is_explained
