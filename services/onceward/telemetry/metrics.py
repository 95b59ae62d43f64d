"""Prometheus metrics. No label is a user's text, so their number is fixed."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, start_http_server

from onceward.errors import Problem

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

REQUESTS = Counter(
    "onceward_requests", "Requests answered.", ["operation", "status", "code", "replayed"]
)
REQUEST_SECONDS = Histogram(
    "onceward_request_seconds",
    "From a request's head to its answer.",
    ["operation"],
    buckets=_SECONDS,
)
IN_FLIGHT = Gauge("onceward_in_flight", "Requests under way, with large bodies weighing more.")
WORKERS = Gauge("onceward_workers", "Workers that hold a seat, as this ingress sees it.")
TRACES_DROPPED = Counter("onceward_traces_dropped", "Requests that left no trace.")

TURN_SECONDS = Histogram(
    "onceward_turn_seconds", "From asking for the heads to the commit.", buckets=_SECONDS
)
ENTRIES = Counter("onceward_entries", "Entries committed to the log, by live writes and by jobs.")


def serve(host: str, port: int) -> None:
    disable_created_metrics()  # type: ignore[no-untyped-call]
    try:
        start_http_server(port, host)
    except OSError as error:
        raise Problem(
            f"cannot serve metrics on {host}:{port} ({error.strerror}); "
            f"give each process its own --metrics-port"
        ) from None
