"""The dialogue of `semparse shell`."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext

from ..grammar.errors import SemparseError
from ..grammar.logic.printing import show as show_term
from ..grammar.logic.terms import subterms
from ..learn.explaining.explanation import even_if_declined, explain, unknown_words
from ..learn.parser import Parser
from ..learn.parses import Parse
from ..learn.reports import Recording
from ..teaching import Lesson, Teacher
from .editing import LineEditor
from .explanations import answer_text, show_explanation, unknown_line
from .lines import line, show
from .progress import showing_progress
from .terminal import say

HELP = """\
UTTERANCE       show its readings (put a space first if it starts with : or =)
:1, :2 ...      accept that reading
= FORM          give the right logical form (Tab completes names)
:edit [N]       start that from a reading
:answer VALUE   give only the right answer
:why [FORM]     explain the best reading, or why this form lost
:undo           take back the last correction
:quit           leave, as Ctrl-D does"""


class _Quiet(Recording):
    """Shows the progress bar, but no line for each epoch."""

    def epoch(self, number: int, figures: Mapping[str, float | int | str]) -> None:
        pass


class Session:
    def __init__(self, parser: Parser, teacher: Teacher | None, k: int) -> None:
        self.parser, self.teacher, self.k = parser, teacher, k
        self.utterance = ""
        self.readings: list[Parse] = []
        self.editor = LineEditor(self.names) if sys.stdin.isatty() else None
        self.commands: dict[str, Callable[[str], object]] = {
            "edit": self.edit,
            "answer": lambda value: self.teach(None, value),
            "why": lambda form: show_explanation(explain(self.parser, self.current(), form or None), 3),
            "undo": self.undo,
            "help": lambda _: say(HELP),
            "quit": lambda _: sys.exit(0),
        }

    def run(self) -> None:
        sys.stdin.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
        self.greet()
        with self.editor or nullcontext():
            while True:
                try:
                    self.obey(self.read("> "))
                except SemparseError as error:
                    say(f"semparse: {error}")
                except KeyboardInterrupt:
                    if self.editor is None:
                        raise
                    say("")
                except EOFError:
                    return

    def read(self, prompt: str) -> str:
        return self.editor.read(prompt) if self.editor else input()

    def greet(self) -> None:
        say("Type an utterance, or :help.")
        if teacher := self.teacher:
            say(
                f"Corrections are saved in {os.fspath(teacher.model)} and appended to {os.fspath(teacher.data)}."
            )
            if not teacher.has_training_data:
                say("That is not the training file, so new predicates cannot be learned here. See --help.")

    def obey(self, typed: str) -> None:
        word, _, rest = typed[1:].strip().partition(" ")
        if typed.startswith("="):
            self.teach(typed[1:].strip(), None)
        elif not typed.startswith(":"):
            self.parse(typed.strip())
        elif word.isdecimal():
            self.teach(self.form_of(word), None)
        elif chosen := [name for name in self.commands if word and name.startswith(word)]:
            self.commands[chosen[0]](rest.strip())
        else:
            raise SemparseError(f"there is no command :{word[:40]}; see :help")

    def parse(self, utterance: str) -> None:
        if not utterance:
            return
        self.utterance, self.readings = utterance, []
        charts = next(self.parser.charts([utterance]))
        best, error = even_if_declined(charts, self.k)
        self.readings = [best, *best.alternatives] if best else []
        lines = [line((error, "red"))] if error else []
        lines += map(unknown_line, unknown_words(charts, bool(best)))
        for number, reading in enumerate(self.readings, 1):
            confidence, (form, answer) = (f"{reading.confidence:.2f}  ", "dim"), reading.cells()
            text = form + answer_text(form, answer)
            lines.append(line((f":{number}  ", "cyan"), confidence, (text, "bold" * (number == 1))))
        show(lines)

    def current(self) -> str:
        if not self.utterance:
            raise SemparseError("type an utterance first")
        return self.utterance

    def form_of(self, number: str) -> str:
        self.current()
        forms = {str(place): reading.term for place, reading in enumerate(self.readings, 1)}
        if (term := forms.get(number)) is None:
            raise SemparseError(f"there is no reading {number[:40]}; type = and the right form")
        return show_term(term, self.parser.notation)

    def edit(self, number: str) -> None:
        if self.editor is None:
            raise SemparseError(":edit needs a terminal; type = and the right form")
        self.editor.start_with(f"= {self.form_of(number or '1')}")

    def teaching(self) -> Teacher:
        if self.teacher is None:
            raise SemparseError("only a model can be corrected; train one, and start the shell with -m")
        return self.teacher

    def teach(self, form: str | None, answer: str | None) -> None:
        teacher, utterance = self.teaching(), self.current()
        if not (form or answer):
            raise SemparseError("the meaning is missing; see :help")
        obstacle = form and teacher.obstacle(utterance, form)
        if obstacle:  # It is as often a slip of the keys as something new.
            say(f"The grammar cannot give this form: {obstacle}")
            question = (
                "Keep the example anyway?" if teacher.why_not_retrain() else "Learn it, by training again?"
            )
            say(f"{question} [y/N]")
            if self.read("? ").strip().lower() not in ("y", "yes"):
                say("Nothing was changed.")
                return
        with showing_progress() if obstacle else nullcontext() as progress:
            lesson = teacher.teach(utterance, form, answer=answer, progress=progress and _Quiet(progress))
        self.parser = teacher.parser
        self.report(lesson, os.fspath(teacher.data))

    def report(self, lesson: Lesson, data: str) -> None:
        kept = f"{'appended to' if lesson.appended else 'already in'} {data}, line {lesson.line}"
        if lesson.obstacle:
            show([line(("Not learned: ", "bold red"), lesson.obstacle), line(f"The example is {kept}.")])
        else:
            show([line(("Learned ", "bold green"), (lesson.logical_form, "bold"), f"; {kept}.")])
        for lines, remark in (
            (lesson.contradicts, "gives this utterance another meaning; remove it before you train again"),
            (lesson.forgotten, "was right and is now wrong; :undo takes the correction back"),
        ):
            show(line((f"Line {number} {remark}.", "yellow")) for number in lines[:5])

    def undo(self, _: str) -> None:
        self.teaching().undo()
        self.parser = self.teaching().parser
        say("The last correction is taken back.")

    def names(self, typed: str) -> Iterable[str]:
        """What Tab may complete, given the line so far."""
        if typed.startswith(":") and " " not in typed:
            return self.commands
        if not typed.startswith(("=", ":")):
            return self.parser.linear.vocabulary.values["word"]
        meanings = (production.meaning for production in self.parser.grammar.reader.productions)
        constants = {part for meaning in meanings for part in subterms(meaning) if type(part) is str}
        return sorted(name for name in constants if name[:1].isalpha())
