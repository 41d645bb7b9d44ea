"""The fast paths against slow and obvious ones, on untrained networks."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch

from semparse.learn.neural import layers
from semparse.learn.neural.generation import decoder as decoders
from semparse.learn.neural.generation import tokens
from semparse.learn.neural.generation.decoder import Decoder, Memory
from semparse.learn.neural.generation.search import AnyText, Search
from semparse.learn.neural.generation.settings import WriterSettings
from semparse.learn.neural.generation.tokens import END, Tokens
from semparse.learn.neural.generation.unfolding import RecursiveAutoencoder
from semparse.learn.neural.generation.variational import Gaussian, Vae
from semparse.learn.neural.generation.writer import Pair
from semparse.learn.neural.network import SentenceNetwork
from semparse.learn.neural.sentences import Sentence
from semparse.learn.neural.vocabulary import Words

COUNTS = {" end": 4, " unknown": 1, "a": 5, "b": 3}
COPIED = len(COUNTS)


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def small_decoder(attends):
    decoder = Decoder(Tokens(COUNTS, 6, None), 3, WriterSettings("lstm", size=6), 5 * attends).eval()
    torch.nn.init.normal_(decoder.tokens.table.weight)
    # The first sentence has `b` twice, and a word that is no token. The second is shorter.
    held = torch.tensor([[3, COPIED, 3], [COPIED, 2, -1]])
    return decoder, torch.randn(2, 3), Memory(torch.randn(2, 3, 5), held >= 0, held) if attends else None


def small_writer(kind, encoder, **options):
    settings, vocabulary = WriterSettings(encoder, size=6, dropout=0, **options), Words.collect("ab")
    return kind(
        SentenceNetwork(vocabulary, torch.randn(vocabulary.size, 6), settings), COUNTS, settings
    ).eval()


def losses_of(network, sentences, epochs=math.inf):
    batch = network.sentences.batch(sentences)
    return network.losses([Pair(s, [s.words]) for s in sentences], batch, network.sentences(batch), epochs)


@pytest.mark.parametrize("attends", [False, True])
@torch.no_grad()
def test_a_wide_beam_finds_what_scoring_every_sequence_does(attends, monkeypatch):
    monkeypatch.setattr(decoders, "GROUP", 5)
    decoder, codes, memory = small_decoder(attends)
    every = [each for length in (3, 1, 2) for each in product(range(2, COPIED + attends), repeat=length)]
    found = Search(decoder, AnyText(len(COUNTS)), width=60, wanted=8).run(codes, [3, 3], memory)
    for owner, results in enumerate(found):
        rows = torch.full([len(every)], owner)
        scores = -decoder.losses(codes[rows], every, memory and memory.select(rows))
        want = sorted(zip(scores.tolist(), every, strict=True), reverse=True)[:8]
        assert [each.tokens for each in results] == [sequence for _, sequence in want]
        assert [each.score for each in results] == pytest.approx([score for score, _ in want], abs=1e-4)


@pytest.mark.parametrize("temperature", [1.0, 0.4])
@torch.no_grad()
def test_samples_come_as_often_as_their_probability_says(temperature):
    decoder, codes, _ = small_decoder(attends=False)
    scores, _ = decoder.step(torch.tensor([END]), decoder.start(codes[:1]), None, decoder.tokens.shortlist())
    search = Search(decoder, AnyText(len(COUNTS)), temperature=temperature)
    drawn = Counter(best.tokens for (best,) in search.run(codes[:1].expand(4000, -1), [1] * 4000))
    assert drawn[2,] / 4000 == pytest.approx((scores[0, 2:] / temperature).softmax(0)[0].item(), abs=0.025)


@torch.no_grad()
def test_the_sampled_softmax_has_the_normaliser_of_the_whole_one(monkeypatch):
    monkeypatch.setattr(tokens, "DRAWS", 60)
    layer, feature = Tokens({f"w{n}": 3000 // n for n in range(1, 300)}, 4, None), 5 * torch.randn(1, 4)
    whole = layer.shortlist().logits(feature).exp().sum().item()
    shortlists = [layer.shortlist(np.array([2])) for _ in range(300)]
    assert max(len(each.biases) for each in shortlists) < 299
    assert np.mean([each.logits(feature).exp().sum() for each in shortlists]) == pytest.approx(
        whole, rel=0.03
    )


def test_an_lstm_in_bfloat16_has_nearly_the_same_gradient(monkeypatch):
    monkeypatch.setattr(layers, "_LEAST_WORK", 0)
    lstm, input, state = layers.open_lstm(8, 16), torch.randn(4, 5, 8), torch.randn(2, 1, 4, 16).unbind()
    have, want = (
        torch.autograd.grad(layers.recur(lstm.train(mode), input, state)[0].sum(), lstm.weight_hh_l0)[0]
        for mode in (True, False)
    )
    assert (have - want).norm() < 0.03 * want.norm()


@torch.no_grad()
def test_unfolding_is_the_recursion_of_the_paper(all_trees):
    network, trees = small_writer(RecursiveAutoencoder, "tree-lstm"), [*all_trees("abba"), *all_trees("b")]
    shortlist = network.tokens.shortlist()

    def loss(tree, node, vector):
        if tree.lefts[node] < 0:
            word = network.tokens.numbers[tree.words[tree.spans()[node][0]]]
            return -shortlist.logits(network.output(vector)).log_softmax(0)[word].item()
        gates, updates = network.split(vector).view(2, 2, -1)
        left, right = updates.tanh() + gates.sigmoid() * vector
        return loss(tree, tree.lefts[node], left) + loss(tree, node - 1, right)

    sentences = list(map(Sentence.of, trees))
    roots = network.sentences(network.sentences.batch(sentences)).vectors
    want = [loss(tree, len(tree.lefts) - 1, root) for tree, root in zip(trees, roots, strict=True)]
    assert losses_of(network, sentences).tolist() == pytest.approx(want, abs=1e-4)


def test_the_closed_form_kl_and_its_gradient_match_sampling():
    parameters = (0.6 * torch.randn(2, 1, 4, dtype=torch.float64)).requires_grad_()
    closed = Gaussian(*parameters).divergences().sum()
    many = Gaussian(*parameters.expand(-1, 200_000, -1))
    z, normal = many.sample(), torch.distributions.Normal
    ratios = (normal(many.mean, many.log_sigma.exp()).log_prob(z) - normal(0, 1).log_prob(z)).sum(1)
    assert closed.item() > 1
    assert ratios.mean().item() == pytest.approx(closed.item(), rel=0.015)
    assert torch.allclose(many.log_ratios(z), ratios)
    have, want = (torch.autograd.grad(each, parameters)[0] for each in (ratios.mean(), closed))
    assert (have - want).norm() < 0.02 * want.norm()


@torch.no_grad()
def test_importance_sampling_finds_the_integral_that_the_bound_is_above():
    network, sentence = small_writer(Vae, "lstm", latent=1), Sentence("abba")
    network.inference.bias.copy_(torch.tensor([0.8, 0.3]))
    grid = torch.linspace(-7, 7, 281)
    joint = torch.distributions.Normal(0, 1).log_prob(grid) - network.decoder.losses(
        grid[:, None], [[2, 3, 3, 2]] * 281
    )
    exact = -math.log(joint.exp().sum() * 0.05)
    figures = network.figures([Pair(sentence, [sentence.words])] * 200)
    assert figures["loss"] == pytest.approx(exact, abs=0.06)
    assert figures["bound"] > exact + 0.2
    assert figures["perplexity"] == pytest.approx(math.exp(figures["loss"] / 5))


@pytest.mark.parametrize(
    ("anneal", "free_bits", "epochs", "weight"),
    [(0, 0, 0, 1), (2, 0, 0.5, 0.25), (2, 0, 9, 1), (0, 100, 9, 0)],
)
@torch.no_grad()
def test_annealing_and_free_bits_set_what_the_kl_costs(anneal, free_bits, epochs, weight):
    network, sentences = (
        small_writer(Vae, "lstm", latent=3, anneal=anneal, free_bits=free_bits),
        [Sentence("ab")],
    )
    posterior = network.posterior(network.sentences(network.sentences.batch(sentences)))
    torch.manual_seed(1)
    want = network.decoder.losses(posterior.sample(), [[2, 3]]) + weight * posterior.divergences().sum()
    torch.manual_seed(1)
    assert losses_of(network, sentences, epochs).item() == pytest.approx(want.item())


@pytest.mark.parametrize(("rate", "same"), [(0.0, False), (1.0, True)])
@torch.no_grad()
def test_word_dropout_hides_the_words_before(rate, same):
    decoder = small_writer(Vae, "lstm", latent=3, word_dropout=rate).train().decoder
    aa, ab, ba, bb = decoder.losses(torch.zeros(4, 3), list(product([2, 3], repeat=2))).tolist()
    assert (abs((aa - ab) - (ba - bb)) < 1e-5) == same
