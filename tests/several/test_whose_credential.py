"""A file keeps its credential beside another, and never gets the other's."""

import pytest


@pytest.fixture
def sent(crm, mail):
    def sent(tools):
        for name in ("crm_get_me", "mail_get_me"):
            tools.call_sync(name)
        return [side.calls[-1][2] if side.calls else None for side in (crm, mail)]

    return sent


@pytest.fixture(autouse=True)
def variable(monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_TOKEN", "first-1")


def test_each_keeps_the_variable_that_it_reads_alone(together, crm, mail, sent, monkeypatch):
    mail.rename_scheme("apiKey")
    monkeypatch.setenv("TOOLCUT_AUTH_API_KEY", "second-2")
    tools = together(crm.settings(), mail.settings())
    assert (sent(tools), tools.problems) == (["Bearer first-1", "Bearer second-2"], [])
    monkeypatch.setenv("TOOLCUT_AUTH_CRM_TOKEN", "third-3")
    assert sent(tools)[0] == "Bearer third-3"


def test_a_variable_that_both_read_goes_to_neither(together, crm, mail, sent):
    tools = together(crm.settings(), mail.settings())
    assert sent(tools) == [None, None]
    assert [each.message.rpartition(" ")[2] for each in tools.problems] == [
        "TOOLCUT_AUTH_CRM_TOKEN",
        "TOOLCUT_AUTH_MAIL_TOKEN",
    ]


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({"prefix": "mail"}, ["Bearer first-1", None]),
        ({"auth": {"token": {"env": "UNSET_MAIL_TOKEN"}}}, ["Bearer first-1", None]),
        ({"auth": {"token": {"env": "TOOLCUT_AUTH_TOKEN"}}}, [None, "Bearer first-1"]),
    ],
)
def test_a_file_that_names_its_variables_settles_it(together, crm, mail, sent, own, expected):
    assert sent(together(crm.settings(), mail.settings(**own))) == expected


def test_a_variable_waits_for_an_api_that_could_read_it(together, crm, mail, sent, clock):
    mail.rename_scheme("apiKey")
    mail.is_up = False
    tools = together(crm.settings(), mail.settings())
    assert sent(tools) == [None, None]
    mail.is_up = True
    clock.skip(30)
    assert tools.refresh()
    assert sent(tools) == ["Bearer first-1", None]


def test_a_variable_that_a_file_names_stays_its_own_while_it_is_down(together, crm, mail, sent):
    mail.is_up = False
    assert sent(together(crm.settings(), mail.settings(prefix="mail")))[0] == "Bearer first-1"
    named = mail.settings(prefix="mail", auth={"token": {"env": "TOOLCUT_AUTH_TOKEN"}})
    assert sent(together(crm.settings(), named))[0] is None


@pytest.mark.parametrize(("name", "expected"), [("token", None), ("mail_token", None), ("crm_token", "Bearer key-1")])
def test_the_hosts_key_for_an_api_that_is_down_goes_to_no_other(together, crm, mail, sent, name, expected):
    mail.is_up = False
    assert sent(together(crm.settings(), mail.settings(), credentials=lambda _: {name: "key-1"}))[0] == expected
