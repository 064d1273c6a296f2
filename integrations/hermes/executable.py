"""Finds the Pulse executable and exchanges one JSON document with it."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MAX_OUTPUT_BYTES = 2 * 1024 * 1024
# Written beside this file by `pulse integration install hermes`.
CONNECTION_FILE = Path(__file__).with_name("connection.json")


class PulseError(Exception):
    """Pulse could not be run, or did not give a usable answer."""


def ask(arguments: list[str], request: Json, timeout: float) -> Json:
    """Run Pulse without a shell. An empty answer is an empty object."""
    try:
        answer = json.loads(_run(arguments, json.dumps(request, default=str), timeout) or "{}")
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise PulseError(str(error)) from error
    if not isinstance(answer, dict):
        raise PulseError("the answer is not a JSON object")
    return answer


def _run(arguments: list[str], request: str, timeout: float) -> bytes:
    connection = json.loads(CONNECTION_FILE.read_bytes())
    executable = os.environ.get("PULSE_EXECUTABLE") or connection["executable"]
    # Files, unlike pipes, keep output of any size out of Hermes's memory.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        status = subprocess.run(
            [executable, *arguments],
            input=request.encode(),
            stdout=stdout,
            stderr=stderr,
            env={**os.environ, "PULSE_HOME": connection["home"]},
            timeout=timeout,
            check=False,
        ).returncode
        stream = stderr if status else stdout
        stream.seek(0)
        output = stream.read(MAX_OUTPUT_BYTES + 1).strip()
    if status:
        raise PulseError(output[-1000:].decode(errors="replace") or f"exit status {status}")
    if len(output) > MAX_OUTPUT_BYTES:
        raise PulseError("the answer is over 2 MiB")
    return output
