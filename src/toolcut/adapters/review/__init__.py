"""The review page, and the view of a run that it shares with the MCP App.

Servers import `mount` and `loopback` as they start. Those import the rest when the page is first needed.
"""
