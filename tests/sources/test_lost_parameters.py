"""A read whose lost parameter could be one that the file pins."""

import pytest

from tests.support.specs import obj, openapi, operation, parameter, ref

LOST = {"$ref": "#/components/parameters/Gone"}
FILTER = parameter("filter", schema=obj(tenant="string"), style="deepObject")


def describe(*parameters):
    return openapi(
        {
            "/users": {"get": operation("listUsers", parameter("tenantId"), FILTER)},
            "/orders": {"get": operation("listOrders", *parameters)},
        }
    )


@pytest.mark.parametrize(
    ("arguments", "broken"),
    [
        ({"tenant_id": {"context": "tenant"}}, LOST),
        ({"tenant": {"from": "tenantId", "value": "a"}}, LOST),
        ({"tenant_id": {"enum": ["a"], "required": True}}, LOST),
        ({"tenant": {"from": "filter.tenant", "context": "tenant"}}, {**FILTER, "schema": ref("Gone")}),
    ],
)
def test_it_is_left_out(api, load, arguments, broken):
    tools = load(describe(broken), arguments=arguments)
    assert tools.call_sync("list_orders", context={"tenant": "a"}).status == "error"
    assert api.seen == []
    assert [tool.name for tool in tools.tools] == ["list_users"]
    assert any(each.severity == "error" and "`arguments`" in each.message for each in tools.problems)


def test_it_stays_when_the_pin_has_its_parameter(api, load):
    tools = load(describe(LOST, parameter("tenantId")), arguments={"tenant_id": {"context": "tenant"}})
    assert tools.call_sync("list_orders", context={"tenant": "a"}).status == "ok"
    assert api.seen[0].query == [("tenantId", "a")]


def test_it_stays_when_nothing_is_pinned(load):
    tools = load(describe(LOST), arguments={"tenant_id": {"description": "Whose."}})
    assert tools.call_sync("list_orders").status == "ok"
