"""Each protocol's encoding, credentials and transports."""
