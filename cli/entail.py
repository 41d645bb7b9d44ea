"""`semparse entail` and `semparse axioms`"""

import json
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from .streams import line_batches
from .terminal import harmless, say

if TYPE_CHECKING:
    from ..learn.entailment import Entailer, Entailment

Command = Callable[..., Any]


def proof_options(command: Command) -> Command:
    seconds = click.FloatRange(0, 86_400, min_open=True)
    for option in (
        click.option("--time-limit", type=seconds, metavar="SECONDS", help="For each proof.  [default: 5]"),
        click.option("--axioms", type=click.Path(), help="A TSV of relations between words, for proofs."),
    ):
        command = option(command)
    return command


def _parser_options(command: Command) -> Command:
    for option in (
        click.option("--lexicon", type=click.Path(), help="A TSV of words and their meanings."),
        click.option("-g", "--grammar", metavar="GRAMMAR", help="A typed grammar.  [default: english]"),
        click.option("-m", "--model", type=click.Path(), help="A model trained with such a grammar."),
    ):
        command = option(command)
    return proof_options(command)


def _entailer(model: str | None, grammar: str | None, lexicon: str | None, **options: Any) -> "Entailer":
    from ..entailment import GRAMMAR, entailer
    from ..loading import load, load_grammar

    if model and (grammar or lexicon):
        raise click.UsageError("a model holds its own grammar and lexicon; leave out -g and --lexicon")
    return entailer(load(model) if model else load_grammar(grammar or GRAMMAR, lexicon=lexicon), **options)


@click.command()
@_parser_options
@click.argument("sentences", metavar="[PREMISE... HYPOTHESIS]", nargs=-1)
@click.option("--explain", is_flag=True, help="Also show the formulas, and a counter-model if there is one.")
@click.option("--format", "style", type=click.Choice(["text", "jsonl"]), default="text", show_default=True)
@click.option(
    "--notation", type=click.Choice(["unicode", "latex", "nltk"]), default="unicode", show_default=True
)
def entail(sentences: tuple[str, ...], explain: bool, style: str, notation: str, **options: Any) -> None:
    """Say whether the premises entail the hypothesis: yes, no, unknown, or error.

    With no arguments, read lines of `premise || premise<TAB>hypothesis`, and print a verdict for each.
    The exit status is 1 if every verdict is error.

    \b
    Example:
      semparse entail "Every cat sleeps" "Tom is a cat" "Tom sleeps"
    """
    if len(sentences) == 1 and sentences != ("-",):
        raise click.UsageError("give at least one premise and then the hypothesis, each in its own quotes")
    prover, decided = _entailer(**options), False
    for number, result in enumerate(_results(prover, sentences, explain), 1):
        if result is None:
            lines = ["{}" if style == "jsonl" else ""]
        elif style == "jsonl":
            lines = [json.dumps(_record(result, notation, explain), ensure_ascii=False)]
        else:
            lines = [result.verdict, *(_explanation(result, notation) if explain else ())]
            if result.error:
                say(f"semparse: {'' if sentences[1:] else f'line {number}: '}{result.error}")
        decided |= result is not None and result.error is None
        print(harmless("\n".join(lines)), flush=True)
    if not decided:
        sys.exit(1)


def _results(prover: "Entailer", sentences: tuple[str, ...], explain: bool) -> Iterator["Entailment | None"]:
    """None stands for a blank line."""
    from ..grammar.proof.prover import ERROR
    from ..learn.entailment import REFUSED, Entailment, split_premises

    if sentences[1:]:
        premises = [premise for text in sentences[:-1] for premise in split_premises(text)]
        yield prover.entail(premises, sentences[-1], explain)
        return
    for line in (line for batch in line_batches() for line in batch):
        premises_cell, hypothesis, *_ = *line.split("\t"), ""
        if hypothesis.strip():
            yield prover.entail(split_premises(premises_cell), hypothesis, explain)
        elif line.strip():
            yield Entailment(ERROR, error="there is no hypothesis; put a tab before it", cause=REFUSED)
        else:
            yield None


def _record(result: "Entailment", notation: str, explain: bool) -> dict[str, object]:
    from ..grammar.logic.formulas import show_formula

    record: dict[str, object] = {"verdict": result.verdict}
    if result.error:
        record |= {"error": result.error, "cause": result.cause}
    if explain:
        record["formulas"] = [[show_formula(term, notation) for term in each] for each in result.readings]
        record["counter_models"] = [situation._asdict() for situation in result.situations]
    return record


def _explanation(result: "Entailment", notation: str) -> Iterator[str]:
    from ..grammar.logic.formulas import show_formula

    for number, readings in enumerate(result.readings, 1):
        is_last = number == len(result.readings) and result.cause != "unparsed"
        for place, term in enumerate(readings):
            title = "  or" if place else "hypothesis" if is_last else f"premise {number}"
            yield f"  {title:<12}{show_formula(term, notation)}"
    for truth, individuals, facts, partial in result.situations:
        yield f"  The premises hold and the hypothesis {'holds' if truth else 'fails'} in this world:"
        yield f"    individuals: {', '.join(individuals) or 'any'}"
        yield f"    facts: {', '.join(f'''{name}({', '.join(args)})''' for name, *args in facts) or 'none'}"
        if partial:
            yield "    (It leaves out other possible worlds, and the members of large sets.)"


@click.command()
@_parser_options
@click.argument("data", type=click.Path(allow_dash=True))
@click.option("-o", "--output", type=click.Path(), default="axioms.tsv", show_default=True)
def axioms(data: str, output: str, **options: Any) -> None:
    """Learn lexical axioms from the labelled pairs in DATA, for `--axioms`.

    \b
    Example:
      semparse axioms pairs.tsv -o axioms.tsv
      semparse entail --axioms axioms.tsv "A man is slicing bread" "A person is cutting bread"
    """
    from ..data.axioms import write_axioms
    from ..data.examples import read_examples
    from ..learn.abduction import learn_axioms

    examples = read_examples(data, "label")
    learned = learn_axioms(_entailer(**options), examples, say)
    write_axioms(output, learned)
    say(f"Learned {len(learned):,} axioms from {len(examples.rows):,} pairs. Saved {output}.")
