"""One API's description cannot be reached, and the others serve."""

import time

import pytest

import toolcut
from tests.safety.notes import agree
from tests.support.api import reply


def names(tools):
    return [tool.name for tool in tools.tools]


@pytest.mark.parametrize("source", ["http://{}/openapi.json", "http://{}/graphql", "grpc://{}"])
@pytest.mark.parametrize("order", [1, -1])
def test_the_others_serve(together, crm, closed_port, source, order):
    down = {"source": source.format(f"127.0.0.1:{closed_port}"), "prefix": "mail", "tools": {"a": {"operation": "a"}}}
    tools = together(*[crm.settings(), down][::order])
    assert names(tools) == ["crm_get_contact", "crm_get_me"]
    assert [(each.code, each.severity) for each in tools.problems] == [("unreachable", "error")]
    assert tools.call_sync("crm_get_me").status == "ok"
    assert tools.call_sync("search_tools", {"query": "contact"}).status == "ok"
    error = tools.call_sync("mail_a").error
    assert (error["code"], error["retryable"]) == ("UPSTREAM_ERROR", True)
    assert tools.call_sync("crm_get_nothing").error["code"] == "UNKNOWN_TOOL"


def test_refresh_takes_it_up_in_its_own_place(together, crm, mail, clock):
    mail.is_up = False
    tools = together(mail.settings(), crm.settings())
    assert tools.call_sync("run_script", {"code": "(await crm_get_me())['email']"}).data == "ada@example.com"
    assert tools.call_sync("crm_get_mee").error["code"] == "UNKNOWN_TOOL"
    assert not tools.refresh()
    mail.is_up = True
    clock.skip(30)
    assert tools.refresh()
    assert names(tools) == ["mail_create_note", "mail_get_me", "crm_get_contact", "crm_get_me"]
    assert (tools.problems, tools.refresh()) == ([], False)


def test_a_call_of_its_tool_tries_again(together, crm, mail):
    mail.is_up = False
    tools = together(crm.settings(), mail.settings())
    mail.is_up = True
    assert tools.call_sync("mail_get_me").status == "ok"
    assert tools.refresh()  # So that a server tells its clients.


def test_any_use_tries_again_but_seldom(together, crm, mail, clock):
    mail.is_up = False
    tools = together(crm.settings(), mail.settings())
    clock.skip(600)
    for _ in range(10):
        tools.refresh()
    assert len(mail.server.seen) == 2
    mail.is_up = True
    clock.skip(30)
    tools.call_sync("crm_get_me")
    for _ in range(500):
        if tools.find("mail_get_me"):
            break
        time.sleep(0.01)
    assert "mail_get_me" in names(tools)


def test_a_staged_call_outlives_the_recovery(together, crm, mail, clock):
    crm.is_up = False
    tools = together(crm.settings(), mail.settings())
    key = tools.call_sync("mail_create_note", {"to": "a"}).confirmation["confirmation_method"]["params"]
    crm.is_up = True
    clock.skip(30)
    assert tools.call_sync("crm_get_me").status == "ok"
    assert tools.call_sync("confirm_call", key, approve=agree).status == "ok"


def test_the_first_file_speaks_for_all_while_it_is_down(together, crm, mail):
    mail.is_up = False
    tools = together(mail.settings(listing="search", scripts=False, server={"reload": False}), crm.settings())
    assert [tool.name for tool in tools.listed] == ["search_tools", "describe_tool", "call_read_tool", "read_result"]
    assert tools.settings.server.reload is False


def test_a_fault_that_shows_only_later_keeps_it_out(together, crm, mail):
    mail.is_up = False
    tools = together(crm.settings(), mail.settings(exclude={"operations": ["createNotes"]}))
    mail.is_up = True
    assert not tools.refresh()
    assert "'createNotes' matches no operation" in str(tools.problems[0])


def test_a_mistake_a_check_and_a_whole_outage_still_stop(together, crm, mail):
    mail.is_up = False
    with pytest.raises(toolcut.ToolcutError, match="503"):
        together(crm.settings(), mail.settings(), offline=True)
    with pytest.raises(toolcut.ToolcutError, match="503"):
        together(mail.settings())
    mail.server.answer(reply(404))
    with pytest.raises(toolcut.ToolcutError, match="404"):
        together(crm.settings(), mail.settings())
