"""Draws figures as panels of horizontal bars, in SVG."""

from collections.abc import Sequence
from html import escape

from benchmark.figures import Figure

WIDTH, MARGIN, ROW = 760, 20, 26
BAR_START, BAR_LENGTH = 340, 330
INK, PULSE, PEER = "#1f2328", "#0969da", "#afb8c1"


def draw(figures: Sequence[Figure]) -> str:
    panels: dict[str, list[Figure]] = {}
    for figure in figures:
        if figure.chart:
            panels.setdefault(figure.chart, []).append(figure)

    shapes, top = [], MARGIN
    for title, bars in panels.items():
        shapes.append(text(MARGIN, top, title, 'font-weight="600"'))
        longest = max(figure.value for figure in bars) or 1
        for row, figure in enumerate(bars, 1):
            shapes += bar(figure, top + row * ROW, figure.value / longest)
        top += (len(bars) + 1) * ROW + MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}" '
            f'font-family="sans-serif" font-size="13" fill="{INK}">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>",
        ]
    )


def bar(figure: Figure, top: int, share: float) -> list[str]:
    length = max(round(share * BAR_LENGTH), 1)
    colour = PULSE if figure.name.startswith("Pulse") else PEER
    return [
        text(BAR_START - 10, top, figure.name, 'text-anchor="end"'),
        f'<rect x="{BAR_START}" y="{top}" width="{length}" height="18" fill="{colour}"/>',
        text(BAR_START + length + 8, top, figure.shown),
    ]


def text(left: int, top: int, words: str, style: str = "") -> str:
    return f'<text x="{left}" y="{top + 14}" {style}>{escape(words)}</text>'
