"""meter.py FD PROGRAM ARGUMENT...: runs a program, and writes what it cost to a descriptor.

A child's peak memory starts at its parent's, so the parent has to be this small process rather
than the benchmark, which holds whole corpora.
"""

import os
import sys
import time

descriptor, *command = sys.argv[1:]
os.set_inheritable(int(descriptor), False)
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
seconds = time.perf_counter() - started
peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
os.write(
    int(descriptor), f"{seconds} {usage.ru_utime + usage.ru_stime} {peak_bytes / 1e6}".encode()
)
sys.exit(os.waitstatus_to_exitcode(status))
