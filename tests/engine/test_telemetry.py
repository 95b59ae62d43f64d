"""What an operator sees of real processes."""

import asyncio
import json
import signal
import subprocess
import sys
import threading
from contextlib import asynccontextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from onceward.local.ports import free_port, is_listening
from tests.service import eventually, key

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


@pytest.fixture
def collector():
    class Collect(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response_only(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collect) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@asynccontextmanager
async def running(environment, logs, *arguments):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "onceward.cli", *map(str, arguments)),
        env=environment,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        yield
    finally:
        process.send_signal(signal.SIGTERM)
        logs += (await process.communicate())[1].decode().splitlines()


async def test_metrics_logs_and_spans_follow_a_write_and_hold_none_of_its_data(start, collector):
    service, logs = await start(ingresses=0, workers=0), []
    port, api_metrics, worker_metrics = free_port(), free_port(), free_port()
    service.urls.append(f"http://127.0.0.1:{port}")
    client = await service.client()
    await service.pool.execute("ALTER TABLE states ADD CHECK (state NOT LIKE '%poison%')")
    environment = service.environment() | {
        "ONCEWARD_LOG_LEVEL": "debug",
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
    }
    async with (
        running(environment, logs, "api", "--port", port, "--metrics-port", api_metrics),
        running(environment, logs, "worker", "--metrics-port", worker_metrics),
    ):
        await eventually(lambda: is_listening(port))

        async def is_ready():
            return (await client.get(f"{service.url}/readyz")).json().get("workers")

        await eventually(is_ready)
        headers = key("secret-key") | {"traceparent": f"00-{TRACE}-{PARENT}-01"}
        made = await client.post("/leads", json={"email": "ada@example.com"}, headers=headers)
        failed = await client.post("/leads", json={"email": "poison@example.com"})
        await client.get(f"/requests/{made.headers['x-request-id']}")
        assert (await client.get(f"{service.url}/metrics")).status_code == 404
        of_api = (await client.get(f"http://127.0.0.1:{api_metrics}/metrics")).text
        of_worker = (await client.get(f"http://127.0.0.1:{worker_metrics}/metrics")).text

    assert '{code="",operation="create_lead",replayed="false",status="201"} 1.0' in of_api
    assert "onceward_workers 1.0" in of_api
    assert "onceward_entries_total 1.0" in of_worker

    [error] = [line for line in map(json.loads, logs) if line["level"] == "error"]
    assert error["request_id"] == failed.headers["x-request-id"]
    assert error["error"] == "CheckViolationError"

    spans = {
        span.name: span
        for body in collector.bodies
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for span in resource.scope_spans[0].spans
        if span.trace_id.hex() == TRACE
    }
    assert spans["create_lead"].parent_span_id.hex() == PARENT
    assert spans["commit"].parent_span_id == spans["create_lead"].span_id

    seen = "".join([*logs, of_api, of_worker, *map(repr, collector.bodies)])
    assert not [text for text in ("example.com", "secret-key", client.token) if text in seen]


def test_a_warning_or_a_lost_exception_is_logged_without_the_data_that_it_quotes():
    script = """
import asyncio, sys, warnings
from onceward.domains.leads import Lead
from onceward.telemetry import logs

async def fail():
    raise ValueError(sys.argv[1])

async def main():
    asyncio.create_task(fail())
    await asyncio.sleep(0)

logs.configure("info")
Lead().replace(email=[sys.argv[1]]).to_json()
warnings.warn(sys.argv[1])
asyncio.run(main())
"""
    ran = subprocess.run([sys.executable, "-c", script, "Zelda"], capture_output=True, check=True)
    lines = [json.loads(line) for line in ran.stderr.splitlines()]
    assert [line["logger"] for line in lines] == ["py.warnings", "py.warnings", "asyncio"]
    assert "UserWarning" in lines[0]["message"]
    assert lines[2]["error"] == "ValueError"
    assert b"Zelda" not in ran.stderr
