"""Correct a saved model one example at a time, keeping the examples in a file."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .data.appending import ExampleFile, file_bytes
from .data.examples import Example, Examples
from .data.files import StrPath, replacing
from .grammar.errors import SemparseError
from .grammar.logic.printing import show
from .grammar.logic.reading import read_term
from .grammar.logic.terms import Term
from .grammar.syntax.tokens import words
from .learn.charts import Charts
from .learn.correcting import correct
from .learn.evaluation.metrics import judge
from .learn.explaining.explanation import target_for
from .learn.features import pieces
from .learn.induction import induce_rules, is_induced
from .learn.parser import Parser
from .learn.reports import Progress
from .learn.sampling import sample
from .learn.settings import Settings
from .learn.training import train_parser
from .loading import untrained_parser

MOST_CHECKED = 5000
"""How many of the file's examples are checked after each correction: those most like the new one."""
STAND_INS = 300
"""Without the training examples, this many that the model itself makes up are kept as they are."""


class Lesson(NamedTuple):
    """What came of one example."""

    logical_form: str
    line: int
    """Where the file has it."""
    appended: bool
    """False if the file had it already."""
    retrained: bool
    obstacle: str | None
    """Why the model did not learn it, if it did not."""
    contradicts: Sequence[int]
    """Earlier lines that give the same utterance another meaning."""
    forgotten: Sequence[int]
    """Lines that the model had right, and that a newly induced grammar cannot give."""


class Teacher:
    """`parser` is the latest model. After each lesson it is saved at `model`, and the example is in `data`."""

    def __init__(self, parser: Parser, model: StrPath, data: StrPath) -> None:
        """`data` is best the file that the model was trained on. It is made if it does not exist."""
        if not isinstance(parser, Parser):
            raise SemparseError("this model is an encoder, and only a parser can be corrected")
        if os.fspath(data) == "-" or Path(data).resolve() == Path(model).resolve():
            raise SemparseError("name a file of examples to append to", os.fspath(data))
        self.parser, self.model, self.data = parser, model, data
        self._model_stamp = _stamp(model)
        self._last: tuple[Parser, bytes, bytes] | None = None
        """For the last lesson: the parser before it, and the file before and after it."""
        self.has_training_data = self._trained_on(self._open().examples)
        """Whether `data` holds what the model was trained on. A new predicate needs that."""

    def obstacle(self, utterance: str, form: str) -> str | None:
        """Why the grammar cannot give this form as it stands, or None if it can."""
        return _read(self.parser, utterance, form, None)[1]

    def why_not_retrain(self) -> str | None:
        """Why a form that the grammar cannot give will stay unlearned, or None if a new grammar can be induced."""
        if not is_induced(self.parser.grammar.rules):
            return "extend the grammar or the lexicon, and train again"
        if self.parser.scorer:
            return "train again, with the same encoder"
        if not self.has_training_data:
            return (
                f"{os.fspath(self.data)} lacks the training examples, so join the two files and train again"
            )
        return None

    def teach(
        self,
        utterance: str,
        form: str | None = None,
        *,
        answer: str | None = None,
        progress: Progress | None = None,
    ) -> Lesson:
        """Learn that an utterance has this logical form, or this answer. After an error, nothing has changed."""
        utterance, file = " ".join(utterance.split()), self._open()
        term, obstacle = _read(self.parser, utterance, form, answer)
        text, spelled = (
            show(term, self.parser.notation),
            partial(words, kept=self.parser.grammar.scanner.kept),
        )
        key = spelled(utterance)
        twins = file.examples.subset(row for row in file.examples.rows if spelled(row.utterance) == key)
        others = file.examples.subset(row for row in file.examples.rows if row not in twins.rows)
        parser, forgotten, remedy = self.parser, list[int](), obstacle and self.why_not_retrain()
        if not remedy:
            start = self._retrained(others, utterance, text, progress or Progress()) if obstacle else parser
            taught, forgotten = self._corrected(start, utterance, term, others)
            parser, remedy = (
                taught or parser,
                None if taught else "one example is too few, so add more like it",
            )
        cells = {"utterance": utterance, "logical_form": text}
        if remedy:
            agreeing = [row for row in twins.rows if row.logical_form == text]
        else:
            agreeing, parse = _right(parser, twins), Charts(parser, [utterance]).parses(1, 0)[0]
            cells |= {
                "derivation": parse.derivation or "",
                "denotation": parse.answer() if parser.executor else "",
            }
        if answer is not None:  # The form is only the parser's guess.
            cells = {"utterance": utterance, "denotation": answer}
        content, line = (file.content, agreeing[0].line) if agreeing else file.with_row(cells)
        self._commit(parser, file.content, content)
        self._last, self.parser = (self.parser, file.content, content), parser
        return Lesson(
            logical_form=text,
            line=line,
            appended=not agreeing,
            retrained=bool(obstacle and not remedy),
            obstacle=f"{obstacle}; {remedy}" if remedy else None,
            contradicts=[row.line for row in twins.rows if row not in agreeing],
            forgotten=forgotten,
        )

    def undo(self) -> None:
        """Take back the last lesson, in the model and in the file."""
        if self._last is None:
            raise SemparseError("there is nothing to undo")
        parser, before, after = self._last
        self._commit(parser, after, before)
        self.parser, self._last = parser, None

    def _open(self) -> ExampleFile:
        usual = self.parser.usual_column()
        return ExampleFile(
            self.data, usual, ["utterance", "logical_form", *["denotation"] * (usual == "denotation")]
        )

    def _commit(self, parser: Parser, before: bytes, after: bytes) -> None:
        """The examples' draft is on the disk before the model is saved, so a full disk changes neither file."""
        if file_bytes(self.data) != before:
            raise SemparseError(
                "something else has just changed it, so it was left alone", os.fspath(self.data)
            )
        if _stamp(self.model) != self._model_stamp:
            raise SemparseError("something else has changed it; load it again", os.fspath(self.model))
        with replacing(self.data) if after != before else nullcontext() as draft:
            if draft:
                draft.write(after)
                draft.flush()
                os.fsync(draft.fileno())
            if parser is not self.parser:
                parser.save(self.model)
                self._model_stamp = _stamp(self.model)

    def _corrected(
        self, start: Parser, utterance: str, form: Term, others: Examples
    ) -> tuple[Parser | None, list[int]]:
        """A parser that has learned the example, and the lines that it lost. Only a retrained `start` may fail."""
        known = others.subset(_right(self.parser, _most_like(utterance, others)))
        parses = self.parser.parse_many(row.utterance for row in known.rows)
        keep = self._stand_ins() | {each.utterance: each.term for each in parses if each.term is not None}
        parser, wrong = correct(start, utterance, form, keep)
        changed = known.subset(row for row in known.rows if row.utterance in wrong)
        lost = sorted(row.line for row in set(changed.rows) - set(_right(parser, changed)))
        if start is self.parser and (lost or utterance in wrong):
            cause = "it cannot be executed, or it contradicts the other examples"
            if lost:
                cause = f"it would break {len(lost)} example(s), as at line {', '.join(map(str, lost[:5]))}"
            remedy = "check the forms, and if they are right, add the example by hand and train again"
            raise SemparseError(f"nothing was changed, since {cause}; {remedy}", others.name)
        return (None, []) if utterance in wrong else (parser, lost)

    def _stand_ins(self) -> dict[str, Term]:
        if not self.has_training_data:
            with suppress(SemparseError):  # Some grammars have nothing to sample.
                return {text: read_term(form) for text, form in sample(self.parser, STAND_INS)}
        return {}

    def _trained_on(self, examples: Examples) -> bool:
        """Judged by their number and their words, since the model does not keep its examples."""
        known = set(self.parser.linear.vocabulary.values["word"])
        known -= {piece for _, label in self.parser.grammar.compiled.roles for piece in pieces(label)}
        lacking = known.difference(*(words(row.utterance) for row in examples.rows))
        enough = len(examples.rows) >= 0.9 * self.parser.summary.get("examples", 1)
        return bool(enough and len(lacking) <= 0.1 * len(known))

    def _retrained(self, examples: Examples, utterance: str, form: str, progress: Progress) -> Parser:
        old, last = self.parser, max((row.line for row in examples.rows), default=0)
        examples = examples.subset([*examples.rows, Example(last + 1, utterance, logical_form=form)])
        lexicon = [entry for entry in old.grammar.rules.entries if not entry.category.startswith("<")]
        grammar = untrained_parser(induce_rules(examples, None, lexicon), examples.name, None, None).grammar
        features = old.reranker.features if old.reranker else None
        settings = Settings(**old.summary.get("settings", {}))
        new = train_parser(grammar, examples, settings, progress, old.executor, None, features)
        new.executor_name, new.attachments, new.min_confidence = (
            old.executor_name,
            old.attachments,
            old.min_confidence,
        )
        return new


def _read(parser: Parser, utterance: str, form: str | None, answer: str | None) -> tuple[Term, str | None]:
    """The form to learn, and why the grammar cannot give it, if it cannot."""
    charts = next(parser.charts([utterance]))
    if (target := target_for(charts, form, answer)) is None or not target.sentence.tokens:
        raise SemparseError("an example needs some words, and a logical form or an answer")
    if best := target.best(charts.scores):
        return parser.grammar.reader.term(parser.grammar.reader.acting(best[1])[0], target.sentence), None
    if target.form is None:
        raise SemparseError(f"{target.why_unreachable()}; give the logical form")
    return target.form, target.why_not_derived()


def _stamp(path: StrPath) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_mtime_ns
    return None


def _most_like(utterance: str, examples: Examples) -> Examples:
    """All of a small file, and of a large one those that share the rarest words with the utterance."""
    if len(examples.rows) <= MOST_CHECKED:
        return examples
    own = set(words(utterance))
    shared = {row: sorted(own.intersection(words(row.utterance))) for row in examples.rows}
    uses = Counter(word for each in shared.values() for word in each)
    ranked = sorted(shared, key=lambda row: -sum(1 / uses[word] for word in shared[row]))
    return examples.subset(ranked[:MOST_CHECKED])


def _right(parser: Parser, examples: Examples) -> list[Example]:
    judged = zip(examples.rows, judge(parser, examples, thorough=False), strict=True)
    return [row for row, judgement in judged if len(judgement.marks) > 1 and judgement.mistake is None]
