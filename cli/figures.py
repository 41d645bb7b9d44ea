"""Show an evaluation in the terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..learn.reports import Evaluation, show_figure
from .terminal import harmless


def _figure(name: str, value: object) -> str:
    return harmless(show_figure(name, value))


def show_evaluation(evaluation: Evaluation, errors: int) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    with console.capture() as capture:  # On a closed pipe, rich would exit with status 1.
        _print(console, evaluation, errors)
    print(capture.get(), end="", flush=True)


def _print(console: Console, evaluation: Evaluation, errors: int) -> None:
    summary = Table(show_header=False, box=None, pad_edge=False)
    summary.add_column()
    summary.add_column(justify="right", style="bold")
    tables = [summary]
    for name, value in evaluation.items():
        if isinstance(value, list):  # A list of rows, each a dictionary.
            tables.append(Table(box=None, pad_edge=False))
            for column in value[0] if value else ():
                tables[-1].add_column(column.replace("_", " "), justify="right")
            for row in value:
                tables[-1].add_row(*(_figure(column, cell) for column, cell in row.items()))
        else:
            summary.add_row(name.replace("_", " "), _figure(name, value))
    for position, table in enumerate(tables):
        console.print(*[""] * bool(position), table)
    mistakes = evaluation.mistakes
    if mistakes and errors:
        sample = mistakes[:: max(len(mistakes) // errors, 1)][:errors]
        console.print(f"\n{len(sample)} of {len(mistakes):,} errors:")
        for mistake in sample:
            utterance, expected, predicted = map(harmless, mistake[1:4])
            parts = [(f"\nline {mistake.line}: ", "dim"), utterance, "\n  expected   ", (expected, "green")]
            console.print(Text.assemble(*parts, "\n  predicted  ", (predicted, "red")), soft_wrap=True)  # type: ignore[arg-type]
