"""Time every feature, as a command and through the Python API, at the usual size and at ten times it.

    pip install '.[dask,dev,logic,neural]' pytorch-tree-lstm
    python benchmarks/speed.py DATA_FOLDER [PART]... [--only TEXT] [--cpu]

It prints one Markdown table. A command's time includes its start; Python's is in a warm process. Memory is the peak
of the command's largest process. Each baseline is timed in the same run, at the larger size, and a slow one on a
sample, scaled up. The gap is our time over the baseline's by the same route, so below 1 is faster. Some baselines
are peers, and others are floors that do only part of the job. The three largest gaps are marked, and so is any time
that grows more than 15-fold. Each figure is from one run.
"""

import argparse
import gc
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from cases import Bench, Case, Command, Work
from commands import heading, row

PARTS = {
    **dict.fromkeys(["train", "parse", "lexicons", "evaluate", "jobs", "correct"], "parser_cases"),
    **dict.fromkeys(["tables", "english"], "domain_cases"),
    **dict.fromkeys(["encoders", "objectives", "scorers"], "neural_cases"),
}
WORST, STEEP = 3, 15


class Timing(NamedTuple):
    case: Case
    command: list[float]
    python: list[float]
    megabytes: list[float]
    baseline: float
    gap: float

    def cells(self, is_worst: bool) -> list[str]:
        def pair(values: list[float], style: str) -> str:
            return " → ".join(format(value, style) for value in values)

        steep = self.python[1] > max(STEEP * self.python[0], 0.1)
        return [
            self.case.feature,
            f"{pair([self.case.size, 10 * self.case.size], ',')} {self.case.unit}",
            pair(self.command, ".2f"),
            pair(self.python, ".3f") + " **steep**" * steep,
            pair(self.megabytes, ".0f"),
            self.case.baseline.name,
            f"{self.baseline:,.3f}",
            f"**{self.gap:.3g} (worst)**" if is_worst else f"{self.gap:.3g}",
        ]


def measure(case: Case, cpu: bool) -> Timing:
    def seconds(work: Work) -> tuple[float, float]:
        """With megabytes, for a command."""
        if isinstance(work, Command):
            run = work.run()
            return run.cpu_seconds if cpu else run.seconds, run.megabytes
        clock = time.process_time if cpu else time.perf_counter
        gc.freeze()  # What earlier cases left behind must not slow this one's collections.
        started = clock()
        work()
        elapsed = clock() - started
        gc.unfreeze()
        return elapsed, 0

    sizes, peer = (case.size, 10 * case.size), case.baseline
    command, megabytes = zip(*(seconds(case.command(size)) for size in sizes), strict=True)
    python = [seconds(case.python(size))[0] for size in sizes]
    sample = peer.sample or sizes[1]
    baseline = seconds(work := peer.work(sample))[0] * sizes[1] / sample
    ours = command if isinstance(work, Command) else python
    return Timing(case, list(command), python, list(megabytes), baseline, ours[1] / baseline)


def timings(bench: Bench, parts: list[str], only: str, cpu: bool) -> Iterator[Timing | str]:
    """A part that fails gives its name, and the rest go on."""
    for part in parts:
        started = time.perf_counter()
        try:
            for case in getattr(import_module(PARTS[part]), part)(bench):
                if only in case.feature:
                    yield (timing := measure(case, cpu))
                    print(" | ".join(timing.cells(False)), file=sys.stderr)
        except (Exception, SystemExit):
            traceback.print_exc()
            yield part
        print(f"{part} took {time.perf_counter() - started:.0f} s", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="only the features with this in their names"
    )
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, on a busy machine")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part named {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.data, Path(folder))
        results = list(timings(bench, arguments.parts or list(PARTS), arguments.only, arguments.cpu))
    done = [each for each in results if isinstance(each, Timing)]
    worst = sorted(done, key=lambda timing: -timing.gap)[:WORST]
    heading("Feature", "Size", "Command (s)", "Python (s)", "Memory (MB)", "Baseline", "Baseline (s)", "Gap")
    for timing in done:
        row(*timing.cells(timing in worst and timing.gap > 1))
    if failed := [each for each in results if isinstance(each, str)]:
        sys.exit(f"These parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
