"""A snapshot server under 16 clients: search beside the readiness route."""

import asyncio
import itertools
import json
import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from benchmark.bench import Bench
from benchmark.figures import Figure, against, percentile
from benchmark.process import git, run

CLIENTS = 16
SECONDS = 3
LINES_PER_RECORD = 10
REVISION = "2026-07-28"
READY = b"GET /_pulse/ready HTTP/1.1\r\nHost: localhost\r\n\r\n"


def measure(bench: Bench) -> Iterator[Figure]:
    queries = [" ".join(task.query[:200].split()[:8]) for _, task in bench.sample(200)]
    searches = [search_request(query.encode()[:256].decode(errors="ignore")) for query in queries]
    for records in (1_000, bench.times(100_000)):
        serve = [bench.options.pulse, "snapshot", "serve", build(bench, records), "--port", "0"]
        with subprocess.Popen(list(map(str, serve)), stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                port = urlsplit(json.loads(server.stdout.readline())["endpoint"]).port or 0
                ready = asyncio.run(load(port, [READY], b'"event":"ready"'))
                search = asyncio.run(load(port, searches, b'"status":"ok"'))
            finally:
                server.terminate()
        note = f"{len(search) / SECONDS:.0f} against {len(ready) / SECONDS:.0f} a second"
        name = f"of search to readiness, {records:,} records"
        yield Figure(f"Throughput {name}", len(search) / len(ready), "x", note=note)
        slow, base = percentile(search, 99), percentile(ready, 99)
        yield Figure(f"p99 {name}", slow / base, "x", note=against(slow, base))


def build(bench: Bench, records: int) -> Path:
    """A snapshot whose records are slices of the corpora, committed without a working tree."""
    repository = bench.folder()
    git(repository, "init", "--quiet", "--initial-branch=main")
    commit = ["commit refs/heads/main\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n"]
    for number, text in zip(range(records), itertools.cycle(slices(bench))):
        path = f"{number // 1000}/{number}.txt"
        commit.append(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n")
    run(["git", "fast-import", "--quiet"], cwd=repository, stdin="".join(commit))

    manifest, file = repository / "snapshot.yaml", repository / "bench.snapshot"
    manifest.write_text("documents: [{path: '**'}]\n")
    flags = ["--from", str(manifest), "--snapshot-version", "1", "--out", str(file)]
    bench.home([]).pulse("snapshot", "build", *flags, cwd=repository)
    return file


def slices(bench: Bench) -> Iterator[str]:
    files = [corpus.root / path for corpus in bench.corpora for path in corpus.files]
    for file in random.Random(0).sample(files, len(files)):
        lines = [line[:200] for line in file.read_text(errors="replace").splitlines()]
        for start in range(0, len(lines), LINES_PER_RECORD):
            text = "\n".join(lines[start : start + LINES_PER_RECORD])
            if text.strip() and "".join(text.split()).isprintable():
                yield text


def search_request(query: str) -> bytes:
    meta = {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    call = {"name": "pulse.search", "arguments": {"version": "1", "query": query}, "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    return (
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: {REVISION}\r\n"
        f"Mcp-Method: tools/call\r\nMcp-Name: pulse.search\r\nContent-Length: {len(body)}\r\n"
        f"\r\n{body}"
    ).encode()


async def load(port: int, requests: list[bytes], success: bytes) -> list[float]:
    """How long each request took. Bare sockets, because an HTTP library would be the bottleneck."""
    times: list[float] = []
    turns, end = itertools.cycle(requests), time.monotonic() + SECONDS

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (started := time.monotonic()) < end:
            writer.write(next(turns))
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            if success not in body:
                raise RuntimeError(f"the server answered {body[:300]!r}")
            times.append(time.monotonic() - started)
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return times
