"""Whether the host has set OpenTelemetry up."""

import sys


def is_tracing() -> bool:
    # A host that traces has imported the API by now, and one that does not should not pay for it.
    trace = sys.modules.get("opentelemetry.trace")
    return trace is not None and not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
