"""The flags of `train` that go with a network. Each is None unless given; the learner has defaults."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

OBJECTIVES = ["seq2seq", "autoencoder", "recursive-autoencoder", "skip-thought", "vae", "language-model"]
_OPTIONS = [
    click.option("--init", metavar="MODEL", help="Start from the word vectors and encoder of this model."),
    click.option(
        "--vectors",
        metavar="SOURCE",
        help="Start word vectors from a GloVe or word2vec text file, or from a Hugging Face model.",
    ),
    click.option("--size", type=int, help="Width of an encoder's states.  [default: 128]"),
    click.option("--batch-size", type=int, help="Examples in an encoder's update.  [default: 64]"),
    click.option("--learning-rate", type=float, help="An encoder's step size.  [default: 0.004]"),
    click.option("--dropout", type=float, help="Use 0 where every word matters.  [default: 0.4]"),
    click.option("--hold-out", type=float, help="Share of rows that stands in for --dev.  [default: 0.1]"),
    click.option("--align", is_flag=True, default=None, help="Also compare a pair word by word."),
    click.option("--parser", metavar="MODEL", help="A grammar model that gives trees to rows with none."),
    click.option(
        "--derivations",
        type=click.Choice(["best", "sample"]),
        help="Train on the parser's best tree, or on one drawn anew each epoch.  [default: best]",
    ),
    click.option("--productions", is_flag=True, default=None, help="Condition composition on a tree's tags."),
    click.option(
        "--transitions",
        type=click.Choice(["learned", "random"]),
        help="Whether rl-spinn learns its trees, or tosses coins as a control.  [default: learned]",
    ),
    click.option("--samples", type=int, help="Trees that rl-spinn draws for a sentence.  [default: 4]"),
    click.option("--entropy", type=float, help="Reward of rl-spinn for exploring.  [default: 0.1]"),
    click.option("--beam", type=int, help="Partial results that seq2seq keeps.  [default: 5]"),
    click.option("--latent", type=int, help="Width of a VAE's z.  [default: 32]"),
    click.option(
        "--anneal", type=float, help="Epochs over which a VAE's KL term is phased in.  [default: 2.0]"
    ),
    click.option("--free-bits", type=float, help="Nats of a VAE's KL that cost nothing.  [default: 5.0]"),
    click.option(
        "--word-dropout", type=float, help="How often the decoder's last word is hidden in training."
    ),
]


def neural_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
