"""Twenty worktrees of the largest corpus, each with a few changed files."""

import random
from collections.abc import Iterator

from benchmark.bench import Bench
from benchmark.figures import Figure
from benchmark.process import git

CHANGED_FILES = 3


def measure(bench: Bench) -> Iterator[Figure]:
    corpus = bench.largest.cloned_into(bench.folder())
    home = bench.home([corpus])
    home.index()
    before = home.index_bytes()

    files = sorted({path for task in corpus.tasks for path in task.gold} & set(corpus.files))
    worktrees = {f"onlyinworktree{n}": bench.folder() / "tree" for n in range(bench.times(20))}
    for word, root in worktrees.items():
        git(corpus.root, "worktree", "add", "--quiet", "-b", word, root)
        for path in random.Random(word).sample(files, min(CHANGED_FILES, len(files))):
            with (root / path).open("a") as source:
                source.write(f"\n{word}\n")
    indexing = home.index()

    for word, root in worktrees.items():
        hits = home.search(word, "--no-semantic", cwd=root).json()["results"]
        if not any(word in hit["excerpt"] for hit in hits):
            raise RuntimeError(f"the changes in {root} were not indexed")
    after = home.index_bytes()
    note = f"{before / 1e6:.1f} MB became {after / 1e6:.1f} MB"
    yield Figure("Growth of the index", 100 * (after / before - 1), "%", at_most=10, note=note)
    yield Figure(f"Indexing {len(worktrees)} new worktrees", indexing.seconds, "s")
