"""python -m benchmark.links --pulse PULSE FOLDER

Compares the callers that Pulse links to a route with those in data/callers.json. FOLDER
holds SYSTEM/REPOSITORY for each system to measure, at the commits that the data names.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmark.home import PROJECT, Home

LABELS = Path(__file__).parent / "data" / "callers.json"


def linked_callers(home: Home) -> dict[str, set[str]]:
    """The callers of each route, with `{id}` for every parameter."""
    home.pulse("relationship", "discover")
    callers: dict[str, set[str]] = defaultdict(set)
    for file in home.root.rglob("links-*.jsonl"):
        for link in map(json.loads, file.read_text().splitlines()):
            route = re.sub(r"/[{<\[:][^/]*", "/{id}", link["name"].lower())
            callers[route].add("{repo}:{path}:{line}".format(**link["user"]["place"]))
    return callers


def measure(home: Home, system: str, labels: dict[str, list[str]]) -> None:
    linked = linked_callers(home)
    found = wrong = 0
    for route, callers in labels.items():
        # A route that takes any method does not tell its callers apart.
        listed = linked[route.lower()] or linked[route.lower().split()[1]]
        found += len(listed.intersection(callers))
        wrong += len(listed.difference(callers))
        for caller in sorted(listed.symmetric_difference(callers)):
            print(f"  {'wrong' if caller in listed else 'missed'}: {route} {caller}")
    total = sum(map(len, labels.values()))
    print(f"{system}: {len(labels)} routes, {found} of {total} callers found, {wrong} wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pulse", required=True, type=Path)
    options = parser.parse_args()
    for system, labels in json.loads(LABELS.read_text()).items():
        root = options.folder.resolve() / system
        if not root.is_dir():
            print(f"{system}: not measured, since there is no {root}")
            continue
        with tempfile.TemporaryDirectory() as folder:
            home = Home(options.pulse.resolve(), Path(folder), [])
            for name in labels["repositories"]:
                home.pulse("repo", "add", root / name, "--name", name, "--project", PROJECT)
                home.cwd = root / name
            measure(home, system, labels["callers"])


if __name__ == "__main__":
    main()
