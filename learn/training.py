"""From examples and a grammar to a finished parser."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from ..data.examples import Examples
from ..grammar.errors import SemparseError
from ..grammar.executor import Executor
from ..grammar.grammar import Grammar
from ..grammar.logic.printing import CALLS, Notation
from ..grammar.syntax.scanner import Batch
from .calibrating import calibrate
from .evaluation.metrics import measure
from .parser import Parser
from .reports import Progress, Recording
from .reranking import Features, Reranker, candidates
from .scorer import Scorer
from .settings import Settings
from .supervision import Target, choose_supervision, make_target, scan_examples
from .trainer import Trainer

SHOWN = 3


def train_parser(
    grammar: Grammar,
    examples: Examples,
    settings: Settings,
    progress: Progress,
    executor: Executor | None = None,
    dev: Examples | None = None,
    features: Features | None = None,
    scoring: Callable[[Parser, Trainer, Callable[[Parser], float] | None], Scorer | None] | None = None,
) -> Parser:
    """`scoring` trains an encoder for the sparse model."""
    progress = Recording(progress)
    kind = choose_supervision(examples, settings.supervision)
    examples = supervised(examples, kind, progress)
    notation = Notation.of(row.logical_form for row in examples.rows if row.logical_form) or CALLS
    batch, targets = read_targets(grammar, examples, kind, executor or Executor(), progress)

    def judge(parser: Parser) -> float:
        assert dev is not None
        return 1 - len(measure(parser, dev, thorough=False).mistakes) / len(dev.rows)

    judge_weights = (lambda linear: judge(Parser(linear, executor))) if dev else None
    trainer = Trainer(grammar, batch, targets, settings, progress, judge_weights)
    if not trainer.targets:
        report_unreachable(targets, examples, progress)
    parser = Parser(trainer.train(), executor, notation)
    report_unreachable(trainer.unreachable, examples, progress)
    if trainer.open and not settings.plain:
        calibrate(parser, targets, settings, progress)
    if scoring:
        parser.scorer = scoring(parser, trainer, judge if dev else None)
    if features:
        reranker = Reranker(getattr(features, "__name__", "features"), features, {})
        reranker.fit(list(candidates(parser, targets)), settings.seed)
        parser.reranker = reranker
    parser.summary = {
        "examples": len(targets),
        "unreachable": len(trainer.unreachable),
        "epochs": trainer.epoch,
    }
    parser.summary |= {"from": kind, "settings": asdict(settings), "curve": progress.curve}
    return parser


def supervised(examples: Examples, kind: str, progress: Progress) -> Examples:
    """The rows that have this kind of supervision."""
    column = kind.replace("-", "_")
    if missing := [row.line for row in examples.rows if getattr(row, column) is None]:
        progress.note(f"Skipping {len(missing)} row(s) with no {column}, the first at line {missing[0]}.")
    return examples.subset(row for row in examples.rows if getattr(row, column) is not None)


def read_targets(
    grammar: Grammar, examples: Examples, kind: str, executor: Executor, progress: Progress
) -> tuple[Batch, list[Target]]:
    batch = scan_examples(grammar, examples)
    progress.start("reading", len(examples.rows))
    targets = []
    for index in range(len(examples.rows)):
        targets.append(make_target(kind, examples, grammar, batch, index, executor))
        progress.advance(1)
    return batch, targets


def report_unreachable(targets: Sequence[Target], examples: Examples, progress: Progress) -> None:
    first = sorted(targets, key=lambda target: target.index)[:SHOWN]
    lines = "".join(
        f"\n  line {examples.rows[target.index].line}: {target.sentence.text[:80]}: {target.why_unreachable()}"
        for target in first
    )
    if len(targets) == len(examples.rows):
        raise SemparseError(f"the grammar reaches none of the {len(targets)} examples{lines}", examples.name)
    if targets:
        progress.note(
            f"{len(targets)} of {len(examples.rows)} examples are unreachable, and teach nothing:{lines}"
        )
