"""Whatever is encoded decodes to the same value, and no argument can change a request's route."""

import base64
from urllib.parse import unquote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.specs import obj, openapi, operation, parameter
from toolcut.common.marks import holds_mark

TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from("/\\.%?#&=+;, \r\n[]"), max_size=12)
TEXT = TEXT.filter(lambda text: not holds_mark(text))  # Those are refused by design.
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**30), 10**30) | st.floats(-1e9, 1e9) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
TEXTS = {"type": "array", "items": {"type": "string"}}
FILE = {"type": "string", "format": "binary"}


@pytest.fixture
def send(api, load):
    """Makes a sender for one operation. It gives the request that left, or else the error."""

    def sender(path, described, **settings):
        tools = load(openapi({path: {"post": described}}), levels={"*": 1}, **settings)

        def call(**arguments):
            api.seen.clear()
            result = tools.call_sync("send_it", arguments)
            return api.seen[0] if api.seen else result.error

        return call

    return sender


@pytest.mark.parametrize("style", ["simple", "label", "matrix"])
def test_a_path_value_stays_one_segment_or_is_refused(send, style):
    call = send("/a/{id}/b", operation("sendIt", parameter("id", "path", style=style)))

    @given(TEXT)
    @example("x/../y")
    @example("..;")
    @example("%2e%2e")
    def check(value):
        seen = call(id=value)
        pieces = value.replace("\\", "/").split("/")
        if not value.strip() or any(piece.partition(";")[0] in (".", "..") for piece in pieces):
            assert seen["code"] == "INVALID_ARGUMENT"
            return
        _, first, segment, last = seen.raw_url.split("/")
        assert (first, last) == ("a", "b")
        assert unquote(segment) == {"simple": "", "label": ".", "matrix": ";id="}[style] + value

    check()


def test_query_values_decode_to_what_was_given(send):
    parameters = parameter("one"), parameter("many", schema=TEXTS), parameter("raw", allowReserved=True)
    call = send("/a", operation("sendIt", *parameters, parameter("deep", schema=obj(k="string"), style="deepObject")))

    @given(TEXT, st.lists(TEXT, max_size=3))
    def check(one, many):
        seen = call(one=one, many=many, raw=one, deep={"k": one})
        assert seen.path == "/a"
        assert seen.query == [("one", one), *(("many", each) for each in many), ("raw", one), ("deep[k]", one)]

    check()


def test_headers_and_cookies_cannot_add_others(send):
    call = send("/a", operation("sendIt", parameter("X-Note", "header"), parameter("taste", "cookie")))

    @given(TEXT)
    @example("a\r\nX-Other: b")
    def check(value):
        assert unquote(call(taste=value).headers["Cookie"].removeprefix("taste=")) == value
        assert ";" not in call(taste=value).headers["Cookie"]
        seen = call(x_note=value)
        if isinstance(seen, dict):
            assert seen["code"] == "INVALID_ARGUMENT" and not value.isprintable()
        else:
            assert seen.headers["X-Note"].strip() == value.strip()

    check()


def test_a_json_body_arrives_equal(send):
    call = send("/a", operation("sendIt", body=obj(value={})))

    @given(JSON)
    def check(value):
        assert call(value=value).json == {"value": value}

    check()


def test_form_and_multipart_fields_arrive_equal(send):
    body = obj(note="string", file=FILE)
    form = send("/a", operation("sendIt", body=obj(note="string"), media_type="application/x-www-form-urlencoded"))
    multipart = send("/a", operation("sendIt", body=body, media_type="multipart/form-data"))

    @given(TEXT, st.binary(max_size=40))
    def check(note, content):
        assert form(note=note).form == [("note", note)]
        upload = {"filename": f"x{note}", "content_base64": base64.b64encode(content).decode()}
        parts = multipart(note=note, file=upload).parts
        assert [(name, data) for name, _, _, data in parts] == [("note", note.encode()), ("file", content)]

    check()


@pytest.mark.parametrize(
    ("location", "style", "explode", "value", "expected"),
    [
        ("path", "simple", False, {"r": 1, "g": 2}, "/a/r,1,g,2"),
        ("path", "simple", True, {"r": 1, "g": 2}, "/a/r=1,g=2"),
        ("path", "label", False, ["x", "y"], "/a/.x,y"),
        ("path", "label", True, {"r": 1, "g": 2}, "/a/.r=1.g=2"),
        ("path", "matrix", False, ["x", "y"], "/a/;v=x,y"),
        ("path", "matrix", True, ["x", "y"], "/a/;v=x;v=y"),
        ("path", "matrix", True, {"r": 1, "g": 2}, "/a/;r=1;g=2"),
        ("query", "form", True, {"r": 1, "g": 2}, "/a?r=1&g=2"),
        ("query", "form", False, {"r": 1, "g": 2}, "/a?v=r,1,g,2"),
        ("query", "pipeDelimited", False, {"r": 1}, "/a?v=r%7C1"),
        ("query", "spaceDelimited", True, ["x", "y"], "/a?v=x&v=y"),
        ("query", "form", True, 0.00000012, "/a?v=0.00000012"),
    ],
)
def test_styles(send, location, style, explode, value, expected):
    described = operation("sendIt", parameter("v", location, {}, style=style, explode=explode))
    assert send("/a/{v}" if location == "path" else "/a", described)(v=value).raw_url == expected


def test_an_exploded_object_cannot_set_another_parameter(send):
    call = send("/a", operation("sendIt", parameter("tenant"), parameter("filter", schema={"type": "object"})))
    assert "another input" in call(filter={"tenant": "other"})["message"]


def test_a_nested_form_takes_brackets(send):
    body = obj(metadata={"type": "object"}, items={"type": "array", "items": obj(price="string")}, expand=TEXTS)
    described = operation("sendIt", body=body, media_type="application/x-www-form-urlencoded")
    encoding = {"expand": {"style": "deepObject", "explode": True}}
    described["requestBody"]["content"]["application/x-www-form-urlencoded"]["encoding"] = encoding
    seen = send("/a", described)(
        metadata={"a": {"b": True}, "untouched": {}}, items=[{"price": "p"}, {"price": "q"}], expand=["c"]
    )
    assert sorted(seen.form) == [
        ("expand[]", "c"),
        ("items[0][price]", "p"),
        ("items[1][price]", "q"),
        ("metadata[a][b]", "true"),
    ]


def test_multipart_carries_filenames_repeated_parts_and_json(send):
    body = obj(files={"type": "array", "items": FILE}, tags=TEXTS, meta=obj(a="integer"))
    call = send("/a", operation("sendIt", body=body, media_type="multipart/form-data"))
    files = [{"filename": "é.txt", "content": "one"}, {"filename": "b.png", "content_base64": "AAE="}]
    assert call(files=files, tags=["x", "y"], meta={"a": 1}).parts == [
        ("tags", None, None, b"x"),
        ("tags", None, None, b"y"),
        ("meta", None, "application/json", b'{"a":1}'),
        ("files", "é.txt", "text/plain", b"one"),
        ("files", "b.png", "image/png", b"\0\1"),
    ]


@pytest.mark.parametrize(
    ("media_type", "schema", "body", "sent"),
    [
        ("text/plain", {"type": "string"}, '{"a": 1}', b'{"a": 1}'),
        ("application/xml", obj(name="string"), "<pet>é</pet>", "<pet>é</pet>".encode()),
        ("application/octet-stream", FILE, {"content_base64": "AAE="}, b"\0\1"),
        ("application/json", {"type": "string"}, "text", b'"text"'),
    ],
)
def test_other_bodies_are_the_one_argument_body(send, media_type, schema, body, sent):
    seen = send("/a", operation("sendIt", body=schema, media_type=media_type))(body=body)
    assert (seen.headers["Content-Type"], seen.body) == (media_type, sent)


def test_a_local_file_is_read_only_under_the_named_folder(send, tmp_path):
    folder = tmp_path / "uploads"
    folder.mkdir()
    (folder / "ok.txt").write_text("fine")
    (tmp_path / "private.txt").write_text("private")
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    described = operation("sendIt", body=obj(file=FILE), media_type="multipart/form-data")

    assert send("/a", described)(file={"path": str(folder / "ok.txt")})["code"] == "INVALID_ARGUMENT"
    call = send("/a", described, files=folder)
    assert call(file={"path": "ok.txt"}).parts == [("file", "ok.txt", "text/plain", b"fine")]
    for path in ("../private.txt", str(tmp_path / "private.txt"), "link.txt", "."):
        assert "not a file in the allowed folder" in call(file={"path": path})["message"]
