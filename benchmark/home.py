"""A scratch Pulse home that holds one project."""

import fcntl
import json
import os
import subprocess
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmark.process import Run, run
from benchmark.tasks import Corpus

PROJECT = "benchmark"
TIMEOUT_SECONDS = 60


class Home:
    def __init__(self, executable: Path, folder: Path, corpora: Sequence[Corpus]) -> None:
        """Registers `corpora`, and does not index them."""
        self.executable = executable
        self.corpora = corpora
        self.folder = folder
        self.root = folder / ".pulse"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PULSE_")}
        self.env = inherited | {"HOME": str(folder), "PULSE_HOME": str(self.root)}
        self.cwd = folder
        self.pulse("project", "create", PROJECT)
        for corpus in corpora:
            self.pulse("repo", "add", corpus.root, "--name", corpus.name, "--project", PROJECT)
        self.cwd = corpora[0].root if corpora else folder

    @property
    def index_folder(self) -> Path:
        return self.root / "index" / PROJECT

    def pulse(self, *arguments: str | Path, cwd: Path | None = None, stdin: str = "") -> Run:
        """Runs Pulse, by default in the first repository."""
        return run([self.executable, *arguments], cwd=cwd or self.cwd, env=self.env, stdin=stdin)

    def index(self, *flags: str) -> Run:
        indexed = self.pulse("index", "--json", *flags)
        if self.corpora and not any(repo["chunks"] for repo in indexed.json()["repos"]):
            raise RuntimeError(f"nothing was indexed: {indexed.stdout}")
        self.wait_for_refresh()
        return indexed

    def wait_for_refresh(self) -> None:
        """A large index leaves symbols to a background process, which must not disturb a timing."""
        while (self.root / "local" / PROJECT / "refresh-requested").exists():
            time.sleep(0.05)
        with open(self.root / "locks" / f"refresh-{PROJECT}.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)

    def search(self, query: str, *flags: str, cwd: Path | None = None) -> Run:
        """Fails rather than let a lexical search pass for a hybrid one."""
        found = self.pulse("search", "-", "--json", *flags, cwd=cwd, stdin=query)
        if "--no-semantic" not in flags and found.json()["mode"] != "hybrid":
            raise RuntimeError(f"the search was not hybrid: {found.json()['warnings']}")
        return found

    def hook(self, prompt: str, cwd: Path | None = None) -> Run:
        """Claude Code's prompt hook, in a new session, so that no earlier delivery shortens it."""
        event = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": str(uuid.uuid4()),
            "cwd": str(cwd or self.cwd),
            "prompt": prompt,
        }
        return self.pulse("hook", "claude", cwd=cwd, stdin=json.dumps(event))

    def index_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.index_folder.rglob("*") if file.is_file())

    @contextmanager
    def running(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """Keeps a Pulse process, with its input open, for as long as the block lasts."""
        with subprocess.Popen(
            [self.executable, *arguments],
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def embed_server(self) -> Iterator[None]:
        """Keeps `pulse mcp` running, which embeds queries for other Pulse processes."""
        for stale in self.root.rglob("*.sock"):
            stale.unlink()
        with self.running("mcp"):
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not any(self.root.rglob("*.sock")):
                if time.monotonic() > deadline:
                    raise TimeoutError("`pulse mcp` did not start its embedding server")
                time.sleep(0.05)
            yield


def packet(hook: Run) -> str:
    """What a hook gave the agent; empty when it was silent."""
    output = hook.json() if hook.stdout.strip() else {}
    if "has a problem" in output.get("systemMessage", ""):
        raise RuntimeError(f"the hook reported a fault: {output['systemMessage']}")
    return str(output.get("hookSpecificOutput", {}).get("additionalContext", ""))
