"""Following a log's chain, entry by entry, against checkpoints."""

import re
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from onceward.audit.checkpoints import Checkpoint
from onceward.errors import Problem
from onceward.events import chain
from onceward.events.entries import Entry

_ERASURE = "record.erased"
_NEW_TOKEN = "token.created"

# Times of this one shape are in the same order as their texts.
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


class Broken(Problem):
    """The log is not as it was written."""

    def __init__(self, position: int, reason: str) -> None:
        super().__init__(f"the log does not verify at position {position}: {reason}")
        self.position = position
        self.reason = reason


class Erasure(Struct, rename="camel", gc=False):
    position: int
    time: str
    kind: str
    record_id: str
    token: str | None
    token_name: str | None
    request_id: str | None
    approval: str | None
    positions: list[int]


class _Erased(Struct):
    kind: str
    positions: list[int]


class _TokenCreated(Struct):
    name: str


class Verifier:
    """Its memory grows with a log's tokens and erasures, and not with its length."""

    def __init__(self, head: Checkpoint, checkpoints: Sequence[Checkpoint] = ()) -> None:
        """`head` is where the log claims to end. `checkpoints` are what the auditor kept."""
        for checkpoint in checkpoints:
            if checkpoint.workspace != head.workspace:
                raise Problem(
                    f"a checkpoint is of the workspace {checkpoint.workspace!r}, "
                    f"and this log is of {head.workspace!r}; give each log its own checkpoints"
                )
        self.head = head
        self.position, self.hash, self.time = 0, chain.GENESIS, ""
        self.erasures: list[Erasure] = []
        self.token_names: dict[str, str] = {}
        self._ahead = sorted([head, *checkpoints], key=lambda checkpoint: -checkpoint.position)
        self._vouched = 0
        self._blank: dict[int, str] = {}
        self._listed: set[int] = set()

    def add(self, entries: Iterable[Entry]) -> None:
        """Take the next entries, or raise `Broken` at the first that is wrong."""
        workspace, link, ahead = self.head.workspace, chain.link, self._ahead
        for entry in entries:
            if entry.position != self.position + 1:
                reason = f"the entry is missing, and entry {entry.position} stands in its place"
                raise Broken(self.position + 1, reason)
            if entry.hash != link(self.hash, workspace, entry):
                raise Broken(entry.position, _mismatch(entry))
            if entry.time != self.time:
                self._check_time(entry)
            if entry.erased_digest or entry.type in (_ERASURE, _NEW_TOKEN):
                self._note(entry)
            self.position, self.hash = entry.position, entry.hash
            while ahead and ahead[-1].position == entry.position:
                self._meet(ahead.pop())

    def finish(self) -> None:
        """Check what can be known only at the end."""
        if self._ahead:
            furthest = self._ahead[0]
            witness = "its own head" if furthest is self.head else "a checkpoint"
            raise Broken(
                self.position + 1,
                f"it ends before here, yet {witness} is at position {furthest.position}; "
                f"its tail was removed, or this copy of it is incomplete or older",
            )
        if unlisted := self._blank.keys() - self._listed:
            raise Broken(min(unlisted), "the entry was blanked, and no erasure lists it")

    def _check_time(self, entry: Entry) -> None:
        if not _TIME.fullmatch(entry.time):
            raise Broken(entry.position, "the entry's time is not written as the recipe says")
        if entry.time < self.time:
            raise Broken(entry.position, f"time runs backwards, from {self.time} to {entry.time}")
        self.time = entry.time

    def _meet(self, checkpoint: Checkpoint) -> None:
        if checkpoint.hash != self.hash:
            witness = "the log's own head" if checkpoint is self.head else "a checkpoint"
            raise Broken(
                self.position,
                f"its hash is not the one in {witness}, "
                f"so an entry from position {self._vouched + 1} to here was rewritten",
            )
        if checkpoint is not self.head:
            self._vouched = self.position

    def _note(self, entry: Entry) -> None:
        if entry.erased_digest:
            # The hash takes the digest in their place, so it would cover nothing found in them.
            if entry.personal or entry.note or entry.salt:
                raise Broken(entry.position, "the entry is marked as erased, yet holds a payload")
            self._blank[entry.position] = entry.record_id
        try:
            if entry.type == _NEW_TOKEN:
                name = msgspec.json.decode(entry.data, type=_TokenCreated).name
                self.token_names.setdefault(entry.record_id, name)
            elif entry.type == _ERASURE:
                self._note_erasure(entry, msgspec.json.decode(entry.data, type=_Erased))
        except msgspec.DecodeError as error:
            raise Broken(entry.position, f"its data is not a {entry.type} ({error})") from None

    def _note_erasure(self, entry: Entry, erased: _Erased) -> None:
        # An erasure past the head ran during the export, which may have read an entry before it.
        overlapped = entry.position > self.head.position
        for position in sorted(erased.positions):
            record_id = self._blank.get(position)
            if record_id is None and overlapped:
                continue
            if record_id != entry.record_id:
                fault = "it is not erased" if record_id is None else "it is another record's"
                raise Broken(position, f"the erasure at {entry.position} lists it, but {fault}")
            self._listed.add(position)
        self.erasures.append(
            Erasure(
                position=entry.position,
                time=entry.time,
                kind=erased.kind,
                record_id=entry.record_id,
                token=entry.token or None,
                token_name=self.token_names.get(entry.token),
                request_id=entry.request_id or None,
                approval=entry.approval or None,
                positions=erased.positions,
            )
        )


def _mismatch(entry: Entry) -> str:
    reason = "the entry does not match its hash"
    if "\N{REPLACEMENT CHARACTER}" in entry.data + entry.personal:
        return f"{reason}; it may have been saved in another encoding than UTF-8"
    return reason
