"""The end of a list needs evidence: every row is seen, or the result says that the list is incomplete."""

import itertools
import json
import random
from urllib.parse import parse_qsl

import pytest

import toolcut
from tests.support.clock import FastClock
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.model.message import Reply

BASE = "http://127.0.0.1/v1"
OFFSET, PAGE, LIMIT = (parameter(name, schema="integer") for name in ("offset", "page", "limit"))
CURSOR = parameter("cursor")


class Server:
    """A transport whose `answer(query)` gives data, or a status and data."""

    def __init__(self, answer):
        self.answer = answer
        self.asked = []

    async def send(self, _, request, deadline):
        self.asked.append(dict(parse_qsl(request.url.partition("?")[2])))
        answer = self.answer(self.asked[-1]) if request.method == "GET" else {}
        status, data = answer if isinstance(answer, tuple) else (200, answer)
        return Reply(status, {"content-type": "application/json"}, json.dumps(data).encode())

    async def close(self):
        pass


def connect(answer, *inputs, **settings):
    paths = {"/rows": {"get": operation("listRows", *inputs), "post": operation("createRow", body=obj(note="string"))}}
    server = Server(answer)
    return toolcut.load(openapi(paths), base_url=BASE, transport=server, levels={"createRow": 2}, **settings), server


def walk(tools, between=lambda: None, **arguments):
    """Every item, and whether the last result says that this was all."""
    items = []
    for _ in range(400):
        result = tools.call_sync("list_rows", arguments)
        assert result.status == "ok", result.text
        items += [{**result.data.get("common", {}), **item} for item in result.data["items"]]
        if "next_cursor" not in result.data:
            is_complete = result.data.get("has_more") is False
            assert not result.data.get("has_more") or "incomplete" in result.metadata["warnings"][0]
            return items, is_complete
        between()
        arguments = {"cursor": result.data["next_cursor"]}
    raise AssertionError("the list never ends")


def read_all(answer, *inputs, **settings):
    tools, _ = connect(answer, *inputs, **settings)
    with tools:
        return walk(tools)


def rows(count):
    return [{"id": number + 1} for number in range(count)]


def at_offset(listed, query, size=10):
    return listed[int(query.get("offset", 0)) :][: min(int(query.get("limit", size)), size)]


def at_page(listed, query, size=10, first=1):
    return listed[max(int(query.get("page", first)) - first, 0) * size :][:size]


class MixedList:
    """A list with a random mix of paging styles, caps and ways to end. Its rows change between pages."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.rows = rows(pick.choice([0, 1, 7, 20, 30, 47, 60, 103]))
        self.original = list(self.rows)
        self.cap = pick.choice([3, 7, 10, 20, 25, 50])
        self.counter = pick.choice(["offset", "page", None])
        self.takes_token = self.counter is None or pick.random() < 0.4
        self.gives_token = self.counter is None or (self.takes_token and pick.random() < 0.5)
        self.no_token = pick.choice([None, "", "absent"])
        self.first_page = pick.choice([0, 1])
        self.tells_total = pick.random() < 0.5
        self.tells_more = pick.random() < 0.3
        self.deepest = pick.choice([None, None, None, 20, 50]) if self.counter else None
        self.changes = pick.choice([(), ("insert",), ("remove",), ("insert", "remove")])
        self.inputs = [
            LIMIT,
            *([CURSOR] if self.takes_token else []),
            *{"offset": [OFFSET], "page": [PAGE]}.get(self.counter, []),
        ]
        self._next_id = 1000
        self._order = {row["id"]: row["id"] for row in self.rows}

    def change(self):
        for kind in self.changes:
            for _ in range(self.random.choice([0, 0, 1, 2, self.cap])):
                if kind == "insert" and self._next_id < 1040:
                    self._next_id += 1
                    self._order[self._next_id] = -self._next_id
                    self.rows.insert(0, {"id": self._next_id})
                elif kind == "remove" and self.rows:
                    self.rows.pop(self.random.randrange(len(self.rows)))

    def __call__(self, query):
        size = min(int(query.get("limit", self.cap)), self.cap)
        if "cursor" in query:
            start = sum(self._order[row["id"]] <= int(query["cursor"][1:]) for row in self.rows)
        else:
            page = max(int(query.get("page", self.first_page)) - self.first_page, 0)
            start = int(query.get("offset", page * size))
            if self.deepest and start >= self.deepest:
                return 422, {"message": "Too deep."}
        items = self.rows[start : start + size]
        has_more = start + size < len(self.rows)
        data = {"results": items}
        if self.gives_token and has_more:
            data["next_cursor"] = f"t{self._order[items[-1]['id']]}"
        elif self.takes_token and self.no_token != "absent":
            data["next_cursor"] = self.no_token
        if self.tells_total:
            data["total_count"] = len(self.rows)
        if self.tells_more:
            data["has_more"] = has_more
        return data


@pytest.mark.parametrize("seeds", [*(range(start, start + 100) for start in range(0, 400, 100)), (1087, 2732)], ids=str)
def test_every_original_row_is_seen_or_the_list_is_called_incomplete(seeds):
    for seed in seeds:
        server, clock = MixedList(seed), FastClock()
        limit = server.random.choice([None, None, 5, 10, 100])

        def take_a_turn(server=server, clock=clock):
            clock.skip(5)
            server.change()

        tools, _ = connect(server, *server.inputs, clock=clock)
        with tools:
            items, is_complete = walk(tools, take_a_turn, limit=limit)
        missed = [row for row in server.original if row in server.rows and row not in items]
        assert not (missed and is_complete), seed
        assert is_complete or server.deepest or server.changes, seed
        assert len(items) == len({item["id"] for item in items}) or server.changes, seed


def test_a_total_outweighs_a_null_token():
    def answer(query):
        return {"runs": at_offset(rows(35), query), "total_entries": 35, "next_cursor": None}

    assert read_all(answer, CURSOR, OFFSET) == (rows(35), True)
    assert read_all(answer, CURSOR) == (rows(10), False)


def test_a_null_next_link_ends_a_full_page_without_another_request():
    tools, server = connect(lambda _: {"results": rows(10), "next": None}, PAGE)
    with tools:
        assert (walk(tools), len(server.asked)) == ((rows(10), True), 1)


def test_a_total_that_only_counts_its_page_ends_nothing():
    def answer(query):
        items = at_offset(rows(35), query)
        return {"items": items, "total": len(items)}

    assert read_all(answer, OFFSET) == (rows(35), True)


def test_a_short_page_in_the_middle_ends_nothing():
    visible = [row for row in rows(40) if row["id"] not in (13, 14)]
    assert read_all(lambda query: [row for row in at_page(rows(40), query) if row in visible], PAGE) == (visible, True)


def test_an_offset_does_not_start_at_the_default_of_page():
    page = parameter("page", schema={"type": "integer", "default": 1})
    assert read_all(lambda query: at_offset(rows(25), query), page, OFFSET) == (rows(25), True)


def test_a_page_number_takes_over_from_an_offset_that_is_ignored():
    assert read_all(lambda query: at_page(rows(35), query), PAGE, OFFSET) == (rows(35), True)


@pytest.mark.parametrize("first", [0, 1])
def test_a_required_page_number_skips_no_first_page(first):
    required = parameter("page", schema="integer", required=True)
    assert read_all(lambda query: at_page(rows(25), query, first=first), required) == (rows(25), True)


def test_pages_that_look_alike_are_all_read():
    lines = [{"line": "ping"}] * 30 + [{"line": f"down {number}"} for number in range(7)]
    assert read_all(lambda query: at_offset(lines, query), OFFSET) == (lines, True)


@pytest.mark.parametrize(("count", "is_complete"), [(7, True), (20, False)])
def test_a_server_that_ignores_the_page_gives_its_rows_once(count, is_complete):
    assert read_all(lambda _: rows(count), PAGE) == (rows(count), is_complete)


def test_a_server_that_starts_over_past_the_end_ends_the_list():
    assert read_all(lambda query: at_page(rows(20), query) or rows(10), PAGE) == (rows(20), True)


@pytest.mark.parametrize(("count", "status", "is_complete"), [(50, 422, False), (17, 400, True), (20, 404, True)])
def test_a_refused_page_is_the_end_only_where_the_end_was_due(count, status, is_complete):
    def answer(query):
        return (status, {}) if int(query.get("offset", 0)) >= min(count, 20) else at_offset(rows(count), query)

    assert read_all(answer, OFFSET) == (rows(min(count, 20)), is_complete)


def test_a_scroll_id_that_never_changes_is_followed():
    pages = iter([rows(25)[:10], rows(25)[10:20], rows(25)[20:], [], []])
    tools, _ = connect(lambda _: {"items": next(pages), "next_cursor": "same"}, CURSOR)
    with tools:
        assert walk(tools) == (rows(25), True)


def test_a_search_that_gave_up_is_incomplete():
    assert read_all(lambda _: {"items": rows(3), "incomplete_results": True}) == (rows(3), False)
    assert read_all(lambda _: {"items": rows(3), "incomplete_results": False}) == (rows(3), True)


def test_rows_that_the_caller_removes_between_pages_hide_no_others():
    listed = rows(35)
    tools, _ = connect(lambda query: at_page(listed, query), PAGE)

    def finish_the_first_rows():
        del listed[:4]
        tools.call_sync("create_row")

    with tools:
        assert walk(tools, finish_the_first_rows) == (rows(35), True)


def test_rows_that_arrive_between_pages_repeat_no_others():
    listed = rows(35)
    tools, _ = connect(lambda query: at_offset(listed, query), OFFSET)
    with tools:
        assert walk(tools, lambda: listed.insert(0, {"id": -len(listed)})) == (rows(35), True)


def test_stated_paging_wins_over_a_link_and_holds_in_a_step():
    def answer(query):
        return {"items": rows(25)[int(query.get("from_row", 0)) :][:10], "next": f"{BASE}/elsewhere"}

    entries = {
        "list_rows": {"operation": "listRows", "paging": {"offset": "from_row"}},
        "count": {"description": "Count.", "steps": [{"id": "all", "operation": "listRows"}], "result": "length(all)"},
    }

    def answer_with_end(query):
        return answer(query) if answer(query)["items"] else {"items": []}

    tools, _ = connect(answer_with_end, parameter("from_row", schema="integer"), tools=entries)
    with tools:
        assert (walk(tools), tools.call_sync("count").data) == ((rows(25), True), 25)


def test_paging_false_claims_nothing():
    data = {"items": rows(2), "next_cursor": None, "total": 9}
    tools, _ = connect(lambda _: data, CURSOR, tools={"list_rows": {"operation": "listRows", "paging": False}})
    with tools:
        assert tools.call_sync("list_rows").data == data


def test_a_step_fails_on_a_part_of_a_list_and_warns_of_a_doubtful_one():
    count = {
        "count": {"description": "Count.", "steps": [{"id": "all", "operation": "listRows"}], "result": "length(all)"}
    }
    tools, _ = connect(lambda _: {"items": rows(10), "total_count": 35}, tools=count)
    with tools:
        assert "incomplete" in tools.call_sync("count").error["message"]
    tools, _ = connect(lambda _: rows(20), LIMIT, tools=count)
    with tools:
        assert "may have more" in tools.call_sync("count").metadata["warnings"][0]


@pytest.mark.parametrize("link", ["rows?at={}", "./rows?at={}", "?at={}", "/rows?at={}"])
def test_a_relative_link_is_followed_as_a_link(link):
    def answer(query):
        start = int(query.get("at", 0))
        return {"value": rows(25)[start:][:10], **({"nextLink": link.format(start + 10)} if start < 15 else {})}

    assert read_all(answer, CURSOR) == (rows(25), True)


def test_a_cursor_stands_alone_where_an_argument_is_required():
    tools, server = connect(lambda query: at_page(rows(25), query), PAGE, parameter("shop", required=True))
    with tools:
        assert walk(tools, shop="tea") == (rows(25), True)
    assert {query["shop"] for query in server.asked} == {"tea"}


def test_a_required_paging_object_is_not_needed():
    pageable = parameter("pageable", schema=obj(page="integer", size="integer", sort="string"), required=True)
    tools, server = connect(lambda query: {"content": at_page(rows(25), query, first=0), "totalElements": 25}, pageable)
    with tools:
        assert walk(tools) == walk(tools, pageable={"sort": "id"}) == (rows(25), True)
    assert server.asked[-1]["sort"] == "id"


@pytest.mark.parametrize(("schema", "sent"), [({"type": "integer", "minimum": 0}, {"limit": "0"}), ("integer", {})])
def test_a_limit_of_0_is_sent_only_where_it_is_a_size(schema, sent):
    size = parameter("limit", schema=schema)
    tools, server = connect(lambda query: {"items": at_offset(rows(25), query), "total": 25}, OFFSET, size)
    with tools:
        assert walk(tools, limit=0, cursor="") == (rows(25), True)
    assert server.asked[0] == sent


@pytest.mark.parametrize(
    ("count", "select", "warns"), [(25, "length(items)", True), (25, "items[3].id", False), (9, "length(items)", False)]
)
def test_a_select_says_when_it_covers_only_a_page(count, select, warns):
    listed = [{**row, "text": str(row) * 90} for row in rows(count)]
    tools, _ = connect(lambda query: {"items": at_offset(listed, query), "total": count}, OFFSET)
    with tools:
        handle = tools.call_sync("list_rows").omitted["result_id"]
        assert bool(tools.call_sync("read_result", {"result_id": handle, "select": select}).metadata) == warns


def as_text(name, description="", **schema):
    return parameter(name, schema={"type": "string", **schema}, description=description)


@pytest.mark.parametrize(
    "start",
    [as_text("start", default="0"), as_text("start", "Pagination offset"), as_text("from", "Rows to skip")],
)
@pytest.mark.parametrize("matches", [0, 30, 50, 120])
def test_an_offset_that_is_declared_as_text_pages_the_matches(start, matches):
    found = [{"id": number} for number in range(matches)]

    def answer(query):
        page = found[int(query.get(start["name"], 0)) :][:50]
        return {"total": 500, "count": len(page), "rows_count": matches, "rows": page}

    tools, _ = connect(answer, start, as_text("limit", default="50"))
    with tools:
        assert walk(tools) == (found, True)


def test_a_count_of_the_page_does_not_end_the_list():
    found = [{"id": number} for number in range(120)]

    def answer(query):
        page = found[int(query.get("offset", 0)) :][:50]
        return {"total": 120, "rows_count": len(page), "rows": page}

    tools, _ = connect(answer, OFFSET, LIMIT)
    with tools:
        assert walk(tools) == (found, True)


def test_a_start_in_time_is_no_offset():
    tools, _ = connect(lambda _: [], as_text("start", "Unix time of the first row", default="0"), LIMIT)
    with tools:
        assert "start" in tools.find("list_rows").input_schema["properties"]


def change_after(first_requests, answer, change):
    """`answer`, for a list that someone else changes right after that many requests."""
    count = itertools.count(1)

    def answer_and_change(query):
        data = answer(query)
        if next(count) == first_requests:
            change()
        return data

    return answer_and_change


def slice_of(listed, query):
    size = min(int(query.get("limit", 10)), 10)
    return listed[int(query.get("offset", (int(query.get("page", 1)) - 1) * size)) :][:size]


FROM_ONE = parameter("page", schema={"type": "integer", "default": 1})


@pytest.mark.parametrize("inputs", [(OFFSET, LIMIT), (OFFSET,), (FROM_ONE, LIMIT), (FROM_ONE,)])
@pytest.mark.parametrize("tells_total", [True, False])
@pytest.mark.parametrize("moved", ["replaced", "sent to the end"])
def test_a_row_that_goes_as_another_comes_hides_no_other(inputs, tells_total, moved):
    listed = rows(15)

    def change():
        gone = listed.pop(9)
        listed.append({"id": 99} if moved == "replaced" else gone)

    def answer(query):
        return {"items": slice_of(listed, query), **({"total": 15} if tells_total else {})}

    items, is_complete = read_all(change_after(1, answer, change), *inputs)
    assert is_complete and {row["id"] for row in items} >= set(range(1, 16))


def test_a_row_that_comes_as_another_goes_repeats_no_other():
    listed = rows(25)

    def change():
        listed[:] = [{"id": 99}, *listed[:-1]]

    answer = change_after(1, lambda query: {"items": slice_of(listed, query), "total": 25}, change)
    assert read_all(answer, OFFSET, LIMIT) == (rows(24), True)


def test_moved_rows_with_no_ids_make_the_list_incomplete():
    lines = [{"line": f"down {number}"} for number in range(25)]
    answer = change_after(1, lambda query: slice_of(lines, query), lambda: lines.append(lines.pop(0)))
    assert read_all(answer, OFFSET, LIMIT)[1] is False


@pytest.mark.parametrize("key", ["id", "run_id", "name"])
@pytest.mark.parametrize("counter", [OFFSET, FROM_ONE])
def test_a_list_that_stands_still_costs_one_row_for_each_page(key, counter):
    load = itertools.count()

    def answer(query):
        listed = [{key: f"r{number}", "owner_id": 7, "load": next(load)} for number in range(35)]
        return {"items": slice_of(listed, query), "total": 35}

    tools, server = connect(answer, counter, LIMIT)
    with tools:
        items, is_complete = walk(tools)
    assert (len(items), is_complete) == (35, True)
    assert [query.get("limit") for query in server.asked] == [None, *[None, "1"] * 3]


def count_in_script(answer, *inputs):
    tools, _ = connect(answer, *inputs)
    with tools:
        return tools.call_sync("run_script", {"code": "len(await list_rows())"})


def test_a_server_that_ignores_paging_gives_a_script_all_its_rows():
    assert count_in_script(lambda _: rows(235), PAGE, LIMIT).data == 235


def test_a_full_page_that_never_moves_stops_a_script_and_does_not_blame_it():
    error = count_in_script(lambda query: rows(int(query["limit"])), PAGE, LIMIT).error
    assert "incomplete" in error["message"] and "not the script" in error["remediation"]


@pytest.mark.parametrize(("status", "advice"), [(401, "credential"), (400, "Mend the script")])
def test_a_script_is_blamed_only_for_its_own_mistake(status, advice):
    assert advice in count_in_script(lambda _: (status, {})).error["remediation"]


@pytest.mark.parametrize("inputs", [(), (OFFSET, LIMIT)])
def test_columns_are_joined_by_row_and_their_echo_is_no_list(inputs):
    def answer(query):
        ids = [row["id"] for row in (at_offset(rows(25), query) if inputs else rows(3))]
        return {"include": ["names", "scores"], "ids": ids, "names": list(map(str, ids)), "scores": None}

    tools, _ = connect(answer, *inputs)
    with tools:
        data = tools.call_sync("run_script", {"code": "await list_rows()"}).data
    assert data == ([{"ids": each, "names": str(each)} for each in range(1, 26)] if inputs else answer({}))


@pytest.mark.parametrize(
    ("data", "items"),
    [
        ({"results": ["a", "b"], "warnings": ["old", "slow"]}, ["a", "b"]),
        ({"fields": ["id", "name"], "hits": rows(2)}, rows(2)),
        ({"columns": ["a", "b"], "rows": [[1, 2], [3, 4]]}, [[1, 2], [3, 4]]),
    ],
)
def test_lists_that_are_as_long_by_chance_are_no_columns(data, items):
    tools, _ = connect(lambda _: data, CURSOR)
    with tools:
        assert tools.call_sync("list_rows").data["items"] == items
