"""The parts of speed.py for chart parsers."""

import re
import shutil
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import lark
from arithmetic_data import examples
from cases import SAMPLES, Baseline, Bench, Case, Command, Work, as_dict, drain, parse_all
from commands import utterances
from headline import EARLEY_SAMPLE, crude_earley, with_invented_names

import semparse

CRUDE_GEOQUERY = Path(__file__).with_name("geoquery.lark")


def earley(texts: list[str]) -> Work:
    parser = crude_earley()
    return lambda: drain(map(parser.parse, texts))


def long_sum(numbers: int) -> tuple[str, str]:
    return examples(1, numbers, numbers)[0][:2]


def train(bench: Bench) -> Iterator[Case]:
    peer = Baseline("Lark Earley, one pass", lambda n: earley(bench.sum_texts(n)), EARLEY_SAMPLE)
    for kind in ("denotation", "logical-form"):
        yield bench.training(
            f"train, from {kind}s", 1000, bench.sum_rows, peer, grammar="arithmetic", supervision=kind
        )
    snips = partial(bench.rows, bench.data / "snips/train.tsv")
    yield bench.training(
        "train, no grammar (SNIPS)",
        200,
        snips,
        Baseline(
            "ten passes of its parser",
            lambda n: parse_all(semparse.train(snips(300)), utterances(snips(n)) * 10, as_dict),
            300,
        ),
    )


def parse(bench: Bench) -> Iterator[Case]:
    sums = bench.sums
    yield Case(
        "first answer",
        1,
        "lines",
        lambda n: Command("parse", "-m", sums, *bench.sum_texts(n)),
        lambda n: lambda: semparse.load(sums).parse_batch(["two plus two"] * n),
        Baseline(
            "`import numpy, click`", lambda _: Command("-c", "import numpy, click", program=sys.executable)
        ),
    )
    peer = Baseline("Lark Earley", lambda n: earley(bench.sum_texts(n)), EARLEY_SAMPLE)
    yield bench.parsing("parse", 10_000, sums, bench.sum_texts, peer)
    yield bench.parsing("parse, jsonl", 5000, sums, bench.sum_texts, peer, "jsonl")
    yield bench.parsing("parse, svg", 500, sums, bench.sum_texts, peer, "svg")
    yield Case(
        "parse, one long sum",
        7,
        "numbers",
        lambda n: Command("parse", "-m", sums, long_sum(n)[0]),
        lambda n: parse_all(semparse.load(sums), [long_sum(n)[0]]),
        Baseline("Lark Earley", lambda n: earley([long_sum(n)[0]])),
    )

    def as_long(size: int) -> Work:
        return earley([long_sum(len(text.split()) // 2)[0] for text in bench.questions(size)])

    peer = Baseline("Lark Earley, sums as long", as_long, 280)
    yield bench.parsing("parse, no grammar (GeoQuery)", 560, bench.geoquery, bench.questions, peer)


def lexicons(bench: Bench) -> Iterator[Case]:
    names = cache(lambda n: bench.write(with_invented_names(bench.data / "geoquery/entities.tsv", n)))

    def opened(size: int) -> semparse.Parser:
        return semparse.load_grammar(CRUDE_GEOQUERY, lexicon=names(size))

    saved, question = cache(lambda n: bench.saved(opened(n))), "what is the capital of texas"

    def with_lark(size: int) -> Work:
        literals = " | ".join(f'"{phrase}"' for phrase in utterances(names(size)))
        return lambda: lark.Lark(f"start: NAME\nNAME: {literals}").parse("texas")

    peer = Baseline("Lark, as literals", with_lark, 2000)
    yield Case(
        "read a lexicon",
        10_000,
        "names",
        lambda n: Command("parse", "-g", CRUDE_GEOQUERY, "--lexicon", names(n), question),
        lambda n: lambda: opened(n).parse(question),
        peer,
    )
    yield Case(
        "open a model with a lexicon",
        10_000,
        "names",
        lambda n: Command("parse", "-m", saved(n), question),
        lambda n: lambda: semparse.load(saved(n)).parse(question),
        peer,
    )
    yield Case(
        "inspect a model",
        10_000,
        "names",
        lambda n: Command("inspect", "-m", saved(n)),
        lambda n: partial(semparse.inspect_model, saved(n)),
        Baseline("opening it", lambda n: partial(semparse.load, saved(n))),
    )


def evaluate(bench: Bench) -> Iterator[Case]:
    path, report = bench.geoquery, bench.path(".html")
    model, rows = semparse.load(path), partial(bench.rows, bench.data / "geoquery/standard/test.tsv")
    forms = cache(lambda n: bench.lines(each.text() for each in model.parse_many(bench.questions(n))))
    plain = Baseline("evaluate", lambda n: partial(model.evaluate, rows(n)))
    yield Case(
        "evaluate",
        280,
        "rows",
        lambda n: Command("evaluate", "-m", path, rows(n)),
        plain.work,
        Baseline("parse, jsonl", lambda n: parse_all(model, bench.questions(n), as_dict)),
    )
    yield Case(
        "evaluate --report",
        280,
        "rows",
        lambda n: Command("evaluate", "-m", path, rows(n), "--report", report),
        lambda n: partial(lambda data: model.evaluate(data).write_report(report), rows(n)),
        plain,
    )
    yield Case(
        "evaluate --predictions",
        280,
        "rows",
        lambda n: Command("evaluate", rows(n), "--predictions", forms(n)),
        lambda n: partial(semparse.evaluate_predictions, rows(n), forms(n)),
        plain,
    )
    yield Case(
        "evaluate --folds 3",
        200,
        "rows",
        lambda n: Command("evaluate", "-g", "arithmetic", "--folds", 3, bench.sum_rows(n)),
        lambda n: partial(semparse.cross_validate, bench.sum_rows(n), "arithmetic", folds=3),
        Baseline(
            "training on twice the rows",
            lambda n: partial(semparse.train, bench.sum_rows(2 * n), "arithmetic"),
        ),
    )


def jobs(bench: Bench) -> Iterator[Case]:
    from distributed import LocalCluster

    path, rows = bench.geoquery, partial(bench.rows, bench.data / "geoquery/standard/test.tsv")

    def parsing(*options: object) -> Baseline:
        return Baseline(
            " ".join(map(str, options)),
            lambda n: Command(
                "parse", "-m", path, "--format", "jsonl", *options, stdin=bench.lines(bench.questions(n))
            ),
        )

    def with_workers(method: str, data: object, **options: object) -> Work:
        def work() -> None:
            with semparse.Workers(semparse.load(path), **options) as workers:
                drain(getattr(workers, method)(data))

        return work

    yield Case(
        "parse --jobs 2, jsonl",
        2240,
        "lines",
        parsing("--jobs", 2).work,
        lambda n: with_workers("parse", bench.questions(n), jobs=2),
        parsing("--jobs", 1),
    )
    yield Case(
        "evaluate --jobs 2",
        2240,
        "rows",
        lambda n: Command("evaluate", "-m", path, rows(n), "--jobs", 2),
        lambda n: with_workers("evaluate", rows(n), jobs=2),
        Baseline("--jobs 1", lambda n: Command("evaluate", "-m", path, rows(n))),
    )
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        yield Case(
            "parse --scheduler, 2 workers, jsonl",
            560,
            "lines",
            parsing("--scheduler", cluster.scheduler_address).work,
            lambda n: with_workers("parse", bench.questions(n), scheduler=cluster.scheduler_address),
            parsing("--jobs", 2),
        )


def correct(bench: Bench) -> Iterator[Case]:
    sums = semparse.load(bench.sums)
    yield Case(
        "explain --expected",
        5,
        "numbers",
        lambda n: Command("explain", "-m", bench.sums, long_sum(n)[0], "--expected", misread(n)),
        lambda n: partial(semparse.explain, sums, long_sum(n)[0], misread(n)),
        Baseline("Lark Earley", lambda n: earley([long_sum(n)[0]])),
    )

    @cache
    def rules(size: int) -> Path:
        verbs = "\n | ".join(f'"verb{n}" thing // => verb{n}($2)' for n in range(size // 2))
        nouns = "\n | ".join(f'"noun{n}" // => noun{n}' for n in range(size // 2))
        return bench.write(f"start: {verbs}\nthing: {nouns}\n", ".lark")

    yield Case(
        "inspect a grammar",
        100,
        "rules",
        lambda n: Command("inspect", "-g", rules(n)),
        lambda n: partial(semparse.inspect_grammar, rules(n)),
        Baseline("Lark loading it", lambda n: partial(lark.Lark, rules(n).read_text())),
    )
    gold = semparse.load_grammar("arithmetic-gold")
    yield Case(
        "generate from a grammar",
        500,
        "pairs",
        lambda n: Command("generate", "-g", "arithmetic-gold", "-n", n),
        lambda n: lambda: drain(semparse.sample(gold, n)),
        Baseline(
            "parsing them", lambda n: parse_all(gold, [text for text, _ in semparse.sample(gold, n)], as_dict)
        ),
    )
    yield shell(bench)


def misread(numbers: int) -> str:
    """A long sum's form, with its first number changed."""
    return re.sub(r"\d", lambda digit: str(int(digit[0]) % 9 + 1), long_sum(numbers)[1], count=1)


def shell(bench: Bench) -> Case:
    examples = SAMPLES / "home-train.tsv"
    trained = bench.saved(model := semparse.train(examples))
    rows = [line.split("\t") for line in (SAMPLES / "home-test.tsv").read_text().splitlines()[1:]]
    pairs = [(text, form) for text, form in rows if model.parse(text).logical_form == form]

    def copies() -> tuple[Path, Path]:
        return shutil.copy(trained, bench.path(".model")), shutil.copy(examples, bench.path(".tsv"))

    def teaching(size: int) -> Work:
        path, data = copies()

        def work() -> None:
            teacher = semparse.Teacher(semparse.load(path), path, data)
            drain(teacher.teach(*pair) for pair in pairs[:size])

        return work

    return Case(
        "shell",
        2,
        "accepted readings",
        lambda n: Command(
            "shell", "-m", *copies(), stdin=bench.lines(f"{text}\n= {form}" for text, form in pairs[:n])
        ),
        teaching,
        Baseline("training again for each", lambda _: partial(semparse.train, examples), 1),
    )
