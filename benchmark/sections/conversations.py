"""Pointers in real conversations: whether the agent went where Pulse would have sent it."""

from collections.abc import Iterator

from benchmark.bench import Bench
from benchmark.conversations import replay, repositories, shares
from benchmark.figures import Figure, Skipped


def measure(bench: Bench) -> Iterator[Figure]:
    if not bench.options.conversations:
        raise Skipped("it needs --conversations")
    folders = repositories(bench.options.conversations)
    replays = (replay(bench.options.pulse, bench.folder(), folder) for folder in folders)
    for name, (count, total) in shares(replays).items():
        if total:
            yield Figure(name, 100 * count / total, "%", note=f"{count} of {total}")
