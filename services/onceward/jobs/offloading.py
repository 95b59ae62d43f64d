"""Running the reader off the worker's event loop: in a thread, or in a child process."""

import asyncio
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import contextmanager, suppress

from onceward.jobs import reader
from onceward.jobs.reader import Message

_PIPE_BYTES = 2 * 1024 * 1024


async def in_a_thread(messages: Iterator[Message]) -> AsyncGenerator[Message, None]:
    with _on_this_host():
        while message := await asyncio.to_thread(next, messages, None):
            yield message


async def in_a_process(
    parts: AsyncIterator[bytes], domains: str, region: str, options: str
) -> AsyncGenerator[Message, None]:
    with _on_this_host():
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", reader.__name__, domains, region),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=_PIPE_BYTES,
            start_new_session=True,  # Ctrl-C is for the worker, which then ends this.
        )
    assert process.stdin
    assert process.stdout
    try:
        await _feed(process.stdin, options.encode() + b"\n")
        async for part in parts:  # These come from PostgreSQL, where an OSError is an outage.
            await _feed(process.stdin, part)
        process.stdin.close()
        while True:
            yield await _receive(process.stdout)
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        process.stdin.close()
        with _on_this_host():
            await process.communicate()


async def _feed(pipe: asyncio.StreamWriter, part: bytes) -> None:
    with _on_this_host():
        pipe.write(part)
        await pipe.drain()


async def _receive(pipe: asyncio.StreamReader) -> Message:
    with _on_this_host():
        [length] = reader.LENGTH.unpack(await pipe.readexactly(reader.LENGTH.size))
        return reader.decode(await pipe.readexactly(length))


@contextmanager
def _on_this_host() -> Iterator[None]:
    """A full disk or a broken pipe must not pass for an outage, which is tried again for ever."""
    try:
        yield
    except OSError as error:
        raise RuntimeError("the reader could not run") from error
