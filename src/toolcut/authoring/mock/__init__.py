"""A server made from a description, and toolsets that call it in place of the API."""

from toolcut.authoring.mock.faults import Fault
from toolcut.authoring.mock.server import Mock, scenario
from toolcut.authoring.mock.toolsets import mock_server, mocked, with_mocks

__all__ = ["Fault", "Mock", "mock_server", "mocked", "scenario", "with_mocks"]
