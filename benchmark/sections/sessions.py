"""Reading a 500 MB session file, beside ccusage.

The file is in Claude Code's format, and its tool results are files of the corpora. As in a real
one, each block of a reply is a line that repeats the usage, and each result is written twice.
"""

import itertools
import json
import random
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmark.bench import Bench
from benchmark.figures import Figure, against
from benchmark.process import Run, p50, run

MEGABYTES = 500
STEPS_PER_TURN = 12
MEAN_RESULT_BYTES = 2500
START = datetime(2026, 1, 1, tzinfo=UTC)

Line = dict[str, Any]


def measure(bench: Bench) -> Iterator[Figure]:
    home = bench.home([])
    file = home.folder / "claude/projects/-work/session.jsonl"
    written = write_session(file, sources(bench), bench.times(MEGABYTES) * 10**6)

    costs = [home.pulse("transcript", "cost", file, "--json") for _ in range(3)]
    counted = costs[0].json()["totalTokens"]
    if counted != written:
        raise RuntimeError(f"{written} tokens were written, and {counted} counted")
    yield from reading("`transcript cost`", costs, file)
    analyses = [home.pulse("analyze", "--file", file, "--json") for _ in range(3)]
    yield from reading("`analyze`", analyses, file)

    command = ["ccusage", "claude", "daily", "--json", "--offline"]
    env = home.env | {"CLAUDE_CONFIG_DIR": str(home.folder / "claude")}
    peers = [run(command, cwd=home.folder, env=env) for _ in range(3)]
    version = run(["ccusage", "--version"], env=env).stdout.strip()
    note = f"{against(p50(costs), p50(peers))} of {version}, which took {peers[0].peak_mb:.0f} MB"
    yield Figure("Speed beside ccusage", p50(peers) / p50(costs), "x", at_least=5, note=note)
    difference = abs(peers[0].json()["totals"]["totalTokens"] - counted)
    yield Figure("Difference from ccusage's total", difference, "tokens", at_most=0)


def reading(name: str, runs: list[Run], file: Path) -> Iterator[Figure]:
    megabytes = file.stat().st_size / 1e6
    yield Figure(f"{name}: speed", megabytes / p50(runs), "MB/s", note=f"on {megabytes:.0f} MB")
    yield Figure(f"{name}: memory", max(run.peak_mb for run in runs), "MB", at_most=100)


def sources(bench: Bench) -> list[tuple[str, str]]:
    corpus = bench.largest
    paths = random.Random(0).sample(corpus.files, min(500, len(corpus.files)))
    texts = ((path, (corpus.root / path).read_text("utf-8", "replace")) for path in paths)
    return [(path, text) for path, text in texts if text and "\0" not in text]


def write_session(file: Path, texts: list[tuple[str, str]], size: int) -> int:
    """Returns the tokens that the session used."""
    rng = random.Random(0)
    session, parent, tokens = str(uuid.UUID(int=rng.getrandbits(128))), None, 0
    file.parent.mkdir(parents=True)
    with file.open("wb") as out:
        for number in itertools.takewhile(lambda _: out.tell() < size, itertools.count()):
            usage = {
                "input_tokens": rng.randrange(1, 50),
                "cache_creation_input_tokens": rng.randrange(3000),
                "cache_read_input_tokens": rng.randrange(150_000),
                "output_tokens": rng.randrange(1, 900),
            }
            tokens += sum(usage.values())
            path, text = rng.choice(texts)
            result = text[: int(rng.expovariate(1 / MEAN_RESULT_BYTES))]
            for line in step(number, usage, f"/work/{path}", result):
                own = str(uuid.UUID(int=rng.getrandbits(128)))
                head = {"parentUuid": parent, "isSidechain": False, "cwd": "/work"}
                at = f"{START + timedelta(seconds=number):%FT%T}.000Z"
                tail = {"sessionId": session, "version": "2.1.0", "uuid": own, "timestamp": at}
                out.write(json.dumps(head | line | tail, separators=(",", ":")).encode() + b"\n")
                parent = own
    return tokens


def step(number: int, usage: dict[str, int], path: str, result: str) -> Iterator[Line]:
    if number % STEPS_PER_TURN == 0:
        yield {"type": "user", "message": {"role": "user", "content": f"Explain {path}"}}
    call = f"toolu_{number:024}"
    for block in [
        {"type": "text", "text": f"I will read {path} to see how it is used."},
        {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": path}},
    ]:
        message = {"model": "claude-sonnet-4-5", "id": f"msg_{number:024}", "role": "assistant"}
        message_line = {"message": message | {"content": [block], "usage": usage}}
        yield message_line | {"requestId": f"req_{number:024}", "type": "assistant"}
    content = [{"tool_use_id": call, "type": "tool_result", "content": result}]
    yield {
        "type": "user",
        "message": {"role": "user", "content": content},
        "toolUseResult": {"type": "text", "file": {"filePath": path, "content": result}},
    }
