"""Show an explanation in the terminal."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ..learn.explaining.explanation import Explanation, Rival, Step, Word
from ..learn.explaining.reasons import Reason, strongest
from .lines import line, show

FEATURES = 3
"""How many of a reason's features are named."""
SLIGHT = 0.005
LONGEST_ANSWER = 100


def show_explanation(found: Explanation, top: int) -> None:
    """`top` is how many reasons each node gets, the strongest first."""
    show(_lines(found, top))


def _lines(found: Explanation, top: int) -> Iterator[Text]:
    if found.error:
        yield line((found.error, "bold red"))
    yield from map(unknown_line, found.unknown)
    if found.pieces:
        yield line("The largest pieces that parse:")
        yield from (line("  ", _node(piece)) for piece in found.pieces)
    if best := found.best:
        if found.error or found.unknown:
            yield line()
        answer = answer_text(best.logical_form, found.answer or "")
        figures = f"  score {best.score:.2f}, confidence {found.confidence:.2f}"
        yield line("Declined: " * bool(found.error), (best.logical_form + answer, "bold"), (figures, "dim"))
        yield line()
        yield from _tree(best.derivation, top, "", "")
    if found.expected or found.rival:
        yield line()
    if found.expected == "chosen":
        yield line(("This is the expected meaning.", "bold green"))
    if found.obstacle:
        yield line(("The expected meaning is unreachable: ", "bold red"), found.obstacle)
    elif found.rival and found.expected == "lost":
        yield from _rival(found.rival, "The expected meaning lost by", found.tokens, top)
        yield line()
        yield from _tree(found.rival.reading.derivation, 0, "", "")
    elif found.rival:
        yield from _rival(found.rival, "The next best meaning lost by", found.tokens, top)


def answer_text(form: str, answer: str) -> str:
    """What follows a form: its answer, cut short, unless that adds nothing."""
    return (
        ""
        if answer in ("", form)
        else f" = {answer[:LONGEST_ANSWER]}{'...' * (len(answer) > LONGEST_ANSWER)}"
    )


def unknown_line(word: Word) -> Text:
    if word.read_as:
        return line("Unknown word ", (f'"{word.word}"', "yellow"), f', read as "{word.read_as}"')
    near = "; near " + ", ".join(f'"{each}"' for each in word.near) if word.near else ""
    return line("Unknown word ", (f'"{word.word}"', "yellow"), near)


def _node(step: Step) -> Text:
    return line((step.name, "cyan"), "  ", (step.meaning, "bold"), (f'  "{step.words}"', "green"))


def _tree(step: Step, top: int, first: str, rest: str) -> Iterator[Text]:
    yield line((first, "dim"), _node(step))
    if top:
        yield from _reasons(step.reasons, top, rest + ("│ " if step.children else "  "))
    for number, child in enumerate(step.children, 1):
        last = number == len(step.children)
        yield from _tree(child, top, rest + ("└── " if last else "├── "), rest + ("    " if last else "│   "))


def _rival(rival: Rival, verdict: str, tokens: Sequence[str], top: int) -> Iterator[Text]:
    yield line(f"{verdict} {rival.margin:.2f}: ", (rival.reading.logical_form, "bold"))
    if abs(rival.margin) < SLIGHT:
        yield line(
            "  They tie. Training on an example like this, or a priority in the grammar, would decide."
        )
    shares = [each for each in rival.by_token() if abs(each[1]) >= SLIGHT]
    shown = sorted(shares, key=lambda each: -abs(each[1]))[: top + 1]
    for token, share in [each for each in shares if each in shown]:
        yield line(_score(share), ("from the rules" if token is None else f'from "{tokens[token]}"', "bold"))
        for side, reasons in (("won ", rival.only_best), ("lost", rival.only_rival)):
            yield from _reasons([each for each in reasons if each.token == token], top, f"        {side}")
    if rest := [share for token, share in shares if (token, share) not in shown]:
        yield line(_score(sum(rest)), ("from the rest", "dim"))


def _reasons(reasons: Sequence[Reason], top: int, margin: str) -> Iterator[Text]:
    ranked = strongest(reasons)
    shown = [reason for reason in ranked[: top + (len(ranked) == top + 1)] if abs(reason.score) >= SLIGHT]
    for reason in shown:
        evidence = [each for each in reason.evidence()[:FEATURES] if abs(each[1]) >= SLIGHT]
        details = ", ".join(f"{text} {score:+.2f}" for text, score in evidence)
        worded = reason.token is not None or reason.features[-1].name == "reranker"
        yield line((margin, "dim"), _score(reason.score), reason.text, (f"  ({details})" * worded, "dim"))
    if abs(rest := sum(reason.score for reason in ranked[len(shown) :])) >= SLIGHT:
        yield line((margin, "dim"), _score(rest), (f"{len(ranked) - len(shown)} weaker reasons", "dim"))


def _score(score: float) -> Text:
    return line((f"{score:+7.2f} ", "green" if score > 0 else "red"))
