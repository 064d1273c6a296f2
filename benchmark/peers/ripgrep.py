"""ripgrep on a query's longest words: files with more of them come first."""

import re
import subprocess
from collections import Counter
from collections.abc import Sequence

from benchmark.process import program
from benchmark.tasks import Corpus

WORD = re.compile(r"[a-z_][a-z0-9_]{3,}")
MAX_WORDS = 12
FLAGS = ["--no-config", "--ignore-case", "--only-matching", "--no-line-number", "--null"]


def rank(corpus: Corpus, queries: Sequence[str]) -> list[list[str]]:
    return [search(corpus, query) for query in queries]


def search(corpus: Corpus, query: str) -> list[str]:
    words = sorted(set(WORD.findall(query.lower())), key=lambda word: (-len(word), word))
    if not words:
        return []
    command = [str(program("rg")), *FLAGS, "|".join(words[:MAX_WORDS]), "."]
    # It exits with 1 when nothing matches.
    output = subprocess.run(command, cwd=corpus.root, capture_output=True, check=False).stdout
    matches: Counter[str] = Counter()
    found = set()
    for line, count in Counter(output.decode(errors="replace").splitlines()).items():
        path, _, word = line.removeprefix("./").partition("\0")
        matches[path] += count
        found.add((path, word.lower()))
    distinct = Counter(path for path, _ in found)
    return sorted(matches, key=lambda path: (-distinct[path], -matches[path], path))[:10]
