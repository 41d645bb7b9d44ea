from itertools import product

import numpy as np
import pytest

import semparse
from semparse.data.texts import read_sentences
from semparse.learn.neural import trainer
from semparse.learn.neural.encoders import ENCODERS
from semparse.learn.neural.generation import corpus, writer
from semparse.learn.neural.generation.autoencoders import Autoencoder, SkipThought
from semparse.learn.neural.generation.settings import WriterSettings
from semparse.learn.neural.sentences import Reader
from semparse.learn.reports import Progress

SMALL = {"epochs": 1, "size": 20, "batch_size": 16, "dropout": 0.0, "learning_rate": 0.03}
LINES = [" ".join(words) + "." for words in product(["Cats", "Dogs"], ["see", "like"], ["us", "the sea"])]
ROWS = [{"utterance": line} for line in LINES]
SONGS = [
    {"utterance": f"play {a}{b} {b}{c} now", "logical_form": f'(play "{a}{b} {b}{c}")'}
    for a, b, c in product("BC", "aeio", "xy")
] + [{"utterance": f"wait {n} now", "logical_form": f"(wait {n})"} for n in range(8)]


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


@pytest.fixture
def brief(monkeypatch):
    """Epochs of 8 updates, for tests that need a model but not a good one."""
    monkeypatch.setattr(trainer, "LEAST_STEPS", 8)


@pytest.fixture(scope="module")
def songs():
    return semparse.train(SONGS, objective="seq2seq", **SMALL)


@pytest.fixture(scope="module")
def autoencoder():
    return semparse.train(ROWS, objective="autoencoder", **SMALL)


def test_seq2seq_copies_what_it_never_saw_in_the_notation_of_its_file(songs):
    assert songs.parse("play Blue Moon now").logical_form == '(play "Blue Moon")'
    assert songs.parse("wait 45 now").logical_form == "(wait 45)"
    assert songs.parse(" ").error == "there are no words"


def test_k_gives_distinct_forms_best_first(songs):
    best = songs.parse("play Ba ax now", k=7)
    ranked = [best, *best.alternatives]
    assert len({each.term for each in ranked}) == 7
    assert [each.score for each in ranked] == sorted((each.score for each in ranked), reverse=True)
    assert sum(each.confidence for each in ranked) <= 1.0001


def test_seq2seq_is_scored_on_forms_and_with_an_executor_on_denotations(songs, tmp_path):
    rows = [
        {**SONGS[-1], "denotation": 420},
        {"utterance": "wait 2 now", "logical_form": "(wait 3)", "denotation": 120},
    ]
    evaluation = songs.evaluate(rows)
    assert (evaluation["logical_form_accuracy"], "denotation_accuracy" in evaluation) == (0.5, False)
    assert evaluation.mistakes[0][:4] == (2, "wait 2 now", "(wait 3)", "(wait 2)")
    songs.save(tmp_path / "m")
    running = semparse.load(
        tmp_path / "m", executor=semparse.Executor({"wait": lambda minutes: 60 * minutes})
    )
    assert running.evaluate(rows)["denotation_accuracy"] == 1
    assert running.parse("wait 2 now").text() == "(wait 2) = 120"


def test_seq2seq_writes_text():
    rows = [
        {"utterance": f"{verb} {times}", "denotation": '"' + " ".join([f"I_{verb.upper()}"] * count) + '"'}
        for verb, (count, times) in product(["run", "look"], enumerate(["once", "twice"], 1))
    ]
    model = semparse.train(rows, objective="seq2seq", **SMALL)
    assert model.evaluate(rows)["denotation_accuracy"] == 1
    assert model.parse("look twice").denotation == "I_LOOK I_LOOK"


@pytest.mark.parametrize("encoder", ENCODERS)
def test_every_encoder_learns_to_copy(encoder, brief):
    rows = [{"utterance": f"go to {name} now", "logical_form": name} for name in "abcdef"]
    model = semparse.train(rows, objective="seq2seq", encoder=encoder, **SMALL | {"epochs": 2})
    assert model.parse("go to zed now").logical_form == "zed"


def test_reconstruction_is_scored_with_no_help_and_an_unknown_word_is_wrong(autoencoder):
    assert [each.text() for each in autoencoder.parse_many(LINES)] == LINES
    figures = autoencoder.evaluate([*ROWS[:1], {"utterance": "cats see us."}])
    assert (figures["reconstruction_accuracy"], figures["sentence_accuracy"]) == (7 / 8, 0.5)


def test_an_interpolation_runs_from_one_sentence_to_the_other(autoencoder):
    first, *between, last = [each.text() for each in autoencoder.interpolate(LINES[0], LINES[-1], 5)]
    assert (first, len(between), last) == (LINES[0], 3, LINES[-1])


def test_scored_pairs_are_compared_with_the_cosine(autoencoder):
    vectors = autoencoder.embed(LINES)[0]
    cosines = vectors @ vectors[0] / np.linalg.norm(vectors, axis=1)
    rows = [{**row, "utterance2": LINES[0], "score": -float(n)} for row, n in zip(ROWS, cosines, strict=True)]
    assert dict(autoencoder.evaluate(rows)) == pytest.approx({"examples": 8, "pearson": -1, "spearman": -1})


def test_the_recursive_autoencoder_unfolds_plain_text_and_given_trees():
    tree = "(S (N Cats) (V like (N the sea)))"
    model = semparse.train([*ROWS, {"utterance": tree}], objective="recursive-autoencoder", **SMALL)
    assert [each.text() for each in model.parse_many([*LINES, tree])] == [*LINES, "Cats like the sea"]


def test_skip_thought_writes_both_neighbours_and_never_crosses_a_boundary(write):
    path = write("a.txt", "a a\nb\nc c\n\nalone\n\nd\ne\n")
    pairs = corpus.text_pairs(SkipThought, read_sentences(path), Reader(), trees=False)
    assert [["".join(words) for words in (each.targets[0], each.source.words, each.targets[1])] for each in pairs] == [
        ["", "aa", "b"], ["aa", "b", "cc"], ["b", "cc", ""], ["", "d", "e"], ["d", "e", ""]
    ]  # fmt: skip
    assert semparse.train(path, objective="skip-thought", **SMALL).parse("b").texts == {
        "previous": "a a",
        "next": "c c",
    }


def test_training_says_when_the_posterior_has_collapsed():
    off, on = Notes(), Notes()
    collapsed = semparse.train(ROWS[:1], objective="vae", anneal=0, free_bits=0, progress=off, **SMALL)
    kept = semparse.train(ROWS, objective="vae", latent=4, progress=on, **SMALL)
    assert collapsed.curve()[0]["dev_kl"] < 1 < kept.curve()[0]["dev_kl"]
    assert "collapsed" in off.notes[-1]
    assert not any("collapsed" in note for note in on.notes)


def test_a_language_model_nears_the_entropy_of_its_text_and_samples_it():
    model = semparse.train(ROWS, objective="language-model", **SMALL)
    assert np.log(8) <= model.evaluate(ROWS)["loss"] < np.log(8) + 0.2
    samples = list(model.sample(300, seed=1))
    assert set(samples) >= set(LINES)
    assert samples == list(model.sample(300, seed=1)) != list(model.sample(300, seed=2))


@pytest.mark.parametrize("objective", ["seq2seq", "recursive-autoencoder", "skip-thought", "vae"])
def test_a_model_file_is_repeatable_and_holds_everything(objective, brief, tmp_path):
    for name in "ab":
        model = semparse.train(SONGS[:6], objective=objective, **SMALL)
        model.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    loaded = semparse.load(tmp_path / "a")
    assert dict(loaded.evaluate(SONGS[:2])) == dict(model.evaluate(SONGS[:2]))
    assert [epoch["epoch"] for epoch in loaded.curve()] == [1]
    vectors, errors = loaded.embed(["play it", ""])
    assert (vectors.any(1).tolist(), errors) == ([True, False], [None, "there are no words"])


def test_init_starts_from_the_encoder_and_makes_room_for_new_words(autoencoder, brief):
    rows = [{"utterance": "Cats purr", "label": "cat"}, {"utterance": "Dogs bark", "label": "dog"}]
    before = autoencoder.embed(LINES)[0]
    still = semparse.train(rows, init=autoencoder, epochs=1, learning_rate=1e-9)
    assert np.allclose(still.embed(LINES)[0], before, atol=1e-5)
    assert still.vocabulary.rows("purr") and not autoencoder.vocabulary.rows("purr")
    model = semparse.train(rows, init=autoencoder, epochs=2, dropout=0, learning_rate=0.03)
    assert (model.evaluate(rows)["label_accuracy"], len(model.curve())) == (1, 2)
    assert np.array_equal(autoencoder.embed(LINES)[0], before)


def test_a_classifier_started_from_a_recursive_autoencoder_needs_no_trees(brief):
    start = semparse.train(ROWS, objective="recursive-autoencoder", **SMALL)
    rows = [{"utterance": line, "label": line[:3]} for line in LINES]
    assert semparse.train(rows, init=start, **SMALL | {"epochs": 3}).parse("Dogs like us.").label == "Dog"


def test_work_on_a_long_text_is_bounded(monkeypatch, brief):
    monkeypatch.setattr(corpus, "MOST_CHARACTERS", 2000)
    monkeypatch.setattr(writer, "EPOCH_WORDS", 100)
    monkeypatch.setattr(Autoencoder, "budget", 1)
    examples, notes = read_sentences([{"utterance": f"line {n}"} for n in range(20_000)]), Notes()
    train, dev = corpus.split_text(examples, WriterSettings("lstm"), notes, has_dev=False)
    assert (len(train.rows) < 250, len(dev.rows), set(train.rows) & set(dev.rows)) == (True, 500, set())
    assert "random passages" in notes.notes[-1]
    assert len(semparse.train(examples, objective="autoencoder", dev=ROWS, size=4).curve()) == 1


def test_a_long_line_is_learned_in_pieces():
    words = [f"w{n}" for n in range(50)]
    pairs = corpus.text_pairs(
        Autoencoder, read_sentences([{"utterance": " ".join(words)}]), Reader(), False, cut=True
    )
    assert [pair.source.words for pair in pairs] == [words[:16], words[16:33], words[33:]]
