"""Fits the model that chooses a packet's pointers, and checks it with each repository left out.

Run it as `python3 -m benchmark.train_pointers PULSE CONVERSATIONS`; it needs scikit-learn.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from sklearn.linear_model import LogisticRegression

from benchmark.bench import ROOT
from benchmark.conversations import replay, repositories, shares

WEIGHTS = ROOT / "crates/pulse-context/src/packet/pointers/weights.json"
INTERCEPT = "base"

Example = dict[str, Any]


def fit_stage(examples: list[Example]) -> dict[str, float]:
    """A feature that never varies at this stage gets no weight."""
    first = examples[0]["features"]
    names = sorted(n for n in first if any(e["features"][n] != first[n] for e in examples))
    rows = [[example["features"][name] for name in names] for example in examples]
    model = LogisticRegression(solver="newton-cholesky").fit(rows, [e["used"] for e in examples])
    weights = {INTERCEPT: model.intercept_[0]} | dict(zip(names, model.coef_[0], strict=True))
    return {name: round(float(weight), 2) for name, weight in weights.items()}


def fit(examples: list[Example]) -> str:
    stages = sorted({example["stage"] for example in examples})
    weights = {stage: fit_stage([e for e in examples if e["stage"] == stage]) for stage in stages}
    return json.dumps(weights, indent=2) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pulse", type=Path, help="the executable")
    parser.add_argument("conversations", type=Path, help="see benchmark/conversations.py")
    arguments = parser.parse_args()
    pulse, folders = arguments.pulse.resolve(), repositories(arguments.conversations.resolve())

    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "exchange.json"
        examples: dict[Path, list[Example]] = {}
        for folder in folders:
            replay(pulse, Path(tempfile.mkdtemp(dir=scratch)), folder, "--examples", file)
            examples[folder] = [json.loads(line) for line in file.read_text().splitlines()]
        WEIGHTS.write_text(fit([example for own in examples.values() for example in own]))
        print(f"Wrote {WEIGHTS}. With each repository left out of the fit:", flush=True)

        replays = []
        for folder in folders:
            others = [own for other, own in examples.items() if other != folder]
            file.write_text(fit([example for own in others for example in own]))
            home = Path(tempfile.mkdtemp(dir=scratch))
            replays.append(replay(pulse, home, folder, "--weights", file))
    for name, (count, total) in shares(replays).items():
        print(f"  {name:<36}{count / max(total, 1):.2f}  {count} of {total}")


if __name__ == "__main__":
    main()
