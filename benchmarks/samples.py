"""What one round of one row measured."""

import math
import statistics
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Self


class Failure(Exception):
    """A row could not be measured, or its result was wrong."""


@dataclass
class Sample:
    count: int
    seconds: float
    p50_ms: float | None = None
    p99_ms: float | None = None
    cpu_seconds: float | None = None
    stored_bytes: int | None = None
    peak_mb: dict[str, float] = field(default_factory=dict)

    def with_latencies(self, seconds: Sequence[float]) -> Self:
        self.p50_ms = statistics.median(seconds) * 1000
        self.p99_ms = sorted(seconds)[math.ceil(len(seconds) * 0.99) - 1] * 1000
        return self

    @property
    def rate(self) -> float:
        return self.count / self.seconds

    @property
    def cpu_us(self) -> float | None:
        return self.cpu_seconds and self.cpu_seconds / self.count * 1e6

    @property
    def bytes_each(self) -> float | None:
        return self.stored_bytes and self.stored_bytes / self.count


Rounds = Generator[Sample, None, None]
