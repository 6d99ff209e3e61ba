"""gRPC on the wire: the codec, channels and calls."""
