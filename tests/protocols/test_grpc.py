"""A grpcio server for protos/, whose messages are compiled apart from toolcut."""

import itertools
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest
from google.api import field_behavior_pb2
from google.protobuf import descriptor_pb2, descriptor_pool, duration_pb2, message_factory
from google.rpc import error_details_pb2, status_pb2
from grpc_reflection.v1alpha.reflection import enable_server_reflection

import toolcut
from tests.support.outside import free_port

PROTOS = Path(__file__).with_name("protos")
GET, LIST, WATCH, ADD, ECHO = (
    f"library.v1.Library.{name}" for name in ("GetBook", "ListBooks", "WatchBooks", "AddBook", "EchoText")
)


@pytest.fixture(scope="module")
def protoset(tmp_path_factory):
    path = tmp_path_factory.mktemp("protos") / "library.protoset"
    includes = [f"-I{PROTOS}", f"-I{Path(field_behavior_pb2.__file__).parents[2]}"]
    options = ["--include_imports", "--include_source_info", f"-o{path}", "library/v1/library.proto"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *includes, *options], check=True)
    return path


class Library(grpc.GenericRpcHandler):
    """`handlers` holds a function for each method's name, and `seen` each request with its metadata."""

    def __init__(self, protoset):
        self.pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(protoset.read_bytes()).file:
            self.pool.Add(file)
        self.Book = message_factory.GetMessageClass(self.pool.FindMessageTypeByName("library.v1.Book"))
        self.seen = []
        self.handlers = {"GetBook": lambda request, _: self.Book(title=request.title), "ListBooks": self.page}

    def page(self, request, _):
        start = int(request.page_token or 0)
        end = min(start + (request.page_size or 2), 5)
        kind = message_factory.GetMessageClass(self.pool.FindMessageTypeByName("library.v1.ListBooksResponse"))
        return kind(books=[{"title": f"B{n}"} for n in range(start, end)], next_page_token=str(end) * (end < 5))

    def service(self, details):
        if not details.method.startswith("/library."):
            return None
        method = self.pool.FindMethodByName(details.method[1:].replace("/", "."))

        def handle(request, context):
            self.seen.append((request, dict(context.invocation_metadata())))
            return self.handlers.get(method.name, lambda request, _: request)(request, context)

        make = grpc.unary_stream_rpc_method_handler if method.server_streaming else grpc.unary_unary_rpc_method_handler
        parse = message_factory.GetMessageClass(method.input_type).FromString
        return make(handle, parse, lambda message: message.SerializeToString())


@pytest.fixture
def serve(protoset):
    with ExitStack() as stack:

        def serve(credentials=None, reflection=True):
            library = Library(protoset)
            server = grpc.server(ThreadPoolExecutor(4), [library])
            if reflection:
                enable_server_reflection(["library.v1.Library"], server, library.pool)
            address = "127.0.0.1:0"
            port = server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
            library.url = f"{'grpcs' if credentials else 'grpc'}://127.0.0.1:{port}"
            server.start()
            stack.callback(server.stop, 0)
            return library

        yield serve


@pytest.fixture
def library(serve):
    return serve()


@pytest.fixture
def connect(load, protoset, library):
    return lambda **settings: load(protoset, base_url=library.url, **settings)


def aborting(status, message="No."):
    return lambda _, context: context.abort(getattr(grpc.StatusCode, status), message)


def test_every_kind_of_source_gives_the_same_tools(load, protoset, library, call, tmp_path):
    (tmp_path / "unnamed").write_bytes(protoset.read_bytes())
    for source in (protoset, tmp_path / "unnamed", PROTOS, PROTOS / "library/v1/library.proto", library.url):
        tools = load(source, base_url=None if source == library.url else library.url)
        assert {tool.operations[0]: tool.level for tool in tools.tools} == {GET: 1, LIST: 1, WATCH: 1, ADD: 3, ECHO: 4}
        assert ["client streams" in problem.message for problem in tools.problems] == [True]
        assert call(tools, GET, title="Emma").data["title"] == "Emma"


def test_a_set_may_lack_the_common_imports_or_hold_them_under_other_names(load, protoset, tmp_path):
    def changed(change):
        files = descriptor_pb2.FileDescriptorSet.FromString(protoset.read_bytes()).file
        path = tmp_path / "changed.protoset"
        path.write_bytes(descriptor_pb2.FileDescriptorSet(file=change(files)).SerializeToString())
        return load(path)

    def vendored(files):
        for file in files:
            file.name = file.name.replace("google/api", "vendor/api")
            file.dependency[:] = [name.replace("google/api", "vendor/api") for name in file.dependency]
        return files

    assert changed(lambda files: [file for file in files if file.name.startswith("library")]).find("get_book")
    assert changed(vendored).find("get_book")
    with pytest.raises(toolcut.ToolcutError, match=r"lacks library/v1/book.proto"):
        changed(lambda files: files[-1:])


def test_a_server_without_reflection_says_what_to_do(serve):
    with pytest.raises(toolcut.ToolcutError, match=r"no reflection; give its .proto files"):
        toolcut.load(serve(reflection=False).url)


def test_comments_and_field_behavior_shape_the_definition(connect):
    tools = connect()
    tool = tools.find("get_book")
    assert tool.description == "Finds one book. Level 1: reads."
    assert tool.input_schema["properties"]["title"]["description"] == "The book's exact title."
    assert tool.input_schema["required"] == ["title"]
    assert "etag" not in tools.find("add_book").input_schema["properties"]


def test_the_json_mapping_in_both_directions(connect, library, call):
    given = {
        "serial": "9007199254740993",
        "cover": "AP8=",
        "state": "LENT",
        "added_at": "2024-02-29T12:00:00Z",
        "loan": "1.500s",
        "notes": {"stars": [4.5, "x"]},
        "signed": False,
        "copies": {"north": 2},
        "shelf": "A",
    }
    result = call(connect(results={"lean": False}), ADD, **given, sequel={"serial": 7})
    sent = library.seen[0][0]
    assert (sent.serial, sent.cover, sent.state, sent.sequel.serial) == (2**53 + 1, b"\0\xff", 1, 7)
    assert (sent.added_at.seconds, sent.loan.nanos, sent.HasField("signed")) == (1709208000, 500_000_000, True)
    assert {key: result.data[key] for key in given} == given
    assert result.data["sequel"]["state"] == "ON_SHELF"


def test_a_wrapper_as_the_whole_message(connect, call):
    assert call(connect(), ECHO, body="hello").data == "hello"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"serial": str(2**63)}, "serial is not valid"),
        ({"cover": "plain text"}, "cover"),
        ({"cover": "foo"}, "cover"),
        ({"state": "LOST"}, "state must be one of"),
        ({"title": "x", "added_at": "2024-02-29"}, "added_at is not valid"),
        ({"shelf": "A", "borrower": "B"}, "borrower"),
        ({"sequel": {"shelf": "A", "borrower": "B"}}, "sequel.borrower"),
        ({"copies": {"north": -1}}, "copies.north"),
        ({"extra": {"@type": "x/unknown.Type"}}, "extra is not valid"),
    ],
)
def test_a_bad_value_is_refused_before_staging(connect, arguments, cause):
    error = connect().call_sync("add_book", arguments).error
    assert error["code"] == "INVALID_ARGUMENT"
    assert cause in error["message"]


def test_an_any_of_an_unknown_type_does_not_cost_the_reply(connect, library, call):
    book = library.Book(title="Emma", extra={"type_url": "x/unknown.Type", "value": b"\x08\x01"})
    library.handlers["GetBook"] = lambda *_: book
    assert call(connect(), GET, title="x").data["extra"]["value"] == {
        "undescribedType": "x/unknown.Type",
        "base64": "CAE=",
    }


def test_page_tokens_become_cursors(connect, call):
    tools = connect()
    first = call(tools, LIST, limit=3).data
    second = call(tools, LIST, cursor=first["next_cursor"]).data
    assert [book["title"] for book in first["items"] + second["items"]] == ["B0", "B1", "B2", "B3", "B4"]
    assert not second["has_more"]


def test_a_stream_is_a_bounded_list(connect, library, call):
    tools = connect(grpc={"stream_messages": 3, "stream_seconds": 1})

    def watch(titles):
        library.handlers["WatchBooks"] = lambda _, context: (library.Book(title=str(t)) for t in titles(context))
        result = call(tools, WATCH)
        return [book["title"] for book in result.data["items"]], str((result.metadata or {}).get("warnings", ""))

    def stalls(context):
        yield "a"
        context.add_callback((ended := threading.Event()).set)
        ended.wait(10)

    def breaks(context):
        yield "a"
        context.abort(grpc.StatusCode.INTERNAL, "Disk full.")

    assert watch(lambda _: "abc") == (["a", "b", "c"], "")
    for titles, shown, note in [
        (lambda _: itertools.count(), ["0", "1", "2"], "had not ended"),
        (stalls, ["a"], "had not ended"),
        (breaks, ["a"], "Disk full."),
    ]:
        found, warnings = watch(titles)
        assert (found, note in warnings) == (shown, True)


@pytest.mark.parametrize(
    ("status", "of_read", "of_write", "reads_sent"),
    [
        ("NOT_FOUND", "NOT_FOUND", "NOT_FOUND", 1),
        ("ALREADY_EXISTS", "CONFLICT", "CONFLICT", 1),
        ("UNAUTHENTICATED", "AUTH_FAILED", "AUTH_FAILED", 1),
        ("UNIMPLEMENTED", "UPSTREAM_ERROR", "UPSTREAM_ERROR", 1),
        ("INTERNAL", "UPSTREAM_ERROR", "OUTCOME_UNKNOWN", 1),
        ("UNAVAILABLE", "UPSTREAM_ERROR", "OUTCOME_UNKNOWN", 2),
    ],
)
def test_statuses_get_a_code_and_only_reads_are_repeated(connect, library, call, status, of_read, of_write, reads_sent):
    library.handlers = dict.fromkeys(("GetBook", "AddBook"), aborting(status))
    tools = connect(limits={"attempts": 2})
    errors = call(tools, GET, title="x").error, call(tools, ADD, title="x").error
    assert ([error["code"] for error in errors], len(library.seen)) == ([of_read, of_write], reads_sent + 1)
    assert errors[0]["details"]["grpc_status"] == status


def test_rich_status_details_and_the_wait_that_they_ask_for(connect, library, call):
    status = status_pb2.Status(code=8)
    status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=duration_pb2.Duration(seconds=600)))
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason="DAILY_QUOTA"))

    def throttle(_, context):
        context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "Slow down.")

    library.handlers["GetBook"] = throttle
    result = call(connect(), GET, title="x")
    assert (result.error["code"], len(library.seen), "DAILY_QUOTA" in result.text) == ("RATE_LIMITED", 1, True)


def test_the_deadline_reaches_the_server(connect, library, call):
    remaining = []

    def stall(_, context):
        remaining.append(context.time_remaining())
        context.add_callback((ended := threading.Event()).set)
        ended.wait(10)

    library.handlers["GetBook"] = stall
    assert call(connect(limits={"deadline": 1}), GET, title="x").error["code"] == "TIMEOUT"
    assert remaining[0] < 2


def test_a_write_that_never_connected_is_not_in_doubt(load, protoset, call):
    tools = load(protoset, base_url=f"grpc://127.0.0.1:{free_port()}", limits={"attempts": 2})
    error = call(tools, ADD, title="x").error
    assert (error["code"], error["retryable"]) == ("UPSTREAM_ERROR", True)


def test_a_reply_past_the_limit_is_refused_and_not_fetched_again(connect, library, call):
    result = call(connect(limits={"response_bytes": 1000}), GET, title="x" * 2000)
    assert (result.error["code"], len(library.seen)) == ("RESPONSE_TOO_LARGE", 1)


def test_credentials_and_headers_are_metadata_and_are_masked(connect, library, call, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_TOKEN", "hunter2hunter2")
    library.handlers["GetBook"] = lambda *_: library.Book(title="hunter2hunter2")
    tools = connect(auth={"token": {"type": "bearer"}}, headers={"X-Shelf": "a", "trace-bin": "AP8="})
    assert "hunter2" not in call(tools, GET, title="x").text
    expected = {"authorization": "Bearer hunter2hunter2", "x-shelf": "a", "trace-bin": b"\0\xff"}
    assert library.seen[0][1].items() >= expected.items()


def test_tls_with_a_private_ca_and_a_client_certificate(load, serve, protoset, call, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=library"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    pair = key.read_bytes(), certificate.read_bytes()
    library = serve(grpc.ssl_server_credentials([pair], pair[1], require_client_auth=True))

    for tls in ({}, {"ca": certificate}):
        tools = load(protoset, base_url=library.url, tls=tls, limits={"attempts": 1})
        assert call(tools, GET, title="x").is_error
    assert library.seen == []
    tools = load(library.url, base_url=None, tls={"ca": certificate, "certificate": certificate, "key": key})
    assert call(tools, GET, title="x").status == "ok"
