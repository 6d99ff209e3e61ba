"""What stays apart when APIs are served together: credentials and scopes."""

from contextlib import ExitStack

import pytest

import toolcut
from tests.support.api import reply
from tests.support.specs import openapi, operation, parameter

BEARER = {"type": "http", "scheme": "bearer"}


def describe(scheme, *inputs):
    paths = {"/a": {"get": operation("getA", *inputs)}, "/b": {"get": operation("getB")}}
    return openapi(paths, schemes={scheme: BEARER}, security=[{scheme: []}])


@pytest.fixture
def together(api, other_api):
    with ExitStack() as stack:

        def together(crm=None, mail=None, **keywords):
            files = [
                {"source": describe("token"), "prefix": "crm", "base_url": api.url, **(crm or {})},
                {"source": describe("token"), "prefix": "mail", "base_url": other_api.url, **(mail or {})},
            ]
            return stack.enter_context(toolcut.load(files, **keywords))

        yield together


@pytest.mark.parametrize(
    ("mail_scheme", "given", "crm_gets", "mail_gets"),
    [
        ("token", {"crm_token": "one", "mail_token": "two"}, "Bearer one", "Bearer two"),
        ("token", {"crm_token": "one"}, "Bearer one", None),
        ("token", {"token": "one"}, None, None),
        ("mailKey", {"token": "one", "mailKey": "two"}, "Bearer one", "Bearer two"),
        ("mailKey", {"token": "one", "crm_token": "two"}, "Bearer two", None),
    ],
)
def test_a_credential_goes_to_the_one_api_that_it_names(
    api, other_api, together, mail_scheme, given, crm_gets, mail_gets
):
    tools = together(mail={"source": describe(mail_scheme)}, credentials=lambda _: given)
    tools.call_sync("crm_get_a")
    tools.call_sync("mail_get_a")
    assert [server.seen[0].headers.get("Authorization") for server in (api, other_api)] == [crm_gets, mail_gets]


def test_a_plain_parameter_of_the_same_name_gets_no_other_apis_key(other_api, together):
    mail = describe("mailKey", parameter("api_key"))
    tools = together({"source": describe("api_key")}, {"source": mail}, credentials=lambda _: {"api_key": "one"})
    tools.call_sync("mail_get_a")
    assert other_api.seen[0].query == []


def test_a_missing_credential_is_named_with_its_prefix(api, together):
    api.answer(reply(401, {}))
    error = together(credentials=lambda _: {"token": "one"}).call_sync("crm_get_a").error
    assert "crm_token" in error["remediation"]


def test_one_header_cannot_be_every_apis_credential(together):
    with pytest.raises(toolcut.ToolcutError, match=r"server\.credentials would apply to every API"):
        together(server={"credentials": {"token": "X-Token"}})


@pytest.mark.parametrize("scoped", ["crm", "mail"])
def test_a_scope_holds_in_any_file_and_for_that_api_alone(together, scoped):
    tools = together(**{scoped: {"scopes": {"few": ["get_a"]}, "scope": "few"}})
    every = {"crm_get_a", "crm_get_b", "mail_get_a", "mail_get_b"}
    assert {tool.name for tool in tools.tools} == every - {f"{scoped}_get_b"}
    assert tools.call_sync(f"{scoped}_get_b").error["code"] == "UNKNOWN_TOOL"
