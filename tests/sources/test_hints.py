"""A source that is nearly right gets a message that says what to give."""

import pytest

import toolcut
from tests.support.api import reply


def page(body):
    return reply(body=f"<html>{body}</html>", content_type="text/html")


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([page("SwaggerUIBundle({url: '/v1/spec.json'})")], "the page shows /v1/spec.json"),
        ([reply(302, headers={"Location": "/login"}), page("Sign in")], "docs.json redirects here.*--source-header"),
        ([reply(404)], "Give the description's own URL"),
    ],
)
def test_a_url_that_gives_no_description(api, answers, message):
    api.answer(*answers)
    with pytest.raises(toolcut.ToolcutError, match=message):
        toolcut.load(f"{api.url}/docs.json")


def test_a_url_without_its_scheme():
    with pytest.raises(toolcut.ToolcutError, match="a URL begins with http://"):
        toolcut.load("127.0.0.1:8000/openapi.json")


def test_a_keyword_s_fault_is_not_blamed_on_the_file(tmp_path):
    (tmp_path / "toolcut.yaml").write_text("source: a.json\nbase_url: http://127.0.0.1\n")
    with pytest.raises(toolcut.ToolcutError, match=r"^settings: base_url"):
        toolcut.load(tmp_path / "toolcut.yaml", base_url="127.0.0.1:8000")
