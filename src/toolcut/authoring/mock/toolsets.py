"""A server made from a description, and toolsets that call it in place of the API."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from toolcut.authoring.loopback import serving
from toolcut.authoring.mock.faults import Fault, parse_fault
from toolcut.authoring.mock.messages import Data
from toolcut.authoring.mock.server import Mock
from toolcut.authoring.mock.transport import MockTransport
from toolcut.common.errors import ToolcutError
from toolcut.model.staged import Approve
from toolcut.toolset import LoadedApi, LoadOptions, Toolset, load_apis
from toolcut.wire.protocols import Observer


@contextmanager
def mocked(source: Any, **settings: Any) -> Iterator[Toolset]:
    """As `toolcut.load`, but every call goes to a mock. It also takes the `seed`, `items` and `faults` of a mock.

    No credential is read, and the store is a temporary one unless `store=` is given.
    """
    with with_mocks(source, **settings) as (toolset, _):
        yield toolset


@contextmanager
def mock_server(source: Any, **settings: Any) -> Iterator[Mock]:
    """Serve a mock of every operation in `source` on loopback. It takes `port`, `seed`, `items` and `faults`."""
    with with_mocks(source, **settings) as (_, mocks):
        if (api := mocks[0].loaded.api).protocol == "grpc":
            raise ToolcutError(f"{api.title}: the mock is no gRPC server; `serve --mock`, `test` and `eval` do work")
        yield mocks[0]


@contextmanager
def with_mocks(
    source: Any,
    *,
    port: int = 0,
    seed: int = 0,
    items: int = Data().items,
    faults: Sequence[Fault | str] = (),
    approve: Approve | None = None,
    observer: Observer | None = None,
    caller_keys: frozenset[str] = frozenset(),
    **settings: Any,
) -> Iterator[tuple[Toolset, list[Mock]]]:
    """A toolset, and the mock behind each of its APIs. `observer` and `caller_keys` are those of LoadOptions."""
    sources = list(source) if isinstance(source, list | tuple) else [source]
    parsed = [parse_fault(each) if isinstance(each, str) else each for each in faults]
    for replaced in ("credentials", "transport", "signer"):
        settings.pop(replaced, None)

    def loaded(index: int) -> LoadedApi:
        return toolset.apis[index]

    with ExitStack() as stack:
        # Calls to a mock must not appear in, or be answered from, the ledger of the real API.
        settings["store"] = settings.get("store") or Path(stack.enter_context(TemporaryDirectory()), "store.db")
        mocks = [Mock(partial(loaded, index), Data(seed, items), parsed) for index in range(len(sources))]
        for mock in mocks:
            try:
                mock.url = stack.enter_context(serving(mock.app(), port))
            except OSError as error:
                raise ToolcutError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from None
        options = [
            LoadOptions(
                source=each,
                overrides={**settings, "base_url": mock.url},
                credentials=_no_credentials,
                transport=MockTransport(mock),
                offline=True,
                observer=observer,
                caller_keys=caller_keys,
            )
            for each, mock in zip(sources, mocks, strict=True)
        ]
        toolset = stack.enter_context(load_apis(options, approve))
        for fault in parsed:
            fault.check(each.api for each in toolset.apis)
        yield toolset, mocks


def _no_credentials(_: object) -> dict[str, str]:
    return {}
