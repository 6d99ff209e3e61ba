"""Finding one's way in a long report, in Chromium: links, history, scrolling, search and a phone's screen."""

import pytest

from tests.support.specs import obj, openapi, operation, parameter
from toolcut.authoring.report import report

pytestmark = pytest.mark.real

PHONE, DESKTOP = 375, 1280
on_both_screens = pytest.mark.parametrize("width", [PHONE, DESKTOP])
LONG_NAME = "create_organization_membership_invitation_for_outside_partner"
# Whether a person can see the top and the bottom of an element: it is on screen, and nothing lies over it.
IS_IN_SIGHT = """element => {
    const box = element.getBoundingClientRect();
    return [box.top + 2, box.bottom - 2].every(y => element.contains(document.elementFromPoint(box.left + 30, y)));
}"""


@pytest.fixture(scope="module")
def made():
    paths = {}
    for n in range(40):
        paths[f"/things{n}/{{id}}"] = {
            "get": operation(f"getThing{n}", parameter("id", "path")),
            "delete": operation(f"deleteThing{n}", parameter("id", "path")),
        }
    paths["/things15/{id}"]["get"]["parameters"].append(parameter("colour"))
    line = obj(sku={"type": "string", "description": "The barcode."}, wrap={"enum": ["tissue", "foil"]})
    payment = {"anyOf": [obj(["iban"], iban="string"), obj(["voucher"], voucher="string")]}
    body = obj(address=obj(postcode="string"), lines={"type": "array", "items": line}, payment=payment)
    paths["/invitations"] = {"post": operation(LONG_NAME, body=body)}
    return report(openapi(paths))


def shown(page, rows="#tools"):
    return page.locator(f"{rows} .tool:not([hidden]) .name code").all_text_contents()


def settle(page):
    """Rows are laid out as they come on screen, which takes a few frames."""
    for _ in range(4):
        page.evaluate("new Promise(requestAnimationFrame)")


def is_in_sight(page, selector):
    settle(page)
    return page.locator(selector).first.evaluate(IS_IN_SIGHT)


def scroll_to(page, name):
    page.locator(f"#tool-{name}").evaluate("row => row.scrollIntoView({block: 'center'})")
    settle(page)


def controls(page):
    pressed = page.locator("button[aria-pressed=true]").all_text_contents()
    return [page.input_value(each) for each in ("#search", "#level", "#order")], pressed, page.inner_text("#count")


@on_both_screens
def test_a_link_opens_its_tool_on_load_and_on_a_change_of_hash(opened, made, width):
    page = opened(made, "#tool-get_thing20", width)
    assert is_in_sight(page, "#tool-get_thing20[open] > summary")
    assert page.locator(".tool[open]").count() == 1
    for name in ("delete_thing5", "search_tools"):
        page.evaluate(f"location.hash = 'tool-{name}'")
        assert is_in_sight(page, f"#tool-{name}[open] > summary")
    assert page.errors == []


def test_a_link_clears_only_a_filter_that_hides_its_tool(opened, made):
    page = opened(made)
    page.fill("#search", "delete")
    page.evaluate("location.hash = 'tool-delete_thing9'")
    assert is_in_sight(page, "#tool-delete_thing9[open] > summary")
    assert page.input_value("#search") == "delete"
    page.evaluate("location.hash = 'tool-get_thing30'")
    assert is_in_sight(page, "#tool-get_thing30[open] > summary")
    assert (page.input_value("#search"), len(shown(page))) == ("", 81)


@pytest.mark.parametrize("fragment", ["#tool-gone", "#%", "#search"])
def test_a_link_to_no_tool_opens_nothing(opened, made, fragment):
    page = opened(made, fragment)
    assert (page.locator("[open]").count(), page.inner_text("#count"), page.errors) == (0, "81 of 81", [])


@pytest.mark.parametrize("way", ["another page", "another tool", "reload"])
def test_back_restores_the_controls_and_applies_them(opened, made, tmp_path, way):
    page = opened(made)
    page.click("button[data-rule=no-when-to-use]")
    page.fill("#search", "thing1")
    page.select_option("#level", "1")
    page.select_option("#order", "tokens")
    before = controls(page), shown(page)
    assert (len(shown(page)), shown(page)[0]) == (11, "get_thing15")
    (tmp_path / "other.html").write_text("Elsewhere")
    if way == "reload":
        page.reload()
    else:
        page.goto((tmp_path / "other.html").as_uri() if way == "another page" else f"{page.url}#tool-delete_thing2")
        settle(page)
        page.go_back()
    settle(page)
    assert (controls(page), shown(page)) == before


@on_both_screens
def test_sorting_or_searching_while_scrolled_shows_the_first_row(opened, made, width):
    page = opened(made, width=width)
    first_row = "#tools .tool:not([hidden]) > summary"
    for change in (
        lambda: page.select_option("#order", "level"),
        lambda: page.keyboard.type("/thing"),
        lambda: page.select_option("#level", "1"),
    ):
        scroll_to(page, "get_thing25")
        assert not is_in_sight(page, first_row)
        change()
        assert is_in_sight(page, first_row)


@on_both_screens
def test_choosing_a_rule_shows_its_tools_and_dropping_it_stays_put(opened, made, width):
    page = opened(made, width=width)
    page.click("button[data-rule=no-when-to-use]")
    assert is_in_sight(page, "#tools .tool:not([hidden]) > summary")
    page.click("button[data-rule=no-when-to-use]")
    assert is_in_sight(page, "button[data-rule=no-when-to-use][aria-pressed=false]")


@pytest.mark.parametrize("way", ["address bar", "link"])
def test_the_same_link_opens_its_tool_again(opened, made, way):
    page = opened(made, "#tool-get_thing20")
    page.click("#tool-get_thing20 > summary")
    page.fill("#search", "delete")
    if way == "link":
        page.evaluate("Object.assign(document.createElement('a'), {href: location.href}).click()")
    else:
        page.goto(page.url)
    assert is_in_sight(page, "#tool-get_thing20[open] > summary")


def test_a_tool_has_a_link_to_copy(opened, made):
    page = opened(made)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#tool-get_thing20 > summary")
    page.click("#tool-get_thing20 .link")
    page.wait_for_selector("#tool-get_thing20 output:text('Copied.')")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.url and copied.endswith("report.html#tool-get_thing20")


def test_without_a_clipboard_the_link_is_in_the_address_bar(opened, made):
    page = opened(made)
    page.evaluate("delete Navigator.prototype.clipboard")
    page.click("#tool-get_thing20 > summary")
    page.click("#tool-get_thing20 .link")
    assert page.inner_text("#tool-get_thing20 output") == "Copy it from the address bar."
    assert page.url.endswith("#tool-get_thing20") and page.errors == []


@pytest.mark.parametrize("width", [320, PHONE, 760, DESKTOP])
def test_a_row_shows_its_whole_name_and_its_tokens(opened, made, width):
    page = opened(made, width=width)
    scroll_to(page, LONG_NAME)
    summary = page.locator(f"#tool-{LONG_NAME} > summary")
    name, room = summary.locator("code").bounding_box(), summary.locator(".name").bounding_box()
    assert name["x"] + name["width"] <= room["x"] + room["width"] + 1
    assert summary.locator("code").evaluate("code => code.scrollWidth <= code.clientWidth")
    (tool,) = (each for each in made.facts.tools if each.name == LONG_NAME)
    assert summary.get_by_text(str(tool.tokens), exact=True).is_visible()
    summary.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@on_both_screens
def test_keyboard_focus_stays_clear_of_the_bar(opened, made, width):
    page = opened(made, "#tool-get_thing20", width)
    page.focus("#tool-get_thing27 > summary")
    for _ in range(24):
        page.keyboard.press("Shift+Tab")
        assert is_in_sight(page, "#tools :focus")


def test_search_finds_nested_arguments(opened, made):
    page = opened(made)
    for word in ("postcode", "lines[].sku", "barcode", "tissue", "voucher"):
        page.fill("#search", word)
        assert shown(page) == [LONG_NAME], word
    page.fill("#search", "properties")  # A word of JSON Schema, and of no tool.
    assert shown(page) == []


def test_built_ins_follow_the_search_and_an_empty_result_says_so(opened, made):
    page = opened(made)
    messages = page.locator(".no-match:visible")
    assert messages.count() == 0
    page.fill("#search", "cancel_call")
    assert "cancel_call" in shown(page, "#built-ins")
    assert "read_result" not in shown(page, "#built-ins")
    assert messages.all_inner_texts() == ["No selected tool matches. Clear the filters"]
    page.fill("#search", "zebra")
    assert (shown(page, "#built-ins"), messages.count()) == ([], 2)
    messages.first.get_by_role("button").click()
    assert (page.input_value("#search"), len(shown(page)), messages.count()) == ("", 81, 0)


def test_a_chosen_rule_comes_first_until_it_is_dropped(opened, made):
    page = opened(made, "#tool-delete_thing0")
    badges = page.locator("#tool-delete_thing0 .findings .badge")
    rules = badges.all_text_contents()
    assert rules[0] != rules[-1]
    page.click(f"button[data-rule={rules[-1]}]")
    assert (badges.first.text_content(), badges.count()) == (rules[-1], len(rules))
    scroll_to(page, "delete_thing0")
    assert badges.first.bounding_box()["y"] < page.locator("#tool-delete_thing0 .description").bounding_box()["y"]
    page.click(f"button[data-rule={rules[-1]}]")
    assert badges.all_text_contents() == rules


def test_the_page_says_when_search_stands_in(opened, made):
    assert "Search stands in for these tools" in opened(made).inner_text("main")
    source = openapi({"/orders": {"get": operation("listOrders")}})
    assert "Search stands in" not in opened(report(source)).inner_text("main")
    assert "Search stands in" in opened(report(source, listing="script")).inner_text("main")


def test_the_page_names_a_file_without_its_folder(opened, tmp_path):
    (tmp_path / "api.yaml").write_text("openapi: 3.1.0\npaths: {/orders: {get: {operationId: listOrders}}}\n")
    page = opened(report(tmp_path / "api.yaml"), "#tool-list_orders")
    assert page.inner_text("#tool-list_orders .findings code") == "api.yaml#/paths/~1orders/get"
    assert tmp_path.name not in page.content()
