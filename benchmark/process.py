"""Runs whole processes, and says what they cost."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.figures import Skipped, percentile

METER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("meter.py"))]

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str

    def json(self) -> Any:
        return json.loads(self.stdout)


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> Run:
    """Times `command` from its start to its exit. One that fails is an error, not a time."""
    words = [str(program(command[0])), *map(str, command[1:])]
    reading, writing = os.pipe()
    with open(reading) as costs:
        with open(writing, "w"):
            done = subprocess.run(
                [*METER, str(writing), *words],
                cwd=cwd,
                env=env,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                pass_fds=[writing],
                check=False,
            )
        if done.returncode:
            raise ChildProcessError(f"{' '.join(words)[:200]}: {done.stderr[-1000:].strip()}")
        seconds, cpu_seconds, peak_mb = map(float, costs.read().split())
    return Run(seconds, cpu_seconds, peak_mb, done.stdout)


def program(name: str | Path) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    raise Skipped(f"{name} is not installed")


def git(repository: Path, *arguments: str | Path) -> str:
    return run(["git", *arguments], cwd=repository).stdout


def p50(runs: Iterable[Run]) -> float:
    return percentile((run.seconds for run in runs), 50)


def p95(runs: Iterable[Run]) -> float:
    return percentile((run.seconds for run in runs), 95)


def node_startup() -> Run:
    """The baseline for hooks. Node's own variables, such as extra certificates, only slow it."""
    return run(["node", "-e", "0"], env={})
