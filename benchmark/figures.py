"""What a section reports."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field


class Skipped(Exception):
    """Something that the rest of a section needs is missing. The message says what."""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    """Such as "ms" or "MB"; "x" for a ratio, "%" for a percentage, and nothing for a score."""
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""
    """The measurements behind the value."""
    chart: str = ""
    """Figures that name the same chart are drawn side by side, as bars."""

    @property
    def met(self) -> bool | None:
        """None for a figure that has no target."""
        if self.at_most is not None:
            return self.value <= self.at_most
        if self.at_least is not None:
            return self.value >= self.at_least
        return None

    @property
    def suffix(self) -> str:
        return self.unit if self.unit in ("", "x", "%") else f" {self.unit}"

    @property
    def shown(self) -> str:
        size = abs(self.value)
        decimals = 0 if size >= 100 else 1 if size >= 10 else 2 if self.unit else 3
        return f"{self.value:.{decimals}f}{self.suffix}"


@dataclass
class Outcome:
    section: str
    title: str
    figures: list[Figure] = field(default_factory=list)
    skipped: str | None = None
    failed: str | None = None
    seconds: float = 0


def percentile(values: Iterable[float], rank: float) -> float:
    """By nearest rank, so it is always a value that was measured."""
    ordered = sorted(values)
    return ordered[max(math.ceil(rank / 100 * len(ordered)) - 1, 0)]


def percentage(outcomes: Iterable[bool]) -> float:
    outcomes = list(outcomes)
    return 100 * sum(outcomes) / len(outcomes)


def against(seconds: float, other: float) -> str:
    """The note of a ratio between two times."""
    return f"{duration(seconds)} against {duration(other)}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"
