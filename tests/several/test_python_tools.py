"""A Python tool that calls two APIs."""

import pytest

import toolcut
from tests.safety.notes import agree

BOTH = ["getContact", "createNote"]


async def greet(client: toolcut.Client) -> dict:
    """Write to the contact."""
    contact = await client.call("getContact")
    return await client.call("createNote", {"to": contact["email"]})


def stage(tools, **context):
    return tools.call_sync("mail_greet", context=context).confirmation["confirmation_method"]["params"]


def test_each_step_goes_to_its_own_api_with_its_own_credential(together, crm, mail, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_CRM_TOKEN", "crm-1")
    monkeypatch.setenv("TOOLCUT_AUTH_MAIL_TOKEN", "mail-2")
    tools = together(crm.settings(read_only=True), mail.settings())
    tools.add(greet, operations=BOTH)
    assert tools.find("mail_greet").operations == ("crm:GET /contact", "POST /notes")
    key = stage(tools)
    assert crm.calls == mail.calls == []
    assert [tools.call_sync("confirm_call", key, approve=agree).status for _ in range(2)] == ["ok", "already_processed"]
    assert crm.calls == [("GET", "/contact", "Bearer crm-1")]
    assert mail.calls == [("POST", "/notes", "Bearer mail-2")]
    assert mail.server.seen[-1].json == {"to": "ada@example.com"}


def test_a_staged_call_is_bound_to_the_caller_on_both(together, crm, mail, monkeypatch):
    tools = together(crm.settings(arguments={"tenant": {"context": "tenant"}}), mail.settings())
    tools.add(greet, operations=BOTH)
    key = stage(tools, tenant="a")
    assert tools.call_sync("confirm_call", key, context={"tenant": "b"}).error["code"] == "NOT_FOUND"
    with monkeypatch.context() as changed:
        changed.setenv("TOOLCUT_AUTH_CRM_TOKEN", "another-1")
        assert tools.call_sync("confirm_call", key, context={"tenant": "a"}).error["code"] == "NOT_FOUND"
    assert tools.call_sync("confirm_call", key, context={"tenant": "a"}, approve=agree).status == "ok"
    assert crm.calls == [("GET", "/contact?tenant=a", None)]


def test_a_prefix_picks_among_operations_of_one_name(together, crm, mail):
    async def whoami(client: toolcut.Client) -> list:
        return [await client.call("crm:getMe"), await client.call("mail:GET /me")]

    tools = together(crm.settings(), mail.settings())
    with pytest.raises(toolcut.ToolcutError, match="write 'crm:getMe' or 'mail:getMe'"):
        tools.add(whoami, operations=[*BOTH, "getMe"])
    with pytest.raises(toolcut.ToolcutError, match="Did you mean 'getContact'"):
        tools.add(whoami, operations=["getContacts", "createNote"])
    tools.add(whoami, operations=["crm:getMe", "mail:GET /me"])
    assert tools.call_sync("crm_whoami").status == "ok"
    assert tools.call_sync("run_script", {"code": "len(await crm_whoami())"}).data == 2
    assert crm.calls == mail.calls == [("GET", "/me", None)] * 2


def test_what_the_other_file_excludes_bars_the_tool(together, crm, mail):
    tools = together(crm.settings(exclude={"operations": ["getContact"]}), mail.settings())
    tools.add(greet, operations=BOTH)
    assert tools.find("mail_greet") is None


def test_a_tool_waits_for_its_api(together, crm, mail, clock):
    crm.is_up = False
    tools = together(crm.settings(), mail.settings())
    tools.add(greet, operations=BOTH)
    tools.add(greet, name="whoami", operations=["getMe"])
    tools.add(greet, name="misspelt", operations=["getContacts"])
    assert not tools.find("mail_greet") and not tools.find("mail_whoami")
    crm.is_up = True
    clock.skip(30)
    assert tools.refresh()
    assert tools.find("crm_whoami")
    assert tools.call_sync("confirm_call", stage(tools), approve=agree).status == "ok"
    assert ["misspelt" in each.message for each in tools.problems] == [True]
