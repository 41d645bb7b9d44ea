"""Each encoder against its formula, written out for one sentence at a time."""

from random import Random

import numpy as np
import pytest
import torch

from semparse.learn.neural import layers
from semparse.learn.neural.batches import WORD_BUDGET, Batch, shuffled_batches
from semparse.learn.neural.encoders import ENCODERS
from semparse.learn.neural.encoders.algebraic import SCALE
from semparse.learn.neural.encoders.base import Trees
from semparse.learn.neural.encoders.sequences import K_MAX, WINDOWS
from semparse.learn.neural.sentences import Sentence
from semparse.learn.neural.settings import Settings
from semparse.learn.neural.updates import orthogonalised

WIDTH, SIZE = 5, 4
CPU = torch.device("cpu")
PRODUCTIONS = ["A -> A A", "A -> A B", "B -> A B", "B -> B B"]


def make(name, productions=(), **options):
    torch.manual_seed(0)
    encoder = ENCODERS[name](WIDTH, Settings(name, size=SIZE, **options), productions).double().eval()
    for weight in encoder.parameters():
        weight.data.normal_(std=0.5)
    if productions:
        encoder.biases.weight.data[0] = 0
    return encoder


def affine(layer, *parts):
    return layer.weight @ torch.cat(parts) + (0 if layer.bias is None else layer.bias)


def in_pairs(compose, vectors):
    if len(vectors) == 1:
        return vectors[0]
    half = 1 << (len(vectors) - 1).bit_length() - 1
    return compose(in_pairs(compose, vectors[:half]), in_pairs(compose, vectors[half:]))


def weighted_add(encoder, words, tree):
    return in_pairs(lambda u, v: encoder.alpha.T @ u + encoder.beta.T @ v, SCALE * words)


def combined(encoder, words, tree):
    alpha, beta, gamma = encoder.alpha, encoder.beta, encoder.gamma
    return in_pairs(lambda u, v: alpha.T @ u + beta.T @ v + gamma.T @ (u * v), SCALE * words)


def lstm_states(lstm, words):
    h = c = torch.zeros(SIZE, dtype=torch.float64)
    for x in words:
        i, f, u, o = (
            lstm.weight_ih_l0 @ x + lstm.bias_ih_l0 + lstm.weight_hh_l0 @ h + lstm.bias_hh_l0
        ).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * u.tanh()
        h = o.sigmoid() * c.tanh()
        yield h


def both_ways(encoder, words):
    return list(lstm_states(encoder.rightward, words)), list(lstm_states(encoder.leftward, words.flip(0)))[
        ::-1
    ]


def bilstm(encoder, words, tree):
    rightward, leftward = both_ways(encoder, words)
    return torch.cat([rightward[-1], leftward[0]])


def attention(encoder, words, tree):
    states = [torch.cat(pair) for pair in zip(*both_ways(encoder, words), strict=True)]
    weights = [affine(encoder.salience[2], affine(encoder.salience[0], h).tanh()).exp() for h in states]
    return sum(weight * h for weight, h in zip(weights, states, strict=True)) / sum(weights)


def cnn(encoder, words, tree):
    pooled = []
    for window, filters in zip(WINDOWS, encoder.filters, strict=True):
        edge = [torch.zeros(WIDTH, dtype=torch.float64)] * (window - 1)
        wide = [*edge, *words, *edge]
        maps = torch.stack([affine(filters, *wide[n : n + window]) for n in range(len(words) + window - 1)])
        kept = [values[values >= sorted(values.tolist())[-K_MAX]] for values in maps.T]
        pooled.append(torch.stack(kept, 1).flatten())
    return torch.cat(pooled).relu()


def lstm_leaf(cell, x):
    c, o = affine(cell.word, x).chunk(2)
    return o.sigmoid() * c.tanh(), c


def lstm_parent(cell, left, right, bias):
    i, f_left, f_right, o, u = (affine(cell.gates, left[0], right[0]) + bias).chunk(5)
    c = i.sigmoid() * u.tanh() + f_left.sigmoid() * left[1] + f_right.sigmoid() * right[1]
    return o.sigmoid() * c.tanh(), c


def along(encoder, words, tree, leaf, parent):
    def join(tag, left, right):
        number = encoder.numbers.get(f"{tag} -> {left[0]} {right[0]}")
        return tag, parent(encoder.cell, left[1], right[1], encoder.biases.weight[number] if number else 0)

    vectors = iter(words)
    return tree.fold(lambda tag, _: (tag, leaf(encoder.cell, next(vectors))), join)[-1][1]


def tree_rnn(encoder, words, tree):
    def parent(cell, left, right, bias):
        return (affine(cell.gates, left, right) + bias).tanh()

    return along(encoder, words, tree, lambda cell, x: affine(cell.word, x).tanh(), parent)


def spinn(encoder, words, tree):
    nothing = [(torch.zeros(SIZE, dtype=torch.float64),)] * 2
    buffer, stack = [lstm_leaf(encoder.cell, x) for x in words], []
    h = c = torch.zeros(SIZE // 2, dtype=torch.float64)
    for step in range(2 * len(words) - 1):
        seen = [state[0] for state in [(buffer + nothing)[0], *(nothing + stack)[-2:]]]
        i, f, o, u = affine(encoder.tracker.gates, *seen, h).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * u.tanh()
        h = o.sigmoid() * c.tanh()
        wanted = tree.lefts[step] >= 0 if tree else affine(encoder.policy, h) > 0
        if len(stack) > 1 and (wanted or not buffer):
            bias = affine(encoder.context, h) if encoder.context else 0
            stack[-2:] = [lstm_parent(encoder.cell, *stack[-2:], bias)]
        else:
            stack.append(buffer.pop(0))
    return stack[0][0]


FORMULAS = {
    "add": lambda encoder, words, tree: (SCALE * words).sum(0),
    "weighted-add": weighted_add,
    "multiply": lambda encoder, words, tree: (1 + SCALE * words).prod(0),
    "combined": combined,
    "lstm": lambda encoder, words, tree: list(lstm_states(encoder.rightward, words))[-1],
    "bilstm": bilstm,
    "cnn": cnn,
    "attention": attention,
    "tree-rnn": tree_rnn,
    "tree-lstm": lambda encoder, words, tree: along(encoder, words, tree, lstm_leaf, lstm_parent)[0],
    "spinn": spinn,
    "rl-spinn": spinn,
}
CASES = [(name, kind.trees in (Trees.ALWAYS, Trees.TO_TRAIN), ()) for name, kind in ENCODERS.items()]
CASES += [("spinn", False, ()), ("tree-rnn", True, PRODUCTIONS), ("tree-lstm", True, PRODUCTIONS)]


@pytest.fixture
def draw(all_trees):
    def sentences(seed, with_trees):
        random = Random(seed)
        trees = [random.choice(all_trees("w" * length)) for length in random.sample([1, 2, 3, 5, 5, 7, 8], 6)]
        trees = [tree._replace(tags=random.choices("AB", k=len(tree.tags))) for tree in trees]
        return [Sentence.of(tree) if with_trees else Sentence(tree.words) for tree in trees]

    return sentences


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("name", "with_trees", "productions"), CASES)
def test_a_batch_has_the_values_and_gradients_of_the_formula(name, with_trees, productions, seed, draw):
    encoder, sentences = make(name, productions), draw(seed, with_trees)
    words = [torch.randn(len(s.words), WIDTH, dtype=torch.float64, requires_grad=True) for s in sentences]
    have = encoder(torch.cat(words), Batch(sentences, CPU)).vectors
    trees = [sentence.trees[0] if with_trees else None for sentence in sentences]
    want = torch.stack([FORMULAS[name](encoder, *each) for each in zip(words, trees, strict=True)])
    torch.testing.assert_close(have, want)
    inputs, weights = [*words, *encoder.parameters()], torch.randn_like(want)
    gradients = [torch.autograd.grad(out, inputs, weights, materialize_grads=True) for out in (have, want)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(("name", "with_trees", "productions"), CASES)
def test_a_batch_equals_one_sentence_at_a_time(name, with_trees, productions, draw):
    encoder, sentences = make(name, productions), draw(7, with_trees)
    words = [torch.randn(len(sentence.words), WIDTH, dtype=torch.float64) for sentence in sentences]
    together = encoder(torch.cat(words), Batch(sentences, CPU))
    alone = [encoder(vectors, Batch([s], CPU)) for vectors, s in zip(words, sentences, strict=True)]
    assert together.vectors.shape == (len(sentences), encoder.size)
    assert together.states.shape == (together.counts.sum(), encoder.state_size)
    torch.testing.assert_close(together.vectors, torch.cat([each.vectors for each in alone]))
    torch.testing.assert_close(together.states, torch.cat([each.states for each in alone]))
    if together.choices:
        want = torch.cat([each.choices.log_probabilities() for each in alone])
        torch.testing.assert_close(together.choices.log_probabilities(), want)


def test_the_states_of_a_tree_are_the_encodings_of_its_phrases(draw):
    encoder, sentence = make("tree-lstm"), max(draw(0, True), key=lambda sentence: len(sentence.words))
    words, tree = torch.randn(len(sentence.words), WIDTH, dtype=torch.float64), sentence.trees[0]
    vectors = iter(words)
    want = tree.fold(
        lambda *_: lstm_leaf(encoder.cell, next(vectors)), lambda _, a, b: lstm_parent(encoder.cell, a, b, 0)
    )
    torch.testing.assert_close(
        encoder(words, Batch([sentence], CPU)).states, torch.stack([h for h, _ in want])
    )


def test_random_transitions_give_a_sentence_the_same_tree_in_any_batch():
    encoder = make("rl-spinn", transitions="random")
    sentences = [Sentence("abcdefghij"), Sentence("klmnopqrst"), Sentence("uvwxyzabcdefg")]
    together = encoder(torch.zeros(33, WIDTH).double(), Batch(sentences, CPU)).choices.reduces
    alone = encoder(torch.ones(10, WIDTH).double(), Batch(sentences[:1], CPU)).choices.reduces
    assert together[0, :19].tolist() == alone[0].tolist() != together[1, :19].tolist()


def test_training_in_bfloat16_stays_close_to_float32(monkeypatch):
    monkeypatch.setattr(layers, "HAS_BFLOAT16", True)
    torch.manual_seed(0)
    layer, values = layers.Linear(128, 256), torch.randn(3, 67, 128, requires_grad=True)
    have, want = layer.train()(values), layer.eval()(values)
    assert not torch.equal(have, want)
    torch.testing.assert_close(have, want, atol=0.03, rtol=0)
    gradients = [torch.autograd.grad(out.mean(), values)[0] for out in (have, want)]
    assert torch.dist(*gradients) < 0.02 * gradients[1].norm()


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    values = layers.dropout(torch.ones(301, 333), 0.4)
    assert (values == 0).float().mean().item() == pytest.approx(0.4, abs=0.01)
    assert values.mean().item() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
def test_an_update_is_nearly_orthogonal(shape):
    torch.manual_seed(0)
    matrix = torch.randn(shape)
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalised(matrix) - left @ right, 2) < 0.4


def test_batches_hold_every_item_once_and_stay_within_their_limits():
    lengths = np.random.default_rng(0).integers(1, 900, 500).tolist()
    batches = shuffled_batches(range(500), lengths.__getitem__, 32, Random(0))
    assert sorted(item for batch in batches for item in batch) == list(range(500))
    assert all(len(b) <= 32 and len(b) * max(lengths[item] for item in b) <= WORD_BUDGET for b in batches)
