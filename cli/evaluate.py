"""`semparse evaluate`"""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..grammar.errors import SemparseError
from .entail import proof_options
from .options import ModelSource, model_options, named_features, worker_options
from .terminal import drop_output, say

if TYPE_CHECKING:
    from ..learn.reports import Evaluation

Floor = tuple[str | None, float]
"""A figure's name, or None for the main one, and the least that it may be."""


def _floors(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[Floor]:
    floors = []
    for text in texts:
        match = re.fullmatch(r"(?:([\w-]+)=)?(\d*\.?\d+)(%?)", text)
        if not match or (least := float(match[2] + "e-2" * len(match[3]))) > 1:
            raise click.BadParameter("give a share such as 0.85 or 85%, or NAME=SHARE such as coverage=0.9")
        floors.append((match[1] and match[1].replace("-", "_"), least))
    return floors


@click.command()
@model_options
@click.argument("data", type=click.Path(allow_dash=True))
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option(
    "--errors", type=click.IntRange(0), default=5, show_default=True, help="How many errors to show."
)
@click.option(
    "--report", type=click.Path(), metavar="FILE.html", help="Also write a page of charts and errors."
)
@click.option(
    "--fail-under",
    "floors",
    multiple=True,
    callback=_floors,
    metavar="[NAME=]X",
    help="Exit with status 1 if accuracy, or the named figure, is below X.",
)
@click.option(
    "--predictions", type=click.Path(allow_dash=True), metavar="FILE", help="Score another system's output."
)
@click.option(
    "--folds", type=click.IntRange(2), metavar="N", help="With no -m: train and test on N parts of DATA."
)
@proof_options
@worker_options
def evaluate(
    load: ModelSource,
    data: str,
    as_json: bool,
    errors: int,
    report: str | None,
    floors: list[Floor],
    predictions: str | None,
    folds: int | None,
    jobs: int,
    scheduler: str | None,
    **proof: Any,
) -> None:
    """Score a model, or another system's predictions, on the examples in DATA.

    \b
    Examples:
      semparse evaluate -m my.model test.tsv --report report.html --fail-under 0.8
      semparse evaluate --folds 5 examples.tsv
      semparse evaluate --predictions theirs.txt test.tsv
    """
    if report is not None:
        from ..learn.evaluation.page import check_report_path

        check_report_path(report)
    if (folds or predictions) and ((folds and predictions) or jobs > 1 or scheduler or any(proof.values())):
        raise click.UsageError(
            "--folds and --predictions go neither together nor with --jobs, --scheduler, --axioms or --time-limit"
        )
    if predictions is not None:
        evaluation = _score_predictions(load, data, predictions)
    elif folds:
        evaluation = _cross_validate(load, data, folds)
    else:
        with load.workers(jobs, scheduler) as workers:
            evaluation = workers.evaluate(data, **proof)
    if report is not None:
        scored = f"{folds} folds" if folds else Path(predictions or load.path or load.grammar or "").name
        evaluation.write_report(report, f"{scored} on {'standard input' if data == '-' else Path(data).name}")
        say(f"Saved {report}.")
    shortfalls = [message for floor in floors if (message := _shortfall(evaluation, *floor))]
    try:
        _show(evaluation, as_json, errors)
    except BrokenPipeError:  # `| head` must not turn a failure into a pass.
        drop_output()
    if shortfalls:
        say("\n".join(shortfalls))
        sys.exit(1)


def _score_predictions(load: ModelSource, data: str, predictions: str) -> "Evaluation":
    from ..loading import named_executor
    from ..predictions import evaluate_predictions
    from ..tables import connect_executor

    if data == predictions == "-":
        raise click.UsageError("only one of DATA and --predictions can be standard input")
    if load.path or load.grammar:
        return evaluate_predictions(data, predictions, executor=getattr(load(), "executor", None))
    if load.lexicon or load.world or load.features or load.min_confidence is not None:
        raise click.UsageError("--lexicon, --world, --features and --min-confidence need -m or -g")
    executor, _ = named_executor(load.executor)
    if load.tables:
        connect_executor(executor, load.tables)
    return evaluate_predictions(data, predictions, executor=executor)


def _cross_validate(load: ModelSource, data: str, folds: int) -> "Evaluation":
    from ..learn.reports import Recording
    from ..training import cross_validate
    from .progress import showing_progress

    if load.path:
        raise click.UsageError("--folds trains its own models; leave out -m")
    options: dict[str, Any] = load._asdict() | {"features": named_features(load.features)}
    del options["path"]
    with showing_progress() as shown:
        evaluation = cross_validate(data, folds=folds, progress=(progress := Recording(shown)), **options)
    starts = [place for place, figures in enumerate(progress.curve) if figures["epoch"] == 1]
    return replace(evaluation, curve=progress.curve[max(starts, default=0) :])  # That of the last fold.


def _shortfall(evaluation: "Evaluation", name: str | None, least: float) -> str | None:
    figures = {key: value for key, value in evaluation.items() if isinstance(value, float)}
    if (name := name or evaluation.main_figure) is None or name not in figures:
        raise SemparseError(f"--fail-under needs NAME=X, where NAME is one of {', '.join(figures)}")
    # 1 - 3 / 10 is a rounding error short of 0.7.
    passes = figures[name] >= least - 1e-12
    return None if passes else f"semparse: {name} is {figures[name]:.6g}, which is under {least:g}"


def _show(evaluation: "Evaluation", as_json: bool, errors: int) -> None:
    if as_json:
        click.echo(json.dumps(dict(evaluation)))
    else:
        from .figures import show_evaluation

        show_evaluation(evaluation, errors)
