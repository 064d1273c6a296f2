"""CodeGraph, with its default settings, and with its telemetry and downloads off."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.process import Run, run
from benchmark.tasks import Corpus

OFFLINE = [
    "DO_NOT_TRACK",
    "CODEGRAPH_NO_DAEMON",
    "CODEGRAPH_NO_DOWNLOAD",
    "CODEGRAPH_NO_UPDATE_CHECK",
]
FILE_HEADING = re.compile(r"^\*\*`([^`]+)`\*\*", re.MULTILINE)


@dataclass(frozen=True)
class CodeGraph:
    executable: Path
    scratch: Path

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[list[str]]:
        """The files whose source `explore` shows. It writes its index into a clone of `corpus`."""
        clone = corpus.cloned_into(self.scratch)
        self.run(clone, "init")
        answers = (self.run(clone, "explore", "--max-files=10", "--", query) for query in queries)
        return [FILE_HEADING.findall(answer.stdout) for answer in answers]

    def run(self, corpus: Corpus, *arguments: str) -> Run:
        env = os.environ | dict.fromkeys(OFFLINE, "1") | {"HOME": str(self.scratch)}
        return run([self.executable, *arguments], cwd=corpus.root, env=env)
