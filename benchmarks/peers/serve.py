"""Runs one uvicorn process of a peer: `python -m benchmarks.peers.serve MODULE PORT`."""

import gc
import importlib
import os
import socket
import sys

import asyncpg
import uvicorn

POOL_SIZE = 16


async def open_pool() -> "asyncpg.Pool[asyncpg.Record]":
    async def keep_session(_: object) -> None:
        """Saves the round trip that asyncpg's own reset costs on each release."""

    url = os.environ["DATABASE_URL"]
    return await asyncpg.create_pool(
        url, min_size=POOL_SIZE, max_size=POOL_SIZE, reset=keep_session
    )


def main(module: str, port: str) -> None:
    app = importlib.import_module(f"benchmarks.peers.{module}").app
    # With a socket each, the kernel shares connections evenly. `uvicorn --workers` has one
    # socket, and the first process to wake takes most of a burst of connections.
    listener = socket.create_server(("127.0.0.1", int(port)), reuse_port=True)
    config = uvicorn.Config(
        app,
        loop="uvloop",
        http="httptools",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    gc.freeze()
    uvicorn.Server(config).run(sockets=[listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
