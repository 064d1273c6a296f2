"""semble, from its own virtual environment, with its default settings."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.process import Run, run
from benchmark.tasks import Corpus

# Its library gives the same results as its command, without a start for each query. It ranks
# chunks, so it is asked for enough of them to fill ten files.
RANK = """
import json, sys
from semble import SembleIndex
index = SembleIndex.from_path(sys.argv[1])
found = (index.search(query, top_k=50) for query in json.load(sys.stdin))
json.dump([[result.chunk.file_path for result in results] for results in found], sys.stdout)
"""
VERSION = "import importlib.metadata as m; print(m.version('semble'))"


@dataclass(frozen=True)
class Semble:
    environment: Path
    stand_in_model: Path | None
    cache: Path

    def describe(self) -> str:
        version = self.run("python", "-c", VERSION).stdout.strip()
        caveat = "a stand-in model, so not as shipped" if self.stand_in_model else "its own model"
        return f"{version}, with {caveat}"

    def search(self, corpus: Corpus, query: str) -> Run:
        """Its command, which first indexes a corpus that is not in its cache."""
        return self.run("semble", "search", "--", query, corpus.root)

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[list[str]]:
        return list(self.run("python", "-c", RANK, corpus.root, stdin=json.dumps(queries)).json())

    def run(self, program: str, *arguments: str | Path, stdin: str = "") -> Run:
        # Without its cached bytecode, it would start more slowly than it does for its users.
        env = os.environ | {"SEMBLE_CACHE_LOCATION": str(self.cache), "PYTHONDONTWRITEBYTECODE": ""}
        if self.stand_in_model:
            env["SEMBLE_MODEL_NAME"] = str(self.stand_in_model)
        command = [self.environment / "bin" / program, *arguments]
        return run(command, cwd=self.cache, env=env, stdin=stdin)
