"""OpenTelemetry spans. The SDK is imported only where they are exported."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

# Not the global provider, so that no library adds spans whose contents we do not choose.
_tracer: "Tracer | None" = None


def enabled() -> bool:
    return _tracer is not None


@contextmanager
def exporting(service: str) -> Iterator[None]:
    """Send spans over OTLP/HTTP while the block runs. The standard OTEL_ variables apply."""
    global _tracer
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({"service.name": service}).merge(OTELResourceDetector().detect())
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracer = provider.get_tracer("onceward")
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()


def start(name: str, traceparent: str, *, server: bool, ago_ms: float = 0) -> "Span":
    """Start a span under the one that `traceparent` names, if it names any."""
    from opentelemetry.trace import SpanKind
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    assert _tracer
    parent = TraceContextTextMapPropagator().extract({"traceparent": traceparent})
    kind = SpanKind.SERVER if server else SpanKind.CONSUMER
    return _tracer.start_span(name, parent, kind, start_time=time.time_ns() - int(ago_ms * 1e6))


def traceparent_of(span: "Span") -> str:
    context = span.get_span_context()
    return f"00-{context.trace_id:032x}-{context.span_id:016x}-{context.trace_flags:02x}"


def end(span: "Span", request_id: str, status: int) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attributes({"onceward.request_id": request_id, "http.response.status_code": status})
    if status >= 500:
        span.set_status(StatusCode.ERROR)
    span.end()
