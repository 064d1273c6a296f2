"""Indexing and searching the largest corpus, beside semble's command."""

import time
from collections.abc import Iterator
from statistics import median

from benchmark.bench import Bench
from benchmark.figures import Figure, against
from benchmark.home import Home
from benchmark.process import Command, Run, p50, run

INDEX_CHART = "First index, until searchable (shorter is better)"
SEARCH_CHART = "One search from the command line (median; shorter is better)"


def measure(bench: Bench) -> Iterator[Figure]:
    corpus = bench.largest
    queries = [task.query for _, task in bench.sample(20, [corpus])]
    homes = [bench.home([corpus]) for _ in range(bench.times(3))]
    firsts, waits = zip(*map(first_index, homes), strict=True)
    home, indexing = homes[0], median(waits)
    lexical = p50(home.search(query, "--no-semantic") for query in queries)
    yield Figure(f"Pulse indexes {corpus.name}", indexing, "s", chart=INDEX_CHART)
    yield Figure("The whole command, with the history and the map", p50(firsts), "s")
    yield Figure("Peak memory of that", max(first.peak_mb for first in firsts), "MB", at_most=300)
    yield Figure("Pulse searches, lexical", lexical * 1000, "ms", chart=SEARCH_CHART)

    if bench.options.use_model:
        embedding = bench.with_model(home).index()
        hybrid = p50(home.search(query) for query in queries)
        note = f"{embedding.json()['embedded']} texts, {embedding.peak_mb:.0f} MB"
        yield Figure(f"Pulse embeds {corpus.name}", embedding.seconds, "s", note=note)
        yield Figure("Pulse searches, loading the model", hybrid * 1000, "ms", chart=SEARCH_CHART)

    if bench.options.semble:
        # semble has no command that only indexes, so subtract one search from its first run.
        semble = bench.semble()
        first = semble.search(corpus, queries[0])
        its_search = p50(semble.search(corpus, query) for query in queries)
        its_indexing = first.seconds - its_search
        note = f"{first.peak_mb:.0f} MB"
        yield Figure(
            f"semble indexes {corpus.name}", its_indexing, "s", note=note, chart=INDEX_CHART
        )
        yield Figure("semble searches", its_search * 1000, "ms", chart=SEARCH_CHART)
        yield Figure("Indexing, as fast as semble", its_indexing / indexing, "x", at_least=8)
        yield Figure("The same for the whole command", its_indexing / p50(firsts), "x")
        yield Figure("Words only, as fast as semble", its_search / lexical, "x", at_least=25)
        if bench.options.use_model:
            ratio = embedding.seconds / its_indexing
            yield Figure("With the model, as fast as semble", its_search / hybrid, "x", at_least=5)
            yield Figure("Embedding, to semble's indexing", ratio, "x", at_most=5)

    baseline: Command = [bench.built("pulse-baselines"), "parse"]
    parsing = p50(run(baseline, cwd=corpus.root, env=home.env) for _ in homes)
    note = against(indexing, parsing)
    yield Figure("Indexing, to only reading and parsing", indexing / parsing, "x", 3, note=note)


def first_index(home: Home) -> tuple[Run, float]:
    """Also the seconds until the text was searchable, which is when `current` was written."""
    started = time.time()
    indexed = home.index()
    (current,) = home.index_folder.glob("v*/current")
    return indexed, current.stat().st_mtime - started
