"""An OpenTelemetry span for each call, when the host has set OpenTelemetry up."""

from collections.abc import Awaitable

from toolcut.model.result import Result


async def traced(name: str, level: int, answer: Awaitable[Result]) -> Result:
    """Arguments and data are never recorded."""
    from opentelemetry import trace

    attributes: dict[str, str | int] = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    tracer = trace.get_tracer("toolcut")
    with tracer.start_as_current_span(
        f"execute_tool {name}", attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as span:
        result = await answer
        span.set_attributes({"toolcut.level": level, "toolcut.status": result.status})
        if result.error:
            span.set_attribute("error.type", result.error["code"])
            span.set_status(trace.StatusCode.ERROR)
        return result
