"""File descriptors from a running server's reflection service."""

from typing import Any

import grpc
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from toolcut.common.errors import ToolcutError, Unreachable
from toolcut.model.message import Request
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.sources.documents import LARGEST_DOCUMENT
from toolcut.sources.grpc.files import Descriptors
from toolcut.sources.live import signer
from toolcut.wire.grpc.channels import Channels, metadata_of, target_of
from toolcut.wire.urls import for_display

# The two versions have the same messages, and many servers offer only one.
_VERSIONS = ("grpc.reflection.v1", "grpc.reflection.v1alpha")
_SECONDS = 30
_MOST_FILES = 10_000


def from_reflection(url: str, settings: Settings) -> Descriptors:
    shown = for_display(url)
    request = Request("POST", url)
    try:
        if not settings.base_url or target_of(settings.base_url) == target_of(url):
            request = signer(settings)(request)
        metadata = metadata_of(request.with_headers(settings.source_headers).headers)
        with Channels(settings.tls, LARGEST_DOCUMENT).blocking(url) as channel:
            for version in _VERSIONS:
                try:
                    return _Session(channel, version, metadata).descriptors()
                except grpc.RpcError as error:
                    if error.code() != grpc.StatusCode.UNIMPLEMENTED:
                        is_down = error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
                        raise (Unreachable if is_down else ToolcutError)(
                            f"{shown}: reflection failed: {error.code().name}: {error.details()}"
                        ) from None
    except (CallError, ValueError) as error:
        raise ToolcutError(f"{shown}: {error}") from None
    raise ToolcutError(
        f"{shown}: the server has no reflection; give its .proto files as the source, and this as base_url"
    )


class _Session:
    def __init__(self, channel: grpc.Channel, version: str, metadata: Any) -> None:
        self._metadata = metadata
        self._call = channel.stream_stream(
            f"/{version}.ServerReflection/ServerReflectionInfo",
            ServerReflectionRequest.SerializeToString,
            ServerReflectionResponse.FromString,
        )

    def descriptors(self) -> Descriptors:
        listed = self._ask([ServerReflectionRequest(list_services="")])
        names = [each.name for answer in listed for each in answer.list_services_response.service]
        services = sorted(name for name in names if not name.startswith("grpc.reflection."))
        files: dict[str, FileDescriptorProto] = {}
        asked: set[str] = set()
        questions = [ServerReflectionRequest(file_containing_symbol=name) for name in services]
        while questions and len(files) < _MOST_FILES:
            for answer in self._ask(questions):
                for content in answer.file_descriptor_response.file_descriptor_proto:
                    file = FileDescriptorProto.FromString(content)
                    files[file.name] = file
            missing = {name for file in files.values() for name in file.dependency} - files.keys() - asked
            asked |= missing
            questions = [ServerReflectionRequest(file_by_filename=name) for name in sorted(missing)]
        return Descriptors(list(files.values()), services, [])

    def _ask(self, questions: list[ServerReflectionRequest]) -> list[Any]:
        return list(self._call(iter(questions), timeout=_SECONDS, metadata=self._metadata))
