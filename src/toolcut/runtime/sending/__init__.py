"""The send stage: one request with its credentials, pacing and retries."""
