import logging

import pytest

from toolcut.wire.transport import HttpTransport


@pytest.fixture
def sent(monkeypatch, caplog):
    """Every request as it leaves, with its reply, so that a test knows which secrets to look for."""
    exchanges, send = [], HttpTransport.send

    async def record(transport, operation, request, deadline):
        reply = await send(transport, operation, request, deadline)
        exchanges.append((request, reply))
        return reply

    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(HttpTransport, "send", record)
    return exchanges
