"""The references of `pulse symbol`, measured against what a compiler knows."""

from dataclasses import dataclass

Line = tuple[str, int]
"""A path in the repository, and a line in it."""


@dataclass(frozen=True)
class Truth:
    """A declaration, and the lines on which the compiler resolves a name to it."""

    path: str
    qualified_name: str
    references: frozenset[Line]
    unresolved: frozenset[Line]
    """Lines with the same name, whose meaning the compiler does not know either."""
