"""Keeping the index fresh, with all the corpora as one project."""

import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

from benchmark.bench import Bench
from benchmark.figures import Figure, against, percentage, percentile
from benchmark.home import Home, packet
from benchmark.process import Run, p50, p95, run


def measure(bench: Bench) -> Iterator[Figure]:
    home = bench.editable_project()
    yield nothing_to_do(bench, home)
    yield from during_a_rebuild(bench, home)
    yield from after_many_updates(bench, home)


def nothing_to_do(bench: Bench, home: Home) -> Figure:
    def git_status() -> float:
        return sum(run(["git", "status"], cwd=corpus.root).seconds for corpus in home.corpora)

    # Warm-up: both re-read files that were written just before their previous scan.
    git_status()
    home.index()
    turns = [(home.index().seconds, git_status()) for _ in range(bench.times(20))]
    ours, gits = (percentile(times, 50) for times in zip(*turns, strict=True))
    name = "An index with nothing to do, to `git status`"
    return Figure(name, ours / gits, "x", at_most=3, note=against(ours, gits))


def during_a_rebuild(bench: Bench, home: Home) -> Iterator[Figure]:
    tasks = bench.sample(100, home.corpora)
    idle = [home.hook(task.query, corpus.root) for corpus, task in tasks]
    busy: list[Run] = []
    upcoming = cycle(tasks)
    with ThreadPoolExecutor() as pool:
        while len(busy) < len(idle):
            rebuild = pool.submit(home.index, "--rebuild")
            while not rebuild.done():
                corpus, task = next(upcoming)
                busy.append(home.hook(task.query, corpus.root))
            rebuild.result()
    note = f"{against(p95(busy), p95(idle))}; {len(busy)} hooks"
    yield Figure("Hook p95 during a rebuild, to idle", p95(busy) / p95(idle), "x", 3, note=note)
    kept = (bool(packet(b)) for b, i in zip(busy, cycle(idle)) if packet(i))
    yield Figure("Hooks that still get their packet", percentage(kept), "%", at_least=100)


def after_many_updates(bench: Bench, home: Home) -> Iterator[Figure]:
    files = sorted(
        {corpus.root / path for corpus in home.corpora for t in corpus.tasks for path in t.gold}
    )
    files = [file for file in files if file.is_file()]
    updates = []
    for number, file in enumerate(random.Random(0).choices(files, k=bench.times(1000))):
        with file.open("a") as source:
            source.write(f"\nsmall_update_{number}\n")
        updates.append(home.index())
    yield Figure("One small update (median)", p50(updates) * 1000, "ms")

    fresh = bench.home(home.corpora)
    fresh.index()
    updated_size, fresh_size = home.index_bytes() / 1e6, fresh.index_bytes() / 1e6
    note = f"{updated_size:.1f} MB against {fresh_size:.1f} MB"
    name = f"after {len(updates)} updates, to a fresh index"
    yield Figure(f"Size {name}", updated_size / fresh_size, "x", at_most=1.5, note=note)

    # Through the hook, because a search command's time is mostly its scan for changed files.
    turns = [
        (home.hook(task.query, corpus.root), fresh.hook(task.query, corpus.root))
        for corpus, task in bench.sample(100, home.corpora)
    ]
    updated, new = (p50(runs) for runs in zip(*turns, strict=True))
    yield Figure(f"Search time {name}", updated / new, "x", at_most=1.5, note=against(updated, new))
