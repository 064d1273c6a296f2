"""Corpora, and queries with known answers: read from files, or made from a git history."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchmark.process import git

HISTORY_DEPTH = 200
MAX_GOLD_FILES = 5
MIN_QUERY_WORDS = 4
TRAILER = re.compile(r"^[\w-]+-(by|id): .*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Task:
    id: str
    suite: str
    query: str
    gold: frozenset[str]
    """The files that answer the query, relative to the corpus."""


@dataclass(eq=False)
class Corpus:
    name: str
    root: Path
    tasks: list[Task] = field(default_factory=list)

    @cached_property
    def files(self) -> list[str]:
        """The regular files that git does not ignore."""
        listed = git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = ((path, self.root / path) for path in listed.split("\0"))
        return [path for path, file in paths if file.is_file() and not file.is_symlink()]

    @cached_property
    def megabytes(self) -> float:
        return sum((self.root / path).stat().st_size for path in self.files) / 1e6

    def cloned_into(self, folder: Path) -> "Corpus":
        """A copy that may be changed."""
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "clone", "--quiet", self.root, self.name)
        return Corpus(self.name, folder / self.name, list(self.tasks))


def read_corpora(folder: Path, tasks: Path) -> list[Corpus]:
    """The repositories in `folder`, each with its tasks. Tasks of other corpora are left out."""
    roots = sorted(root for root in folder.iterdir() if (root / ".git").exists())
    corpora = {root.name: Corpus(root.name, root.resolve()) for root in roots}
    for file in sorted(tasks.glob("*.jsonl")) if tasks.is_dir() else [tasks]:
        for name, task in read_tasks(file):
            if name in corpora:
                corpora[name].tasks.append(task)
    if not any(corpus.tasks for corpus in corpora.values()):
        raise ValueError(f"no task in {tasks} names a git repository in {folder} as its corpus")
    return list(corpora.values())


def read_tasks(file: Path) -> Iterator[tuple[str, Task]]:
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        place = f"{file}:{number}"
        try:
            row = json.loads(line)
        except ValueError as error:
            raise ValueError(f"{place}: not JSON: {error}") from None
        match row:
            case {"corpus": str(corpus), "query": str(query), "gold": [str(), *_] as gold}:
                suite = row.get("suite", file.stem)
                yield corpus, Task(row.get("id", place), suite, query, frozenset(gold))
            case _:
                raise ValueError(f'{place}: a task needs "corpus", "query" and a list "gold"')


def from_history(repository: Path, scratch: Path, taken: Sequence[Corpus]) -> Corpus:
    """The repository as it was some commits ago, and the later messages as queries.

    Searching the older tree keeps each commit's own change from leaking the answer.
    """
    name = re.sub(r"[^a-z0-9]+", "-", repository.resolve().name.lower()).strip("-") or "repository"
    while any(corpus.name == name for corpus in taken):
        name += "-again"
    corpus = Corpus(name, repository).cloned_into(scratch)
    commits = git(corpus.root, "rev-list", "--first-parent", "HEAD").split()
    base = commits[min(HISTORY_DEPTH, len(commits) // 2)]
    log = git(
        corpus.root,
        *("log", "-z", "--no-merges", "--no-renames", "--diff-filter=M", "--name-only"),
        *(f"--max-count={HISTORY_DEPTH}", "--format=%x01%h%x00%B", f"{base}..HEAD"),
    )
    git(corpus.root, "checkout", "--quiet", "-B", "benchmark", base)

    present = set(corpus.files)
    for entry in log.split("\x01")[1:]:
        commit, message, *paths = entry.split("\0")
        query = TRAILER.sub("", message).strip()
        gold = frozenset(path.strip("\n") for path in paths) & present
        if 0 < len(gold) <= MAX_GOLD_FILES and len(query.split()) >= MIN_QUERY_WORDS:
            corpus.tasks.append(Task(f"{name}-{commit}", "commit", query, gold))
    if not corpus.tasks:
        raise ValueError(f"{repository} has too little history to make tasks from")
    return corpus
