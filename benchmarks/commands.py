"""Run the installed `semparse` command, and measure it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SEMPARSE = str(Path(sys.executable).with_name("semparse"))
ENVIRONMENT = dict(os.environ)
"""As it was at the start. Starting a Dask cluster adds settings that slow malloc in every later process."""


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


# A child starts with its parent's peak memory, so a small process in between starts and measures the command.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
print(os.waitstatus_to_exitcode(status), seconds, cpu, usage.ru_maxrss / 1024, file=sys.stderr)
"""


def run(*command: object, stdin: Path | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as out, open(stdin or os.devnull) as source:
        measuring = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
        messages = subprocess.run(
            measuring, stdin=source, stdout=out, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT
        ).stderr
        status, *figures = messages.splitlines()[-1].split()
        if status not in ("0", "1") or "Traceback" in messages:
            sys.exit(messages)
        out.seek(0)
        return Run(out.read(), *map(float, figures))


def semparse(*arguments: object, stdin: Path | None = None) -> Run:
    return run(SEMPARSE, *arguments, stdin=stdin)


def evaluate(model: Path, data: Path) -> dict[str, float]:
    figures: dict[str, float] = json.loads(semparse("evaluate", "-m", model, data, "--json").output)
    return figures


def utterances(data: Path) -> list[str]:
    return [line.split("\t")[0] for line in data.read_text().splitlines()[1:]]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
