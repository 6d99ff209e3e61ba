"""The page in Chromium."""

import re

import pytest

from tests.support.outside import ROOT
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.authoring.report import report

pytestmark = pytest.mark.real

TEASHOP = ROOT / "src/toolcut/authoring/example"


def shown(page):
    return page.locator("#tools .tool:not([hidden]) .name code").all_text_contents()


def test_the_page_loads_alone_and_shows_what_the_model_sees(opened):
    made = report(TEASHOP / "toolcut.yaml")
    page = opened(made)
    assert page.inner_text("#verdict") == "Lint passed"
    assert [bar.bounding_box()["width"] > 50 for bar in page.locator("#token-chart rect").all()] == [True] * 3
    page.click("#tool-refund_order > summary")
    assert page.inner_text("#tool-refund_order .description") == made.facts.tools[3].description
    assert "amount_cents" in page.inner_text("#tool-refund_order table")
    assert (page.requests, page.errors) == ([page.url], [])


def test_search_filters_and_order(opened):
    page = opened(report(TEASHOP / "openapi.yaml"))
    page.keyboard.press("/")
    page.keyboard.type("EURO cents")
    assert (shown(page), page.inner_text("#count")) == (["refund_order"], "1 of 5")
    page.fill("#search", "")
    page.select_option("#level", "1")
    assert shown(page) == ["list_orders", "get_order"]
    page.select_option("#level", "")
    page.select_option("#order", "level")
    page.click("button[data-rule=unreviewed-level]")
    assert (shown(page)[0], len(shown(page))) == ("delete_order", 3)


def report_with_rises():
    key, state = parameter("id", "path"), {"type": "string", "enum": ["open", "deleted"]}
    paths = {
        "/notes/{id}": {"get": operation("getNote", key), "patch": operation("editNote", key, body=obj(text="string"))},
        "/posts/{id}": {
            "put": operation("editPost", key, body=obj(state=state, words="integer")),
            "delete": operation("deletePost", key),
        },
    }
    tools = {
        "get_note": {"operation": "getNote"},
        "edit_note": {"operation": "editNote"},
        "edit_post": {"operation": "editPost", "level_when": {"words > `500`": 4}},
        "delete_post": {"operation": "deletePost"},
    }
    return report(openapi(paths), tools=tools)


def test_a_tool_that_its_arguments_can_raise_shows_the_range_and_its_causes(opened):
    page = opened(report_with_rises(), "#tool-edit_post")
    assert page.locator("#tool-edit_post .range .badge").all_inner_texts() == ["3 Changes", "up to 5"]
    assert page.locator("#tool-edit_note .range .badge").all_inner_texts() == ["3 Changes"]
    assert page.locator("#tool-edit_post .rise").all_inner_texts() == [
        "4 Sensitive with words > `500`",
        '5 Destructive with state="deleted"',
    ]


def test_the_filter_the_order_and_the_chart_count_a_level_that_arguments_reach(opened):
    page = opened(report_with_rises())
    assert page.locator("#level-chart .value").all_inner_texts() == ["1", "0", "2", "0 + 1", "1 + 1"]
    page.select_option("#order", "level")
    assert shown(page) == ["delete_post", "edit_post", "edit_note", "get_note"]
    for level, names in {"5": ["delete_post", "edit_post"], "3": ["edit_post", "edit_note"]}.items():
        page.select_option("#level", level)
        assert shown(page) == names


@pytest.mark.parametrize(("is_described", "is_zero"), [(True, False), (False, True)])
def test_the_explanations_add_up_to_the_scores(opened, is_described, is_zero):
    def subtract(text):
        start, *losses = map(int, re.findall(r"\d+", text))
        return max(start - sum(losses), 0)

    about = {"description": "Reads one stored widget. Use when its colour is known."} if is_described else {}
    paths = {f"/things{n}": {"get": operation(f"getThing{n}", parameter("colour"), **about)} for n in range(40)}
    made = report(openapi(paths))
    page = opened(made, "#tool-get_thing0")
    told = page.get_by_text("Why score").first.inner_text()
    assert subtract(told.partition(":")[2]) == made.facts.tools[0].score < 100
    page.click("#scoring summary")
    assert subtract(page.inner_text("#scoring p")) == made.facts.score < made.facts.tools[0].score
    assert ("stops at zero" in page.inner_text("#scoring p")) == (made.facts.score == 0) == is_zero


def test_text_from_a_description_stays_text(opened):
    text = "\"'></title></script><script>document.title='ran'</script><iframe srcdoc=x></iframe>\u202e"
    described = operation(
        "getOrder", parameter(text, schema={"enum": [text]}, description=text), summary=text, returns=obj(), tags=[text]
    )
    source = {**openapi({f"/{text}": {"get": described}}), "info": {"title": text, "version": "1"}}
    page = opened(report(source, lint={"disable": {"no-when-to-use": text}}))
    assert page.inner_text("h1") == text.replace("\u202e", "\\u202e")
    assert page.title().startswith("\"'></title>")
    assert "<script>document.title" in page.text_content("#tool-get_order td:nth-child(2)")
    assert (page.locator("script").count(), page.locator("iframe").count()) == (1, 0)
    assert (page.requests, page.errors) == ([page.url], [])


def test_the_policy_refuses_any_other_script(opened):
    page = opened(report(TEASHOP / "toolcut.yaml"))
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("window.ran") is None


def luminance(colour):
    scale = 1 if colour.startswith("color(") else 255
    channels = [float(part) / scale for part in re.findall(r"[\d.]+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(opened, scheme):
    page = opened(report(TEASHOP / "openapi.yaml"))
    page.emulate_media(color_scheme=scheme)
    pairs = page.eval_on_selector_all(
        "body, .card, .badge, .chip, .verdict",
        "all => all.map(each => [getComputedStyle(each).color, getComputedStyle(each).backgroundColor])",
    )
    assert (luminance(pairs[0][1]) < 0.1) == (scheme == "dark")
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_a_thousand_tools_can_be_searched_on_a_phone(opened):
    paths = {f"/things{n}": {"get": operation(f"getThing{n}", summary=f"Shelf s{n}x")} for n in range(1000)}
    page = opened(report(openapi(paths)))
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.inner_text("#count") == "1000 of 1000"
    page.fill("#search", "s737x")
    page.click("#tool-get_thing737 > summary")
    assert shown(page) == ["get_thing737"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
