"""Time rivals fairly on a noisy machine."""

import math
import subprocess
import sys
import time

FURIWAKE = (sys.executable, "-m", "furiwake")


def race(*jobs, rounds=5):
    """Each job's best wall-clock time. They take turns, so that noise falls on all alike."""
    best = [math.inf] * len(jobs)
    for _ in range(rounds):
        for number, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[number] = min(best[number], time.perf_counter() - start)
    return best


def process(*command, stdin=b""):
    """A job that runs a whole process."""
    arguments = list(map(str, command))
    return lambda: subprocess.run(arguments, input=stdin, check=True, capture_output=True)


def readable(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
