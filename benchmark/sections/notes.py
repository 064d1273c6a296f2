"""Finding a note by its keywords and by its meaning, and staying silent.

The notes, their prompts and the chatter are model-written. Each prompt goes through the real hook,
in a project that also holds the smallest corpus, so that notes compete with source.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmark.bench import Bench
from benchmark.figures import Figure, percentage
from benchmark.home import Home, packet

DATA = Path(__file__).parent.parent / "data"

Note = dict[str, str]


def measure(bench: Bench) -> Iterator[Figure]:
    notes = [json.loads(line) for line in (DATA / "notes.jsonl").read_text().splitlines()]
    home = bench.home([min(bench.corpora, key=lambda corpus: corpus.megabytes)])
    for note in notes:
        text = ("--title", note["title"], "--body", note["body"])
        home.pulse("knowledge", "add", "--type", "fact", "--scope", "project", *text)
    home.index()
    yield from figures(home, notes, "Words only", paraphrase_target=None)

    bench.with_model(home).index()
    with home.embed_server():
        yield from figures(home, notes, "Hybrid", paraphrase_target=50)


def figures(
    home: Home, notes: list[Note], mode: str, paraphrase_target: float | None
) -> Iterator[Figure]:
    for kind, target in [("keywords", 95), ("paraphrase", paraphrase_target)]:
        packets = [packet(home.hook(note[kind])) for note in notes]
        found = [note["title"] in text for note, text in zip(notes, packets, strict=True)]
        others = sum(note["title"] in text for note in notes for text in packets) - sum(found)
        detail = f"{sum(found)} of {len(notes)}; {others / len(notes):.1f} other notes a packet"
        name = f"{mode}: note delivered, by {kind}"
        yield Figure(name, percentage(found), "%", at_least=target, note=detail)

    silent = [
        not packet(home.hook(line)) for line in (DATA / "chatter.txt").read_text().splitlines()
    ]
    detail = f"{sum(silent)} of {len(silent)}"
    yield Figure(f"{mode}: silent on chatter", percentage(silent), "%", at_least=95, note=detail)
