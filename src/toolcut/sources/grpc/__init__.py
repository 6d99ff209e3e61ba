"""gRPC services as Operations."""

from toolcut.sources.grpc.reader import read_grpc

__all__ = ["read_grpc"]
