"""Coding agents on one scripted task, with the model on loopback: read a file, edit it, say so."""

import hashlib
import json
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmark.process import program

CLAUDE = "@anthropic-ai/claude-code@2.1.358"
PI = "@earendil-works/pi-coding-agent@1.10.0"
NODE = "nodejs=22"
MODEL = "claude-sonnet-4-5"
KEY = "dummy-key"
OLD, NEW = "price + count", "price * count"

Call = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Agent:
    name: str
    command: list[str | Path]
    """The prompt follows it."""
    calls: list[Call]
    """The task, in this agent's own tools."""
    variables: dict[str, str] = field(default_factory=dict)


def pulse_code(executable: Path, home: Path, file: str) -> Agent:
    edit = {"filePath": file, "oldString": OLD, "newString": NEW}
    calls: list[Call] = [("read", {"filePath": file}), ("edit", edit)]
    return Agent("pulse code", [executable, "code", "-p"], calls, {"PULSE_HOME": str(home)})


def claude_code(file: str) -> Agent:
    claude = next(from_npm(CLAUDE).glob("@anthropic-ai/claude-code-*/claude"))
    edit = {"file_path": file, "old_string": OLD, "new_string": NEW}
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    flags = ["--model", MODEL, "--permission-mode", "acceptEdits", "-p"]
    calls: list[Call] = [("Read", {"file_path": file}), ("Edit", edit)]
    return Agent("Claude Code", [claude, *flags], calls, quiet)


def pi(user_home: Path, url: str, file: str) -> Agent:
    provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": KEY}
    models = user_home / ".pi/agent/models.json"
    models.parent.mkdir(parents=True)
    scripted = {**provider, "models": [{"id": MODEL}]}
    models.write_text(json.dumps({"providers": {"scripted": scripted}}))
    command: list[str | Path] = [from_conda(NODE) / "bin/node", from_npm(PI) / ".bin/pi"]
    edit = {"path": file, "edits": [{"oldText": OLD, "newText": NEW}]}
    calls: list[Call] = [("read", {"path": file}), ("edit", edit)]
    flags = ["--provider", "scripted", "--model", MODEL, "-p"]
    return Agent("Pi", [*command, *flags], calls, {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"})


def environment(user_home: Path, url: str) -> dict[str, str]:
    """An environment without the caller's keys or settings, proxied to the scripted model."""
    return {
        "PATH": os.defpath,
        "HOME": str(user_home),
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "HTTP_PROXY": url,
        "HTTPS_PROXY": url,
        "NO_PROXY": "127.0.0.1",
    }


def from_npm(package: str) -> Path:
    install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", ".", package]
    return installed("npm", package, "npm", install) / "node_modules"


def from_conda(package: str) -> Path:
    create = ["create", "--yes", "--channel", "conda-forge", "--prefix", "./prefix", package]
    return installed("conda", package, "micromamba", create) / "prefix"


def installed(kind: str, package: str, installer: str, arguments: list[str]) -> Path:
    """Where the clients suite keeps the same package, so that it is downloaded once."""
    default = Path(__file__).resolve().parents[2] / "target/test-tools"
    name = f"{kind}-{hashlib.sha256(package.encode()).hexdigest()[:12]}"
    folder = Path(os.environ.get("PULSE_TEST_TOOLS", default)) / name
    if not (ready := folder.with_suffix(".ready")).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        command = [str(program(installer)), *arguments]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        ready.write_text(package)
    return folder


class ScriptedModel(ThreadingHTTPServer):
    """Anthropic Messages: makes `calls` one by one, and then says that it is done."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Answer)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls: list[Call] = []
        self.asked_at: list[float] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Answer(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arrived = time.perf_counter()
        if not self.path.split("?")[0].endswith("/messages"):
            return self.send_error(404)
        self.server.asked_at.append(arrived)
        offers_tools = bool(json.loads(body).get("tools"))
        call = self.server.calls.pop(0) if offers_tools and self.server.calls else None
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events(call))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(stream.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def events(call: Call | None) -> Iterator[dict[str, Any]]:
    serial, usage = time.time_ns(), {"input_tokens": 100, "output_tokens": 20}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": MODEL}
    block: dict[str, Any] = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}
