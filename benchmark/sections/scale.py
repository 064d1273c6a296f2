"""A repository ten times as large, with no model."""

from collections.abc import Iterator

from benchmark.bench import Bench
from benchmark.figures import Figure, Skipped, against, duration, percentage
from benchmark.home import packet
from benchmark.process import node_startup, p50, p95
from benchmark.tasks import Corpus


def measure(bench: Bench) -> Iterator[Figure]:
    if not bench.options.huge:
        raise Skipped("it needs --huge")
    usual, huge = bench.largest, Corpus("huge", bench.options.huge)
    usual_pace = p50(bench.home([usual]).index() for _ in range(bench.times(3))) / usual.megabytes
    home = bench.home([huge])
    first = home.index()
    pace = first.seconds / huge.megabytes

    (indexed,) = first.json()["repos"]
    note = f"{huge.megabytes:.0f} MB; {indexed['files']} files, {indexed['chunks']} chunks"
    yield Figure(f"First index of {huge.root.name}", first.seconds, "s", note=note)
    name = f"Time a megabyte, to that of {usual.name}"
    yield Figure(name, pace / usual_pace, "x", at_most=1.5, note=against(pace, usual_pace))
    yield Figure("Peak memory", first.peak_mb, "MB", at_most=1000)

    prompts = [task.query for _, task in bench.sample(100)]
    hooks, nodes = zip(*[(home.hook(prompt), node_startup()) for prompt in prompts], strict=True)
    answered = percentage(bool(packet(hook)) for hook in hooks)
    note = (
        f"{against(p95(hooks), p50(nodes))}; p50 {duration(p50(hooks))}; {answered:.0f}% answered"
    )
    yield Figure("Hook p95, to `node -e 0`", p95(hooks) / p50(nodes), "x", at_most=2, note=note)
