"""The estimate of the gradient against the exact expectation over all the trees of a short sentence."""

from collections import Counter
from itertools import product

import pytest
import torch

from semparse.data.examples import Example
from semparse.learn.neural.heads import Task
from semparse.learn.neural.items import Item
from semparse.learn.neural.network import SentenceNetwork
from semparse.learn.neural.predictor import Predictor
from semparse.learn.neural.sentences import Sentence
from semparse.learn.neural.settings import Settings
from semparse.learn.neural.supervised import Supervised
from semparse.learn.neural.vocabulary import Words

WORDS = ["a", "b", "c", "d"]
TASK = Task(["no", "yes"], [], paired=False)
ITEM = Item(Example(1, "a b c d"), [Sentence(WORDS)], "yes", float("nan"))


def settings(samples):
    return Settings("rl-spinn", size=6, dropout=0.0, entropy=0.0, samples=samples)


@pytest.fixture
def network():
    torch.manual_seed(1)
    sentences = SentenceNetwork(Words(WORDS), torch.randn(4, 5), settings(2))
    network = Predictor(sentences, TASK, settings(2)).double()
    for weight in network.parameters():
        weight.data.normal_(std=0.8)
    return network


def gradient(value, network):
    parts = torch.autograd.grad(value, list(network.parameters()))
    return torch.cat([part.to_dense().flatten() for part in parts])


def exact(network, trees):
    """Each tree's probability, and the gradient of the sum of probability times loss."""
    batch = network.sentences.batch([Sentence.of(tree) for tree in trees])
    encoding = network.sentences(batch)
    probabilities = encoding.choices.log_probabilities().exp()
    losses = -network.head(encoding, batch).labels[:, 1]
    return probabilities.detach(), gradient(probabilities @ losses, network)


def test_the_probabilities_of_all_trees_sum_to_one(network, all_trees):
    assert len(trees := all_trees([*WORDS, "a", "b"])) == 42
    assert exact(network, trees)[0].sum().item() == pytest.approx(1)


def test_the_expected_gradient_of_the_training_loss_is_exact(network, all_trees, monkeypatch):
    trees = all_trees(WORDS)
    probabilities, want = exact(network, trees)
    objective, batch = Supervised(TASK, settings(2), [], [], False), network.sentences.batch
    have = 0
    for first, second in product(range(len(trees)), repeat=2):
        drawn = batch([Sentence.of(trees[first]), Sentence.of(trees[second])])
        monkeypatch.setattr(network.sentences, "batch", lambda _, drawn=drawn: drawn)
        estimate = gradient(objective.loss(network, [ITEM]), network)
        have += probabilities[first] * probabilities[second] * estimate
    torch.testing.assert_close(have, want)


def test_trees_are_drawn_as_often_as_their_probabilities(network, all_trees):
    trees = all_trees(WORDS)
    choices = network.sentences(network.sentences.batch(ITEM.sentences * 5000)).choices
    counts = Counter(map(tuple, choices.reduces.tolist()))
    shares = [counts[tuple(left >= 0 for left in tree.lefts)] / 5000 for tree in trees]
    assert shares == pytest.approx(exact(network, trees)[0].tolist(), abs=0.02)


def test_the_sampled_gradient_of_the_policy_nears_the_exact_one(network, all_trees):
    network.requires_grad_(False)
    network.sentences.table.requires_grad_(True)
    policy = network.sentences.encoder.policy.requires_grad_(True)
    network.parameters = policy.parameters
    want = exact(network, all_trees(WORDS))[1]
    have = gradient(Supervised(TASK, settings(4), [], [], False).loss(network, [ITEM] * 3000), network)
    assert (have - want).norm() < 0.1 * want.norm()
