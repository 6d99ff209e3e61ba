"""Credentials: finding them, attaching them, and keeping them out of replies."""
