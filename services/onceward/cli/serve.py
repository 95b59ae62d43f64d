"""The parts, for your own PostgreSQL and NATS."""

from typing import Annotated

import typer

app = typer.Typer()

MetricsPort = Annotated[int | None, typer.Option(help="Serve Prometheus metrics on this port.")]


@app.command()
def migrate() -> None:
    """Create the database's schema, or bring it up to date."""
    from onceward import process
    from onceward.events import schema

    version = process.run(lambda runtime: schema.version(runtime.pool), migrate=True)
    print(f"The schema is at version {version}.")


@app.command()
def api(
    port: Annotated[int | None, typer.Option(help="[default: 8080]")] = None,
    host: Annotated[str | None, typer.Option(help="[default: 127.0.0.1]")] = None,
    metrics_port: MetricsPort = None,
) -> None:
    """Run an ingress: REST, MCP, the console and the scheduled tasks."""
    from onceward import process
    from onceward.api.server import serving

    process.serve("api", serving, port=port, host=host, metrics_port=metrics_port)


@app.command()
def worker(metrics_port: MetricsPort = None) -> None:
    """Run a worker, which decides and commits writes, and runs jobs."""
    from onceward import process
    from onceward.worker.worker import serving

    process.serve("worker", serving, metrics_port=metrics_port)
