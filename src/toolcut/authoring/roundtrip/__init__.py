"""The round trip: valid arguments for each tool, sent to a mock or to the real server."""

from toolcut.authoring.roundtrip.outcome import Disagreement, RoundTrip, ToolOutcome
from toolcut.authoring.roundtrip.suite import round_trip

__all__ = ["Disagreement", "RoundTrip", "ToolOutcome", "round_trip"]
