"""The chart parser's own figures: learning arithmetic, rates beside Lark's Earley parser, and start-up.

python benchmarks/headline.py [DATA_FOLDER]

With the public data's folder, induced grammars are timed too.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import lark
from arithmetic_data import DIGITS, OPERATORS, as_tsv, examples
from commands import evaluate, heading, row, run, semparse, utterances

import semparse as api

EARLEY_SAMPLE = 300


def crude_earley() -> lark.Lark:
    """The crude rules, with a nonterminal for each meaning. It builds one tree, with no weights or meanings."""
    lines = [
        "start: number",
        f"number: {' | '.join(f'n{n}' for n in range(1, 10))} | number op number | sign number",
    ]
    lines += [f"n{n}: DIGIT" for n in range(1, 10)] + [f"{name}: OPERATOR" for name in OPERATORS]
    lines += [f"op: {' | '.join(OPERATORS)}", 'sign: "minus"', '%ignore " "']
    for terminal, words in (("DIGIT", DIGITS), ("OPERATOR", OPERATORS)):
        lines.append(f"{terminal}: " + " | ".join(f'"{word}"' for word in words))
    return lark.Lark("\n".join(lines))


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def lines(path: Path, texts: list[str]) -> Path:
    path.write_text("".join(text + "\n" for text in texts))
    return path


def distinct(count: int, fewest: int, most: int) -> list[str]:
    return list(dict.fromkeys(text for text, *_ in examples(5 * count, fewest, most, seed=11)))[:count]


def learning(scratch: Path) -> Path:
    data, model = scratch / "sums.tsv", scratch / "sums.model"
    data.write_text(as_tsv(examples(1000, 1, 4, seed=10)))
    for numbers in (8, 32):
        (scratch / f"{numbers}.tsv").write_text(as_tsv(examples(500, numbers, numbers, seed=numbers)))
    api.train(data, "arithmetic", supervision="denotation").parse("one")  # Fills numba's cache.
    heading("Grammar", "From", "8 numbers", "32 numbers", "Command (s)", "Warm process (s)", "Memory (MB)")
    for grammar in ("arithmetic-lifted", "arithmetic"):
        for kind in ("logical-form", "denotation"):
            command = semparse("train", data, "-g", grammar, "--from", kind, "-o", model)
            warm = seconds(lambda grammar=grammar, kind=kind: api.train(data, grammar, supervision=kind))
            measure = kind.replace("-", "_") + "_accuracy"
            right = [f"{evaluate(model, scratch / f'{numbers}.tsv')[measure]:.1%}" for numbers in (8, 32)]
            row(grammar, kind, *right, f"{command.seconds:.2f}", f"{warm:.2f}", f"{command.megabytes:.0f}")
    return model


def parsing(scratch: Path, path: Path) -> None:
    earley, model = crude_earley(), api.load(path)
    heading("Input", "Route", "Utterances/s", "Lark Earley/s", "Ratio", "Memory (MB)")
    for name, texts in (
        ("50,000 of 1-4 numbers", distinct(50_000, 1, 4)),
        ("10,000 of 8 numbers", distinct(10_000, 8, 8)),
    ):
        sample = random.Random(0).sample(texts, EARLEY_SAMPLE)
        peer = len(sample) / seconds(lambda sample=sample: list(map(earley.parse, sample)))
        for style in ("text", "jsonl"):
            command = semparse("parse", "-m", path, "--format", style, stdin=lines(scratch / "in", texts))
            rate = len(texts) / command.seconds
            row(
                name,
                f"command, {style}",
                f"{rate:,.0f}",
                f"{peer:.0f}",
                f"{rate / peer:.0f}",
                f"{command.megabytes:.0f}",
            )
        rate = len(texts) / seconds(
            lambda texts=texts: [parse.logical_form for parse in model.parse_many(texts)]
        )
        row(name, "`parse_many`", f"{rate:,.0f}", f"{peer:.0f}", f"{rate / peer:.0f}", "")
    long = " plus ".join(random.Random(0).choices(DIGITS, k=64))
    ours, peer = seconds(lambda: model.parse(long).logical_form, 9), seconds(lambda: earley.parse(long), 3)
    row("127 tokens", "`parse`", f"{1 / ours:.0f}", f"{1 / peer:.1f}", f"{peer / ours:.0f}", "")
    command = semparse("parse", "-m", path, stdin=lines(scratch / "in", distinct(50_000, 1, 4) * 20))
    row(
        "1,000,000 of 1-4 numbers",
        "command, text",
        f"{1e6 / command.seconds:,.0f}",
        "",
        "",
        f"{command.megabytes:.0f}",
    )

    heading("Start-up", "Seconds", "Ratio")
    floor = statistics.median(run(sys.executable, "-c", "import numpy, click").seconds for _ in range(11))
    row('`python -c "import numpy, click"`', f"{floor:.3f}", 1)
    for name, arguments in (
        ("parse -m", ("-m", path, "two plus two")),
        ("parse -g", ("-g", "arithmetic", "two plus two")),
        ("parse --help", ("--help",)),
    ):
        ours = statistics.median(semparse("parse", *arguments).seconds for _ in range(11))
        row(f"`semparse {name}`", f"{ours:.3f}", f"{ours / floor:.1f}")


def with_invented_names(lexicon: Path, count: int) -> str:
    generator = random.Random(0)
    invented = (
        " ".join("".join(generator.choices("aeioubdgklmnprst", k=7)) for _ in range(n % 2 + 1))
        for n in range(count)
    )
    return lexicon.read_text() + "".join(f"{name}\tcityid('{name}', _)\n" for name in invented)


def induced(scratch: Path, data: Path) -> None:
    geo, names = data / "geoquery", data / "geoquery" / "entities.tsv"
    (large := scratch / "large.tsv").write_text(with_invented_names(names, 100_000))
    heading("Model", "Text/s", "JSONL/s", "One utterance (s)", "Memory (MB)")
    for name, folder, flags in (
        ("GeoQuery, 100,000 more names", geo / "standard", ("--lexicon", large)),
        ("SNIPS", data / "snips", ()),
        ("GeoQuery", geo / "standard", ("--lexicon", names)),
    ):
        model, texts = scratch / "induced.model", utterances(folder / "test.tsv")
        semparse("train", folder / "train.tsv", *flags, "-o", model)
        many = lines(scratch / "in", (texts * 100)[:14_000])
        runs = [semparse("parse", "-m", model, "--format", style, stdin=many) for style in ("text", "jsonl")]
        one = semparse("parse", "-m", model, texts[0])
        row(
            name,
            *(f"{14_000 / each.seconds:,.0f}" for each in runs),
            f"{one.seconds:.2f}",
            f"{runs[1].megabytes:.0f}",
        )
    foreign = semparse(
        "parse", "-m", model, stdin=lines(scratch / "in", utterances(data / "snips" / "test.tsv"))
    )
    answers = foreign.output.splitlines()
    print(f"\nThe GeoQuery model declines {answers.count('') / len(answers):.1%} of SNIPS's test utterances.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        parsing(Path(folder), learning(Path(folder)))
        if sys.argv[1:]:
            induced(Path(folder), Path(sys.argv[1]))
