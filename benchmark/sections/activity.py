"""What recording activity costs a shell's prompt, and an agent's."""

import os
import pty
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmark.bench import Bench
from benchmark.figures import Figure, against, percentile
from benchmark.home import Home, packet
from benchmark.process import p50, program

PROMPT = b"[ready]"
# Lets the previous command's background recording finish, as the time spent typing would.
PAUSE_SECONDS = 0.02
POSIX_PROMPT = "PS1='[rea''dy]'"
SHELLS = {
    "bash": (["--norc"], POSIX_PROMPT, 'eval "$("$PULSE" shell init bash)"'),
    "zsh": (["--no-rcs"], POSIX_PROMPT, 'eval "$("$PULSE" shell init zsh)"'),
    "fish": (
        ["--no-config"],
        "function fish_prompt; echo '[rea''dy]'; end",
        # --no-config turns on private mode, in which nothing is recorded.
        "set -e fish_private_mode; $PULSE shell init fish | source",
    ),
}


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def enter(self, line: str) -> float:
        """Types `line`, and returns the seconds from Enter to the next prompt."""
        os.write(self.descriptor, line.encode())
        time.sleep(PAUSE_SECONDS)
        started = time.perf_counter()
        os.write(self.descriptor, b"\r")
        shown = b""
        # A line editor may draw the old prompt again before it leaves the line.
        while PROMPT not in shown.partition(b"\n")[2]:
            shown += os.read(self.descriptor, 65536)
        return time.perf_counter() - started


def measure(bench: Bench) -> Iterator[Figure]:
    home = bench.home([bench.largest])
    home.index()
    yield from hook_with_heat(bench, home)
    for shell in SHELLS:
        yield from shell_hook(bench, home, shell)


def hook_with_heat(bench: Bench, warm: Home) -> Iterator[Figure]:
    cold = bench.home(warm.corpora)
    cold.index()
    tasks = [task for _, task in bench.sample(100, warm.corpora)]
    for task in tasks:
        warm.pulse("activity", "focus", next(iter(task.gold)))
    turns = [(warm.hook(task.query), cold.hook(task.query)) for task in tasks]
    if not any(packet(run) for run, _ in turns):
        raise RuntimeError("every hook was silent")
    hot, plain = (p50(runs) for runs in zip(*turns, strict=True))
    name = f"The prompt hook with {len(tasks)} warm events, to none"
    yield Figure(name, hot / plain, "x", note=against(hot, plain))


def shell_hook(bench: Bench, home: Home, shell: str) -> Iterator[Figure]:
    with terminal(home, shell) as hooked, terminal(home, shell) as plain:
        hooked.enter(SHELLS[shell][2])
        for command, outcome in [("true", "a success"), ("false", "a failure")]:
            lines = [f"{command} {shell} {number}" for number in range(bench.times(60))]
            turns = [(hooked.enter(line), plain.enter(line)) for line in lines]
            if lines[0] not in home.pulse("activity", "list", "--limit", "100").stdout:
                raise RuntimeError(f"{shell} did not record `{lines[0]}`")
            ours, bare = (percentile(times, 50) for times in zip(*turns, strict=True))
            name = f"Added to {shell}'s prompt after {outcome} (median)"
            yield Figure(name, (ours - bare) * 1000, "ms", at_most=5, note=against(ours, bare))


@contextmanager
def terminal(home: Home, shell: str) -> Iterator[Terminal]:
    flags, prompt, _ = SHELLS[shell]
    env = {name: home.env[name] for name in ("HOME", "PULSE_HOME", "PATH")}
    env |= {"TERM": "dumb", "PULSE": str(home.executable)}
    command = [str(program(shell)), *flags]
    outer, inner = pty.openpty()
    with subprocess.Popen(
        command,
        cwd=home.cwd,
        env=env,
        preexec_fn=lambda: os.login_tty(inner),
    ) as process:
        os.close(inner)
        try:
            opened = Terminal(outer)
            opened.enter(prompt)
            yield opened
        finally:
            process.kill()
            os.close(outer)
