"""Run the installed `semparse` command, and measure it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SEMPARSE = str(Path(sys.executable).with_name("semparse"))


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(*command: object, stdin: Path | None = None) -> Run:
    with (
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as errors,
        open(stdin or os.devnull) as source,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        messages = errors.read().decode()
        if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in messages:
            sys.exit(messages)
        return Run(out.read().decode(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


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
