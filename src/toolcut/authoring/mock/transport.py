"""The transport of a mocked toolset. It reaches the mock and nothing else."""

from urllib.parse import quote

from msgspec.structs import replace

from toolcut.authoring.mock.server import ROUTE_HEADER, SCENARIO_HEADER, Mock, current_scenario
from toolcut.conventions.credentials import may_be_credential
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.model.settings import Limits
from toolcut.model.settings.auth import TlsSettings
from toolcut.wire.transport import HttpTransport
from toolcut.wire.urls import same_origin


class MockTransport:
    def __init__(self, mock: Mock) -> None:
        self._mock = mock
        self._http = HttpTransport(TlsSettings(), Limits().response_bytes)

    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        # An example reply can hold a link to the real API, for a next page or a job.
        if not same_origin(request.url, self._mock.url):
            raise CallError("UPSTREAM_ERROR", "This link leads away from the mock, so it was not followed.")
        pinned = {name for name in self._mock.loaded.settings.headers if may_be_credential(name)}
        headers = {name: "mock" if name in pinned else value for name, value in request.headers.items()}
        if operation:
            headers[ROUTE_HEADER] = quote(operation.route)
        if scenario := current_scenario.get():
            headers[SCENARIO_HEADER] = scenario.key
        return await self._http.send(operation, replace(request, headers=headers), deadline)

    async def close(self) -> None:
        await self._http.close()
