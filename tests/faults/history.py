"""What the clients asked for, and what they were told."""

from enum import StrEnum

import msgspec
from msgspec import Struct

# Each write's effect shows its serial: as an amount, this many times it, or in a name.
SPENDS_PER_PASS = 12
JOB_ROWS = 200


class Verdict(StrEnum):
    DONE = "done"
    REFUSED = "refused"
    IN_FLIGHT = "in flight"
    NOT_RUN = "not run"
    UNKNOWN = "unknown"
    NO_ANSWER = "no answer"
    HUNG = "hung"
    WRONG = "wrong"
    """A 500, or anything else that these requests should never get."""


UNCERTAIN = (Verdict.UNKNOWN, Verdict.NO_ANSWER, Verdict.HUNG, Verdict.WRONG)


class Attempt(Struct, omit_defaults=True, gc=False):
    verdict: Verdict
    second: float = 0
    mcp: bool = False
    request_id: str = ""
    replay_of: str = ""
    answer: str = ""
    """A digest of a success's bytes, or of a stored refusal's without its request id; another
    refusal's code; or the whole of a wrong answer."""
    record_id: str = ""
    balance: int | None = None


class Write(Struct, omit_defaults=True, gc=False):
    serial: int
    workspace: str
    kind: str
    agent: bool = False
    key: str = ""
    about: str = ""
    """The pass that it spends from, the type that it sells, or the email that it repeats."""
    large: bool = False
    """Whether a job's file is large enough to be read by a child process."""
    attempts: list[Attempt] = []

    def told(self, *verdicts):
        return [attempt for attempt in self.attempts if attempt.verdict in verdicts]

    @property
    def keeps_refusals(self):
        return not self.agent and self.kind != "spend"

    @property
    def rows(self):
        """The serials of a job's leads."""
        return range(self.serial + 1, self.serial + 1 + JOB_ROWS) if self.kind == "job" else ()


def save(writes, path):
    encode = msgspec.json.Encoder().encode
    with path.open("wb") as file:
        file.writelines(encode(write) + b"\n" for write in writes)
