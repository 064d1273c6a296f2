"""`pulse watch`, with all the corpora as one project."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmark.bench import Bench
from benchmark.figures import Figure, Skipped, percentile
from benchmark.home import TIMEOUT_SECONDS, Home

IDLE_SECONDS = 20
PAUSE_SECONDS = 0.3


def measure(bench: Bench) -> Iterator[Figure]:
    home = bench.editable_project()
    # Otherwise a search would index the save itself.
    home.pulse("config", "set", "autoIndex", "false")
    largest = home.corpora[0]
    files = [largest.root / path for task in largest.tasks for path in task.gold]
    files = [file for file in files if file.is_file() and file.stat().st_size < 200_000]
    files = files[: bench.times(40)]

    status = home.pulse("watch", "--detach", "--port", "0", "--json").json()
    try:
        # Warm-up: once this save is indexed, the initial scan has finished.
        time_to_searchable(home, files[0], "firstsave")
        saves = [time_to_searchable(home, file, marker(n)) for n, file in enumerate(files)]
        yield latency("A save", saves, largest.name)
        news = [
            time_to_searchable(home, file.with_stem(f"added{n}"), marker(len(files) + n))
            for n, file in enumerate(files)
        ]
        yield latency("A new file", news, largest.name)
        yield from idle(status["pid"], bench.times(IDLE_SECONDS), status["folders"])
    finally:
        home.pulse("watch", "--stop")


def marker(number: int) -> str:
    """A word that no corpus has, in letters only, so that no part of it matches anything else."""
    return "zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{number:03}")


def time_to_searchable(home: Home, file: Path, word: str) -> float:
    """From the write to the end of the first search that finds it, in milliseconds."""
    time.sleep(PAUSE_SECONDS)
    started = time.monotonic()
    with file.open("a") as source:
        source.write(f"\n{word}\n")
    while not any(word in hit["excerpt"] for hit in hits(home, word)):
        if time.monotonic() - started > TIMEOUT_SECONDS:
            raise TimeoutError(f"the watcher did not index {file}")
    return (time.monotonic() - started) * 1000


def hits(home: Home, word: str) -> list[dict[str, str]]:
    return list(home.search(word, "--no-semantic").json()["results"])


def latency(what: str, times: list[float], corpus: str) -> Figure:
    note = f"median {percentile(times, 50):.0f} ms, of {len(times)} in {corpus}"
    return Figure(f"{what} is searchable (p95)", percentile(times, 95), "ms", 500, note=note)


def idle(pid: int, seconds: int, folders: int) -> Iterator[Figure]:
    process = Path("/proc", str(pid))
    if not process.exists():
        raise Skipped("an idle watcher's costs are read from /proc")

    def cpu_seconds() -> float:
        threads = process.glob("task/*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    time.sleep(1)
    before = cpu_seconds()
    time.sleep(seconds)
    share = (cpu_seconds() - before) / seconds * 100
    yield Figure("CPU of an idle watcher", share, "%", at_most=0.01, note=f"over {seconds} s")

    fields = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    megabytes = int(fields["VmRSS"].split()[0]) * 1024 / 1e6
    note = f"resident, following {folders} folders"
    yield Figure("Memory of an idle watcher", megabytes, "MB", at_most=60, note=note)
