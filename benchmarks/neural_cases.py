"""The parts of speed.py that need torch. Training is timed for one epoch.

An epoch has at least 60 updates, so with little data, training takes about as long at both sizes. The networks
that write are given half the usual width and batches of 16, to keep the run short and to make the
larger size one whole pass.
"""

from collections.abc import Iterator
from functools import cache, partial

import torch
from cases import SAMPLES, Baseline, Bench, Case, Command, Work, drain, parse_all, repeated
from commands import utterances

import semparse
from semparse.data.examples import read_examples
from semparse.learn.neural.batches import by_length

WIDTH, BATCH = 128, 64
SMALL_WIDTH, SMALL_BATCH = 64, 16
BRIEF = {"epochs": 1, "size": SMALL_WIDTH, "batch_size": SMALL_BATCH}


def bare_lstm(texts: list[str], training: bool) -> Work:
    """PyTorch's LSTM on ready batches of word numbers. It trains as a language model, or reads both ways."""
    numbers: dict[str, int] = {}
    coded = [[numbers.setdefault(word, len(numbers)) for word in text.lower().split()] for text in texts]
    ordered = [torch.tensor(each) for each in sorted(coded, key=len)]
    width, size = (SMALL_WIDTH, SMALL_BATCH) if training else (WIDTH, BATCH)
    batches = [torch.nn.utils.rnn.pad_sequence(ordered[n : n + size]) for n in range(0, len(ordered), size)]
    table, output = torch.nn.Embedding(len(numbers), width), torch.nn.Linear(width, len(numbers))
    lstm = torch.nn.LSTM(width, width, bidirectional=not training)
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


def bare_sampling(texts: list[str], count: int) -> Work:
    """Draw sentences of these texts' mean length from as many words as they have, side by side."""
    words = " ".join(texts).lower().split()
    table, output = (
        torch.nn.Embedding(len({*words}), SMALL_WIDTH),
        torch.nn.Linear(SMALL_WIDTH, len({*words})),
    )
    cell = torch.nn.LSTMCell(SMALL_WIDTH, SMALL_WIDTH)

    @torch.no_grad()
    def work() -> None:
        last, state = torch.zeros(count, dtype=torch.long), None
        for _ in range(len(words) // len(texts)):
            state = cell(table(last), state)
            last = output(state[0]).softmax(1).multinomial(1)[:, 0]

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
    bare = Baseline("a bare `torch.nn.LSTM`", lambda n: bare_lstm(texts(n), False))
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
    vae = bench.saved(semparse.train(text(1000), objective="vae", **BRIEF))
    for name in ("language-model", "autoencoder", "recursive-autoencoder", "skip-thought", "vae"):
        yield bench.training(f"train --objective {name}", 100, text, bare, objective=name, **BRIEF)
    yield Case(
        "generate from a VAE",
        100,
        "sentences",
        lambda n: Command("generate", "-m", vae, "-n", n),
        lambda n: partial(drain, semparse.load(vae).sample(n)),
        Baseline("a bare LSTM, sampling", lambda n: bare_sampling(book[:1000], n)),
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
        ("--objective seq2seq", {"objective": "seq2seq", "batch_size": 4}),
    ):
        yield bench.training(f"train {name}, on forms", 25, rows, training, epochs=1, **options)
        path = bench.saved(semparse.train(rows(100), epochs=2, **options))
        yield bench.parsing(f"parse, {name}", 50, path, texts, parsing)
