"""Textbook BM25 on whole files, with identifiers split into words and no other signal."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from benchmark.tasks import Corpus

K1, B = 1.2, 0.75
MAX_FILE_BYTES = 1_000_000
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")


def words(text: str) -> list[str]:
    return " ".join(WORD.findall(text)).lower().split()


def rank(corpus: Corpus, queries: Sequence[str]) -> list[list[str]]:
    postings: dict[str, list[tuple[str, int]]] = defaultdict(list)
    lengths = {}
    for path in corpus.files:
        content = (corpus.root / path).read_bytes()
        if len(content) <= MAX_FILE_BYTES and b"\0" not in content:
            counts = Counter(words(content.decode(errors="replace")))
            lengths[path] = counts.total()
            for word, count in counts.items():
                postings[word].append((path, count))
    average = sum(lengths.values()) / len(lengths)

    def search(query: str) -> list[str]:
        scores: dict[str, float] = defaultdict(float)
        for word in sorted(set(words(query))):
            doc_frequency = len(postings[word])
            idf = math.log(1 + (len(lengths) - doc_frequency + 0.5) / (doc_frequency + 0.5))
            for path, count in postings[word]:
                damping = K1 * (1 - B + B * lengths[path] / average)
                scores[path] += idf * count * (K1 + 1) / (count + damping)
        return sorted(scores, key=lambda path: (-scores[path], path))[:10]

    return [search(query) for query in queries]
