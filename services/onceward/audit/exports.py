"""Verifying an export as it streams in, from a file or from a server."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from onceward.audit.checkpoints import Checkpoint
from onceward.audit.verifier import Broken, Verifier
from onceward.errors import Problem
from onceward.events import chain, limits
from onceward.events.entries import Entry


class _Header(Checkpoint, kw_only=True):
    recipe: str


class _Line(Entry, forbid_unknown_fields=True):
    """No hash covers any other member, so none may stand in a verified export."""


_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_decode_lines = msgspec.json.Decoder(_Line).decode_lines


def verify(
    chunks: Iterable[bytes],
    checkpoints: Sequence[Checkpoint] = (),
    watch: Callable[[Verifier, Sequence[Entry]], object] | None = None,
) -> Verifier:
    """Verify a whole export, or raise `Broken`. `watch` sees each run of entries that chained."""
    blocks = _blocks(chunks)
    first, _, rest = next(blocks, b"").lstrip().partition(b"\n")
    verifier = Verifier(_header(first), checkpoints)
    for block in itertools.chain([rest], blocks):
        for entries in _entries(block, verifier):
            verifier.add(entries)
            if watch:
                watch(verifier, entries)
    verifier.finish()
    return verifier


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Regroup chunks into whole lines."""
    rest = b""
    for chunk in chunks:
        lines, newline, tail = chunk.rpartition(b"\n")
        if newline:
            block, rest = rest + lines, b""
            if block and not block.isspace():
                yield block
        if len(rest := rest + tail) > limits.EXPORT_LINE_BYTES:
            raise Problem(f"a line is over {limits.EXPORT_LINE_BYTES} bytes, so this is no export")
    yield rest


def _header(line: bytes) -> _Header:
    try:
        header = msgspec.json.decode(line, type=_Header)
    except _UNREADABLE as error:
        raise Problem(
            f"the first line is not an export's header ({error}); "
            f"give a file that `onceward audit export` wrote, with one JSON object on each line"
        ) from None
    if header.recipe != chain.RECIPE:
        raise Problem(
            f"this log is hashed by the recipe {header.recipe!r}, and this version of Onceward "
            f"knows {chain.RECIPE!r}; verify it with the version that wrote it"
        )
    return header


def _entries(block: bytes, verifier: Verifier) -> Iterator[Sequence[Entry]]:
    try:
        runs = [_decode_lines(block)]
    except _UNREADABLE:
        # One line at a time, so that the first fault is the one that is named.
        return (_entry(line, verifier.position + 1) for line in block.splitlines())
    return iter(runs)


def _entry(line: bytes, position: int) -> Sequence[Entry]:
    try:
        return _decode_lines(line)
    except _UNREADABLE as error:
        raise Broken(position, f"its line is cut short or is not an entry ({error})") from None
