"""Signing in with a password, for a token or for a session."""
