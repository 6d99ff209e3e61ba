"""Checking that the settings suit the protocol that the source turned out to have."""

from toolcut.common.errors import SettingError
from toolcut.model.operation import Api
from toolcut.model.settings import Settings
from toolcut.sources.recognition import is_grpc_url

_ONLY_FOR = {
    "graphql_operations": "graphql",
    "graphql": "graphql",
    "jsonrpc": "jsonrpc",
    "proto_paths": "grpc",
    "grpc": "grpc",
    "routes": "http",
}


def check_fit(api: Api, settings: Settings) -> None:
    """A setting that this protocol cannot honour must not be passed over in silence."""
    unset = Settings()
    for key, protocol in _ONLY_FOR.items():
        if api.protocol != protocol and getattr(settings, key) != getattr(unset, key):
            raise SettingError((key,), f"applies to {protocol} sources only, and this one is {api.protocol}")
    if settings.overlays and (api.protocol == "grpc" or isinstance(api.document, str)):
        raise SettingError(("overlays",), "apply to JSON and YAML descriptions only")
    if api.protocol != "grpc" and is_grpc_url(settings.base_url or ""):
        raise SettingError(("base_url",), "must start with http:// or https://, because this is not a gRPC API")
    for name, auth in settings.auth.items():
        if (auth.type == "parameter" and api.protocol != "jsonrpc") or (
            auth.type == "query" and api.protocol == "grpc"
        ):
            raise SettingError(("auth", name, "type"), f"'{auth.type}' cannot be sent over {api.protocol}")
