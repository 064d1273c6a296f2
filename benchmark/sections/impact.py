"""Symbols and impact in the largest corpus, beside ripgrep."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmark.bench import Bench
from benchmark.figures import Figure, against, percentile
from benchmark.home import Home
from benchmark.process import Run, run

SOURCE = re.compile(r"\.(c|cs|go|java|js|py|rb|rs|tsx?)$")


def measure(bench: Bench) -> Iterator[Figure]:
    corpus = bench.largest.cloned_into(bench.folder())
    home = bench.home([corpus])
    home.index()
    home.pulse("impact", "--diff")
    paths = [path for path in corpus.files if SOURCE.search(path) and "test" not in path]

    ripgrep: list[Run] = []
    runs: dict[str, list[Run]] = {}
    for file, line, name in sample(home, paths, bench.times(20)):
        ripgrep.append(run(["rg", "--no-config", "-nwF", name, "."], cwd=corpus.root))
        for command in ("symbol", "impact"):
            runs.setdefault(command, []).append(home.pulse(command, name, "--json"))
        original = file.read_bytes()
        lines = original.split(b"\n")
        lines[line - 1] = lines[line - 1].replace(name.encode(), f"{name}Renamed".encode(), 1)
        file.write_bytes(b"\n".join(lines))
        for label in ("impact --diff, just after a rename", "impact --diff, again"):
            runs.setdefault(label, []).append(home.pulse("impact", "--diff", "--json"))
        file.write_bytes(original)
        home.index()

    its_cpu = cpu(ripgrep, 50)
    for label, measured in runs.items():
        note = f"{against(cpu(measured, 50), its_cpu)}; p90 {cpu(measured, 90) / its_cpu:.1f}x"
        yield Figure(f"{label}, to ripgrep's CPU", cpu(measured, 50) / its_cpu, "x", 3, note=note)


def sample(home: Home, paths: list[str], count: int) -> list[tuple[Path, int, str]]:
    """One function from each of `count` files, as its file, line and name."""
    chance = random.Random(0)
    chosen: list[tuple[Path, int, str]] = []
    for path in chance.sample(paths, len(paths)):
        try:
            declared = home.pulse("symbol", "--outline", path, "--json").json()["definitions"]
        except ChildProcessError:
            continue  # It is not indexed.
        if functions := [it for it in declared if it["kind"] in ("function", "method")]:
            function = chance.choice(functions)
            chosen.append((home.cwd / path, function["line"], function["symbol"].split(".")[-1]))
        if len(chosen) == count:
            break
    return chosen


def cpu(runs: list[Run], rank: float) -> float:
    return percentile((it.cpu_seconds for it in runs), rank)
