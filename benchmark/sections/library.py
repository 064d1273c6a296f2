"""A warm search through the Node library, beside the same call in Rust.

Both programs stay running and take each query in turn, and each times only its own call.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmark.bench import ROOT, Bench
from benchmark.figures import Figure, against, percentile
from benchmark.home import Home
from benchmark.process import Command, program, run

SEARCH = """
const { Pulse } = require(process.argv[1]);
Pulse.open().then(async (pulse) => {
  for await (const line of require("node:readline").createInterface(process.stdin)) {
    const query = JSON.parse(line);
    const started = performance.now();
    await pulse.search(query, { semantic: false });
    console.log((performance.now() - started) / 1000);
  }
});
"""
WARM_UP = 5


def measure(bench: Bench) -> Iterator[Figure]:
    package = built_package(bench)
    home = bench.home([bench.largest])
    home.index()
    queries = [task.query for _, task in bench.sample(100, home.corpora)]

    # Without the scan for changed files, which would hide the library's own cost.
    home.pulse("config", "set", "autoIndex", "false")
    with (
        start(home, [program("node"), "-e", SEARCH, package]) as node,
        start(home, [bench.built("pulse-baselines"), "search"]) as rust,
    ):
        turns = [(ask(node, query), ask(rust, query)) for query in queries[:1] * WARM_UP + queries]
    ours, bare = (percentile(times, 50) for times in zip(*turns[WARM_UP:], strict=True))
    yield Figure("Median, to Rust's", ours / bare, "x", at_most=1.2, note=against(ours, bare))


def built_package(bench: Bench) -> Path:
    """A copy of the npm package around the build being measured, leaving the checkout alone."""
    addon = bench.built("libpulse_node.so", "libpulse_node.dylib")
    package = bench.folder()
    for folder in ["lib", "scripts"]:
        shutil.copytree(ROOT / folder, package / folder)
    for file in ["package.json", "LICENSE"]:
        shutil.copy(ROOT / file, package)
    run(["node", package / "scripts/build.mjs", "--from", addon.parent])
    return package


def start(home: Home, command: Command) -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=home.cwd, env=home.env, stdin=pipe, stdout=pipe, text=True)


def ask(searcher: subprocess.Popen[str], query: str) -> float:
    assert searcher.stdin and searcher.stdout
    print(json.dumps(query), file=searcher.stdin, flush=True)
    return float(searcher.stdout.readline())
