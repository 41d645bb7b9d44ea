"""Train and test on the public data sets with default settings, through the command line.

python benchmarks/accuracy.py DATA_FOLDER [NAME_PREFIX]... [--encoder NAME]
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

from commands import evaluate, heading, row, semparse

SCAN_SPLITS = ["simple", "length", "addprim_jump", "template_around_right", "mcd1", "mcd2", "mcd3"]


class Task(NamedTuple):
    name: str
    folder: str
    flags: tuple[object, ...] = ()
    train: str = "train.tsv"
    test: str = "test.tsv"
    measure: str = "logical_form_accuracy"


def tasks(data: Path) -> list[Task]:
    def lexicon(folder: str) -> tuple[object, ...]:
        return "--lexicon", data / folder / "entities.tsv"

    crude = "-g", Path(__file__).with_name("geoquery.lark"), *lexicon("geoquery")
    return [
        *(
            Task(f"scan/{split}", f"scan/{split}", ("-g", "scan"), measure="denotation_accuracy")
            for split in SCAN_SPLITS
        ),
        Task("crude geoquery/standard", "geoquery/standard", crude),
        *(
            Task(f"geoquery/{s}", f"geoquery/{s}", lexicon("geoquery"))
            for s in ("standard", "template", "length", "tmcd")
        ),
        *(Task(f"geoquery/{s}", f"geoquery/{s}", lexicon(f"geoquery/{s}")) for s in ("de", "zh")),
        Task("pizza", "pizza", lexicon("pizza"), measure="unordered_accuracy"),
        Task("snips/70", "snips", train="train70.tsv"),
        Task("snips/full", "snips"),
        Task("cogs/gen", "cogs", test="gen.tsv"),
    ]


def main(data: Path, prefixes: tuple[str, ...], encoder: str | None) -> None:
    flags = ("--encoder", encoder) if encoder else ()
    heading(
        "Data", "Accuracy", "Oracle", "Coverage", "Calibration error", "Train (s)", "CPU (s)", "Memory (MB)"
    )
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "benchmark.model")
        for task in [task for task in tasks(data) if task.name.startswith(prefixes or "")]:
            training = semparse("train", data / task.folder / task.train, *task.flags, *flags, "-o", model)
            figures = evaluate(model, data / task.folder / task.test)
            shares = [f"{100 * figures[name]:.1f}" for name in (task.measure, "oracle_accuracy", "coverage")]
            costs = f"{training.seconds:.1f}", f"{training.cpu_seconds:.1f}", f"{training.megabytes:.0f}"
            row(task.name, *shares, f"{figures['calibration_error']:.3f}", *costs)


if __name__ == "__main__":
    reader = argparse.ArgumentParser(description=__doc__)
    reader.add_argument("data", type=Path)
    reader.add_argument("prefixes", nargs="*")
    reader.add_argument("--encoder")
    given = reader.parse_args()
    main(given.data, tuple(given.prefixes), given.encoder)
