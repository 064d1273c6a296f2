"""Recorded conversations, replayed through `pulse transcript replay`.

A collection is a folder with one folder for each repository. That holds `repo`, a git clone, and
`sessions`, the session files of the agents that worked in it.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmark.home import PROJECT, Home

Totals = dict[str, Any]
ALL_SESSIONS = "1000000"
MEASURES = {
    "Pointers used, on first prompts": ("firstPrompts", "pointers"),
    "Pointers used, on follow-ups": ("followUps", "pointers"),
    "Pointers used, by subagents": ("subagents", "pointers"),
    "Newly edited files pointed at": ("newEditedFiles",),
    "Silent when no new file was used": ("silentTurns",),
}


def repositories(collection: Path) -> list[Path]:
    return sorted(folder for folder in collection.iterdir() if (folder / "sessions").is_dir())


def replay(pulse: Path, scratch: Path, repository: Path, *flags: str | Path) -> Totals:
    home = Home(pulse, scratch, [])
    home.pulse("repo", "add", repository / "repo", "--name", "repo", "--project", PROJECT)
    command = ("transcript", "replay", "--json", "--project", PROJECT, "--limit", ALL_SESSIONS)
    return dict(home.pulse(*command, repository / "sessions", *flags).json()["totals"])


def shares(replays: Iterable[Totals]) -> dict[str, tuple[int, int]]:
    """Each measure over all the replays: a count, and what it is a count of."""
    sums = dict.fromkeys(MEASURES, (0, 0))
    for totals in replays:
        for name, keys in MEASURES.items():
            share = totals
            for key in keys:
                share = share[key]
            sums[name] = (sums[name][0] + share["count"], sums[name][1] + share["of"])
    return sums
