"""The one call path: bind, gate, send, page, project, fit. Start at `executor`."""
