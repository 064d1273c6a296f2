"""Accuracy on issues that each have a commit of their own, as those of LocBench do.

python3 -m benchmark.issues --pulse target/release/pulse --tasks FILE REPOSITORY...

Each line of FILE has "repo" (OWNER/NAME), "base", "query" and "gold". A repository is given the
issues of its folder's name. Each is searched at its base, so no later commit can give it away.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmark.home import Home
from benchmark.process import git
from benchmark.sections.accuracy import DEPTH, ndcg
from benchmark.tasks import Corpus, Task

Answer = tuple[Task, list[str]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pulse", type=Path, required=True)
    parser.add_argument("--tasks", type=Path, required=True)
    parser.add_argument("repositories", type=Path, nargs="+")
    options = parser.parse_args()
    issues = [json.loads(line) for line in options.tasks.read_bytes().splitlines() if line.strip()]
    print("repository\tissues\tNDCG@10\tAcc@5")
    everything: list[Answer] = []
    for repository in (path.absolute() for path in options.repositories):
        own = [issue for issue in issues if issue["repo"].endswith(f"/{repository.name}")]
        if not own:
            parser.error(f"no line of {options.tasks} has a repo named {repository.name}")
        with tempfile.TemporaryDirectory() as scratch:
            corpus = Corpus("corpus", repository).cloned_into(Path(scratch))
            answers = list(ask(Home(options.pulse.absolute(), Path(scratch), [corpus]), own))
        report(repository.name, answers)
        everything += answers
    report("all", everything)


def ask(home: Home, issues: list[Any]) -> Iterator[Answer]:
    def time_of(issue: Any) -> int:
        return int(git(home.cwd, "log", "-1", "--format=%ct", issue["base"]))

    home.pulse("config", "set", "autoIndex", "false")
    for issue in sorted(issues, key=time_of):
        git(home.cwd, "checkout", "--force", "--detach", issue["base"])
        home.pulse("index")
        found = home.search(issue["query"], "--no-semantic", "--files", "--limit", str(DEPTH))
        task = Task(issue["base"], "issue", issue["query"], frozenset(issue["gold"]))
        yield task, [hit["path"] for hit in found.json()["results"]]


def report(name: str, answers: list[Answer]) -> None:
    gain = fmean(ndcg(task, files) for task, files in answers)
    complete = fmean(task.gold.issubset(files[:5]) for task, files in answers)
    print(f"{name}\t{len(answers)}\t{gain:.3f}\t{complete:.3f}", flush=True)


if __name__ == "__main__":
    main()
