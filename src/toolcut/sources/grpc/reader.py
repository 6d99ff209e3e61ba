"""gRPC services as Operations."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import MethodOptions

from toolcut.common.casing import split_words
from toolcut.model.operation import Api, Body, Operation, Output, Signature
from toolcut.model.problem import Problem
from toolcut.model.protocol_details import GrpcDetail
from toolcut.model.settings import Settings
from toolcut.sources.documents import shown_location
from toolcut.sources.grpc.files import Descriptors, from_protos, from_set
from toolcut.sources.grpc.messages import Messages
from toolcut.sources.grpc.pool import Comments, build_pool
from toolcut.sources.recognition import is_grpc_url, suffix_of
from toolcut.sources.update_masks import relax_masked_body
from toolcut.wire.urls import for_display


def read_grpc(settings: Settings) -> Api:
    location = settings.source
    server = location if is_grpc_url(location) else None
    shown = for_display(location) if server else shown_location(location)
    found = _descriptors(location, settings)
    pool, comments = build_pool(found.files, shown), Comments(found.files)
    services, problems = [], []
    for name in found.services:
        try:
            services.append(pool.FindServiceByName(name))
        except KeyError:
            problems.append(
                Problem("broken-operation", shown, f"the server lists {name} but cannot describe it", "error")
            )
    methods = [method for service in services for method in service.methods]
    uses, messages = Counter(method.name for method in methods), Messages(comments)
    operations = []
    for method in methods:
        file = method.containing_service.file.name
        about, line = comments.of(method.full_name, file)
        place = f"{file}:{line}" if line else f"{shown}#{method.full_name}"
        if method.client_streaming:
            message = f"{method.full_name} is left out: client streams are not supported"
            problems.append(Problem("unsupported", place, message))
        else:
            operations.append(_operation(method, uses[method.name] > 1, messages, about, place, server))
    if not methods:
        problems.append(Problem("no-operations", shown, "the description has no services"))
    title = services[0].file.package or services[0].name if services else "gRPC API"
    return Api(
        title=f"{title} at {shown}" if server else title,
        description=comments.of(services[0].full_name, services[0].file.name)[0] if len(services) == 1 else "",
        protocol="grpc",
        location=location,
        operations=operations,
        problems=problems,
        document=_document(found),
        files=found.local_files,
    )


def _descriptors(location: str, settings: Settings) -> Descriptors:
    if is_grpc_url(location):
        from toolcut.sources.grpc.reflection import from_reflection

        return from_reflection(location, settings)
    is_source_code = suffix_of(location) == ".proto" or Path(location).is_dir()
    return from_protos(location, settings) if is_source_code else from_set(location, settings)


def _operation(
    method: Any, is_shared: bool, messages: Messages, about: str, place: str, server: str | None
) -> Operation:
    service = method.containing_service

    def read_signature() -> Signature:
        signature = Signature(body=Body(messages.request(method.input_type)))
        return relax_masked_body(signature, messages, is_update=method.name.startswith(("Update", "Patch")))

    def read_output() -> Output:
        schema = messages.named(method.output_type, is_reply=True)
        value = {"type": "array", "items": schema} if method.server_streaming else schema
        return Output(media_type="application/json", schema=value)

    # `Put` says too little alone, while `WorkflowService.StartWorkflow` would say the same twice.
    needs_service = is_shared or len(split_words(method.name)) == 1
    return Operation(
        route=method.full_name,
        id=f"{service.name.removesuffix('Service') or service.name}.{method.name}" if needs_service else method.name,
        protocol="grpc",
        method="stream" if method.server_streaming else "unary",
        path=f"/{service.full_name}/{method.name}",
        read_only=method.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS,
        place=place,
        definitions=messages,
        read_signature=read_signature,
        read_output=read_output,
        server=server,
        description=about,
        tags=(service.name,),
        deprecated=method.GetOptions().deprecated or service.GetOptions().deprecated,
        detail=GrpcDetail(method),
    )


def _document(found: Descriptors) -> dict[str, Any]:
    """The services, and a digest of each file. Comments count, since a model reads them; their positions do not."""
    digests = {}
    for file in found.files:
        bare = type(file)()
        bare.CopyFrom(file)
        bare.ClearField("source_code_info")
        told = "".join(each.leading_comments + each.trailing_comments for each in file.source_code_info.location)
        digests[file.name] = hashlib.sha256(bare.SerializeToString(deterministic=True) + told.encode()).hexdigest()
    return {"services": found.services, "files": digests}
