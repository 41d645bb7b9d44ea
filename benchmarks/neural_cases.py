"""The parts of speed.py that need torch. Training is timed for one epoch."""

from collections.abc import Iterator
from functools import cache, partial

import torch
from cases import SAMPLES, Baseline, Bench, Case, Command, Work, drain, parse_all, repeated
from commands import utterances

import semparse
from semparse.data.examples import read_examples
from semparse.learn.neural.batches import by_length

WIDTH, BATCH = 128, 64


def bare_lstm(texts: list[str], training: bool, both_ways: bool = False) -> Work:
    """PyTorch's LSTM on sorted batches of word numbers, made beforehand. It trains as a language model."""
    numbers: dict[str, int] = {}
    coded = [[numbers.setdefault(word, len(numbers)) for word in text.lower().split()] for text in texts]
    ordered = [torch.tensor(each) for each in sorted(coded, key=len)]
    batches = [torch.nn.utils.rnn.pad_sequence(ordered[n : n + BATCH]) for n in range(0, len(ordered), BATCH)]
    table, output = torch.nn.Embedding(len(numbers), WIDTH), torch.nn.Linear(WIDTH, len(numbers))
    lstm = torch.nn.LSTM(WIDTH, WIDTH, bidirectional=both_ways)
    optimizer = torch.optim.Adam(torch.nn.ModuleList([table, lstm, output]).parameters())

    def work() -> None:
        with torch.set_grad_enabled(training):
            for batch in batches:
                states, _ = lstm(table(batch))
                if training:
                    optimizer.zero_grad()
                    scores = output(states).flatten(0, 1)
                    torch.nn.functional.cross_entropy(scores, batch.roll(-1, 0).flatten()).backward()
                    optimizer.step()

    return work


def encoders(bench: Bench) -> Iterator[Case]:
    from neural import speed

    reviews = partial(bench.rows, bench.data / "sst/train.tsv")
    path = bench.saved(semparse.train(reviews(300), encoder="bilstm", epochs=1))

    def peer(size: int) -> Work:
        examples = read_examples(reviews(size))
        items = speed.read_items(examples, speed.Reader(), paired=False, trees=True)
        speed.ENCODERS["peer"] = speed.Peer
        batches = list(by_length(items, lambda item: len(item.sentences[0].words), BATCH))
        return speed.contender("peer", speed.task_of(examples, items), items, batches)

    trees = Baseline("pytorch-tree-lstm", peer, 256)
    yield bench.training("train --encoder tree-lstm", 250, reviews, trees, encoder="tree-lstm", epochs=1)
    texts = partial(repeated, utterances(bench.data / "sst/train.tsv"))
    bare = Baseline("a bare `torch.nn.LSTM`", lambda n: bare_lstm(texts(n), False, both_ways=True))
    yield bench.parsing("classify, bilstm", 1000, path, texts, bare)
    yield Case(
        "embed, bilstm",
        1000,
        "lines",
        lambda n: Command("embed", "-m", path, stdin=bench.lines(texts(n))),
        lambda n: partial(semparse.load(path).embed, texts(n)),
        bare,
    )


def objectives(bench: Bench) -> Iterator[Case]:
    book = [
        line for line in (bench.data / "text/books.train.txt").read_text().splitlines() if 0 < len(line) < 150
    ]
    text = cache(lambda n: bench.lines(book[:n]))
    bare = Baseline("a bare LSTM language model", lambda n: bare_lstm(book[:n], True))
    vae = bench.saved(semparse.train(text(200), objective="vae", epochs=1))
    for name in ("language-model", "autoencoder", "recursive-autoencoder", "skip-thought", "vae"):
        yield bench.training(f"train --objective {name}", 100, text, bare, objective=name, epochs=1)
    yield Case(
        "generate from a VAE",
        100,
        "sentences",
        lambda n: Command("generate", "-m", vae, "-n", n),
        lambda n: partial(drain, semparse.load(vae).sample(n)),
        bare._replace(name="training a bare LSTM on as many"),
    )


def scorers(bench: Bench) -> Iterator[Case]:
    """Networks that learn logical forms, beside the linear parser."""
    rows = partial(bench.rows, SAMPLES / "home-train.tsv")
    texts = partial(repeated, utterances(SAMPLES / "home-test.tsv"))
    linear = semparse.train(rows(100))
    training = Baseline("the linear parser", lambda n: partial(semparse.train, rows(n), epochs=1))
    parsing = Baseline("the linear parser", lambda n: parse_all(linear, texts(n)))
    for name, options in (
        ("--encoder bilstm", {"encoder": "bilstm"}),
        ("--objective seq2seq", {"objective": "seq2seq"}),
    ):
        yield bench.training(f"train {name}, on forms", 50, rows, training, epochs=1, **options)
        path = bench.saved(semparse.train(rows(100), epochs=8, **options))
        yield bench.parsing(f"parse, {name}", 100, path, texts, parsing)
