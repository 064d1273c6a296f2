"""python -m benchmark.references --pulse PULSE --tools NODE_MODULES REPOSITORY..."""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmark.home import PROJECT, Home
from benchmark.process import run
from benchmark.references import Truth, pyright


def typescript(root: Path, tools: Path, count: int) -> Iterator[Truth]:
    script = Path(__file__).with_name("typescript.mjs")
    for found in json.loads(run(["node", script, tools, root, str(count)]).stdout):
        references, unresolved = (
            frozenset((path, line) for path, line in found[key])
            for key in ("references", "unresolved")
        )
        yield Truth(found["path"], found["qualifiedName"], references, unresolved)


def measure(home: Home, root: Path, truths: Iterator[Truth], verbose: bool) -> None:
    counts: dict[str, Counter[str]] = {
        group: Counter() for group in ("top level", "methods", "all")
    }
    for truth in truths:
        query = f"{root.name}:{truth.path}#{truth.qualified_name}"
        listed = home.pulse("symbol", query, "--json", cwd=root).json()["references"]
        listed = [it for it in listed if Path(it["path"]).suffix in (".py", ".ts", ".tsx")]
        confident = {(it["path"], it["line"]) for it in listed if it["confident"]}
        all_listed = {(it["path"], it["line"]) for it in listed}
        wrong = confident - truth.references - truth.unresolved
        for group in ("methods" if "." in truth.qualified_name else "top level", "all"):
            counts[group].update(
                symbols=1,
                true=len(truth.references),
                right=len(confident & truth.references),
                wrong=len(wrong),
                unjudged=len(confident - truth.references - wrong),
                listed=len(all_listed & truth.references),
            )
        missed = truth.references - confident
        if verbose and (wrong or missed):
            print(f"  {query}: {len(wrong)} wrong {sorted(wrong)[:3]}", end=", ")
            print(f"{len(missed)} missed {sorted(missed)[:3]}")
    for group, count in counts.items():
        true, right = max(count["true"], 1), count["right"]
        print(
            f"{root.name}, {group}: {count['symbols']} symbols, {count['true']} references, "
            f"precision {right / max(right + count['wrong'], 1):.3f}, recall {right / true:.3f}, "
            f"with matches by name {count['listed'] / true:.3f}, {count['unjudged']} unjudged"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="in Python or TypeScript")
    parser.add_argument("--pulse", required=True, type=Path)
    parser.add_argument("--tools", required=True, type=Path, help="holds typescript and pyright")
    parser.add_argument("--symbols", type=int, default=200, help="how many to draw from each")
    parser.add_argument("--verbose", action="store_true", help="name what was wrong or missed")
    options = parser.parse_args()
    for root in map(Path.resolve, options.repositories):
        with tempfile.TemporaryDirectory() as folder:
            home = Home(options.pulse.resolve(), Path(folder), [])
            home.pulse("repo", "add", root, "--name", root.name, "--project", PROJECT)
            is_python = len(list(root.rglob("*.py"))) > len(list(root.rglob("*.ts")))
            oracle = pyright.truths if is_python else typescript
            measure(
                home, root, oracle(root, options.tools.resolve(), options.symbols), options.verbose
            )


main()
