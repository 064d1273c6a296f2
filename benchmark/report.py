"""Writes the figures as JSON, as Markdown tables and as a chart."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from benchmark import chart
from benchmark.figures import Figure, Outcome

FORMAT_VERSION = 1
VERDICTS = {True: "met", False: "MISSED", None: ""}


def write(folder: Path, conditions: Mapping[str, str], outcomes: Sequence[Outcome]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sections = [
        asdict(outcome) | {"figures": [as_json(figure) for figure in outcome.figures]}
        for outcome in outcomes
    ]
    document = {"v": FORMAT_VERSION, "conditions": conditions, "sections": sections}
    figures = [figure for outcome in outcomes for figure in outcome.figures]
    for name, text in [
        ("results.json", json.dumps(document, indent=2)),
        ("results.md", "\n".join(markdown(conditions, outcomes))),
        ("chart.svg", chart.draw(figures)),
    ]:
        (folder / name).write_text(text + "\n", encoding="utf-8")


def as_json(figure: Figure) -> dict[str, object]:
    return {
        "name": figure.name,
        "value": figure.value,
        "unit": figure.unit,
        "atMost": figure.at_most,
        "atLeast": figure.at_least,
        "met": figure.met,
        "note": figure.note,
    }


def markdown(conditions: Mapping[str, str], outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield from (f"- {name}: {value}" for name, value in conditions.items())
    for outcome in outcomes:
        yield f"\n### {outcome.title}\n"
        if outcome.figures:
            yield "| Figure | Measured | Target | Result | Behind it |\n|---|--:|---|---|---|"
            yield from (f"| {' | '.join(cells(figure))} |" for figure in outcome.figures)
        gap = "\n" if outcome.figures else ""
        if outcome.skipped:
            yield f"{gap}Not measured in full: {outcome.skipped}."
        if outcome.failed:
            yield f"{gap}Failed: {outcome.failed}"


def line(figure: Figure) -> str:
    name, value, goal, verdict, note = cells(figure)
    return f"  {name:<64}{value:>10}  {goal:<18}{verdict:<8}{note}".rstrip()


def cells(figure: Figure) -> tuple[str, str, str, str, str]:
    limits = [("at most", figure.at_most), ("at least", figure.at_least)]
    goal = [f"{word} {limit:g}{figure.suffix}" for word, limit in limits if limit is not None]
    return figure.name, figure.shown, "".join(goal), VERDICTS[figure.met], figure.note
