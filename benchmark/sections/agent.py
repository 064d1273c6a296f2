"""`pulse code` beside Pi and Claude Code, on one scripted task.

The agents take turns in one repository. Pulse has indexed it, so its first request already carries
the map and a packet, which the others do without.
"""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmark.bench import Bench
from benchmark.figures import Figure, against, percentile
from benchmark.peers import agents
from benchmark.peers.agents import NEW, OLD, Agent, ScriptedModel
from benchmark.process import run

START_CHART = "Time to the first model request (median; shorter is better)"
MEMORY_CHART = "Peak memory of a coding agent (smaller is better)"


def measure(bench: Bench) -> Iterator[Figure]:
    corpus = bench.largest.cloned_into(bench.folder())
    file = corpus.root / "total.js"
    home = bench.home([corpus])
    home.index()
    with ScriptedModel() as model:
        task = Task(model, file, bench.folder(), bench.largest.tasks[0].query)
        ours = agents.pulse_code(bench.options.pulse, home.root, str(file))
        peers = [agents.pi(task.user_home, model.url, str(file)), agents.claude_code(str(file))]
        everyone = [ours, *peers]
        for agent in everyone:
            task.start(agent)  # Warms the disk cache, and whatever an agent sets up at first use.
        rounds = [{a.name: task.start(a) for a in everyone} for _ in range(bench.times(7))]
        memory = {agent.name: task.peak_mb(agent) for agent in everyone}
        model.shutdown()

    start = {name: percentile((times[name] for times in rounds), 50) for name in memory}
    for name in start:
        yield Figure(f"{name}, first request", start[name] * 1000, "ms", chart=START_CHART)
    for name in memory:
        yield Figure(f"{name}, peak memory", memory[name], "MB", chart=MEMORY_CHART)
    quickest, leanest = (min(of[peer.name] for peer in peers) for of in (start, memory))
    ratio, note = start[ours.name] / quickest, against(start[ours.name], quickest)
    yield Figure("First request, to the better peer", ratio, "x", at_most=0.2, note=note)
    yield Figure("Peak memory, to the better peer", memory[ours.name] / leanest, "x", at_most=0.2)


class Task:
    def __init__(self, model: ScriptedModel, file: Path, user_home: Path, prompt: str) -> None:
        self.model, self.file, self.user_home, self.prompt = model, file, user_home, prompt

    def start(self, agent: Agent) -> float:
        """Seconds from starting the process until its first request has arrived whole."""
        command, env = self.prepare(agent)
        started = time.perf_counter()
        subprocess.run(
            command, cwd=self.file.parent, env=env, input=b"", capture_output=True, check=True
        )
        self.verify(agent)
        return self.model.asked_at[0] - started

    def peak_mb(self, agent: Agent) -> float:
        command, env = self.prepare(agent)
        peak = run(command, cwd=self.file.parent, env=env).peak_mb
        self.verify(agent)
        return peak

    def prepare(self, agent: Agent) -> tuple[list[str | Path], dict[str, str]]:
        self.file.write_text(f"export const total = (price, count) => {OLD};\n")
        self.model.calls, self.model.asked_at = list(agent.calls), []
        env = agents.environment(self.user_home, self.model.url) | agent.variables
        return [*agent.command, self.prompt], env

    def verify(self, agent: Agent) -> None:
        if NEW not in self.file.read_text():
            raise RuntimeError(f"{agent.name} did not make the edit")
